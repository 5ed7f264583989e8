// The overview's rows: methods, or sums of them by class, package or thread.
import { classes, methods, report, sumOf, withoutPackage } from "./data.js";
import { once } from "./dom.js";
import { formatCount } from "./format.js";
import { callTree, forEachOutermost, threads, weigh } from "./tree.js";

/** @typedef {import("./data.js").Figures} Figures */
/** @typedef {import("./data.js").Method} Method */
/** @typedef {Figures & { id: number, name: string, label: string }} Row */

/** A sum of the methods' totals would count nested calls twice, so a group's total comes from the stacks.
 * Beside measured self times, a sampled or estimated total would not be comparable.
 */
export const groupsHaveTotals = report.has.stacks && report.mode !== "exact" && !report.has.estimatedEdges;

/** @param {string} name */
export function packageLabel(name) {
  return name || "(no package)";
}

/**
 * @param {number} id
 * @param {string} name
 * @returns {Row}
 */
function blankRow(id, name, label = name) {
  const unknown = {
    calls: null,
    self: null,
    total: null,
    waiting: null,
    selfSamples: null,
    totalSamples: null,
  };
  return { id, name, label, atLeast: false, ...unknown };
}

/**
 * @param {Row} row
 * @param {Exclude<keyof Figures, "atLeast">} key
 * @param {number | null} value
 */
function addTo(row, key, value) {
  if (value !== null) row[key] = (row[key] ?? 0) + value;
}

/**
 * @param {Row[]} rows
 * @param {(method: Method) => number} groupOf
 */
function sumMethods(rows, groupOf) {
  const measured = new Set();
  for (const method of methods) {
    const row = rows[groupOf(method)];
    addTo(row, "calls", method.calls);
    addTo(row, "self", method.self);
    addTo(row, "waiting", method.waiting);
    addTo(row, "selfSamples", method.selfSamples);
    row.atLeast ||= method.atLeast;
    if (method.self !== null && method.selfSamples === null) measured.add(row);
  }
  for (const row of measured) row.selfSamples = null;
  return rows;
}

/**
 * @template {Row} Group
 * @param {Group[]} rows
 * @param {(method: Method) => number} groupOf
 * @param {import("./tree.js").Weights} inclusive
 */
function addTotals(rows, groupOf, inclusive) {
  for (const row of rows) {
    row.total = row.self === null ? null : 0;
    row.totalSamples = row.selfSamples === null ? null : 0;
  }
  forEachOutermost(
    (method) => groupOf(methods[method]),
    (node, group) => {
      addTo(rows[group], "total", inclusive.running[node]);
      if (rows[group].totalSamples !== null) addTo(rows[group], "totalSamples", inclusive.samples[node]);
    },
  );
  return rows;
}

/**
 * @param {Row[]} rows
 * @param {(method: Method) => number} groupOf
 */
function grouped(rows, groupOf) {
  sumMethods(rows, groupOf);
  return groupsHaveTotals ? addTotals(rows, groupOf, weigh(null).inclusive) : rows;
}

const blankPackages = () => report.packages.map((name, id) => blankRow(id, packageLabel(name)));

/** Without totals, which need the call tree to be read. */
export const packageSums = once(() => sumMethods(blankPackages(), (method) => method.owner.packageId));

export const packageRows = once(() => grouped(blankPackages(), (method) => method.owner.packageId));

export const classRows = once(() => {
  const rows = classes.map(({ id, name, packageId }) =>
    blankRow(id, name || "(no class)", withoutPackage(name, report.packages[packageId]) || "(no class)"),
  );
  return grouped(rows, (method) => method.owner.id);
});

/** @param {import("./data.js").Thread} thread */
export function threadLabel({ name, count }) {
  return (name || "(unnamed)") + (count > 1 ? ` (${formatCount(count)} threads)` : "");
}

/** A thread's times always come from the samples. */
export const threadRows = once(() => {
  const rows = threads().map((thread, id) => {
    const row = blankRow(id, threadLabel(thread));
    if (report.has.calls) row.calls = sumOf(thread.calls, ([, calls]) => calls);
    row.atLeast = thread.calls.some(([method]) => methods[method].atLeast);
    return report.has.stacks ? { ...row, ...noSamples() } : row;
  });
  const { paths } = callTree();
  paths.thread.forEach((thread, path) => addSamples(rows[thread], paths, path));
  return rows;
});

function noSamples() {
  return { self: 0, waiting: 0, selfSamples: report.totals.samples > 0 ? 0 : null };
}

/**
 * @param {Row} row
 * @param {Record<"running" | "waiting" | "samples", ArrayLike<number>>} source
 * @param {number} index
 */
function addSamples(row, source, index) {
  if (row.self === null) Object.assign(row, noSamples());
  addTo(row, "self", source.running[index]);
  addTo(row, "waiting", source.waiting[index]);
  if (row.selfSamples !== null) addTo(row, "selfSamples", source.samples[index]);
}

/** The methods that one thread called or was seen in, with that thread's figures.
 * @param {number} thread
 */
export function methodsOfThread(thread) {
  const rows = methods.map(({ id, name, label, calls, atLeast, self }) => ({
    ...blankRow(id, name, label),
    ...(self !== null && report.has.stacks && noSamples()),
    calls: calls === null ? null : 0,
    atLeast,
  }));
  for (const [method, calls] of threads()[thread].calls) addTo(rows[method], "calls", calls);
  const { own, inclusive } = weigh(thread);
  const seen = new Set();
  callTree().method.forEach((method, node) => {
    addSamples(rows[method], own, node);
    if (inclusive.running[node] + inclusive.waiting[node] > 0) seen.add(method);
  });
  return addTotals(rows, (method) => method.id, inclusive).filter((row) => row.calls || seen.has(row.id));
}
