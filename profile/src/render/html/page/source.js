// A method's source, with its counts and times in the margin. Without the source, its lines as a table.
import { codes } from "./code.js";
import { report } from "./data.js";
import { h, present } from "./dom.js";
import { formatCalls, formatRatio, waitingSamples } from "./format.js";
import { WHY_COUNTS_AT_LEAST, callsCell, methodHref, noteList, timeCell } from "./widgets.js";

/** @typedef {import("./data.js").Method} Method */
/** @typedef {import("./code.js").Line} Line */
/** @typedef {{ label: string, cell: (line: Line) => import("./dom.js").Child }} Margin */

const SITE_VERBS = { call: "calls", new: "new", throw: "throws", catch: "catches" };

/**
 * @param {Method} method
 * @param {Line[]} lines
 * @returns {Margin[]}
 */
function marginsOf(method, lines) {
  const { times, measuredTimes } = report.has;
  /** @param {number} total */
  const samplesIn = (total) =>
    method.total && method.totalSamples !== null
      ? (method.totalSamples * total) / method.total
      : waitingSamples(total);
  /** @type {(Margin | false)[]} */
  const margins = [
    lines.some(({ count }) => count !== null) && {
      label: "Count",
      cell: ({ count }) => count !== null && callsCell(count, method.bytecodesAtLeast, WHY_COUNTS_AT_LEAST),
    },
    times && {
      label: measuredTimes ? "Self (sampled)" : "Self",
      cell: ({ self, samples }) => self > 0 && timeCell(self, samples),
    },
    times && { label: "Total", cell: ({ total }) => total > 0 && timeCell(total, samplesIn(total)) },
    lines.some(({ waiting }) => waiting > 0) && {
      label: "Waiting",
      cell: ({ waiting }) => waiting > 0 && timeCell(waiting, waitingSamples(waiting)),
    },
  ];
  return present(margins);
}

/** @param {import("./code.js").Code} code */
function hasSampledLines({ lines }) {
  return lines.some(({ total, waiting }) => total + waiting > 0);
}

/** @param {import("./code.js").Site} site */
function siteChip({ method, kind, target, callee, count }) {
  const name = callee ? h("a", { href: methodHref(callee) }, target.label) : target.label;
  const times = h("b", {}, `× ${formatCalls(count, method.bytecodesAtLeast)}`);
  return h("span", { class: `site ${kind}`, title: target.name }, `${SITE_VERBS[kind]} `, name, " ", times);
}

/** @param {import("./code.js").Loop} loop */
function loopChip({ method, iterations }) {
  const exact = method.calls && !method.atLeast && !method.bytecodesAtLeast;
  const each = exact ? `, ${formatRatio(iterations, method.calls ?? 1)} for each call` : "";
  return h(
    "span",
    { class: "site loop" },
    "loops ",
    h("b", {}, `× ${formatCalls(iterations, method.bytecodesAtLeast)}`),
    each,
  );
}

/**
 * @param {Method} method
 * @param {import("./code.js").Code} code
 * @param {string | null} file
 * @param {number | null} marked
 */
function fileTable(method, code, file, marked) {
  /** @param {import("./code.js").Position} position */
  const inFile = (position) => position.file === file;
  const [lines, sites, loops] = [
    code.lines.filter(inFile),
    code.sites.filter(inFile),
    code.loops.filter(inFile),
  ];
  const source = code.sources.find((source) => source.file === file);
  const numbers = new Set([...lines, ...sites, ...loops].map(({ line }) => line));
  source?.text.forEach((_, index) => numbers.add(source.firstLine + index));
  const margins = marginsOf(method, code.lines);
  const byTime = hasSampledLines(code);
  /** @param {Line} line */
  const heatOf = (line) => (byTime ? Math.max(line.total, line.self) + line.waiting : (line.count ?? 0));
  const hottest = code.lines.reduce((most, line) => Math.max(most, heatOf(line)), 1);
  const indents = source?.text.filter((text) => text.trim()).map((text) => text.search(/\S/));
  const indent = indents?.reduce((least, next) => Math.min(least, next), Infinity);

  /** @param {number} number */
  function lineRow(number) {
    /** @param {import("./code.js").Position} position */
    const here = ({ line }) => line === number;
    const line = lines.find(here);
    const text = source?.text[number - source.firstLine];
    const chips = [...loops.filter(here).map(loopChip), ...sites.filter(here).map(siteChip)];
    const row = h(
      "tr",
      { class: line?.count === 0 && "unrun", "aria-current": number === marked && "location" },
      ...margins.map(({ cell }) => h("td", { class: "number" }, line && cell(line))),
      h("td", { class: "line" }, number > 0 ? String(number) : "–"),
      h(
        "td",
        { class: "code" },
        text !== undefined && h("code", {}, text.slice(indent)),
        chips.length > 0 && h("div", { class: "sites" }, ...chips),
      ),
    );
    if (line) row.style.setProperty("--heat", String(heatOf(line) / hottest));
    return row;
  }

  const headings = h(
    "tr",
    {},
    ...margins.map(({ label }) => h("th", { scope: "col", class: "number" }, label)),
    h("th", { scope: "col", class: "line" }, "Line"),
    h(
      "th",
      { scope: "col", class: "code" },
      source?.path ?? file ?? (sites.length > 0 ? "What it does" : ""),
    ),
  );
  const body = h("tbody");
  for (const number of [...numbers].sort((a, b) => a - b)) body.append(lineRow(number));
  const table = h("table", { "aria-label": file ?? "Source" }, h("thead", {}, headings), body);
  return [noteList(present([source?.warning])), h("div", { class: "table source" }, table)];
}

/**
 * @param {Method} method
 * @param {number | null} marked The line that a link led to.
 */
export function sourceSection(method, marked) {
  const code = report.has.lines && codes().get(method.id);
  if (!code) return null;
  const positions = [...code.lines, ...code.sites, ...code.loops];
  const files = [...new Set(positions.map(({ file }) => file))].sort((a, b) =>
    (a ?? "").localeCompare(b ?? ""),
  );
  const hints = present([
    positions.every(({ line }) => line === 0)
      ? "This class has no line table. Compile it with javac -g, or with -g:source,lines, to see its lines."
      : code.sources.length === 0 &&
        "The source was not found. Give its directory or jar with --source PATH.",
    `The colour shows each line's ${hasSampledLines(code) ? "total and waiting time" : "count"}.`,
    report.has.calls && !report.has.lineCounts && "Record with mode=lines to count each line.",
  ]);
  return h(
    "section",
    { class: "stack" },
    h("h2", {}, code.sources.length > 0 ? "Source" : "Lines"),
    ...files.flatMap((file) => fileTable(method, code, file, file === null ? marked : null)),
    h("p", { class: "footnote" }, hints.join(" ")),
  );
}
