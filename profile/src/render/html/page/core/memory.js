// The sampled allocations of a part of the run, as html/stacks.rs embeds them. Read on first use.
import { report } from "core/report.js";
import { located, stackOf, within } from "core/samples.js";
import { embedded, entry, groupBy, once, sumOf } from "core/tables.js";

/** @typedef {Record<"bytes" | "bytesSamples" | "objects" | "live" | "liveSamples", number>} Memory */
/** @typedef {import("core/samples.js").Located & Memory & { inside: string | null, type: string }} Allocation */

/**
 * @typedef {object} Allocator A method, or one of its lines.
 * @property {Method} method
 * @property {number} line 0 for the whole method, and where it is not known.
 * @property {null} file
 * @property {Allocation[]} own Those that it is charged with.
 * @property {Allocation[]} all Those with it anywhere on the stack.
 */

/** @type {() => Allocation[]} */
const recorded = once(() => located(embedded("allocations")));

/** The timeline has none.
 * @param {Part} part
 */
export const hasBytes = (part) => report.has.bytes && !part.period;

/** @param {Part} part */
export const allocationsIn = (part) => (hasBytes(part) ? within(part, recorded()) : []);

/** @type {(allocations: Allocation[]) => Memory} */
export function memoryOf(allocations) {
  /** @param {keyof Memory} key */
  const sum = (key) => sumOf(allocations, (it) => it[key]);
  const [bytes, bytesSamples, objects] = [sum("bytes"), sum("bytesSamples"), sum("objects")];
  return { bytes, bytesSamples, objects, live: sum("live"), liveSamples: sum("liveSamples") };
}

/** @type {(allocations: Allocation[], part: Part, by: "line" | "method") => Allocator[]} */
export function allocatorsOf(allocations, part, by) {
  /** @type {Map<string, Allocator>} */
  const allocators = new Map();
  for (const allocation of allocations) {
    const frames = stackOf(allocation).filter(({ method }) => !part.mine || method.mine);
    const onStack = frames.map((frame) => {
      const [method, line] = [frame.method, by === "line" ? frame.line : 0];
      return entry(allocators, `${method.id} ${line}`, () => ({
        method,
        line,
        file: null,
        own: [],
        all: [],
      }));
    });
    onStack[0].own.push(allocation);
    for (const allocator of new Set(onStack)) allocator.all.push(allocation);
  }
  return [...allocators.values()];
}

/** As in "byte[] in StringBuilder.append", the largest first. The rules are those of the text.
 * @type {(allocations: Allocation[], part: Part) => (Memory & { name: string })[]}
 */
export function kindsOf(allocations, { mine }) {
  /** @param {Allocation} it What others' code had called is nothing to the user's. */
  const calleeOf = (it) => (!mine || it.owner === it.place) && it.inside?.split(".").slice(-2).join(".");
  /** @type {(a: Memory, b: Memory) => number} */
  const largestFirst = (a, b) => b.bytes - a.bytes;
  const kinds = [...groupBy(allocations, (it) => calleeOf(it) || null)].flatMap(([callee, all]) => {
    const types = [...groupBy(all, ({ type }) => type.slice(type.lastIndexOf(".") + 1))]
      .map(([type, group]) => ({ name: callee ? `${type} in ${callee}` : type, ...memoryOf(group) }))
      .sort(largestFirst);
    const whole = { name: `objects in ${callee}`, ...memoryOf(all) };
    return callee && types[0].bytes < whole.bytes / 2 ? whole : types;
  });
  return kinds.sort(largestFirst);
}
