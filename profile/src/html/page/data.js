// The profile's figures, as html/summary.rs embeds them.
import { embedded } from "./dom.js";

/** @typedef {"probed" | "counted" | "package" | "unprobed" | "native" | "gc"} Kind */

/**
 * What is known of a method or of a group of them. `null` is "not recorded", never zero.
 * @typedef {object} Figures
 * @property {number | null} calls
 * @property {boolean} atLeast `calls` is a lower bound.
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
 * @property {number | null} totalWaiting
 * @property {[min: number, p50: number, p99: number, max: number] | null} durations
 */

/** @typedef {Figures & Identity} Method */
/** @typedef {{ id: number, name: string, packageId: number }} Class */
/** @typedef {{ name: string, count: number, calls: [method: number, calls: number][] }} Thread */

/** @typedef {[self: number, total: number] | null} Pair */

/**
 * @typedef {[name: string, owner: number, kind: Kind, calls: number | null, atLeast: boolean,
 *   running: Pair, waiting: Pair, samples: Pair, durations: Identity["durations"]]} MethodRow
 */

/**
 * @typedef {object} Report
 * @property {string} title
 * @property {"count" | "time" | "graph" | "exact" | null} mode `null` for a profile from another tool.
 * @property {"nanoseconds" | "ticks" | "samples"} unit
 * @property {Record<"calls" | "times" | "waiting" | "edges" | "edgeCalls" | "estimatedEdges" | "stacks"
 *   | "timeline" | "threads", boolean>} has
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
 */

/**
 * @typedef {object} Excludes
 * @property {string} option
 * @property {number} calls What it would remove.
 * @property {Pattern[]} patterns
 */

/** @typedef {{ pattern: string, calls: number, methods: number, self: number }} Pattern */

/** @type {Report} */
export const report = embedded("summary");

/** @type {Class[]} */
export const classes = report.classes.map(([name, packageId], id) => ({ id, name, packageId }));

/** @type {Method[]} */
export const methods = report.methods.map((row, id) => {
  const [name, ownerId, kind, calls, atLeast, running, waiting, samples, durations] = row;
  const owner = classes[ownerId];
  return {
    id,
    name,
    label: withoutPackage(name, report.packages[owner.packageId]) || "(unnamed)",
    owner,
    kind,
    calls,
    atLeast,
    self: running && running[0],
    total: running && running[1],
    waiting: waiting && waiting[0],
    totalWaiting: waiting && waiting[1],
    selfSamples: samples && samples[0],
    totalSamples: samples && samples[1],
    durations,
  };
});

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
