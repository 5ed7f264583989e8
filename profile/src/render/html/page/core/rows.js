// The overview's rows: the methods of a part of the run, or their sums by class, package or thread.
import { formatCount } from "core/format.js";
import { allocationsIn, hasBytes, memoryOf } from "core/memory.js";
import { counts, isWhole, threads } from "core/part.js";
import { classes, methods, methodsThatRan, packages, report, withoutPackage } from "core/report.js";
import { chargedMethod, samplesIn, timesOf, weigh } from "core/samples.js";
import { groupBy, once, sumOf } from "core/tables.js";
import { forEachOutermost } from "core/tree.js";

/** @typedef {Figures & { id: number, name: string, label: string }} Row */

/** A sum of the methods' totals would count nested calls twice, so a group's total comes from the stacks.
 * Beside measured self times, a sampled or estimated total would not be comparable.
 */
export const groupsHaveTotals = report.has.stacks && !report.has.measuredTimes && !report.has.estimatedEdges;

const MEMORY_KEYS = /** @type {const} */ (["bytes", "bytesSamples", "live", "liveSamples"]);

const threadsByName = new Map(threads.map((thread) => [thread.name, thread]));

/** @param {string} name */
export const packageLabel = (name) => name || "(no package)";

/** @param {import("core/report.js").Class} owner */
export const classLabel = ({ name }) => name || "(no class)";

/** @type {(id: number, name: string, label?: string) => Row} */
function blankRow(id, name, label = name) {
  const counts = { calls: null, atLeast: false, bytecodes: null, bytecodesAtLeast: false };
  const times = { self: null, total: null, waiting: null, totalWaiting: null };
  const memory = { bytes: null, bytesSamples: null, live: null, liveSamples: null };
  return { id, name, label, ...counts, ...times, ...memory, selfSamples: null, totalSamples: null };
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
 * @param {import("core/samples.js").Weighed} weighed
 */
function addTotals(rows, groupOf, { tree, inclusive }) {
  for (const row of rows) {
    row.total = row.self === null ? null : 0;
    row.totalWaiting = row.waiting === null ? null : 0;
    row.totalSamples = row.selfSamples === null ? null : 0;
  }
  forEachOutermost(
    tree,
    (method) => groupOf(methods[method]),
    (node, group) => {
      const row = rows[group];
      addTo(row, "total", inclusive.running[node]);
      if (row.totalWaiting !== null) row.totalWaiting += inclusive.waiting[node];
      if (row.totalSamples !== null) row.totalSamples += inclusive.samples[node];
    },
  );
}

/** @type {(row: Row, allocations?: import("core/memory.js").Allocation[]) => void} */
function setMemory(row, allocations = []) {
  const { bytes, bytesSamples, live, liveSamples } = memoryOf(allocations);
  Object.assign(row, { bytes, bytesSamples }, report.has.live && { live, liveSamples });
}

/** Calls are kept by thread and by scope, but not by both, nor by time.
 * @param {Part} part
 */
export function hasCalls({ thread, scope, period }) {
  return report.has.calls && !period && (thread === null || !scope);
}

/** By method: its figures in a part of the run, where all times are sampled.
 * @param {Part} part
 */
export function rowsOfAllMethods(part) {
  const [counted, thread] = [hasCalls(part), threads.find(({ name }) => name === part.thread)];
  const within = counted && (part.scope ?? thread);
  const rows = methods.map((method) => {
    const { id, name, label, atLeast, bytecodesAtLeast, calls, bytecodes } = method;
    const row = { ...blankRow(id, name, label), atLeast, bytecodesAtLeast };
    if (counted && calls !== null) row.calls = within ? 0 : calls;
    if (counted && bytecodes !== null && !thread) row.bytecodes = within ? 0 : bytecodes;
    if (!report.has.stacks || method.self === null) return row;
    const selfSamples = report.totals.samples > 0 ? 0 : null;
    return { ...row, self: 0, waiting: method.waiting && 0, selfSamples };
  });
  for (const count of within ? counts()[thread ? "threads" : "scopes"] : []) {
    if (!within || count.part !== within.id) continue;
    addTo(rows[count.method], "calls", count.calls);
    addTo(rows[count.method], "bytecodes", count.bytecodes || null);
  }
  const weighed = weigh(part);
  weighed.tree.method.forEach((method, node) => {
    addTo(rows[method], "self", weighed.own.running[node] || null);
    addTo(rows[method], "waiting", weighed.own.waiting[node] || null);
    addTo(rows[method], "selfSamples", weighed.own.samples[node] || null);
  });
  addTotals(rows, (method) => method.id, weighed);
  const allocations = groupBy(allocationsIn(part), (it) => chargedMethod(it, part).id);
  for (const { id, bytes } of methods)
    if (hasBytes(part) && bytes !== null) setMemory(rows[id], allocations.get(id));
  return rows;
}

/** The methods that were called or seen in a part of the run.
 * @type {(part: Part) => Row[]}
 */
export function methodRows(part) {
  if (isWhole(part)) return methodsThatRan;
  return rowsOfAllMethods(part).filter(
    (row) =>
      (row.calls || row.bytecodes || row.total || row.totalWaiting || row.bytes) &&
      (!part.mine || methods[row.id].mine),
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
    for (const key of /** @type {const} */ ([
      "calls",
      "bytecodes",
      "self",
      "waiting",
      "selfSamples",
      ...MEMORY_KEYS,
    ])) {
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
const blankPackages = () => packages.map((name, id) => blankRow(id, packageLabel(name)));

export const packageSums = once(() => sumMethods(blankPackages(), packageOf, methodsThatRan, null));

/** @param {Part} part */
export function packageRows(part) {
  return sumMethods(blankPackages(), packageOf, methodRows(part), part);
}

/** @param {Part} part */
export function classRows(part) {
  const rows = classes.map((owner) =>
    blankRow(owner.id, classLabel(owner), withoutPackage(classLabel(owner), packages[owner.packageId])),
  );
  return sumMethods(rows, (method) => method.owner.id, methodRows(part), part);
}

/** The threads that did more than wait for work. In the whole run, their times add up to the headline.
 * @param {Part} part
 */
export function threadRows(part) {
  const sampled = groupBy(samplesIn(part), ({ thread }) => thread);
  const allocated = groupBy(allocationsIn(part), ({ thread }) => thread);
  const isCounted = hasCalls(part) && !part.scope;
  const ownCounts =
    isCounted && part.mine ? counts().threads.filter(({ method }) => methods[method].mine) : [];
  const ownCalls = groupBy(ownCounts, (count) => count.part);
  const rows = part.threadNames.map((name, id) => {
    const thread = part.period ? undefined : threadsByName.get(name);
    const row = blankRow(id, name);
    if (thread && thread.count > 1) row.label += ` (${formatCount(thread.count)} threads)`;
    const times = timesOf(sampled.get(name) ?? []);
    const { running, waiting } = thread && isWhole(part) ? thread : times;
    if (report.has.stacks)
      Object.assign(row, { self: running, waiting: thread?.waiting === null ? null : waiting });
    if (report.totals.samples > 0) row.selfSamples = times.samples;
    if (hasBytes(part)) setMemory(row, allocated.get(name));
    if (!isCounted || !thread) return row;
    if (!part.mine) return { ...row, calls: thread.calls, atLeast: thread.atLeast };
    const own = ownCalls.get(thread.id) ?? [];
    const atLeast = own.some(({ method }) => methods[method].atLeast);
    return { ...row, calls: sumOf(own, ({ calls }) => calls), atLeast };
  });
  return rows.filter((row) => row.calls || row.self || row.waiting || row.bytes);
}
