// The overview's columns.
import { hasBytes } from "core/memory.js";
import { isWhole, wholeName } from "core/part.js";
import { methods, report } from "core/report.js";
import { groupsHaveTotals, hasCalls } from "core/rows.js";
import { runningIn } from "core/samples.js";
import { WHY_COUNTS_AT_LEAST, measuredCell, ratioCell, timeCell } from "widgets/cells.js";
import { bytesColumn, column, countColumn, shareColumn, timeColumn } from "widgets/columns.js";

/** @typedef {Column<Row>} RowColumn */

/** In a measured profile, a method that was called did not take no time.
 * @type {(figures: Figures, time: number | null) => boolean}
 */
export function isTooShort({ selfSamples, calls }, time) {
  return time === 0 && selfSamples === null && Boolean(calls) && report.has.measuredTimes;
}

/** @type {(figures: Figures, key: "self" | "total", over?: number | null, prefix?: string) => HTMLElement} */
export function rowTimeCell(figures, key, over = 1, prefix = "") {
  const time = figures[key];
  if (isTooShort(figures, time)) return measuredCell(0);
  return timeCell(time === null || !over ? null : time / over, figures[`${key}Samples`], prefix);
}

/** Where calls went uncounted and their time did not, the average is an upper bound.
 * @param {Figures} figures
 */
export function averageSelfCell(figures) {
  const bound = figures.atLeast && Boolean(figures.self) && !report.has.measuredTimes;
  return rowTimeCell(figures, "self", figures.calls, bound ? "≤ " : "");
}

/**
 * @param {import("views/opened-group.js").Grouping} group
 * @param {Row[]} rows
 * @param {boolean} times
 * @param {Part} part
 * @returns {(RowColumn | false)[]}
 */
export function figureColumns(group, rows, times, part) {
  const { scope, mine } = part;
  const [running, entries] = [runningIn(part), scope?.entries ?? null];
  const calls = hasCalls(part) && !(group === "thread" && scope);
  const totals = times && (group === "method" || (group !== "thread" && groupsHaveTotals));
  const where = mine ? "in it and in the code of others that it calls" : "in its own code";
  /** @type {(key: "self" | "total", label: string, meaning: string) => RowColumn[]} */
  const timeAndShare = (key, label, meaning) => [
    column(`${label} time`, key, (row) => rowTimeCell(row, key), meaning),
    shareColumn(
      `${label} %`,
      (row) => (isTooShort(row, row[key]) ? null : row[key]),
      running,
      key,
      `Of ${wholeName(part)}`,
    ),
  ];
  /** @type {(label: string, key: "p99" | "max") => RowColumn | false} */
  const duration = (label, key) =>
    group === "method" &&
    isWhole(part) &&
    report.has.measuredTimes &&
    column(
      label,
      ({ id }) => methods[id][key],
      ({ id }) => measuredCell(methods[id][key]),
      "Of a call's wall time",
    );
  /** @param {Row} row */
  const average = (row) => (row.self === null || !row.calls ? null : row.self / row.calls);
  return [
    calls && countColumn("Calls", rows, "calls", "atLeast"),
    calls &&
      entries !== null &&
      column("Calls / entry", "calls", (row) => ratioCell(row.calls, entries, row.atLeast)),
    calls && !times && shareColumn("Calls %", "calls", (scope ?? report.totals).calls ?? 0, "calls"),
    rows.some((row) => row.bytecodes !== null) &&
      countColumn("Bytecodes", rows, "bytecodes", "bytecodesAtLeast", WHY_COUNTS_AT_LEAST),
    ...(times ? timeAndShare("self", "Self", `Running time ${where}`) : []),
    ...(totals ? timeAndShare("total", "Total", "Running time with its callees") : []),
    totals &&
      entries !== null &&
      column("Total / entry", "total", (row) => rowTimeCell(row, "total", entries)),
    calls &&
      times &&
      !scope &&
      column("Self / call", average, averageSelfCell, "Average self time of a call"),
    duration("p99", "p99"),
    duration("Max", "max"),
    report.has.waiting &&
      times && {
        ...timeColumn("Waiting", "waiting"),
        meaning: `Time waiting, sleeping or blocked ${where}; not part of self or total time`,
      },
    hasBytes(part) && bytesColumn("Bytes", "bytes", "bytesSamples"),
    hasBytes(part) && report.has.live && bytesColumn("Live", "live", "liveSamples"),
  ];
}
