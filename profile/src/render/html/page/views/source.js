// A method's source, with its counts and times in the margin. Without the source, its lines as a table.
import { code, linesIn, targetOf, totalSamplesOf } from "core/code.js";
import { h, present } from "core/dom.js";
import { formatCalls, formatRatio, formatShare, formatTime, samplesFor } from "core/format.js";
import { isWhole, wholeName } from "core/part.js";
import { methods, report } from "core/report.js";
import {
  WAIT_KINDS,
  chargedMethod,
  chargedPlace,
  samplesIn,
  samplesUnder,
  stackOf,
  timesOf,
} from "core/samples.js";
import { groupBy, sumOf } from "core/tables.js";
import {
  WHY_COUNTS_AT_LEAST,
  callsCell,
  figure,
  footnote,
  methodHref,
  noteList,
  timeCell,
} from "widgets/cells.js";
import { countLabel } from "views/lines.js";

/** @typedef {import("core/report.js").Method} Method */
/** @typedef {import("core/part.js").Part} Part */
/** @typedef {import("core/code.js").Line} Line */
/** @typedef {import("core/samples.js").Sample} Sample */
/** @typedef {import("core/dom.js").Child} Child */

export const HOLDS_SOURCE = "This page holds the source of methods that ran. --no-source writes it without.";

const SITE_VERBS = { call: "calls", new: "new", throw: "throws", catch: "catches" };
/** A callee is named under a line from this share of the line's time. Findings name those from a quarter. */
const LEAST_SHARE = 0.1;

/** @param {number[]} lines */
export const linesName = (lines) => `${lines.length > 1 ? "Lines" : "Line"} ${lines.join(", ")}`;

/** @type {(kind: string, ...text: Child[]) => HTMLElement} */
const chip = (kind, ...text) => h("span", { class: `site ${kind}` }, ...text);

/** @param {import("core/code.js").Site} site */
function siteChip(site) {
  const [{ method, kind, callee, count }, { name, label }] = [site, targetOf(site)];
  const target =
    callee === null
      ? h("span", { title: name }, label)
      : h("a", { href: methodHref(methods[callee]), title: name }, label);
  return chip(
    kind,
    `${SITE_VERBS[kind]} `,
    target,
    " ",
    h("b", {}, `× ${formatCalls(count, method.bytecodesAtLeast)}`),
  );
}

/** @param {import("core/code.js").Code["loops"][number]} loop */
function loopChip({ method: { calls, atLeast, bytecodesAtLeast }, iterations }) {
  const each =
    calls && !atLeast && !bytecodesAtLeast ? `, ${formatRatio(iterations, calls)} for each call` : "";
  return chip("loop", "loops ", h("b", {}, `× ${formatCalls(iterations, bytecodesAtLeast)}`), each);
}

/** What a line's self time was spent inside, and what it waited for.
 * @param {Sample[]} samples
 * @param {Part} part
 * @param {number | null} calls
 */
function timeChips(samples, part, calls) {
  const least = Math.max(1, LEAST_SHARE * timesOf(samples).running);
  const callees = groupBy(samples, (it) =>
    part.mine ? it.callee : it.inside?.split(".").slice(-2).join("."),
  );
  const inside = [...callees]
    .map(([name, group]) => ({ name, ...timesOf(group) }))
    .filter((it) => it.name && it.running >= least);
  const waits = groupBy(
    samples.filter(({ caused }) => caused),
    ({ wait }) => wait,
  );
  return [
    ...inside
      .sort((a, b) => b.running - a.running)
      .map((it) => chip("", `in ${it.name} `, h("b", {}, timeCell(it.running, it.samples)))),
    ...[...waits].map(([wait, group]) => {
      const { waiting } = timesOf(group);
      const each = calls && calls > 1 ? `, ${formatTime(Math.floor(waiting / calls))} for each call` : "";
      return (
        wait && chip("", `${WAIT_KINDS[wait]} `, h("b", {}, timeCell(waiting, samplesFor(waiting))), each)
      );
    }),
  ];
}

/** The sums of the lines that a link led to, which are what a finding tells of.
 * @param {Method} method
 * @param {number[]} marked
 * @param {Part} part
 */
function markedFigures(method, marked, part) {
  const under = samplesUnder(method, part).filter((it) =>
    stackOf(it).some((at) => at.method === method && marked.includes(at.line)),
  );
  const own = timesOf(
    under.filter((it) => chargedMethod(it, part) === method && marked.includes(chargedPlace(it, part).line)),
  );
  const [all, caused, running] = [
    timesOf(under),
    sumOf(under, (it) => it.caused && it.time),
    timesOf(samplesIn(part)).running,
  ];
  /** @type {(label: string, times: typeof all) => Child} */
  const share = (label, times) =>
    figure(
      label,
      timeCell(times.running, times.samples),
      `${formatShare(times.running, running)} of ${wholeName(part)}`,
    );
  return (
    caused > 0 &&
    h(
      "dl",
      { class: "figures card" },
      share(`${linesName(marked)}: self`, own),
      all.running > own.running && share("With callees", all),
      caused > all.running &&
        figure(
          "With callees and waiting",
          timeCell(caused, samplesFor(caused)),
          "but for pauses and queueing for a CPU",
        ),
    )
  );
}

/**
 * @param {Method} method
 * @param {import("core/rows.js").Row} figures The method's, in the part.
 * @param {Part} part
 * @param {number[]} marked The lines that a link led to.
 */
export function sourceSection(method, figures, part, marked) {
  /** @type {<Row extends { method: Method }>(rows: Row[]) => Row[]} */
  const own = (rows) => rows.filter((row) => row.method === method);
  const [lines, sites, loops, texts, files] = [
    linesIn(part, method),
    own(code().sites),
    own(code().loops),
    own(code().texts),
    own(code().files),
  ];
  const positions = [...lines, ...sites, ...loops, ...texts];
  if (positions.length === 0) return null;
  const charged = samplesUnder(method, part).filter((it) => chargedMethod(it, part) === method);
  const samples = groupBy(charged, (it) => chargedPlace(it, part).line);
  const byTime = lines.some(({ total, waiting }) => total + waiting > 0);
  /** @param {Line} line */
  const heatOf = (line) => (byTime ? Math.max(line.total, line.self) + line.waiting : (line.count ?? 0));
  const hottest = lines.reduce((most, line) => Math.max(most, heatOf(line)), 1);
  const indent = Math.min(...texts.map(({ text }) => text.search(/\S/)).filter((at) => at >= 0));
  const times = report.has.times && !part.period;
  /** @type {([label: string, cell: (line: Line) => Child] | false)[]} */
  const offered = [
    lines.some(({ count }) => count !== null) && [
      countLabel(part),
      ({ count }) => count !== null && callsCell(count, method.bytecodesAtLeast, WHY_COUNTS_AT_LEAST),
    ],
    times && [
      report.has.measuredTimes ? "Self (sampled)" : "Self",
      (it) => it.self > 0 && timeCell(it.self, it.samples),
    ],
    times && ["Total", (it) => it.total > 0 && timeCell(it.total, totalSamplesOf(it))],
    lines.some((it) => it.waiting > 0) && [
      "Waiting",
      (it) => it.waiting > 0 && timeCell(it.waiting, samplesFor(it.waiting)),
    ],
  ];
  const margins = present(offered);

  /**
   * @param {string | null} file
   * @param {number} number
   */
  function lineRow(file, number) {
    /** @param {import("core/code.js").Position} position */
    const here = (position) => position.file === file && position.line === number;
    const [line, source] = [lines.find(here), texts.find(here)];
    const sampled = (file === null && samples.get(number)) || [];
    const chips = present([
      ...timeChips(sampled, part, figures.atLeast ? null : figures.calls),
      ...loops.filter(here).map(loopChip),
      ...sites.filter(here).map(siteChip),
    ]);
    const row = h(
      "tr",
      {
        class: line?.count === 0 && "unrun",
        "aria-current": file === null && marked.includes(number) && "location",
      },
      ...margins.map(([label, cell]) =>
        h("td", { class: "number", "data-label": label }, line && cell(line)),
      ),
      h("td", { class: "line" }, number > 0 ? String(number) : "–"),
      h(
        "td",
        { class: "code" },
        source && h("code", {}, source.text.slice(indent)),
        chips.length > 0 && h("div", { class: "sites" }, ...chips),
      ),
    );
    if (line) row.style.setProperty("--heat", String(heatOf(line) / hottest));
    return row;
  }

  const tables = [...groupBy(positions, ({ file }) => file)]
    .sort(([a], [b]) => (a ?? "").localeCompare(b ?? ""))
    .flatMap(([file, rows]) => {
      const found = files.find((it) => it.file === file);
      const headings = h(
        "tr",
        {},
        ...margins.map(([label]) => h("th", { scope: "col", class: "number" }, label)),
        h("th", { scope: "col", class: "line" }, "Line"),
        h(
          "th",
          { scope: "col", class: "code" },
          found?.path ?? file ?? (sites.length > 0 ? "What it does" : ""),
        ),
      );
      const numbers = [...new Set(rows.map(({ line }) => line))].sort((a, b) => a - b);
      const body = h("tbody", {}, ...numbers.map((number) => lineRow(file, number)));
      const table = h("table", { "aria-label": file ?? "Source" }, h("thead", {}, headings), body);
      return [noteList(present([found?.warning])), h("div", { class: "table source" }, table)];
    });
  const hasLineTable = positions.some(({ line }) => line > 0);
  const remarks = footnote(
    !hasLineTable &&
      "This class has no line table. Compile it with javac -g, or with -g:source,lines, to see its lines.",
    hasLineTable &&
      files.length === 0 &&
      !report.noSource &&
      "The source was not found. Give its directory or jar with --source PATH.",
    files.length > 0 &&
      /[.]<(cl)?init>/.test(method.name) &&
      "Constants may be secret, so literals and fields' initialisers are left out.",
    part.period !== null && "The timeline knows no lines, so they have no times in a stretch.",
    !isWhole({ ...part, mine: false }) &&
      sites.length + loops.length > 0 &&
      "Calls and loops are counted for the whole run.",
    `The colour shows each line's ${byTime ? "total and waiting time" : "count"}.`,
    report.has.calls && !report.has.lineCounts && "Record with mode=lines to count each line.",
  );
  const heading = h("h2", {}, texts.length > 0 ? "Source" : "Lines");
  return h("section", { class: "stack" }, heading, markedFigures(method, marked, part), ...tables, remarks);
}
