// Each test, request handler or named scope: as a list, and as the scopes in which one method ran.
import { h, present } from "core/dom.js";
import { formatBytes, formatCount, samplesFor } from "core/format.js";
import { counts, scopes } from "core/part.js";
import { report } from "core/report.js";
import { href } from "core/router.js";
import { sumOf } from "core/tables.js";
import { figure, footnote, nameLink, ratioCell, section, timeCell, unknown } from "widgets/cells.js";
import { column, countColumn, shareColumn, textColumn } from "widgets/columns.js";
import { paramChoice } from "widgets/controls.js";
import { listing } from "widgets/listing.js";
import { sortableTable } from "widgets/table.js";

/** @typedef {import("core/part.js").Scope} Scope */
/** @typedef {Column<Scope>} ScopeColumn */

/**
 * A figure that every scope has.
 * @typedef {object} Quantity
 * @property {string} label
 * @property {(scope: Scope) => number | null} value
 * @property {(scope: Scope) => boolean} [atLeast] Only a count has this.
 * @property {boolean} [isBytes]
 */

/** @type {(quantity: Quantity, scope: Scope, over?: number | null) => string | HTMLElement} */
function quantityCell({ value, atLeast, isBytes }, scope, over = 1) {
  const amount = value(scope);
  if (isBytes) return amount === null || !over ? unknown() : formatBytes(Math.floor(amount / over));
  if (atLeast) return ratioCell(amount, over, atLeast(scope));
  return timeCell(amount === null || !over ? null : amount / over, samplesFor(amount));
}

/** @type {(quantity: Quantity, each: boolean) => ScopeColumn} */
function quantityColumn(quantity, each) {
  /** @param {Scope} scope */
  const over = (scope) => (each ? scope.entries : 1);
  return column(
    each ? `${quantity.label} / entry` : quantity.label,
    (scope) => (over(scope) ? (quantity.value(scope) ?? 0) / (over(scope) ?? 1) : null),
    (scope) => quantityCell(quantity, scope, over(scope)),
  );
}

function quantities() {
  const { calls, lineCounts, times, waiting } = report.has;
  /** @type {(Quantity | false)[]} */
  const all = [
    scopes.some((it) => it.statements) && {
      label: "Statements",
      value: (it) => it.statements,
      atLeast: () => false,
    },
    scopes.some((it) => it.bytes) && { label: "Bytes", value: (it) => it.bytes, isBytes: true },
    calls && { label: "Calls", value: (it) => it.calls, atLeast: (it) => it.atLeast },
    lineCounts && { label: "Bytecodes", value: (it) => it.bytecodes, atLeast: (it) => it.bytecodesAtLeast },
    times && { label: "Running", value: (it) => it.running },
    waiting && { label: "Waiting", value: (it) => it.waiting },
  ];
  return present(all);
}

/** @type {ScopeColumn[]} */
const SCOPE_COLUMNS = [
  textColumn("Scope", "name", ({ name }) =>
    nameLink(href("", { scope: name, from: null, to: null }), name, name),
  ),
  countColumn("Entries", scopes, "entries"),
];

const LATENCIES = /** @type {const} */ ([
  ["p50", "p50", "Half of its entries took no longer"],
  ["p99", "p99", "99% of its entries took no longer"],
  ["Max", "max", "The wall time of its slowest entry"],
]);

/** The maximum leads to the slowest entries.
 * @type {(scope: Scope, field: "p50" | "p99" | "max") => HTMLElement}
 */
function latencyCell(scope, field) {
  const [time, target] = [timeCell(scope[field]), href("slowest", { scope: scope.name })];
  return field === "max" && scope.hasSlowest
    ? h("a", { href: target, title: "Why was it slow?" }, time)
    : time;
}

/** @param {Scope} scope */
export function latencyFigures(scope) {
  if (scope.max === null) return [];
  return LATENCIES.map(([label, field]) => figure(label, latencyCell(scope, field), "wall time of an entry"));
}

/** @type {(params: URLSearchParams) => View} */
export function scopesView(params) {
  const { value: figures, control } = paramChoice("Figures", params, "figures", {
    each: !report.imported && "For each entry",
    total: "In total",
  });
  const columns = quantities().map((quantity) => quantityColumn(quantity, figures === "each"));
  /** @type {ScopeColumn[]} */
  const latencies = LATENCIES.map(([label, field, meaning]) =>
    column(label, field, (scope) => latencyCell(scope, field), meaning),
  );
  const meaning = "The running time of all its entries, as a share of that of all threads";
  /** @type {ScopeColumn} */
  const share = shareColumn(
    "Running %",
    "running",
    sumOf(scopes, (it) => it.running),
    "total",
    meaning,
  );
  const list = listing(params, {
    label: "Scopes",
    noun: ["scope", "scopes"],
    columns: [
      ...SCOPE_COLUMNS,
      ...(scopes.some((it) => it.max !== null) ? latencies : []),
      ...columns,
      // What is no test or request comes last.
      report.has.times && { ...share, value: (it) => (it.entries === null ? null : it.running) },
    ],
    rows: scopes,
    text: ({ name }) => name,
    usualSort: report.has.times ? "running-share" : figures === "each" ? "calls-per-entry" : "calls",
    whyEmpty: "This profile has no scopes. Record with scope=tests, scope=endpoints or scope=PATTERN.",
    controls: [control],
  });
  const remark =
    "Choose a scope to see its methods and its flame graph. Its threads' times overlap, so they need not add up to its wall time.";
  return { title: "Scopes", element: h("div", "page", footnote(remark), ...list) };
}

/** @param {Scope} scope */
export function scopeFigures(scope) {
  const { entries } = scope;
  const figures = quantities().map((it) =>
    figure(
      it.label,
      quantityCell(it, scope),
      Boolean(entries) && h("span", {}, quantityCell(it, scope, entries), " for each entry"),
    ),
  );
  return h(
    "dl",
    "figures card",
    entries !== null && figure("Entries", formatCount(entries), "of this scope"),
    ...latencyFigures(scope),
    ...figures,
  );
}

/** @param {Method} method */
export function scopesOfMethod({ id, atLeast }) {
  const own = counts().scopes.filter(({ method, calls }) => method === id && calls > 0);
  if (own.length === 0) return null;
  /** @type {Quantity} */
  const calls = { label: "Calls", value: (scope) => scope.calls, atLeast: () => atLeast };
  const table = sortableTable({
    label: "Calls by scope",
    columns: [...SCOPE_COLUMNS, quantityColumn(calls, false), quantityColumn(calls, true)],
    rows: own.map((count) => ({ ...scopes[count.part], calls: count.calls })),
    sort: { key: "calls", ascending: false },
    firstRows: 8,
  });
  return section("Calls by scope", table);
}
