// Who calls whom: the edges that were counted or measured, and a method's callers and callees in the samples.
import { allocationsIn } from "core/memory.js";
import { isWhole } from "core/part.js";
import { hasProbes, methods, report } from "core/report.js";
import { samplesUnder, stackOf, timesOf, under } from "core/samples.js";
import { embedded, entry, groupBy, once, rowsIn, sumOf } from "core/tables.js";

/** @typedef {{ caller: number | null, callee: number, calls: number | null, atLeast: boolean, calleeTime: number, callerTime: number }} Edge */

/**
 * @typedef {object} Relative
 * @property {Method | string} who
 * @property {number | null} calls
 * @property {boolean} atLeast
 * @property {number | null} time
 * @property {number} waiting
 * @property {number | null} samples
 * @property {number} bytes
 * @property {number} bytesSamples
 * @property {boolean} [tooShort] Its measured time is 0, and not because recursion gave it to another call.
 */

export const ITSELF = "Its own code";
export const NO_FIGURES = {
  calls: null,
  atLeast: false,
  time: 0,
  waiting: 0,
  samples: null,
  bytes: 0,
  bytesSamples: 0,
};

/** @type {() => Edge[]} */
const edges = once(() => rowsIn(embedded("edges")));

const edgesByPair = once(() => new Map(edges().map((it) => [`${it.caller} ${it.callee}`, it])));

/** The calls from one method to another in the whole run, if they were counted.
 * @param {Method | null} caller `null` is "no probed caller".
 * @param {Method} callee
 */
export function edgeCalls(caller, callee) {
  const edge = edgesByPair().get(`${caller?.id ?? null} ${callee.id}`);
  if (!edge || edge.calls === null) return null;
  if (report.has.provedCalls) return { calls: edge.calls, atLeast: edge.atLeast };
  // An imported file lacks only the calls without a caller.
  const atLeast = report.imported ? !caller && callee.atLeast : callee.atLeast || Boolean(caller?.atLeast);
  return { calls: edge.calls, atLeast };
}

const edgesByCaller = once(() => groupBy(edges(), ({ caller }) => caller));

/** @param {Edge} edge */
function isRecursive({ caller, callee }) {
  const reached = new Set([callee]);
  for (const from of reached) for (const edge of edgesByCaller().get(from) ?? []) reached.add(edge.callee);
  return caller !== null && reached.has(caller);
}

/** The rules are those of `report --callers` and `--callees`.
 * @type {(method: Method, role: "Caller" | "Callee", part: Part) => Relative[]}
 */
export function relativesOf(method, role, part) {
  const noCaller = part.mine
    ? "No caller of mine"
    : report.has.calls && !report.imported
      ? "No probed caller"
      : "No caller";
  const { sampledTimes, measuredTimes } = report.has;
  const isSampled = sampledTimes || !isWhole(part);
  /** @param {Method} other */
  const isRelative = (other) => (part.mine ? other.mine : !hasProbes(method) || hasProbes(other));
  /** @type {Map<Method | string, Relative>} */
  const rows = new Map();
  /** @param {Method | string} who */
  const rowOf = (who) => entry(rows, who, () => ({ who, ...NO_FIGURES }));
  /** @param {import("core/samples.js").Located & { inside: string | null }} sample */
  const rowFor = (sample) => {
    const stack = stackOf(sample).map((frame) => frame.method);
    const above = stack.slice(0, stack.indexOf(method));
    return rowOf(
      role === "Caller"
        ? (stack.slice(stack.lastIndexOf(method) + 1).find(isRelative) ?? noCaller)
        : (above.findLast(isRelative) ?? above.at(-1) ?? ((isSampled && sample.inside) || ITSELF)),
    );
  };

  for (const allocation of under(method, allocationsIn(part))) {
    const row = rowFor(allocation);
    row.bytes += allocation.bytes;
    row.bytesSamples += allocation.bytesSamples;
    if (isSampled) row.samples = 0;
  }
  for (const sample of report.has.estimatedEdges ? [] : samplesUnder(method, part)) {
    const [row, { running, waiting, samples }] = [rowFor(sample), timesOf([sample])];
    Object.assign(row, { time: (row.time ?? 0) + running, waiting: row.waiting + waiting });
    if (isSampled && report.totals.samples > 0) row.samples = (row.samples ?? 0) + samples;
  }
  if (!isWhole(part)) return [...rows.values()];

  if (role === "Callee" && !isSampled && method.self !== null) {
    Object.assign(rowOf(ITSELF), { time: method.self, tooShort: measuredTimes && method.self === 0 });
  }
  for (const edge of edges().filter((it) => (role === "Caller" ? it.callee : it.caller) === method.id)) {
    const [caller, callee] = [methods[edge.caller ?? -1] ?? null, methods[edge.callee]];
    const time = role === "Caller" ? edge.calleeTime : edge.callerTime;
    // A callback's calls and time are the nearest probed caller's.
    if (role === "Caller" && caller && !isRelative(caller) && time === 0) continue;
    const row = rowOf(role === "Caller" ? (caller ?? noCaller) : callee);
    Object.assign(row, edgeCalls(caller, callee), { time: callee.total !== null || time > 0 ? time : null });
    if (isSampled) row.samples ??= 0;
    row.tooShort = measuredTimes && row.time === 0 && Boolean(row.calls) && !isRecursive(edge);
  }
  const rest = (method.calls ?? 0) - sumOf([...rows.values()], (row) => row.calls);
  if (role === "Caller" && report.has.provedCalls && rest > 0) {
    Object.assign(rowOf("Unproved callers"), { calls: rest, atLeast: method.atLeast, time: null });
  }
  return [...rows.values()];
}
