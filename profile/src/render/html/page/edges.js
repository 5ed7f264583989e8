// Who calls whom. Read on first use.
import { methods, report } from "./data.js";
import { embedded, once } from "./dom.js";

/**
 * @typedef {[caller: number | null, callee: number, calls: number | null, calleeTime: number,
 *   callerTime: number]} Edge
 */

/** @type {() => Edge[]} */
export const edges = once(() => embedded("edges"));

/**
 * @param {number | null} caller
 * @param {number} callee
 */
function pairKey(caller, callee) {
  return (caller ?? methods.length) * methods.length + callee;
}

const callsByPair = once(
  () => new Map(edges().map(([caller, callee, calls]) => [pairKey(caller, callee), calls])),
);

/** The calls from one method to another in the whole run, or `null` if they were not counted.
 * @param {number | null} caller `null` is "no probed caller".
 * @param {number} callee
 */
export function edgeCalls(caller, callee) {
  return callsByPair().get(pairKey(caller, callee)) ?? null;
}

/** Whether calls on this edge may have gone uncounted. An imported file lacks only those without a caller.
 * @param {number | null} caller
 * @param {number} callee
 */
export function edgeIsAtLeast(caller, callee) {
  if (report.imported) return caller === null && methods[callee].atLeast;
  return methods[callee].atLeast || (caller !== null && methods[caller].atLeast);
}
