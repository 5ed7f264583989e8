// The overview's columns.
import { methods, report, sumOf } from "./data.js";
import { h } from "./dom.js";
import { waitingSamples } from "./format.js";
import { WHY_COUNTS_AT_LEAST, callsCell, howCounted, ratioCell, shareCell, timeCell } from "./widgets.js";

/** @typedef {import("./data.js").Figures} Figures */
/** @typedef {import("./groups.js").Row} Row */
/** @typedef {import("./table.js").Column<Row>} RowColumn */

export const TOO_SHORT = "too short";
export const WHY_TOO_SHORT =
  "Below what can be measured: the calls took no longer than the probes' own cost.";

/** In a measured profile, a method that was called did not take no time.
 * @param {Figures} figures
 * @param {"self" | "total"} key
 * @param {number} over
 * @param {string} prefix
 */
export function rowTimeCell(figures, key, over = 1, prefix = "") {
  const [time, samples] = [figures[key], figures[`${key}Samples`]];
  if (time === 0 && samples === null && figures.calls && report.has.measuredTimes) {
    return h("span", { class: "faint", title: WHY_TOO_SHORT }, TOO_SHORT);
  }
  return timeCell(time === null || over === 0 ? null : time / over, samples, prefix);
}

/** Where calls went uncounted and their time did not, the average is an upper bound.
 * @param {Figures} figures
 */
export function averageSelfCell(figures) {
  const bound = figures.atLeast && Boolean(figures.self) && !report.has.measuredTimes;
  return rowTimeCell(figures, "self", figures.calls ?? 0, bound ? "≤ " : "");
}

/**
 * @param {"self" | "total"} key
 * @param {string} label
 * @param {string} meaning
 * @param {number} running
 * @returns {RowColumn[]}
 */
function timeAndShare(key, label, meaning, running) {
  /** @param {Row} row */
  const value = (row) => row[key];
  return [
    { key, label: `${label} time`, meaning, value, cell: (row) => rowTimeCell(row, key) },
    {
      key: `${key}-share`,
      label: `${label} %`,
      meaning: `${label} time as a share of the running time of all that is shown`,
      value,
      cell: (row) => shareCell(row[key], running, key),
    },
  ];
}

/**
 * @param {string} label
 * @param {number} index Into a method's durations.
 * @returns {RowColumn}
 */
function durationColumn(label, index) {
  /** @param {Row} row */
  const value = (row) => methods[row.id].durations?.[index] ?? null;
  const meaning = `${label} of the wall time of a call`;
  return { key: label.toLowerCase(), label, meaning, value, cell: (row) => timeCell(value(row)) };
}

/**
 * @param {Row[]} rows
 * @param {boolean} times
 * @param {import("./part.js").Scope | null} scope
 * @returns {(RowColumn | false)[]}
 */
function countColumns(rows, times, scope) {
  /** @param {Row} row */
  const value = (row) => row.calls;
  const allCalls = scope ? sumOf(scope.calls, ([, calls]) => calls) : report.totals.calls;
  return [
    {
      key: "calls",
      label: "Calls",
      meaning: howCounted(rows.some((row) => row.atLeast)),
      value,
      cell: (row) => callsCell(row.calls, row.atLeast),
    },
    scope !== null && {
      key: "calls-per-entry",
      label: "Calls / entry",
      meaning: "Calls for each entry of the scope",
      value,
      cell: (row) => ratioCell(row.calls, scope.entries, row.atLeast),
    },
    !times && {
      key: "calls-share",
      label: "Calls %",
      value,
      cell: (row) => shareCell(row.calls, allCalls, "calls"),
    },
    rows.some((row) => row.bytecodes !== null) && {
      key: "bytecodes",
      label: "Bytecodes",
      meaning: "Instructions executed in its own code",
      value: (row) => row.bytecodes,
      cell: (row) => callsCell(row.bytecodes, row.bytecodesAtLeast, WHY_COUNTS_AT_LEAST),
    },
  ];
}

/**
 * @param {object} options
 * @param {string} options.subject The heading of the names.
 * @param {(row: Row) => Node} options.link
 * @param {Row[]} options.rows
 * @param {boolean} options.calls
 * @param {boolean} options.times
 * @param {boolean} options.totals
 * @param {boolean} options.durations The rows are methods whose calls were each timed.
 * @param {number} options.running What the per cents are of.
 * @param {import("./part.js").Part} options.part
 * @returns {(RowColumn | false)[]}
 */
export function overviewColumns({ subject, link, rows, calls, times, totals, durations, running, part }) {
  const { scope, mine } = part;
  const where = mine ? "in it and in the code of others that it calls" : "in its own code";
  return [
    { key: "name", label: subject, text: true, value: (row) => row.label.toLowerCase(), cell: link },
    ...(calls ? countColumns(rows, times, scope) : []),
    ...(times ? timeAndShare("self", "Self", `Running time ${where}`, running) : []),
    ...(times && totals ? timeAndShare("total", "Total", "Running time with its callees", running) : []),
    times &&
      totals &&
      scope !== null && {
        key: "total-per-entry",
        label: "Total / entry",
        meaning: "Total time for each entry of the scope",
        value: (row) => row.total,
        cell: (row) => rowTimeCell(row, "total", scope.entries),
      },
    calls &&
      times &&
      !scope && {
        key: "average",
        label: "Self / call",
        meaning: "Average self time of a call",
        value: ({ self, calls }) => (self === null || !calls ? null : self / calls),
        cell: averageSelfCell,
      },
    durations && durationColumn("p99", 2),
    durations && durationColumn("Max", 3),
    report.has.waiting &&
      times && {
        key: "waiting",
        label: "Waiting",
        meaning: `Time waiting, sleeping or blocked ${where}; not part of self or total time`,
        value: (row) => row.waiting,
        cell: (row) => timeCell(row.waiting, waitingSamples(row.waiting)),
      },
  ];
}
