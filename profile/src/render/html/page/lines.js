// The lines of the whole program: the hottest, and those that allocate, throw or loop the most.
import { codes, sourceTextAt } from "./code.js";
import { paramChoice } from "./controls.js";
import { methods, report } from "./data.js";
import { h, present } from "./dom.js";
import { waitingSamples } from "./format.js";
import { WHERE_COLUMN, exactColumn, sourceColumn } from "./line-columns.js";
import { listing } from "./listing.js";
import { codeChoice, partOf } from "./part.js";
import { siteTable } from "./sites.js";
import { ratioCell, shareCell, timeCell } from "./widgets.js";

/** @typedef {import("./line-columns.js").LinesTable} LinesTable */

/** @type {LinesTable} */
function hotLines(params, codes, controls) {
  const { lineCounts, waiting, measuredTimes } = report.has;
  const rows = codes
    .flatMap(({ lines }) => lines.filter((row) => row.count || row.self + row.total + row.waiting > 0))
    .sort((a, b) => (b.count ?? 0) - (a.count ?? 0));
  return listing(params, {
    label: "Lines",
    noun: ["line", "lines"],
    columns: [
      WHERE_COLUMN,
      sourceColumn(rows),
      lineCounts && exactColumn("Count", rows, (row) => row.count),
      {
        key: "self",
        label: "Self time",
        value: (row) => row.self,
        cell: (row) => timeCell(row.self, row.samples),
      },
      !measuredTimes && {
        key: "share",
        label: "Self %",
        value: (row) => row.self,
        cell: (row) => shareCell(row.self, report.totals.running, "self"),
      },
      {
        key: "total",
        label: "Total time",
        value: (row) => row.total,
        cell: (row) => timeCell(row.total, Math.max(row.samples, waitingSamples(row.total) ?? 0)),
      },
      waiting && {
        key: "waiting",
        label: "Waiting",
        value: (row) => row.waiting,
        cell: (row) => timeCell(row.waiting, waitingSamples(row.waiting)),
      },
    ],
    rows,
    text: (row) => `${row.method.name}:${row.line} ${sourceTextAt(row) ?? ""}`,
    usualSort: "self",
    whyEmpty: "No line was counted or sampled.",
    controls,
    remark: measuredTimes && "these times are sampled, not measured",
  });
}

/** @type {LinesTable} */
function loopTable(params, codes, controls) {
  const rows = codes.flatMap(({ loops }) => loops.filter(({ iterations }) => iterations > 0));
  /** @param {import("./code.js").Loop} row */
  const callsOf = ({ method }) => (method.atLeast ? null : method.calls);
  return listing(params, {
    label: "Loops",
    noun: ["loop", "loops"],
    columns: [
      WHERE_COLUMN,
      sourceColumn(rows),
      exactColumn("Iterations", rows, (row) => row.iterations),
      {
        key: "each",
        label: "Iterations / call",
        value: (row) => (callsOf(row) ? row.iterations / (callsOf(row) ?? 1) : null),
        cell: (row) => ratioCell(row.iterations, callsOf(row), row.method.bytecodesAtLeast),
      },
    ],
    rows,
    text: ({ method }) => method.name,
    usualSort: "count",
    whyEmpty: "No loop went round.",
    controls,
  });
}

const LINES_TABLES = {
  lines: hotLines,
  allocations: siteTable("Allocations", ["new"]),
  exceptions: siteTable("Exceptions", ["throw", "catch"]),
  loops: loopTable,
};

/**
 * @param {URLSearchParams} params
 * @returns {import("./router.js").View}
 */
export function linesView(params) {
  const counted = report.has.lineCounts;
  /** @type {([keyof typeof LINES_TABLES, string] | false)[]} */
  const tables = [
    ["lines", "Lines"],
    counted && ["allocations", "Allocations"],
    counted && ["exceptions", "Exceptions"],
    counted && ["loops", "Loops"],
  ];
  const { value, control } = paramChoice("Table", params, "table", present(tables), {
    sort: null,
    ascending: null,
    group: null,
  });
  const { mine } = partOf(params);
  const shown = [...codes()].flatMap(([id, code]) => (!mine || methods[id].mine ? code : []));
  const footnote = counted
    ? "Only code with probes is counted: what the JDK or excluded code allocates or throws is not here."
    : "Record with mode=lines to count each line, allocation, exception and loop.";
  const list = LINES_TABLES[value](params, shown, [control, codeChoice(params)]);
  return {
    title: "Lines",
    element: h("div", { class: "page" }, h("p", { class: "footnote" }, footnote), ...list),
  };
}
