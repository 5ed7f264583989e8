// A figure before and after, and how far it moved.
import { h } from "core/dom.js";
import { formatCalls, formatCount, formatSampled, formatShare, formatTime } from "core/format.js";
import { methodLink, unknown } from "widgets/cells.js";
import { textColumn } from "widgets/columns.js";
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

/** @type {Record<import("diff/comparison.js").Trend, [label: string, tone: string]>} */
const TRENDS = {
  Regressed: ["Regression", "worse"],
  Appeared: ["Appeared", "worse"],
  Moved: ["Moved time", ""],
  Improved: ["Improvement", "better"],
  Vanished: ["Vanished", "better"],
};

/** `12 → 15`
 * @param {Pair} pair
 * @param {Spelling} spelling
 */
export function pairText(pair, spelling) {
  const [before, after] = pair.map((amount) => (amount ? spelling.amount(amount) : "–"));
  return differenceOf(pair) === 0 ? after : `${before} → ${after}`;
}

/** `+3 (+25.0%)`, or nothing if there is no difference that is known.
 * @param {Pair} pair
 * @param {Spelling} spelling
 */
export function differenceText(pair, spelling) {
  const [difference, before] = [differenceOf(pair), pair[0]?.value];
  if (!difference) return "";
  const [sign, size] = [difference > 0 ? "+" : "−", Math.abs(difference)];
  return sign + spelling.difference(size) + (before ? ` (${sign}${formatShare(size, before)})` : "");
}

/**
 * @param {Pair} pair
 * @param {Spelling} spelling
 */
export function differenceCell(pair, spelling) {
  return h(
    "span",
    { class: (differenceOf(pair) ?? 0) > 0 ? "worse" : "better" },
    differenceText(pair, spelling),
  );
}

/**
 * @template Row
 * @param {string} label
 * @param {(row: Row) => import("core/report.js").Method} methodOf
 * @returns {import("widgets/table.js").Column<Row>}
 */
export function methodColumn(label, methodOf) {
  return textColumn(
    label,
    (row) => methodOf(row).label,
    (row) => methodLink(methodOf(row)),
  );
}

/** It sorts by the difference.
 * @template Row
 * @param {string} key
 * @param {string} label
 * @param {Spelling} spelling
 * @param {(row: Row) => Pair} pairOf
 * @returns {import("widgets/table.js").Column<Row>}
 */
export function pairColumn(key, label, spelling, pairOf) {
  /** @param {Pair} pair */
  const cell = (pair) =>
    pair.some(Boolean)
      ? h(
          "span",
          { class: "pair" },
          h("span", { class: "label" }, pairText(pair, spelling)),
          differenceCell(pair, spelling),
        )
      : unknown();
  const meaning = "Before → after. Sorts by the difference.";
  return { key, label, meaning, value: (row) => differenceOf(pairOf(row)), cell: (row) => cell(pairOf(row)) };
}

/** What a method's figures say of it.
 * @param {import("diff/comparison.js").Compared} row
 */
export function verdictCell({ change }) {
  if (!change) return h("span", { class: "faint" }, "No change beyond chance");
  const [label, tone] = TRENDS[change.trend];
  const thin = change.thin && h("span", { class: "tag", title: "Rests on few samples" }, "thin");
  return h(
    "span",
    { class: "verdict" },
    h("b", { class: tone }, label),
    change.cause && `: ${change.cause}`,
    thin && " ",
    thin,
  );
}
