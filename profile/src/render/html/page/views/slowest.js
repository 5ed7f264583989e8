// Why the slowest entries of a scope were slow: each beside the typical one, with a flame graph of its own.
import { h } from "core/dom.js";
import { formatCount, formatSampled, formatTime, samplesFor } from "core/format.js";
import { partOf, scopes } from "core/part.js";
import { methods, report } from "core/report.js";
import { href } from "core/router.js";
import { embedded, groupBy, once, rowsIn } from "core/tables.js";
import { callTree, stackTables, withDescendants } from "core/tree.js";
import { emptyView, footnote, lineLink, plainName, section } from "widgets/cells.js";
import { column, textColumn } from "widgets/columns.js";
import { sortableTable } from "widgets/table.js";
import { Flame } from "flame/model.js";
import { flamePanel, shapeParam } from "flame/panel.js";
import { profileStyle } from "flame/style.js";
import { latencyFigures } from "views/scopes.js";

/**
 * As html/slowest.rs embeds it.
 * @typedef {Record<"scope" | "duration", number> & Record<"sentence" | "remarks", string>
 *   & Record<"times" | "statements" | "calls" | "stacks", Table> & { start: number | null }} SlowEntry
 */

/**
 * A figure of the slow entry, and that of the typical one.
 * @typedef {{ what: string, method: number | null, line: number, slow: number, typical: number, atLeast: boolean }
 *   & Record<"slowSamples" | "typicalSamples", number | null>} Pair
 */

/** By scope, the slowest first.
 * @type {() => Map<number, SlowEntry[]>}
 */
const slowEntries = once(() => groupBy(embedded("slowest"), (it) => it.scope));

/** @type {(params: URLSearchParams) => View} */
export function slowestView(params) {
  const why = "an entry is shown whole";
  const part = partOf(params, { code: why, thread: why, stretch: why });
  const { scope } = part;
  if (!scope) {
    const lists = [...slowEntries()].map(([id, entries]) => section(scopes[id].name, entryList(entries)));
    const remark = footnote(
      "The slowest entries of each scope, against its typical one. Choose one to see more.",
    );
    return { title: "Slowest", element: h("div", "page", remark, ...lists), part };
  }
  const entries = slowEntries().get(scope.id);
  if (!entries)
    return { ...emptyView(scope.name, "No entry was kept that is slower than the typical one."), part };
  const chosen = entries[Number(params.get("entry"))] ?? entries[0];
  const { start, duration } = chosen;
  const stretch = start !== null && href("timeline", { scope: null, from: start, to: start + duration });
  const element = h(
    "div",
    "page",
    h("nav", "crumbs", h("a", { href: href("slowest", { scope: null }) }, "← All scopes")),
    h("h1", {}, scope.name),
    h("dl", "figures card", ...latencyFigures(scope)),
    section("The slowest, against the typical one", entryList(entries, chosen)),
    h(
      "p",
      "footnote",
      chosen.remarks,
      " ",
      stretch && report.has.timeline && h("a", { href: stretch }, "Show it on the timeline"),
    ),
    pairTable("Time, on all its threads", "Spent on", chosen.times, formatSampled),
    pairTable("Statements", "Statement", chosen.statements, formatCount),
    pairTable("Calls", "", chosen.calls, formatCount),
    entryFlame(params, chosen),
  );
  return { title: `Slowest of ${scope.name}`, element, part };
}

/** @type {(entries: SlowEntry[], chosen?: SlowEntry) => HTMLElement} */
function entryList(entries, chosen) {
  const items = entries.map((it, entry) => {
    const link = h(
      "a",
      { href: href("slowest", { scope: scopes[it.scope].name, entry: entry || null }) },
      it.sentence,
    );
    link.ariaCurrent = it === chosen ? "true" : null;
    return h("li", {}, link);
  });
  return h("div", "findings", h("ol", "card", ...items));
}

/** @type {(label: string, heading: string, table: Table, spell: (figure: number, samples: number | null) => string) => Child} */
function pairTable(label, heading, table, spell) {
  /** @type {Pair[]} */
  const rows = rowsIn(table);
  if (rows.length === 0) return null;
  /** @type {(Column<Pair> | false)[]} */
  const columns = [
    heading !== "" && textColumn(heading, "what", ({ what }) => plainName(what)),
    rows.some((it) => it.method !== null) &&
      textColumn(
        "Method",
        ({ method }) => (method === null ? null : methods[method].name),
        ({ method, line }) => method !== null && lineLink(methods[method], line),
      ),
    column("This one", "slow", (it) => (it.atLeast ? "≥ " : "") + spell(it.slow, it.slowSamples)),
    column("Typical", "typical", (it) => (it.atLeast ? "≥ " : "") + spell(it.typical, it.typicalSamples)),
    column(
      "More",
      (it) => it.slow - it.typical,
      (it) => it.slow > it.typical && !it.atLeast && `+${spell(it.slow - it.typical, null)}`,
    ),
  ];
  return section(
    label,
    sortableTable({ label, columns, rows, sort: { key: "more", ascending: false }, firstRows: 5 }),
  );
}

/** @type {(params: URLSearchParams, entry: SlowEntry) => Child} */
function entryFlame(params, entry) {
  const samples = rowsIn(entry.stacks);
  if (samples.length === 0) return null;
  const [tree, places] = [callTree(), rowsIn(stackTables().places)];
  const own = new Float64Array(tree.parent.length);
  for (const { place, time } of samples) own[places[place].node] += time;
  const flame = new Flame(tree, shapeParam(params), { own, inclusive: withDescendants(tree, own) });
  const style = profileStyle(flame, (frame) => samplesFor(frame.time), true, formatTime);
  return section(
    "Flame graph of this one, running and waiting",
    h("div", "entry-flame", ...flamePanel(params, flame, style)),
  );
}
