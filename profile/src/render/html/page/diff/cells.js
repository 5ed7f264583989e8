// A figure before and after, and how far it moved.
import { h } from "core/dom.js";
import {
  formatBytes,
  formatCalls,
  formatCount,
  formatSampled,
  formatShare,
  formatTime,
} from "core/format.js";
import { methodLink, unknown } from "widgets/cells.js";
import { column, textColumn } from "widgets/columns.js";
import { differenceOf } from "diff/comparison.js";

/** @typedef {import("diff/comparison.js").Pair} Pair */

/**
 * @typedef {object} Spelling
 * @property {(amount: import("diff/comparison.js").Amount) => string} amount
 * @property {(size: number) => string} difference
 */

/** @type {Spelling} */
export const AS_COUNT = {
  amount: ({ value, atLeast }) => formatCalls(value, atLeast ?? false),
  difference: formatCount,
};

/** @type {Spelling} */
export const AS_TIME = {
  amount: ({ value, samples }) => formatSampled(value, value > 0 ? (samples ?? null) : null),
  difference: formatTime,
};

/** @type {Spelling} */
export const AS_BYTES = { amount: ({ value }) => formatBytes(value), difference: formatBytes };

/** @type {Record<import("diff/comparison.js").Trend, [label: string, tone: string]>} */
const TRENDS = {
  Regressed: ["Regression", "worse"],
  Appeared: ["Appeared", "worse"],
  Moved: ["Moved time", ""],
  Improved: ["Improvement", "better"],
  Vanished: ["Vanished", "better"],
};

/** `12 → 15`
 * @type {(pair: Pair, spelling: Spelling) => string}
 */
export function pairText(pair, spelling) {
  const [before, after] = pair.map((amount) => (amount ? spelling.amount(amount) : "–"));
  return differenceOf(pair) === 0 ? after : `${before} → ${after}`;
}

/** `+3 (+25.0%)`, or nothing if there is no difference that is known.
 * @type {(pair: Pair, spelling: Spelling) => string}
 */
export function differenceText(pair, spelling) {
  const [difference, before] = [differenceOf(pair), pair[0]?.value];
  if (!difference) return "";
  const [sign, size] = [difference > 0 ? "+" : "−", Math.abs(difference)];
  return sign + spelling.difference(size) + (before ? ` (${sign}${formatShare(size, before)})` : "");
}

/** @type {(pair: Pair, spelling: Spelling) => HTMLElement} */
export function differenceCell(pair, spelling) {
  return h("span", (differenceOf(pair) ?? 0) > 0 ? "worse" : "better", differenceText(pair, spelling));
}

/** @param {string} label */
export function methodColumn(label) {
  /** @param {{ method: Method }} row */
  const name = ({ method }) => method.label;
  return textColumn(label, name, ({ method }) => methodLink(method));
}

/** @type {<Row>(label: string, spelling: Spelling, pairOf: (row: Row) => Pair) => Column<Row>} */
export function pairColumn(label, spelling, pairOf) {
  /** @param {Pair} pair */
  const cell = (pair) =>
    pair.some(Boolean)
      ? h("span", "pair", h("span", "label", pairText(pair, spelling)), differenceCell(pair, spelling))
      : unknown();
  const meaning = "Before → after. Sorts by the difference.";
  return column(
    label,
    (row) => differenceOf(pairOf(row)),
    (row) => cell(pairOf(row)),
    meaning,
  );
}

/** What a method's figures say of it.
 * @param {import("diff/comparison.js").Compared} row
 */
export function verdictCell({ change }) {
  if (!change) return h("span", "faint", "No change beyond chance");
  const [label, tone] = TRENDS[change.trend];
  const thin = change.thin && h("span", { class: "tag", title: "Rests on few samples" }, "thin");
  return h("span", "verdict", h("b", tone, label), change.cause && `: ${change.cause}`, thin && " ", thin);
}
