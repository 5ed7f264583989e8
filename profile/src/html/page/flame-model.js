// The frames of a flame graph. A frame's children are worked out only once it is wide enough to be seen.
import { methods, report, sumOf } from "./data.js";
import { edgeCalls, edgeIsAtLeast } from "./edges.js";
import { callTree, forEachOutermost, weigh } from "./tree.js";

/** @typedef {import("./data.js").Method} Method */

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

/**
 * @typedef {object} FlameOptions
 * @property {number | null} thread
 * @property {string} time "running", "waiting" or "both".
 * @property {boolean} inverted Each frame's children are its callers.
 * @property {number | null} root Show only the time under this method.
 */

/** @typedef {{ caller: Method | null, callee: Method, calls: number, atLeast: boolean }} FrameEdge */

export class Flame {
  #tree = callTree();
  #options;
  #inclusive;
  #times;
  #samples;

  /** @param {FlameOptions} options */
  constructor(options) {
    this.#options = options;
    const { thread, time, inverted, root } = options;
    const { own, inclusive } = weigh(thread);
    /** @param {import("./tree.js").Weights} weights */
    const chosen = ({ running, waiting }) =>
      time === "both"
        ? running.map((ns, node) => ns + waiting[node])
        : time === "waiting"
          ? waiting
          : running;
    const fromLeaves = inverted && root === null;
    this.#inclusive = chosen(inclusive);
    this.#times = fromLeaves ? chosen(own) : this.#inclusive;
    this.#samples = (fromLeaves ? own : inclusive).samples;

    let nodes = [...this.#tree.parent.keys()];
    if (root !== null) {
      nodes = [];
      forEachOutermost(
        (method) => (method === root ? 0 : -1),
        (node) => nodes.push(node),
      );
    } else if (!inverted) {
      nodes = nodes.filter((node) => this.#tree.parent[node] < 0);
    }
    const whole = sumOf(nodes, (node) => this.#times[node]);
    /** @type {Frame} */
    this.top = { method: null, parent: null, depth: 0, start: 0, time: whole, nodes, origins: nodes };
  }

  /** Widest first.
   * @param {Frame} frame
   */
  childrenOf(frame) {
    if (frame.children) return frame.children;
    const { parent, end, method } = this.#tree;
    /** @type {Map<number, Frame>} */
    const byMethod = new Map();
    /**
     * @param {number} node
     * @param {number} origin
     */
    const add = (node, origin) => {
      if (node < 0 || this.#times[origin] === 0) return;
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
      else if (this.#options.inverted) add(parent[node], frame.origins[index]);
      else for (let child = node + 1; child < end[node]; child = end[child]) add(child, child);
    });
    frame.children = [...byMethod.values()].sort((a, b) => b.time - a.time);
    let start = frame.start;
    for (const child of frame.children) {
      child.start = start;
      start += child.time;
    }
    return frame.children;
  }

  /** The frame at a depth that covers a point, or the deepest one above it.
   * @param {number} depth
   * @param {number} point
   */
  frameAt(depth, point) {
    let frame = this.top;
    while (frame.depth < depth) {
      const child = this.childrenOf(frame).find(({ start, time }) => start <= point && point < start + time);
      if (!child) break;
      frame = child;
    }
    return frame;
  }

  /** By depth, from left to right: `zoomed`, its ancestors, and its descendants of at least `minTime`.
   * @param {Frame} zoomed
   * @param {number} minTime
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

  /** `null` when it is not known: only running samples are counted.
   * @param {Frame} frame
   */
  samplesOf(frame) {
    const counted = this.#options.time === "running" && report.totals.samples > 0;
    return counted ? sumOf(frame.origins, (node) => this.#samples[node]) : null;
  }

  /** The edge between a frame and the nearest probed frame above it, if its calls were counted.
   * @param {Frame} frame
   * @returns {FrameEdge | null}
   */
  edgeOf({ method, parent }) {
    const { inverted, root } = this.#options;
    if (!report.has.edgeCalls || !method || method.calls === null) return null;
    while (parent?.method && parent.method.calls === null) parent = parent.parent;
    const above = parent?.method ?? null;
    if (!above && (inverted || root !== null)) return null;
    const [caller, callee] = inverted && above ? [method, above] : [above, method];
    const calls = edgeCalls(caller?.id ?? null, callee.id);
    return calls === null
      ? null
      : { caller, callee, calls, atLeast: edgeIsAtLeast(caller?.id ?? null, callee.id) };
  }

  /** The time in stacks that hold a matching method, or `null` when only one method's time is shown.
   * @param {boolean[]} matching By method.
   */
  timeMatching(matching) {
    if (this.#options.root !== null) return null;
    let time = 0;
    forEachOutermost(
      (method) => (matching[method] ? 0 : -1),
      (node) => (time += this.#inclusive[node]),
    );
    return time;
  }
}
