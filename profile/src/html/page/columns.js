// The overview's columns.
import { methods, report } from "./data.js";
import { present } from "./dom.js";
import { waitingSamples } from "./format.js";
import { callsCell, shareCell, timeCell } from "./widgets.js";

/** @typedef {import("./groups.js").Row} Row */
/** @typedef {import("./table.js").Column<Row>} RowColumn */

/** @param {import("./data.js").Figures} figures */
export function averageSelf({ self, calls }) {
  return self === null || !calls ? null : self / calls;
}

/** An imported file has the time of the calls that it did not count, so its average is an upper bound.
 * @param {import("./data.js").Figures} figures
 */
export function averageSelfCell(figures) {
  return timeCell(averageSelf(figures), figures.selfSamples, figures.atLeast && !report.mode ? "≤ " : "");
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
    { key, label: `${label} time`, meaning, value, cell: (row) => timeCell(row[key], row[`${key}Samples`]) },
    {
      key: `${key}-share`,
      label: `${label} %`,
      meaning: `${label} time as a share of the running time of all threads`,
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
 * @param {object} options
 * @param {string} options.subject The heading of the names.
 * @param {(row: Row) => Node} options.link
 * @param {boolean} options.times
 * @param {boolean} options.totals
 * @param {boolean} options.durations The rows are methods whose calls were each timed.
 * @param {number} options.running What the per cents are of.
 * @returns {RowColumn[]}
 */
export function overviewColumns({ subject, link, times, totals, durations, running }) {
  const { has } = report;
  /** @type {(RowColumn | false)[]} */
  const columns = [
    { key: "name", label: subject, text: true, value: (row) => row.label.toLowerCase(), cell: link },
    has.calls && {
      key: "calls",
      label: "Calls",
      meaning: "Counted exactly",
      value: (row) => row.calls,
      cell: (row) => callsCell(row.calls, row.atLeast),
    },
    has.calls &&
      !times && {
        key: "calls-share",
        label: "Calls %",
        value: (row) => row.calls,
        cell: (row) => shareCell(row.calls, report.totals.calls, "calls"),
      },
    ...(times ? timeAndShare("self", "Self", "Running time in its own code", running) : []),
    ...(times && totals ? timeAndShare("total", "Total", "Running time with its callees", running) : []),
    has.calls &&
      times && {
        key: "average",
        label: "Self / call",
        meaning: "Average self time of a call",
        value: averageSelf,
        cell: averageSelfCell,
      },
    durations && durationColumn("p99", 2),
    durations && durationColumn("Max", 3),
    has.waiting &&
      times && {
        key: "waiting",
        label: "Waiting",
        meaning: "Time waiting, sleeping or blocked in its own code; not part of self or total time",
        value: (row) => row.waiting,
        cell: (row) => timeCell(row.waiting, waitingSamples(row.waiting)),
      },
  ];
  return present(columns);
}
