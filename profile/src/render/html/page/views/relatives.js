// A method's callers or callees, as a table with charts.
import { h } from "core/dom.js";
import { ITSELF, NO_FIGURES, relativesOf } from "core/edges.js";
import { formatShortCount, formatTime } from "core/format.js";
import { isWhole } from "core/part.js";
import { report } from "core/report.js";
import { sumOf } from "core/tables.js";
import { seriesColor } from "core/theme.js";
import { footnote, measuredCell, methodLink, nothing, plainName, swatch, timeCell } from "widgets/cells.js";
import { pie } from "widgets/charts.js";
import { bytesColumn, countColumn, shareColumn, textColumn, timeColumn } from "widgets/columns.js";
import { sortableTable } from "widgets/table.js";

/** @typedef {import("core/edges.js").Relative & { color?: string }} Relative */

const COLORED_RELATIVES = 8;

export const HOW_TO_COUNT_CALLERS =
  "For exact callers and callees, record with --mode graph, or mode=graph for the agent.";

export const WHAT_IS_PROVED =
  "Calls are counted where the sites' counts prove them. One marked ≥, or without a count, may have made calls that are not proved.";

const RECURSION = { Caller: "the caller of the outermost call", Callee: "what the innermost call was doing" };

/**
 * @param {"Caller" | "Callee"} role
 * @param {Method} method
 * @param {Row} figures The method's, in the part.
 * @param {Part} part
 */
export function relativesSection(role, method, figures, part) {
  const { edgeCalls: areCounted, estimatedEdges, provedCalls } = report.has;
  const heading = h("h2", {}, `${role}s`);
  /** @type {Relative[]} */
  const rows = relativesOf(method, role, part);
  const known = provedCalls ? WHAT_IS_PROVED : `Only ${role.toLowerCase()}s seen in the samples.`;
  const partial = !report.imported && (provedCalls || !areCounted) && `${known} ${HOW_TO_COUNT_CALLERS}`;
  if (rows.length === 0) return h("section", "relatives", heading, nothing("None. ", partial));
  const missing = Math.floor((figures.total ?? 0) - sumOf(rows, (row) => row.time));
  if (missing > 0) rows.push({ ...NO_FIGURES, who: "Not attributed", time: missing, color: "var(--rest)" });
  /** @param {"calls" | "time" | "samples"} key */
  const total = (key) => (rows.some((row) => row[key] !== null) ? sumOf(rows, (row) => row[key]) : null);
  const [calls, time] = [total("calls"), total("time")];
  const atLeast = provedCalls ? role === "Callee" || method.atLeast : rows.some((row) => row.atLeast);
  const waiting = sumOf(rows, (row) => row.waiting);
  const [bytes, bytesSamples] = [sumOf(rows, (row) => row.bytes), sumOf(rows, (row) => row.bytesSamples)];
  const sum = { who: "Total", calls, atLeast, time, waiting, samples: total("samples"), bytes, bytesSamples };

  // The largest by time or by calls have colours, and the charts join the others.
  /** @param {Relative} row */
  const size = (row) => (row.time ?? 0) / (time || 1) + (row.calls ?? 0) / (calls || 1);
  rows.sort((a, b) => size(b) - size(a) || b.waiting - a.waiting);
  for (const row of rows) if (row.who === ITSELF) row.color = "var(--self)";
  const largest = rows.filter((row) => !row.color).slice(0, COLORED_RELATIVES);
  // The first colour of the series is too like that of the method's own code.
  largest.forEach((row, rank) => (row.color = seriesColor(rank + 1)));

  const table = sortableTable({
    label: `${role}s`,
    columns: relativeColumns(role, method, sum),
    rows,
    sort: { key: time ? "time" : calls !== null ? "calls" : "waiting", ascending: false },
    footer: sum,
    firstRows: 12,
  });
  const charts = h(
    "div",
    "charts",
    Boolean(time) && pie(partsOf(rows, "time"), formatTime(time ?? 0), "time"),
    calls !== null &&
      pie(
        partsOf(rows, "calls"),
        (atLeast ? "≥ " : "") + formatShortCount(calls),
        calls === 1 ? "call" : "calls",
      ),
  );
  const remarks = footnote(
    partial,
    areCounted && !isWhole(part) && "Calls are counted only for all code in the whole run.",
    time !== null && `Under recursion, time goes to ${RECURSION[role]}, so the parts add up to the total.`,
    estimatedEdges && "Times marked ≈ are estimates, shared out by calls.",
  );
  return h("section", "relatives", heading, h("div", "card", charts, table), remarks);
}

/** @param {Relative} row */
const labelOf = ({ who }) => (typeof who === "string" ? who : who.label);

/** @type {(rows: Relative[], key: "time" | "calls") => { label: string; value: number; color: string; }[]} */
function partsOf(rows, key) {
  const named = rows.flatMap((row) =>
    row.color ? { label: labelOf(row), value: row[key] ?? 0, color: row.color } : [],
  );
  const value = sumOf(rows, (row) => !row.color && row[key]);
  return [...named.sort((a, b) => b.value - a.value), { label: "Others", value, color: "var(--rest)" }];
}

/** @type {(role: string, method: Method, sum: Relative) => (Column<Relative> | false)[]} */
function relativeColumns(role, method, sum) {
  const { estimatedEdges } = report.has;
  /** @param {Relative} row */
  const name = (row) =>
    h(
      "span",
      "keyed",
      row !== sum && swatch(row.color ?? "var(--rest)"),
      typeof row.who === "string" ? plainName(row.who) : methodLink(row.who),
      row.who === method && h("span", "tag", "recursion"),
    );
  /** @param {Relative} row */
  const mark = (row) => (estimatedEdges && row !== sum && row.who !== ITSELF ? "≈ " : "");
  /** @param {Relative} row */
  const perCall = (row) => (row.time && row.calls && row !== sum ? row.time / row.calls : null);
  const [counted, timed] = [sum.calls !== null, sum.time !== null];
  return [
    textColumn(role, labelOf, name),
    counted && countColumn("Calls", [sum], "calls", "atLeast"),
    counted && shareColumn("Calls %", "calls", sum.calls ?? 0, "calls"),
    timed && {
      key: "time",
      label: estimatedEdges ? "Time (estimate)" : "Time",
      value: (row) => row.time,
      cell: (row) => (row.tooShort ? measuredCell(0) : timeCell(row.time, row.samples, mark(row))),
    },
    timed && shareColumn("Time %", (row) => (row.tooShort ? null : row.time), sum.time ?? 0, "total"),
    counted && timed && !estimatedEdges && timeColumn("Time / call", perCall, "samples"),
    sum.waiting > 0 && timeColumn("Waiting", "waiting"),
    sum.bytes > 0 && bytesColumn("Bytes", "bytes", "bytesSamples"),
  ];
}
