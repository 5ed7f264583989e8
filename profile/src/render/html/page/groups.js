// The overview's rows: the methods of a part of the run, or their sums by class, package or thread.
import { classes, methods, methodsThatRan, report, sumOf, withoutPackage } from "./data.js";
import { once } from "./dom.js";
import { formatCount } from "./format.js";
import { isWhole, threads } from "./part.js";
import { forEachOutermost, ownTree } from "./tree.js";
import { forEachSampled, weigh } from "./weights.js";

/** @typedef {import("./data.js").Figures} Figures */
/** @typedef {import("./data.js").Method} Method */
/** @typedef {import("./part.js").Part} Part */
/** @typedef {Figures & { id: number, name: string, label: string }} Row */

/** A sum of the methods' totals would count nested calls twice, so a group's total comes from the stacks.
 * Beside measured self times, a sampled or estimated total would not be comparable.
 */
export const groupsHaveTotals = report.has.stacks && !report.has.measuredTimes && !report.has.estimatedEdges;

/** @param {string} name */
export function packageLabel(name) {
  return name || "(no package)";
}

/** @param {import("./data.js").Class} owner */
export function classLabel({ name }) {
  return name || "(no class)";
}

/**
 * @param {number} id
 * @param {string} name
 * @returns {Row}
 */
function blankRow(id, name, label = name) {
  const counts = { calls: null, atLeast: false, bytecodes: null, bytecodesAtLeast: false };
  const times = { self: null, total: null, waiting: null, selfSamples: null, totalSamples: null };
  return { id, name, label, ...counts, ...times };
}

function noSamples() {
  return { self: 0, waiting: 0, selfSamples: report.totals.samples > 0 ? 0 : null };
}

/**
 * @param {Row} row
 * @param {Exclude<keyof Figures, "atLeast" | "bytecodesAtLeast">} key
 * @param {number | null} value
 */
function addTo(row, key, value) {
  if (value !== null) row[key] = (row[key] ?? 0) + value;
}

/**
 * @param {Row[]} rows
 * @param {(method: Method) => number} groupOf
 * @param {import("./weights.js").Weighed} weighed
 */
function addTotals(rows, groupOf, { tree, inclusive }) {
  for (const row of rows) {
    row.total = row.self === null ? null : 0;
    row.totalSamples = row.selfSamples === null ? null : 0;
  }
  forEachOutermost(
    tree,
    (method) => groupOf(methods[method]),
    (node, group) => {
      addTo(rows[group], "total", inclusive.running[node]);
      if (rows[group].totalSamples !== null) addTo(rows[group], "totalSamples", inclusive.samples[node]);
    },
  );
}

/** Calls are kept by thread and by scope, but not by both, nor by time.
 * @param {Part} part
 */
export function hasCalls({ thread, scope, period }) {
  return report.has.calls && !period && (thread === null || !scope);
}

/** Each method, with its counts in a part of the run and no times.
 * @param {Part} part
 */
function countedRows(part) {
  const calls = part.scope?.calls ?? threads().find(({ name }) => name === part.thread)?.calls;
  const rows = methods.map((method) => {
    const { id, name, label, atLeast, bytecodesAtLeast } = method;
    const row = { ...blankRow(id, name, label), atLeast, bytecodesAtLeast };
    if (!hasCalls(part)) return row;
    if (method.calls !== null) row.calls = calls ? 0 : method.calls;
    if (method.bytecodes !== null && part.thread === null) row.bytecodes = calls ? 0 : method.bytecodes;
    return row;
  });
  if (!hasCalls(part)) return rows;
  for (const [method, count] of calls ?? []) addTo(rows[method], "calls", count);
  for (const [method, count] of part.scope?.bytecodes ?? []) addTo(rows[method], "bytecodes", count);
  return rows;
}

/** The methods that were called or seen in a part of the run. Only the whole run has measured times.
 * @param {Part} part
 * @returns {Row[]}
 */
export function methodRows(part) {
  if (isWhole(part)) return methodsThatRan;
  const [rows, weighed] = [countedRows(part), weigh(part)];
  const { tree, own, inclusive } = weighed;
  for (const row of rows)
    if (report.has.stacks && methods[row.id].self !== null) Object.assign(row, noSamples());
  const seen = new Set();
  tree.method.forEach((method, node) => {
    const row = rows[method];
    if (row.self === null) Object.assign(row, noSamples());
    addTo(row, "self", own.running[node]);
    addTo(row, "waiting", own.waiting[node]);
    if (row.selfSamples !== null) addTo(row, "selfSamples", own.samples[node]);
    if (inclusive.running[node] + inclusive.waiting[node] > 0) seen.add(method);
  });
  addTotals(rows, (method) => method.id, weighed);
  return rows.filter(
    (row) => (row.calls || row.bytecodes || seen.has(row.id)) && (!part.mine || methods[row.id].mine),
  );
}

/**
 * @param {Row[]} groups
 * @param {(method: Method) => number} groupOf
 * @param {Row[]} members
 * @param {Part | null} part Without it there are no totals, and the call tree is not read.
 */
function sumMethods(groups, groupOf, members, part) {
  const [used, measured] = [new Set(), new Set()];
  for (const member of members) {
    const row = groups[groupOf(methods[member.id])];
    for (const key of /** @type {const} */ (["calls", "bytecodes", "self", "waiting", "selfSamples"])) {
      addTo(row, key, member[key]);
    }
    row.atLeast ||= member.atLeast;
    // A method that had no room for counters adds an unknown number of bytecodes.
    row.bytecodesAtLeast ||= member.bytecodesAtLeast || (member.bytecodes === null && Boolean(member.calls));
    used.add(row);
    if (member.self !== null && member.selfSamples === null) measured.add(row);
  }
  for (const row of measured) row.selfSamples = null;
  if (part && groupsHaveTotals) addTotals(groups, groupOf, weigh(part));
  return groups.filter((row) => used.has(row));
}

/** @param {Method} method */
const packageOf = (method) => method.owner.packageId;
const blankPackages = () => report.packages.map((name, id) => blankRow(id, packageLabel(name)));

export const packageSums = once(() => sumMethods(blankPackages(), packageOf, methodsThatRan, null));

/** @param {Part} part */
export function packageRows(part) {
  return sumMethods(blankPackages(), packageOf, methodRows(part), part);
}

/** @param {Part} part */
export function classRows(part) {
  const rows = classes.map((owner) =>
    blankRow(
      owner.id,
      classLabel(owner),
      withoutPackage(classLabel(owner), report.packages[owner.packageId]),
    ),
  );
  return sumMethods(rows, (method) => method.owner.id, methodRows(part), part);
}

/** The threads that did more than wait for work. In the whole run, their times add up to the headline.
 * @param {Part} part
 */
export function threadRows(part) {
  /** @type {Map<string, Row>} */
  const rows = new Map();
  /** @param {string} name */
  const rowOf = (name) =>
    rows.get(name) ?? { ...blankRow(rows.size, name), ...(report.has.stacks && noSamples()) };
  for (const { name, count, calls } of part.period || part.scope ? [] : threads()) {
    const counted = calls.filter(([method]) => !part.mine || methods[method].mine);
    const row = rowOf(name);
    if (count > 1) row.label = `${name} (${formatCount(count)} threads)`;
    if (report.has.calls) row.calls = sumOf(counted, ([, count]) => count);
    row.atLeast = counted.some(([method]) => methods[method].atLeast);
    rows.set(name, row);
  }
  const keys = /** @type {const} */ ({ running: "self", waiting: "waiting", samples: "selfSamples" });
  forEachSampled({ ...part, thread: null }, (name, node, measure, amount) => {
    if (measure === "idle" || (part.mine && ownTree().nearest[node] < 0)) return;
    const row = rowOf(name);
    addTo(row, keys[measure], amount);
    rows.set(name, row);
  });
  for (const { name, running, waiting } of isWhole(part) && report.has.measuredTimes ? threads() : []) {
    Object.assign(rowOf(name), { self: running, waiting });
  }
  return [...rows.values()].filter((row) => row.calls || row.self || row.waiting);
}
