// The sampled time of a part of the run, on each node of the call tree.
import { embedded, once } from "./dom.js";
import { threads } from "./part.js";
import { timeline } from "./tracks.js";
import { callTree, ownTree, withDescendants } from "./tree.js";

/** @typedef {import("./part.js").Part} Part */

const MEASURES = /** @type {const} */ (["running", "waiting", "idle", "samples"]);

/** @typedef {(typeof MEASURES)[number]} Measure The samples are those of running threads. */
/** @typedef {Record<Measure, Float64Array>} Weights By node. */

/**
 * @typedef {object} Weighed
 * @property {import("./tree.js").Tree} tree
 * @property {Weights} own With the node on top of the stack.
 * @property {Weights} inclusive With the node anywhere on the stack.
 * @property {number} running Of the whole part, with the time outside the user's code.
 */

/** @type {() => Record<"thread" | "scope" | "node" | Measure, number[]>} */
const paths = once(() => embedded("paths"));

/**
 * @param {(measure: Measure) => Float64Array} column
 * @returns {Weights}
 */
function eachMeasure(column) {
  return /** @type {Weights} */ (Object.fromEntries(MEASURES.map((measure) => [measure, column(measure)])));
}

/**
 * @param {Part} part
 * @param {(thread: string, node: number, measure: Measure, amount: number) => void} visit
 */
export function forEachSampled({ thread, scope, period }, visit) {
  if (period) {
    const { tracks, interval } = timeline();
    for (const track of tracks.filter(({ name }) => thread === null || name === thread)) {
      track.forEachIn(period, (node, activity, time) => {
        visit(track.name, node, activity, time);
        if (activity === "running" && interval > 0) visit(track.name, node, "samples", time / interval);
      });
    }
    return;
  }
  const [all, rows] = [paths(), threads()];
  all.node.forEach((node, path) => {
    const { name } = rows[all.thread[path]];
    if ((thread !== null && name !== thread) || (scope && all.scope[path] !== scope.id)) return;
    for (const measure of MEASURES)
      if (all[measure][path] > 0) visit(name, node, measure, all[measure][path]);
  });
}

/**
 * @param {Part} part
 * @returns {Weighed}
 */
export function weigh(part) {
  const { tree, nearest } = part.mine ? ownTree() : { tree: callTree(), nearest: null };
  const own = eachMeasure(() => new Float64Array(tree.parent.length));
  let running = 0;
  forEachSampled(part, (_, node, measure, amount) => {
    const charged = nearest ? nearest[node] : node;
    if (charged >= 0) own[measure][charged] += amount;
    if (measure === "running") running += amount;
  });
  return { tree, own, inclusive: eachMeasure((measure) => withDescendants(tree, own[measure])), running };
}
