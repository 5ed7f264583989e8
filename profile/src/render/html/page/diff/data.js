// The two profiles' figures side by side, as diff/html.rs embeds them. A pair is before and after.
import { methods } from "../data.js";
import { embedded } from "../dom.js";
import { waitingSamples } from "../format.js";

/** @typedef {import("../data.js").Method} Method */
/** @typedef {"Regressed" | "Appeared" | "Moved" | "Improved" | "Vanished"} Trend */

/**
 * One figure on one side.
 * @typedef {object} Amount
 * @property {number} value
 * @property {boolean} [atLeast]
 * @property {number | null} [samples] For a sampled time.
 */

/** @typedef {(Amount | null)[]} Pair `null` is "not recorded". */

/**
 * @typedef {object} Compared
 * @property {Method} method
 * @property {Record<"calls" | "bytecodes" | "self" | "total" | "waiting", Pair>} figures
 * @property {{ trend: Trend, cause: string, thin: boolean, rank: number } | undefined} change Beyond chance.
 */

/**
 * @typedef {object} CountChange A line or a site whose exact count differs.
 * @property {number} method
 * @property {[kind: string, target: string] | null} site
 * @property {(number | null)[]} lines
 * @property {number[]} counts
 */

/**
 * @typedef {[calls: number | null, atLeast: boolean, bytecodes: number | null, self: number, total: number,
 *   waiting: number, samples: [self: number, total: number] | null]} StoredSide
 */

/** @typedef {[calls: number | null, calleeTime: number, callerTime: number] | null} EdgeSide */

/** @typedef {{ name: string, figures: string[] }} Spelled A row as the text of a comparison has it. */

/**
 * @typedef {object} Comparison
 * @property {[label: string, command: string][]} sides
 * @property {string[]} notes
 * @property {boolean} calls Both profiles have them.
 * @property {boolean} times
 * @property {Spelled[]} totals Before, after, the change and its per cent.
 * @property {(StoredSide | null)[][]} rows By method. `null` where it did not run.
 * @property {[method: number, trend: Trend, cause: string, thin: boolean][]} changes Regressions first.
 * @property {CountChange[]} counts
 * @property {{ title: string, remark: string, headings: string[], lines: Spelled[] }[]} scopes
 * @property {{ counted: boolean, list: [ends: [caller: number, callee: number], sides: EdgeSide[]][] }} edges
 */

/** @type {Comparison} */
export const comparison = embedded("comparison");

const changeOf = new Map(
  comparison.changes.map(([id, trend, cause, thin], rank) => [id, { trend, cause, thin, rank }]),
);

/** By method.
 * @type {Compared[]}
 */
export const compared = comparison.rows.map((sides, id) => {
  /** A method that did not run has none of what the other side recorded.
   * @param {(side: StoredSide) => Amount | null} amount
   * @returns {Pair}
   */
  const pair = (amount) => {
    const isRecorded = sides.some((side) => side && amount(side));
    return sides.map((side) => (side ? amount(side) : isRecorded ? { value: 0 } : null));
  };
  const figures = {
    calls: pair(([calls, atLeast]) => (calls === null ? null : { value: calls, atLeast })),
    bytecodes: pair((side) => (side[2] === null ? null : { value: side[2] })),
    self: pair((side) => ({ value: side[3], samples: side[6]?.[0] ?? null })),
    total: pair((side) => ({ value: side[4], samples: side[6]?.[1] ?? null })),
    waiting: pair((side) => ({ value: side[5], samples: waitingSamples(side[5]) })),
  };
  return { method: methods[id], figures, change: changeOf.get(id) };
});

/** `null` unless both sides are known, and neither is a lower bound.
 * @param {Pair} pair
 */
export function differenceOf([before, after]) {
  return before && after && !before.atLeast && !after.atLeast ? after.value - before.value : null;
}
