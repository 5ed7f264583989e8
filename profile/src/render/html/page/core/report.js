// The profile's figures, as html/summary.rs embeds them.
import { embedded, entry, rowsIn } from "core/tables.js";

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
 * @property {number | null} totalWaiting
 * @property {number | null} selfSamples `null` when the time does not come from samples.
 * @property {number | null} totalSamples
 * @property {number | null} bytes Allocated in its own code.
 * @property {number | null} bytesSamples
 * @property {number | null} live
 * @property {number | null} liveSamples
 */

/**
 * @typedef {object} Identity
 * @property {number} id
 * @property {string} name The whole readable name.
 * @property {string} label The name without its package.
 * @property {Class} owner
 * @property {Kind} kind
 * @property {boolean} mine It is the user's own code.
 * @property {boolean} ran It was called, or seen outside idle time.
 */

/** @typedef {Figures & Identity & Record<"min" | "p50" | "p99" | "max", number | null>} Method */
/** @typedef {{ id: number, name: string, packageId: number }} Class */

/**
 * @typedef {object} Report
 * @property {string} title
 * @property {string} modeName Only to be shown: `has` says what was recorded.
 * @property {"nanoseconds" | "ticks" | "samples"} unit
 * @property {boolean} imported The profile is from another tool.
 * @property {Record<"calls" | "times" | "measuredTimes" | "waiting" | "waitKinds" | "idle" | "edges"
 *   | "edgeCalls" | "estimatedEdges" | "stacks" | "timeline" | "threads" | "lines" | "lineCounts" | "scopes"
 *   | "provedCalls" | "sampledTimes" | "source" | "bytes" | "live" | "allRunning" | "allWaiting", boolean>} has
 * @property {Record<"calls" | "running" | "waiting" | "duration" | "samples" | "threads" | "profiles"
 *   | "bytes" | "live" | "startUp" | "elsewhere", number>} totals The last two are the running time that "My code" leaves out.
 * @property {boolean} noSource It was left out on request.
 * @property {number} minSamples A time that rests on fewer samples is marked.
 * @property {number} interval The time between samples; 0 if it is not known.
 * @property {number | null} probeCost
 * @property {[label: string, value: string][]} facts
 * @property {string[]} notes
 * @property {Table} methods
 * @property {Table} threads
 * @property {Table} scopes
 * @property {Table} skipped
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
 * @property {number[]} lines Its figures are their sums.
 * @property {[number, number][]} related The other methods that it names, each with its line or 0.
 * @property {boolean} inMyCode Its figures are those of the "my code" view.
 * @property {string | null} scope
 * @property {{ label: string, path: string, params: Record<string, string> }[]} views They show more.
 */

/** @typedef {{ command: string, pid: number, helper: boolean, tool: string, calls: number, running: number }} Jvm */

/**
 * @typedef {object} Excludes
 * @property {string} option
 * @property {number} calls What it would remove.
 * @property {string} saving
 * @property {Pattern[]} patterns
 */

/** @typedef {{ pattern: string, calls: number, methods: Table, self: number }} Pattern */

/** @type {Report} */
export const report = embedded("summary");

/** @type {Map<string, number>} */
const packageIds = new Map();
/** @type {Map<string, Class>} */
const classesByName = new Map();

/** @type {Method[]} */
export const methods = rowsIn(report.methods).map((row) => {
  const packageId = entry(packageIds, row.package, () => packageIds.size);
  const className = row.package + row.class;
  const owner = entry(classesByName, className, () => ({
    id: classesByName.size,
    name: className,
    packageId,
  }));
  const name = className + row.member + row.parameters;
  return Object.assign(row, { owner, name, label: withoutPackage(name, row.package) || "(unnamed)" });
});

export const packages = [...packageIds.keys()];
export const classes = [...classesByName.values()];
export const methodsThatRan = methods.filter(({ ran }) => ran);
export const someCallsAreAtLeast = methods.some((method) => method.atLeast);

/** @type {{ name: string, reason: string }[]} */
export const skipped = rowsIn(report.skipped);

/** @type {(name: string, packageName: string) => string} */
export function withoutPackage(name, packageName) {
  return name.startsWith(`${packageName}.`) ? name.slice(packageName.length + 1) : name;
}

/** A test for names that hold every word of the query, in any case. A word may be written as a stack trace, Javadoc
 * or a class file has it: `Cart.java:12`, `Cart#total`, `shop/Cart`. Only a name with a line must have that line.
 * @type {(query: string) => (name: string) => boolean}
 */
export function matcher(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const spellings = words.map((word) => {
    const [, stem = word, line] = /^(.+)\.(?:java|kt|scala|groovy|class)(:\d+)?$/.exec(word) ?? [];
    return { word, stem: stem.replace(/\/|#|::/g, "."), line };
  });
  return (name) => {
    const lower = name.toLowerCase();
    const hasLine = (/** @type {string} */ line) => !/:\d+ /.test(lower) || lower.includes(`${line} `);
    return spellings.every(
      ({ word, stem, line }) => lower.includes(word) || (lower.includes(stem) && (!line || hasLine(line))),
    );
  };
}

/** @param {Method} method */
export const hasProbes = ({ kind }) => kind === "probed" || kind === "counted";

/** Where no method has probes, having none sets no method apart.
 * @param {Method} method
 */
export const isUsual = ({ kind }) => kind === "probed" || (kind === "unprobed" && !report.has.calls);
