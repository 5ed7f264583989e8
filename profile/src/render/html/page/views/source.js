// A method's source, with its counts, times and bytes in the margin. Without the source, its lines as a table.
import { code, linesIn, targetOf, totalSamplesOf } from "core/code.js";
import { h, present } from "core/dom.js";
import { formatCalls, formatRatio, samplesFor } from "core/format.js";
import { allocationsIn, allocatorsOf, memoryOf } from "core/memory.js";
import { methods, report } from "core/report.js";
import { chargedMethod, chargedPlace, samplesUnder, under } from "core/samples.js";
import { groupBy } from "core/tables.js";
import {
  WHY_COUNTS_AT_LEAST,
  bytesCell,
  callsCell,
  footnote,
  methodHref,
  noteList,
  timeCell,
} from "widgets/cells.js";
import { chip, markedFigures, timeChips } from "views/line-times.js";
import { countLabel } from "views/lines.js";
import { allocationChips } from "views/memory.js";

/** @typedef {import("core/code.js").Line} Line */

export const HOLDS_SOURCE = "This page holds the source of methods that ran. --no-source writes it without.";

const SITE_VERBS = { call: "calls", new: "new", throw: "throws", catch: "catches" };

/** @param {import("core/code.js").Site} site */
function siteChip(site) {
  const [{ method, kind, callee, count }, { name, label }] = [site, targetOf(site)];
  const link = h("a", { href: callee !== null && methodHref(methods[callee]), title: name }, label);
  const times = h("b", {}, `× ${formatCalls(count, method.bytecodesAtLeast)}`);
  return chip(kind, `${SITE_VERBS[kind]} `, link, " ", times);
}

/** @param {import("core/code.js").Code["loops"][number]} loop */
function loopChip({ method: { calls, atLeast, bytecodesAtLeast }, iterations }) {
  const each =
    calls && !atLeast && !bytecodesAtLeast ? `, ${formatRatio(iterations, calls)} for each call` : "";
  return chip("loop", "loops ", h("b", {}, `× ${formatCalls(iterations, bytecodesAtLeast)}`), each);
}

/**
 * @param {Method} method
 * @param {Row} figures The method's, in the part.
 * @param {Part} part
 * @param {number[]} marked The lines that a link led to.
 */
export function sourceSection(method, figures, part, marked) {
  /** @type {<Row extends { method: Method }>(rows: Row[]) => Row[]} */
  const own = (rows) => rows.filter((row) => row.method === method);
  const [lines, sites, loops] = [linesIn(part, method), own(code().sites), own(code().loops)];
  const [texts, files] = [own(code().texts), own(code().files)];
  const positions = [...lines, ...sites, ...loops, ...texts];
  if (positions.length === 0) return null;
  const charged = samplesUnder(method, part).filter((it) => chargedMethod(it, part) === method);
  const samples = groupBy(charged, (it) => chargedPlace(it, part).line);
  const allocators = own(allocatorsOf(under(method, allocationsIn(part)), part, "line"));
  /** @type {(label: string, which: "own" | "all", key: "bytes" | "live") => [string, (line: Line) => Child] | false} */
  const bytesMargin = (label, which, key) => {
    const byLine = new Map(allocators.map((it) => [it.line, memoryOf(it[which])]));
    /** @param {Line} line */
    const cell = ({ line, file }) => {
      const memory = file === null && byLine.get(line);
      return memory && memory[key] > 0 && bytesCell(memory[key], memory[`${key}Samples`]);
    };
    return lines.some(cell) && [label, cell];
  };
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
    bytesMargin("Bytes", "own", "bytes"),
    allocators.some((it) => it.all.length > it.own.length) && bytesMargin("Total bytes", "all", "bytes"),
    bytesMargin("Live", "own", "live"),
  ];
  const margins = present(offered);

  /** @type {(file: string | null, number: number) => HTMLElement} */
  function lineRow(file, number) {
    /** @param {import("core/code.js").Position} position */
    const here = (position) => position.file === file && position.line === number;
    const [line, source] = [lines.find(here), texts.find(here)];
    const sampled = (file === null && samples.get(number)) || [];
    const chips = present([
      ...timeChips(sampled, part, figures.atLeast ? null : figures.calls),
      ...allocationChips(allocators.find(here)?.own ?? [], part),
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
      h("td", "line", number > 0 ? String(number) : "–"),
      h(
        "td",
        "code",
        source && h("code", {}, source.text.slice(indent)),
        chips.length > 0 && h("div", "sites", ...chips),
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
      return [noteList(present([found?.warning])), h("div", "table source", table)];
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
    part.narrowed && sites.length + loops.length > 0 && "Calls and loops are counted for the whole run.",
    `The colour shows each line's ${byTime ? "total and waiting time" : "count"}.`,
    report.has.calls && !report.has.lineCounts && "Record with mode=lines to count each line.",
  );
  const heading = h("h2", {}, texts.length > 0 ? "Source" : "Lines");
  return h("section", "stack", heading, markedFigures(method, marked, part), ...tables, remarks);
}
