// A method's callers and callees, each as a table with charts.
import { methods, report, sumOf } from "./data.js";
import { h } from "./dom.js";
import { edgeIsAtLeast, edges } from "./edges.js";
import { formatShortCount, formatTime } from "./format.js";
import { pie } from "./pie.js";
import { sortableTable } from "./table.js";
import { seriesColor } from "./theme.js";
import { callsCell, howCounted, methodLink, nothing, shareCell, swatch, timeCell } from "./widgets.js";

/** @typedef {import("./data.js").Method} Method */

/**
 * @typedef {object} Relative
 * @property {Method | string} who
 * @property {number | null} calls
 * @property {boolean} atLeast
 * @property {number | null} time
 * @property {boolean} estimated
 * @property {string} [color]
 */

const COLORED_RELATIVES = 8;

/**
 * @param {Method | string} who
 * @param {import("./edges.js").Edge} edge
 * @param {number} time
 * @returns {Relative}
 */
function relativeOn(who, [caller, callee, calls], time) {
  const timed = methods[callee].total !== null || time > 0;
  const atLeast = calls !== null && edgeIsAtLeast(caller, callee);
  return { who, calls, atLeast, time: timed ? time : null, estimated: report.has.estimatedEdges };
}

/** An edge from code without probes to a probed method. Its calls and time are the nearest probed caller's.
 * @param {import("./edges.js").Edge} edge
 */
function isCallback([caller, callee, , calleeTime]) {
  return (
    caller !== null && methods[caller].calls === null && methods[callee].calls !== null && calleeTime === 0
  );
}

/** @param {Method} method */
export function callersSection(method) {
  const rootLabel = report.imported || !report.has.calls ? "No caller" : "No probed caller";
  const rows = edges()
    .filter((edge) => edge[1] === method.id && !isCallback(edge))
    .map((edge) => relativeOn(edge[0] === null ? rootLabel : methods[edge[0]], edge, edge[3]));
  const rule =
    "Under recursion, time goes to the caller of the outermost call, so the callers add up to the total.";
  return relativesSection("Caller", method, rows, rule);
}

/** @param {Method} method */
export function calleesSection(method) {
  const rows = edges()
    .filter(([caller]) => caller === method.id)
    .map((edge) => relativeOn(methods[edge[1]], edge, edge[4]));
  if (method.self !== null) rows.unshift(timeOnly("This method", method.self, "var(--self)"));
  const rule =
    "Under recursion, time goes to what the innermost call of this method was doing, so the parts add up to the total.";
  return relativesSection("Callee", method, rows, rule);
}

/**
 * @param {string} who
 * @param {number} time
 * @param {string} color
 * @returns {Relative}
 */
function timeOnly(who, time, color) {
  return { who, calls: null, atLeast: false, time, estimated: false, color };
}

/**
 * @param {"Caller" | "Callee"} role
 * @param {Method} method
 * @param {Relative[]} rows
 * @param {string} rule
 */
function relativesSection(role, method, rows, rule) {
  const heading = h("h2", {}, `${role}s`);
  if (rows.length === 0) {
    const reason = report.has.edgeCalls ? "None." : "None was seen in the samples.";
    return h("section", { class: "relatives" }, heading, nothing(reason));
  }
  const missing = (method.total ?? 0) - sumOf(rows, (row) => row.time);
  if (missing > 0) rows.push(timeOnly("Not attributed", missing, "var(--rest)"));
  /** @type {Relative} */
  const sum = {
    who: "Total",
    calls: rows.some((row) => row.calls !== null) ? sumOf(rows, (row) => row.calls) : null,
    atLeast: rows.some((row) => row.atLeast),
    time: rows.some((row) => row.time !== null) ? sumOf(rows, (row) => row.time) : null,
    estimated: false,
  };
  assignColors(rows, sum);
  const table = sortableTable({
    label: `${role}s`,
    columns: relativeColumns(role, method, sum),
    rows,
    sort: { key: sum.time || sum.calls === null ? "time" : "calls", ascending: false },
    footer: sum,
    firstRows: 12,
  });
  const charts = h(
    "div",
    { class: "charts" },
    sum.time !== null && pie(partsOf(rows, "time"), formatTime(sum.time), "time"),
    sum.calls !== null &&
      pie(
        partsOf(rows, "calls"),
        (sum.atLeast ? "≥ " : "") + formatShortCount(sum.calls),
        sum.calls === 1 ? "call" : "calls",
      ),
  );
  const estimates = report.has.estimatedEdges && " Times marked ≈ are estimates, shared out by calls.";
  const partial =
    !report.imported &&
    !report.has.edgeCalls &&
    `Only ${role.toLowerCase()}s seen in the samples: mode=graph counts them all. `;
  const footnote = sum.time !== null && h("p", { class: "footnote" }, partial, rule, estimates);
  return h("section", { class: "relatives" }, heading, h("div", { class: "card" }, charts, table), footnote);
}

/** Colours the rows that are largest by time or by calls; the charts join the others.
 * @param {Relative[]} rows
 * @param {Relative} sum
 */
function assignColors(rows, sum) {
  /** @param {Relative} row */
  const size = (row) => (row.time ?? 0) / (sum.time || 1) + (row.calls ?? 0) / (sum.calls || 1);
  rows.sort((a, b) => size(b) - size(a));
  const largest = rows.filter((row) => !row.color).slice(0, COLORED_RELATIVES);
  // The first colour of the series is too like that of "This method".
  largest.forEach((row, rank) => (row.color = seriesColor(rank + 1)));
}

/** @param {Relative} row */
function labelOf({ who }) {
  return typeof who === "string" ? who : who.label;
}

/**
 * @param {Relative[]} rows
 * @param {"time" | "calls"} key
 * @returns {import("./pie.js").Part[]}
 */
function partsOf(rows, key) {
  const named = rows.flatMap((row) =>
    row.color ? { label: labelOf(row), value: row[key] ?? 0, color: row.color } : [],
  );
  const others = sumOf(rows, (row) => (row.color ? 0 : row[key]));
  return [
    ...named.sort((a, b) => b.value - a.value),
    { label: "Others", value: others, color: "var(--rest)" },
  ];
}

/**
 * @param {string} role
 * @param {Method} method
 * @param {Relative} sum
 * @returns {(import("./table.js").Column<Relative> | false)[]}
 */
function relativeColumns(role, method, sum) {
  /** @param {Relative} row */
  const samples = ({ time }) =>
    method.totalSamples === null ? null : (method.totalSamples * (time ?? 0)) / (method.total || 1);
  /** @param {Relative} row */
  const perCall = (row) => (row.time && row.calls && row !== sum ? row.time / row.calls : null);
  /** @param {Relative} row */
  const name = (row) =>
    h(
      "span",
      { class: "keyed" },
      row !== sum && swatch(row.color ?? "var(--rest)"),
      typeof row.who === "string" ? row.who : methodLink(row.who),
      row.who === method && h("span", { class: "tag" }, "recursion"),
    );
  const [counted, timed] = [sum.calls !== null, sum.time !== null];
  return [
    { key: "name", label: role, text: true, value: (row) => labelOf(row).toLowerCase(), cell: name },
    counted && {
      key: "calls",
      label: "Calls",
      meaning: howCounted(sum.atLeast),
      value: (row) => row.calls,
      cell: (row) => callsCell(row.calls, row.atLeast),
    },
    counted && {
      key: "calls-share",
      label: "Calls %",
      value: (row) => row.calls,
      cell: (row) => shareCell(row.calls, sum.calls ?? 0, "calls"),
    },
    timed && {
      key: "time",
      label: report.has.estimatedEdges ? "Time (estimate)" : "Time",
      value: (row) => row.time,
      cell: (row) => timeCell(row.time, samples(row), row.estimated ? "≈ " : ""),
    },
    timed && {
      key: "time-share",
      label: "Time %",
      meaning: "Share of this method's total time",
      value: (row) => row.time,
      cell: (row) => shareCell(row.time, sum.time ?? 0, "total"),
    },
    counted &&
      timed &&
      !report.has.estimatedEdges && {
        key: "per-call",
        label: "Time / call",
        value: perCall,
        cell: (row) => row !== sum && timeCell(perCall(row), samples(row)),
      },
  ];
}
