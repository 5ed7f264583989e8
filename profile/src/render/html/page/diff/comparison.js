// The two profiles' figures side by side, as html/diff.rs embeds them. A pair is before and after.
import { samplesFor } from "core/format.js";
import { methods } from "core/report.js";
import { embedded, rowsIn } from "core/tables.js";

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
 * @property {Record<"calls" | "bytecodes" | "self" | "total" | "waiting" | "bytes", Pair>} figures
 * @property {{ trend: Trend, cause: string, thin: boolean, rank: number } | undefined} change Beyond chance.
 */

/**
 * @typedef {object} CountChange A line or a site whose exact count differs.
 * @property {number} method
 * @property {[kind: string, target: string] | null} site
 * @property {(number | null)[]} lines
 * @property {number[]} counts
 */

/** @typedef {Figures & Record<"method" | "self" | "total" | "waiting", number> & { bytes: number | null }} Side */

/** @typedef {{ name: string, figures: string[] }} Spelled A row as the text of a comparison has it. */

/**
 * @typedef {object} Comparison
 * @property {string} headline
 * @property {[method: number, sentence: string][]} causes
 * @property {[label: string, command: string][]} sides
 * @property {string[]} notes
 * @property {boolean} calls Both profiles have them.
 * @property {boolean} times
 * @property {boolean} bytes
 * @property {Spelled[]} totals Before, after, the change and its per cent.
 * @property {Table[]} figures For each side, of the methods that ran.
 * @property {{ method: number, trend: Trend, cause: string, thin: boolean }[]} changes The largest first.
 * @property {Table} counts
 * @property {{ title: string, remark: string, headings: string[], lines: Spelled[] }[]} scopes
 * @property {boolean} edgeCalls
 * @property {Table[]} edges For each side.
 */

/** @type {Comparison} */
export const comparison = embedded("comparison");

/** @type {CountChange[]} */
export const countChanges = rowsIn(comparison.counts).map((row) => ({
  method: row.method,
  site: row.kind === null ? null : [row.kind, row.target],
  lines: [row.lineBefore, row.lineAfter],
  counts: [row.before, row.after],
}));

const changeOf = new Map(comparison.changes.map((change, rank) => [change.method, { ...change, rank }]));

/** @type {Map<number, Side>[]} */
const figuresOf = comparison.figures.map((table) => new Map(rowsIn(table).map((row) => [row.method, row])));

/** By method.
 * @type {Compared[]}
 */
export const compared = methods.map((method) => {
  const sides = figuresOf.map((side) => side.get(method.id));
  /** A method that did not run has none of what the other side recorded.
   * @type {(amount: (side: Side) => Amount | null) => Pair}
   */
  const pair = (amount) => {
    const isRecorded = sides.some((side) => side && amount(side));
    return sides.map((side) => (side ? amount(side) : isRecorded ? { value: 0 } : null));
  };
  const figures = {
    calls: pair(({ calls, atLeast }) => (calls === null ? null : { value: calls, atLeast })),
    bytecodes: pair(({ bytecodes }) => (bytecodes === null ? null : { value: bytecodes })),
    self: pair((side) => ({ value: side.self, samples: side.selfSamples })),
    total: pair((side) => ({ value: side.total, samples: side.totalSamples })),
    waiting: pair((side) => ({ value: side.waiting, samples: samplesFor(side.waiting) })),
    bytes: pair(({ bytes }) => (bytes === null ? null : { value: bytes })),
  };
  return { method, figures, change: changeOf.get(method.id) };
});

/** `null` unless both sides are known, and neither is a lower bound.
 * @param {Pair} pair
 */
export function differenceOf([before, after]) {
  return before && after && !before.atLeast && !after.atLeast ? after.value - before.value : null;
}
