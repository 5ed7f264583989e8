// The frames of a flame graph. A frame's children are worked out only once it is wide enough to be seen.
import { methods } from "core/report.js";
import { sumOf } from "core/tables.js";
import { forEachOutermost } from "core/tree.js";

/**
 * @typedef {object} Frame
 * @property {Method | null} method `null` for the frame that stands for everything.
 * @property {Frame | null} parent
 * @property {number} depth
 * @property {number} start The time to its left.
 * @property {number} time
 * @property {number[]} nodes The nodes of the call tree that it joins.
 * @property {number[]} origins For each of those, the node whose time it carries.
 * @property {Frame[]} [children]
 */

/** @typedef {Record<"own" | "inclusive", Float64Array>} Amounts By node: on top of the stack, and anywhere on it. */

/**
 * @typedef {object} Shape
 * @property {boolean} inverted Each frame's children are its callers.
 * @property {number | null} root Show only the time under this method.
 */

export class Flame {
  #times;
  #others;

  /**
   * @param {import("core/tree.js").Tree} tree
   * @param {Shape} shape
   * @param {Amounts} widths
   * @param {Amounts} others What `amountOf` must find even on nodes that have no width.
   */
  constructor(tree, shape, widths, others = widths) {
    this.tree = tree;
    this.shape = shape;
    this.#times = this.#carried(widths);
    this.#others = this.#carried(others);
    let nodes = [...tree.parent.keys()];
    if (shape.root !== null) {
      nodes = [];
      forEachOutermost(
        tree,
        (method) => (method === shape.root ? 0 : -1),
        (node) => nodes.push(node),
      );
    } else if (!shape.inverted) {
      nodes = nodes.filter((node) => tree.parent[node] < 0);
    }
    const whole = sumOf(nodes, (node) => this.#times[node]);
    /** @type {Frame} */
    this.top = { method: null, parent: null, depth: 0, start: 0, time: whole, nodes, origins: nodes };
  }

  /** @param {Amounts} amounts */
  #carried(amounts) {
    return this.shape.inverted && this.shape.root === null ? amounts.own : amounts.inclusive;
  }

  /** @type {(frame: Frame, amounts: Amounts) => number} */
  amountOf(frame, amounts) {
    const values = this.#carried(amounts);
    return sumOf(frame.origins, (node) => values[node]);
  }

  /** Widest first.
   * @param {Frame} frame
   */
  childrenOf(frame) {
    if (frame.children) return frame.children;
    const { parent, end, method } = this.tree;
    /** @type {Map<number, Frame>} */
    const byMethod = new Map();
    /** @type {(node: number, origin: number) => void} */
    const add = (node, origin) => {
      if (node < 0 || this.#times[origin] + this.#others[origin] === 0) return;
      let child = byMethod.get(method[node]);
      if (!child) {
        const depth = frame.depth + 1;
        child = {
          method: methods[method[node]],
          parent: frame,
          depth,
          start: 0,
          time: 0,
          nodes: [],
          origins: [],
        };
        byMethod.set(method[node], child);
      }
      child.time += this.#times[origin];
      child.nodes.push(node);
      child.origins.push(origin);
    };
    frame.nodes.forEach((node, index) => {
      if (frame === this.top) add(node, node);
      else if (this.shape.inverted) add(parent[node], frame.origins[index]);
      else for (let child = node + 1; child < end[node]; child = end[child]) add(child, child);
    });
    frame.children = [...byMethod.values()].filter(({ time }) => time > 0).sort((a, b) => b.time - a.time);
    let start = frame.start;
    for (const child of frame.children) {
      child.start = start;
      start += child.time;
    }
    return frame.children;
  }

  /** The frame at the end of a path, or the deepest one on it that has any time.
   * @param {string} path
   */
  frameAt(path) {
    let frame = this.top;
    for (const step of path.split(".")) {
      const child = this.childrenOf(frame).find(({ method }) => method && stepTo(method) === step);
      if (!child) break;
      frame = child;
    }
    return frame;
  }

  /** By depth, from left to right: `zoomed`, its ancestors, and its descendants of at least `minTime`.
   * @type {(zoomed: Frame, minTime: number) => Frame[][]}
   */
  rowsUnder(zoomed, minTime) {
    const rows = [];
    for (let frame = zoomed.parent; frame; frame = frame.parent) rows.push([frame]);
    rows.reverse();
    for (let row = [zoomed]; row.length > 0;) {
      rows.push(row);
      row = row.flatMap((frame) => this.childrenOf(frame).filter((child) => child.time >= minTime));
    }
    return rows;
  }

  /** Gives the time of a frame in which it or a frame beyond it matches.
   * @param {boolean[]} matching By method.
   * @returns {(frame: Frame) => number}
   */
  timeMatching(matching) {
    const { parent, method } = this.tree;
    const found = new Float64Array(parent.length);
    if (this.shape.inverted) {
      parent.forEach((above, node) => (found[node] = matching[method[node]] ? 1 : (found[above] ?? 0)));
      return ({ nodes, origins }) =>
        nodes.reduce((sum, node, i) => sum + found[node] * this.#times[origins[i]], 0);
    }
    for (let node = parent.length - 1; node >= 0; node--) {
      if (matching[method[node]]) found[node] = this.#times[node];
      if (parent[node] >= 0) found[parent[node]] += found[node];
    }
    return ({ nodes }) => sumOf(nodes, (node) => found[node]);
  }
}

/** A short hash of the name, which finds the frame among its siblings in a later run's report too.
 * @param {Method} method
 */
function stepTo({ name }) {
  const hash = [...name].reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 16777619), 0);
  return (hash >>> 7).toString(36);
}

/** The way from the top of the graph to a frame.
 * @param {Frame} frame
 */
export function pathOf(frame) {
  const path = [];
  for (let at = frame; at.method && at.parent; at = at.parent) path.push(stepTo(at.method));
  return path.reverse().join(".");
}
