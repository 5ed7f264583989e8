// The call tree and the time sampled on it, as html/stacks.rs embeds them. Read on first use.
import { embedded, once } from "./dom.js";

/**
 * Nodes are in depth-first order, so a node's descendants are those from it up to its `end`.
 * @typedef {object} Tree
 * @property {number[]} parent -1 at a root.
 * @property {number[]} method
 * @property {Uint32Array} depth
 * @property {Uint32Array} end
 * @property {Record<"thread" | "node" | "running" | "waiting" | "samples", number[]>} paths
 */

/** @typedef {Record<"running" | "waiting" | "samples", Float64Array>} Weights By node. */

export const callTree = once(() => {
  /** @type {Omit<Tree, "depth" | "end">} */
  const { parent, method, paths } = embedded("tree");
  const depth = new Uint32Array(parent.length);
  const end = depth.map((_, node) => node + 1);
  parent.forEach((above, node) => (depth[node] = above < 0 ? 0 : depth[above] + 1));
  for (let node = parent.length - 1; node >= 0; node--) {
    if (parent[node] >= 0) end[parent[node]] = Math.max(end[parent[node]], end[node]);
  }
  return /** @type {Tree} */ ({ parent, method, depth, end, paths });
});

/** @type {() => import("./data.js").Thread[]} */
export const threads = once(() => embedded("threads"));

/** The time with each node on top of the stack, and with it anywhere on the stack.
 * @param {number | null} thread `null` for all.
 * @returns {{ own: Weights, inclusive: Weights }}
 */
export function weigh(thread) {
  const { parent, paths } = callTree();
  /** @param {number[]} values */
  const onTop = (values) => {
    const sums = new Float64Array(parent.length);
    values.forEach((value, path) => {
      if (thread === null || paths.thread[path] === thread) sums[paths.node[path]] += value;
    });
    return sums;
  };
  /** @param {Float64Array} values */
  const withDescendants = (values) => {
    const sums = values.slice();
    for (let node = parent.length - 1; node >= 0; node--) {
      if (parent[node] >= 0) sums[parent[node]] += sums[node];
    }
    return sums;
  };
  const own = { running: onTop(paths.running), waiting: onTop(paths.waiting), samples: onTop(paths.samples) };
  const inclusive = {
    running: withDescendants(own.running),
    waiting: withDescendants(own.waiting),
    samples: withDescendants(own.samples),
  };
  return { own, inclusive };
}

/** Visits each node that has no ancestor of its own group, so that recursion counts once.
 * @param {(method: number) => number} groupOf Negative for a method of no interest.
 * @param {(node: number, group: number) => void} visit
 */
export function forEachOutermost(groupOf, visit) {
  const tree = callTree();
  /** @type {Map<number, number>} */
  const coveredUntil = new Map();
  tree.method.forEach((method, node) => {
    const group = groupOf(method);
    if (group < 0 || node < (coveredUntil.get(group) ?? 0)) return;
    coveredUntil.set(group, tree.end[node]);
    visit(node, group);
  });
}
