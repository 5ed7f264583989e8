// The samples of a part of the run, as html/stacks.rs embeds them, and their time on each node of the call tree.
import { isWhole, threads } from "core/part.js";
import { methods, report } from "core/report.js";
import { once, rowsIn, sumOf } from "core/tables.js";
import { timeline } from "core/tracks.js";
import { callTree, ownTree, stackTables, withDescendants } from "core/tree.js";

/** @typedef {{ parent: number | null, node: number, line: number }} Place A node of the call tree, at a line. */

/**
 * @typedef {object} Located
 * @property {string} thread
 * @property {number | null} scope
 * @property {Place} place The last frame of its stack.
 * @property {Place | null} owner The frame of the user's that is charged with it. Start-up has none.
 */

/** @typedef {Located & Time} Sample */

/**
 * @typedef {object} Time
 * @property {string | null} callee What the owner had called.
 * @property {"running" | "waiting" | "idle"} activity
 * @property {keyof typeof WAIT_KINDS | null} wait
 * @property {string | null} lock Its class.
 * @property {string | null} inside The method without a row that the last frame had called.
 * @property {boolean} throwing It was building an exception.
 * @property {boolean} caused It is not the waiting that any code meets, such as that for a CPU.
 * @property {number} time
 * @property {number} count
 */

/** @typedef {Record<Sample["activity"] | "samples", Float64Array>} Weights By node. The samples are running ones. */

/**
 * @typedef {object} Weighed
 * @property {import("core/tree.js").Tree} tree
 * @property {Weights} own With the node on top of the stack.
 * @property {Weights} inclusive With the node anywhere on the stack.
 */

export const WAIT_KINDS = {
  lock: "Lock",
  native: "I/O or native code",
  park: "Park",
  sleep: "Sleep",
  "object-wait": "Object.wait",
  "gc-pause": "GC pause",
  "gc-stall": "allocation stall",
  cpu: "Queueing for a CPU",
  jvm: "In the JVM",
  unknown: "Of unknown kind",
};

/** @type {() => Place[]} */
const places = once(() => rowsIn(stackTables().places));

/** @param {Table} table Of samples, or of allocations. */
export function located(table) {
  return rowsIn(table).map((row) => {
    const [place, owner] = [places()[row.place], places()[row.owner] ?? null];
    return Object.assign(row, { thread: threads[row.thread].name, place, owner });
  });
}

/** @type {() => Sample[]} */
const recorded = once(() => located(stackTables().samples));

/** The timeline has no lines, states or scopes.
 * @param {Period} period
 */
function slicesIn(period) {
  const [{ tracks, interval }, { owner }] = [timeline(), callTree()];
  /** @param {number} node */
  const placeAt = (node) => ({ parent: null, node, line: 0 });
  const unknown = { scope: null, callee: null, wait: null, lock: null, inside: null, throwing: false };
  return tracks.flatMap((track) =>
    track.slicesIn(period).map(({ node, activity, time }) => {
      const frames = { place: placeAt(node), owner: owner[node] === null ? null : placeAt(owner[node]) };
      return {
        ...unknown,
        ...frames,
        thread: track.name,
        activity,
        time,
        count: time / (interval || time),
        caused: true,
      };
    }),
  );
}

/** @type {(part: Part) => Sample[]} */
export function samplesIn(part) {
  return within(part, part.period ? slicesIn(part.period) : recorded());
}

/** @type {<Row extends Located>(part: Part, rows: Row[]) => Row[]} */
export function within({ thread, scope, mine }, rows) {
  const scopeId = scope?.outside ? null : scope?.id;
  return rows.filter(
    (it) =>
      (thread === null || it.thread === thread) && (!scope || it.scope === scopeId) && (!mine || it.owner),
  );
}

/** The frame whose self time a sample is.
 * @type {(sample: Located, part: Part) => Place}
 */
export function chargedPlace(sample, { mine }) {
  return (mine && sample.owner) || sample.place;
}

/** @type {(sample: Located, part: Part) => Method} */
export function chargedMethod(sample, part) {
  return methods[callTree().method[chargedPlace(sample, part).node]];
}

/** From the last frame to the root.
 * @param {Located} sample
 */
export function stackOf({ place }) {
  const { parent, method } = callTree();
  const stack = [];
  for (let { node } = place, at = /** @type {Place | undefined} */ (place); node >= 0; node = parent[node]) {
    stack.push({ method: methods[method[node]], line: at?.line ?? 0 });
    at = places()[at?.parent ?? -1];
  }
  return stack;
}

/** Those that have the method on their stack, without idle time.
 * @type {(method: Method, part: Part) => Sample[]}
 */
export function samplesUnder(method, part) {
  return under(method, samplesIn(part)).filter(({ activity }) => activity !== "idle");
}

/** @type {<Row extends Located>(method: Method, rows: Row[]) => Row[]} */
export function under({ id }, rows) {
  const { parent, method } = callTree();
  const isUnder = new Uint8Array(parent.length);
  parent.forEach((above, node) => (isUnder[node] = method[node] === id ? 1 : isUnder[above]));
  return rows.filter(({ place }) => isUnder[place.node]);
}

/** @param {Sample[]} samples */
export function timesOf(samples) {
  return {
    running: sumOf(samples, (it) => it.activity === "running" && it.time),
    waiting: sumOf(samples, (it) => it.activity === "waiting" && it.time),
    samples: sumOf(samples, (it) => it.activity === "running" && it.count),
  };
}

/** What the per cents of a part are of.
 * @param {Part} part
 */
export function runningIn(part) {
  return isWhole(part) ? report.totals.running : timesOf(samplesIn(part)).running;
}

/** The call tree of a part, and the node that a sample is charged to.
 * @param {Part} part
 */
export function treeIn(part) {
  const { tree, nearest } = part.mine ? ownTree() : { tree: callTree(), nearest: null };
  /** @param {Located} sample */
  const nodeOf = (sample) => nearest?.[chargedPlace(sample, part).node] ?? sample.place.node;
  return { tree, nodeOf };
}

/** @type {(part: Part) => Weighed} */
export function weigh(part) {
  const { tree, nodeOf } = treeIn(part);
  /** @param {(measure: keyof Weights) => Float64Array} of */
  const each = (of) => ({
    running: of("running"),
    waiting: of("waiting"),
    idle: of("idle"),
    samples: of("samples"),
  });
  const own = each(() => new Float64Array(tree.parent.length));
  for (const sample of samplesIn(part)) {
    own[sample.activity][nodeOf(sample)] += sample.time;
    if (sample.activity === "running") own.samples[nodeOf(sample)] += sample.count;
  }
  return { tree, own, inclusive: each((measure) => withDescendants(tree, own[measure])) };
}
