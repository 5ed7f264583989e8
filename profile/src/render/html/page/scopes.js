// Each test, request handler or named scope: as a list, and as the scopes in which one method ran.
import { paramChoice } from "./controls.js";
import { methods, report, sumOf } from "./data.js";
import { h } from "./dom.js";
import { formatCount, waitingSamples } from "./format.js";
import { listing } from "./listing.js";
import { scopes } from "./part.js";
import { href } from "./router.js";
import { sortableTable } from "./table.js";
import { callsCell, figure, ratioCell, shareCell, timeCell } from "./widgets.js";

/** @typedef {import("./part.js").Scope} Scope */
/** @typedef {import("./table.js").Column<Scope>} ScopeColumn */

/**
 * A figure that every scope has.
 * @typedef {object} Quantity
 * @property {string} key
 * @property {string} label
 * @property {(scope: Scope) => number | null} value
 * @property {(scope: Scope, over: number | null) => import("./dom.js").Child} cell In total for `null`.
 */

/**
 * @param {string} label
 * @param {Quantity["value"]} value
 * @param {(scope: Scope) => boolean} atLeast
 * @returns {Quantity}
 */
function countQuantity(label, value, atLeast) {
  /** @type {Quantity["cell"]} */
  const cell = (scope, over) =>
    over === null ? callsCell(value(scope), atLeast(scope)) : ratioCell(value(scope), over, atLeast(scope));
  return { key: label.toLowerCase(), label, value, cell };
}

/**
 * @param {"running" | "waiting"} key
 * @param {string} label
 * @param {Quantity["value"]} samples
 * @returns {Quantity}
 */
function timeQuantity(key, label, samples) {
  /** @type {Quantity["cell"]} */
  const cell = (scope, over) => timeCell(over === 0 ? null : scope[key] / (over ?? 1), samples(scope));
  return { key, label, value: (scope) => scope[key], cell };
}

/** @returns {Quantity[]} */
function quantities() {
  const { calls, lineCounts, times, waiting } = report.has;
  /** @param {import("./part.js").Counts} counts */
  const total = (counts) => sumOf(counts, ([, count]) => count);
  /** @param {Scope} scope */
  const lacksCalls = (scope) => scope.calls.some(([method]) => methods[method].atLeast);
  /** @param {Scope} scope */
  const lacksWork = (scope) =>
    scope.calls.some(([method]) => methods[method].bytecodesAtLeast || methods[method].bytecodes === null);
  return [
    scopes().some(({ statements }) => statements) &&
      countQuantity(
        "Statements",
        (scope) => scope.statements,
        () => false,
      ),
    calls && countQuantity("Calls", (scope) => total(scope.calls), lacksCalls),
    lineCounts && countQuantity("Bytecodes", (scope) => total(scope.bytecodes), lacksWork),
    times && timeQuantity("running", "Running", (scope) => scope.samples),
    waiting && timeQuantity("waiting", "Waiting", (scope) => waitingSamples(scope.waiting)),
  ].filter((quantity) => quantity !== false);
}

/** @param {Scope} scope */
function scopeLink({ name }) {
  return h(
    "a",
    { class: "name", href: href("", { scope: name }), title: name },
    h("span", { class: "label" }, name),
  );
}

/** @type {ScopeColumn[]} */
const SCOPE_COLUMNS = [
  { key: "name", label: "Scope", text: true, value: ({ name }) => name.toLowerCase(), cell: scopeLink },
  {
    key: "entries",
    label: "Entries",
    value: ({ entries }) => entries,
    cell: ({ entries }) => formatCount(entries),
  },
];

/**
 * @param {URLSearchParams} params
 * @returns {import("./router.js").View}
 */
export function scopesView(params) {
  const { value: figures, control } = paramChoice("Figures", params, "figures", [
    ["each", "For each entry"],
    ["total", "In total"],
  ]);
  const each = figures === "each";
  /** @type {ScopeColumn[]} */
  const columns = quantities().map(({ key, label, value, cell }) => ({
    key,
    label: each ? `${label} / entry` : label,
    value: (scope) => (!each ? value(scope) : scope.entries > 0 ? (value(scope) ?? 0) / scope.entries : null),
    cell: (scope) => cell(scope, each ? scope.entries : null),
  }));
  /** @type {ScopeColumn | false} */
  const share = report.has.times && {
    key: "share",
    label: "Running %",
    meaning: "The running time of all its entries, as a share of that of all threads",
    value: ({ running }) => running,
    cell: ({ running }) => shareCell(running, report.totals.running, "total"),
  };
  const list = listing(params, {
    label: "Scopes",
    noun: ["scope", "scopes"],
    columns: [...SCOPE_COLUMNS, ...columns, share],
    rows: scopes(),
    text: ({ name }) => name,
    usualSort: share ? "share" : "calls",
    whyEmpty: "This profile has no scopes. Record with scope=tests, scope=endpoints or scope=PATTERN.",
    controls: [control],
  });
  const footnote =
    "Choose a scope to see its methods and its flame graph. Work handed to another thread is outside any scope.";
  return {
    title: "Scopes",
    element: h("div", { class: "page" }, h("p", { class: "footnote" }, footnote), ...list),
  };
}

/** @param {Scope} scope */
export function scopeFigures(scope) {
  const figures = quantities().map(({ label, cell }) =>
    figure(
      label,
      cell(scope, null),
      scope.entries > 0 && h("span", {}, cell(scope, scope.entries), " for each entry"),
    ),
  );
  return h(
    "dl",
    { class: "figures card" },
    figure("Entries", formatCount(scope.entries), "of this scope"),
    ...figures,
  );
}

/** @param {import("./data.js").Method} method */
export function scopesOfMethod({ id, atLeast }) {
  const calls = new Map(
    scopes().map((scope) => [scope, scope.calls.find(([method]) => method === id)?.[1] ?? 0]),
  );
  const rows = scopes().filter((scope) => calls.get(scope));
  if (rows.length === 0) return null;
  const { value, cell } = countQuantity(
    "Calls",
    (scope) => calls.get(scope) ?? 0,
    () => atLeast,
  );
  const table = sortableTable({
    label: "Calls by scope",
    columns: [
      ...SCOPE_COLUMNS,
      { key: "calls", label: "Calls", value, cell: (scope) => cell(scope, null) },
      {
        key: "each",
        label: "Calls / entry",
        value: (scope) => (scope.entries > 0 ? (value(scope) ?? 0) / scope.entries : null),
        cell: (scope) => cell(scope, scope.entries),
      },
    ],
    rows,
    sort: { key: "calls", ascending: false },
    firstRows: 8,
  });
  return h("section", {}, h("h2", {}, "Calls by scope"), table);
}
