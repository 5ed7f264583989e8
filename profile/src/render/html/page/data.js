// The profile's figures, as html/summary.rs embeds them.
import { embedded } from "./dom.js";

/** @typedef {"probed" | "counted" | "package" | "unprobed" | "native" | "gc" | "jvm"} Kind */

/**
 * What is known of a method or of a group of them. `null` is "not recorded", never zero.
 * @typedef {object} Figures
 * @property {number | null} calls
 * @property {boolean} atLeast `calls` is a lower bound.
 * @property {number | null} bytecodes
 * @property {boolean} bytecodesAtLeast They and the counts of lines, sites and loops are lower bounds.
 * @property {number | null} self
 * @property {number | null} total
 * @property {number | null} waiting Self time spent waiting.
 * @property {number | null} selfSamples `null` when the time does not come from samples.
 * @property {number | null} totalSamples
 */

/**
 * @typedef {object} Identity
 * @property {number} id
 * @property {string} name The whole readable name.
 * @property {string} label The name without its package.
 * @property {Class} owner
 * @property {Kind} kind
 * @property {boolean} mine It is the user's own code.
 * @property {number | null} totalWaiting
 * @property {[min: number, p50: number, p99: number, max: number] | null} durations
 */

/** @typedef {Figures & Identity} Method */
/** @typedef {{ id: number, name: string, packageId: number }} Class */
/** @typedef {{ name: string, count: number, calls: [method: number, calls: number][] }} Thread */

/** @typedef {[self: number, total: number] | null} Pair */

/**
 * @typedef {[name: string, owner: number, kind: Kind, calls: number | null, atLeast: boolean,
 *   running: Pair, waiting: Pair, samples: Pair, durations: Identity["durations"], mine: boolean,
 *   bytecodes: number | null, bytecodesAtLeast: boolean]} MethodRow
 */

/**
 * @typedef {object} Report
 * @property {string} title
 * @property {string} modeName Only to be shown: `has` says what was recorded.
 * @property {"nanoseconds" | "ticks" | "samples"} unit
 * @property {boolean} imported The profile is from another tool.
 * @property {Record<"calls" | "times" | "measuredTimes" | "waiting" | "waitKinds" | "idle" | "edges"
 *   | "edgeCalls" | "estimatedEdges" | "stacks" | "timeline" | "threads" | "lines" | "lineCounts" | "scopes",
 *   boolean>} has
 * @property {Record<"calls" | "running" | "waiting" | "duration" | "samples" | "threads" | "profiles", number>}
 *   totals The samples are those of running threads.
 * @property {number} minSamples A time that rests on fewer samples is marked.
 * @property {number} interval The time between samples; 0 if it is not known.
 * @property {number | null} probeCost
 * @property {[label: string, value: string][]} facts
 * @property {string[]} notes
 * @property {string[]} packages
 * @property {[name: string, packageId: number][]} classes
 * @property {MethodRow[]} methods
 * @property {[name: string, reason: string][]} skipped
 * @property {Excludes | null} excludes
 * @property {string | null} ownCode Says which code was taken for the user's; `null` if none was.
 * @property {Finding[]} findings
 * @property {Jvm[]} jvms
 */

/**
 * @typedef {object} Finding
 * @property {string} title
 * @property {string} sentence
 * @property {string | null} toProve What another run would show.
 * @property {number | null} method
 * @property {number | null} line
 * @property {string | null} scope
 * @property {[path: string, params: Record<string, string>, label: string] | null} view It shows more.
 */

/** @typedef {{ command: string, pid: number, helper: boolean, tool: string, calls: number, running: number }} Jvm */

/**
 * @typedef {object} Excludes
 * @property {string} option
 * @property {number} calls What it would remove.
 * @property {string} saving
 * @property {Pattern[]} patterns
 */

/** @typedef {{ pattern: string, calls: number, methods: number[], self: number }} Pattern */

/** @type {Report} */
export const report = embedded("summary");

/** @type {Class[]} */
export const classes = report.classes.map(([name, packageId], id) => ({ id, name, packageId }));

/** @type {Method[]} */
export const methods = report.methods.map((row, id) => {
  const [
    name,
    ownerId,
    kind,
    calls,
    atLeast,
    running,
    waiting,
    samples,
    durations,
    mine,
    bytecodes,
    bytecodesAtLeast,
  ] = row;
  const owner = classes[ownerId];
  return {
    id,
    name,
    label: withoutPackage(name, report.packages[owner.packageId]) || "(unnamed)",
    owner,
    kind,
    mine,
    calls,
    atLeast,
    bytecodes,
    bytecodesAtLeast,
    self: running && running[0],
    total: running && running[1],
    waiting: waiting && waiting[0],
    totalWaiting: waiting && waiting[1],
    selfSamples: samples && samples[0],
    totalSamples: samples && samples[1],
    durations,
  };
});

/** A profile also holds methods that never ran, for their lines, and those under idle threads. */
export const methodsThatRan = methods.filter(
  (it) => report.imported || it.calls || it.atLeast || it.bytecodes || it.self || it.total || it.totalWaiting,
);

export const someCallsAreAtLeast = methods.some((method) => method.atLeast);

/**
 * @param {string} name
 * @param {string} packageName
 */
export function withoutPackage(name, packageName) {
  const inside = name[packageName.length] === "." && name.startsWith(packageName);
  return inside ? name.slice(packageName.length + 1) : name;
}

/** A test for names that hold every word of the query, in any case.
 * @param {string} query
 * @returns {(name: string) => boolean}
 */
export function matcher(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return () => true;
  return (name) => {
    const lower = name.toLowerCase();
    return words.every((word) => lower.includes(word));
  };
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number | null} value
 */
export function sumOf(items, value) {
  return items.reduce((sum, item) => sum + (value(item) ?? 0), 0);
}
