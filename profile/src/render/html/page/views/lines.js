// The lines of the whole program: the hottest, and those that allocate, throw or loop the most.
import { code, linesIn, sourceTextAt, targetOf, totalSamplesOf } from "core/code.js";
import { h } from "core/dom.js";
import { onlyCode, partOf } from "core/part.js";
import { report } from "core/report.js";
import { hrefWith } from "core/router.js";
import { samplesIn, timesOf } from "core/samples.js";
import { groupBy, sumOf } from "core/tables.js";
import { WHY_COUNTS_AT_LEAST, footnote, lineLink, nameLink, ratioCell, wordsCell } from "widgets/cells.js";
import { OWN_CODE_RULE } from "widgets/choices.js";
import { column, countColumn, shareColumn, textColumn, timeColumn } from "widgets/columns.js";
import { paramChoice } from "widgets/controls.js";
import { listing } from "widgets/listing.js";

/** @typedef {import("core/code.js").Position} Position */
/** @typedef {import("core/code.js").Site} Site */

const SITE_NOUNS = { call: "Called", new: "Allocated", throw: "Thrown", catch: "Caught" };

/** @param {Position} position */
const isAtLeast = ({ method }) => method.bytecodesAtLeast;

/** @param {Position} position */
const searchText = (position) => `${position.method.name}:${position.line} ${sourceTextAt(position) ?? ""}`;

/** @type {Column<Position>} */
export const WHERE_COLUMN = textColumn(
  "Where",
  ({ method, line }) => `${method.label} ${String(line).padStart(5)}`,
  ({ method, line, file }) => lineLink(method, line, file),
);

/** @param {Position[]} rows */
function sourceColumn(rows) {
  return (
    rows.some(sourceTextAt) && textColumn("Source", sourceTextAt, (row) => h("code", {}, sourceTextAt(row)))
  );
}

/** Lines are counted only for the whole run.
 * @param {Part} part
 */
export function countLabel(part) {
  return !part.narrowed ? "Count" : "Count (whole run)";
}

/** @type {(params: URLSearchParams, part: Part, controls: Child[]) => HTMLElement[]} */
function hotLines(params, part, controls) {
  const { lineCounts, waiting, measuredTimes } = report.has;
  const isCounted = !part.narrowed;
  const rows = linesIn(part)
    .filter((row) => (isCounted && row.count) || row.self + row.total + row.waiting > 0)
    .sort((a, b) => (b.count ?? 0) - (a.count ?? 0));
  return listing(params, {
    label: "Lines",
    noun: ["line", "lines"],
    columns: [
      WHERE_COLUMN,
      sourceColumn(rows),
      lineCounts && countColumn(countLabel(part), rows, "count", isAtLeast, WHY_COUNTS_AT_LEAST),
      timeColumn("Self time", "self", "samples"),
      shareColumn("Self %", "self", timesOf(samplesIn(part)).running, "self"),
      timeColumn("Total time", "total", totalSamplesOf),
      waiting && timeColumn("Waiting", "waiting"),
    ],
    rows,
    text: searchText,
    usualSort: "self",
    whyEmpty: "No line was counted or sampled.",
    controls,
    remark: measuredTimes && "These times are sampled, not measured.",
  });
}

/** @type {typeof hotLines} */
function loopTable(params, { mine }, controls) {
  const rows = code().loops.filter(({ method, iterations }) => iterations > 0 && (!mine || method.mine));
  /** @param {Position} row */
  const callsOf = ({ method }) => (method.atLeast ? null : method.calls);
  return listing(params, {
    label: "Loops",
    noun: ["loop", "loops"],
    columns: [
      WHERE_COLUMN,
      sourceColumn(rows),
      countColumn("Iterations", rows, "iterations", isAtLeast, WHY_COUNTS_AT_LEAST),
      column(
        "Iterations / call",
        (row) => (callsOf(row) ? row.iterations / (callsOf(row) ?? 1) : null),
        (row) => ratioCell(row.iterations, callsOf(row), isAtLeast(row)),
      ),
    ],
    rows,
    text: searchText,
    usualSort: "iterations",
    whyEmpty: "No loop went round.",
    controls,
  });
}

/** @type {(label: string, kinds: Site["kind"][]) => typeof hotLines} */
function siteTable(label, kinds) {
  return (params, { mine }, controls) => {
    const type = params.get("type");
    const rows = code().sites.filter(
      ({ method, kind, target }) =>
        kinds.includes(kind) && (!mine || method.mine) && (type ?? target) === target,
    );
    const { value: by, control } = paramChoice(
      "Group by",
      params,
      "group",
      { site: "Site", type: "Type" },
      { type: null },
    );
    const all = type !== null && h("a", { href: hrefWith({ type: null }) }, "All types");
    const common = {
      label,
      whyEmpty: `No ${label.toLowerCase()} were counted.`,
      controls: [...controls, control, all],
    };
    if (by === "type") return listing(params, { ...common, ...byType(rows, kinds) });
    return listing(params, {
      ...common,
      noun: ["site", "sites"],
      columns: [
        WHERE_COLUMN,
        textColumn("Type", "target", (/** @type {Site} */ it) =>
          kinds.length > 1 ? wordsCell(SITE_NOUNS[it.kind], it.target) : it.target,
        ),
        countColumn("Count", rows, "count", isAtLeast, WHY_COUNTS_AT_LEAST),
      ],
      rows,
      text: (site) => `${searchText(site)} ${SITE_NOUNS[site.kind]} ${site.target}`,
      usualSort: "count",
    });
  };
}

/**
 * @param {Site[]} all
 * @param {Site["kind"][]} kinds
 */
function byType(all, kinds) {
  const rows = [...groupBy(all, ({ target }) => target).values()].map((sites) => ({
    ...targetOf(sites[0]),
    counts: kinds.map((kind) => sumOf(sites, (site) => site.kind === kind && site.count)),
    atLeast: sites.some(isAtLeast),
  }));
  /** @typedef {(typeof rows)[number]} Row */
  /** @type {(label: string, count: (row: Row) => number) => Column<Row>} */
  const counts = (label, count) => countColumn(label, rows, count, "atLeast", WHY_COUNTS_AT_LEAST);
  /** @param {Row} row */
  const link = ({ name, label }) =>
    nameLink(hrefWith({ group: null, sort: null, q: null, type: name }), name, label);
  const figures = kinds.map((kind, index) => counts(SITE_NOUNS[kind], (row) => row.counts[index]));
  if (kinds.length > 1) figures.push(counts("The larger", (row) => Math.max(...row.counts)));
  return {
    noun: /** @type {[string, string]} */ (["type", "types"]),
    columns: [textColumn("Type", "label", link), ...figures],
    rows,
    text: (/** @type {Row} */ { name }) => name,
    usualSort: figures[figures.length - 1].key,
  };
}

const TABLES = {
  lines: hotLines,
  allocations: siteTable("Allocations", ["new"]),
  exceptions: siteTable("Exceptions", ["throw", "catch"]),
  loops: loopTable,
};

/** @type {(params: URLSearchParams) => View} */
export function linesView(params) {
  const counted = report.has.lineCounts;
  const tables = {
    lines: "Lines",
    ...(counted && { allocations: "Allocations", exceptions: "Exceptions", loops: "Loops" }),
  };
  const dropped = { sort: null, ascending: null, group: null, type: null };
  const { value, control } = paramChoice("Table", params, "table", tables, dropped);
  const part = partOf(
    params,
    value === "lines"
      ? { stretch: "the timeline knows no lines" }
      : onlyCode("these are counted for the whole run"),
  );
  const remarks = footnote(
    part.mine && value === "lines" && OWN_CODE_RULE,
    counted
      ? "Only code with probes is counted: what the JDK or excluded code allocates or throws is not here."
      : "Record with mode=lines to count each line, allocation, exception and loop.",
  );
  return {
    title: "Lines",
    element: h("div", "page", remarks, ...TABLES[value](params, part, [control])),
    part,
  };
}
