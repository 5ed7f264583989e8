// The call tree, as html/stacks.rs embeds it, and the same tree with only the user's code. Read on first use.
import { methods } from "core/report.js";
import { embedded, once, rowsIn } from "core/tables.js";

/**
 * Nodes are in depth-first order, so a node's descendants are those from it up to its `end`.
 * @typedef {object} Tree
 * @property {number[]} parent -1 at a root.
 * @property {number[]} method
 * @property {Uint32Array} depth
 * @property {Uint32Array} end
 */

/** @type {(parent: number[], method: number[]) => Tree} */
function treeOf(parent, method) {
  const depth = new Uint32Array(parent.length);
  const end = depth.map((_, node) => node + 1);
  parent.forEach((above, node) => (depth[node] = above < 0 ? 0 : depth[above] + 1));
  for (let node = parent.length - 1; node >= 0; node--) {
    if (parent[node] >= 0) end[parent[node]] = Math.max(end[parent[node]], end[node]);
  }
  return { parent, method, depth, end };
}

/** @type {() => Record<"tree" | "places" | "samples", Table>} */
export const stackTables = once(() => embedded("stacks"));

/** `owner` is the node that a node's time on the timeline is charged to in the user's code. */
export const callTree = once(() => {
  /** @type {{ parent: number | null, method: number, owner: number | null }[]} */
  const nodes = rowsIn(stackTables().tree);
  const [parent, method] = [nodes.map((it) => it.parent ?? -1), nodes.map((it) => it.method)];
  return { ...treeOf(parent, method), owner: nodes.map((it) => it.owner) };
});

/** `nearest` gives each node of the whole tree its nearest own frame in this one, or -1. */
export const ownTree = once(() => {
  const whole = callTree();
  const [parent, method, nearest] = /** @type {number[][]} */ ([[], [], []]);
  whole.parent.forEach((above, node) => {
    const caller = above < 0 ? -1 : nearest[above];
    const { mine, id } = methods[whole.method[node]];
    nearest.push(mine ? parent.length : caller);
    if (!mine) return;
    parent.push(caller);
    method.push(id);
  });
  return { tree: treeOf(parent, method), nearest };
});

/** From what each node has on top of the stack, what it has anywhere on the stack.
 * @type {(tree: Tree, values: Float64Array) => Float64Array<ArrayBuffer>}
 */
export function withDescendants({ parent }, values) {
  const sums = values.slice();
  for (let node = parent.length - 1; node >= 0; node--) {
    if (parent[node] >= 0) sums[parent[node]] += sums[node];
  }
  return sums;
}

/** Visits each node that has no ancestor of its own group, so that recursion counts once.
 * @param {Tree} tree
 * @param {(method: number) => number} groupOf Negative for a method of no interest.
 * @param {(node: number, group: number) => void} visit
 */
export function forEachOutermost(tree, groupOf, visit) {
  /** @type {Map<number, number>} */
  const coveredUntil = new Map();
  tree.method.forEach((method, node) => {
    const group = groupOf(method);
    if (group < 0 || node < (coveredUntil.get(group) ?? 0)) return;
    coveredUntil.set(group, tree.end[node]);
    visit(node, group);
  });
}
