// The lines, sites, loops and source of methods, as html/code.rs embeds them. Read on first use.
import { methods } from "./data.js";
import { embedded, once } from "./dom.js";

/** @typedef {import("./data.js").Method} Method */

/**
 * @typedef {object} Position
 * @property {Method} method
 * @property {number} line 0 without a line table.
 * @property {string | null} file Where the code was inlined from another file than the method's.
 */

/** @typedef {Position & { count: number | null } & Record<"self" | "total" | "waiting" | "samples", number>} Line */
/** @typedef {Position & { kind: "call" | "new" | "throw" | "catch", target: Target,
 *   callee: Method | undefined, count: number }} Site */
/** @typedef {Position & { iterations: number }} Loop */
/** @typedef {{ name: string, label: string }} Target */

/**
 * @typedef {object} Source The text of a method, or of the code inlined into it from one file.
 * @property {string | null} file
 * @property {string} path
 * @property {number} firstLine
 * @property {string[]} text
 * @property {string | null} warning
 */

/** @typedef {{ lines: Line[], sites: Site[], loops: Loop[], sources: Source[] }} Code */

/**
 * @typedef {[method: number,
 *   lines: [number, string | null, number | null, number, number, number, number][],
 *   sites: [number, string | null, Site["kind"], number, number | null, number][],
 *   loops: [number, string | null, number][], sources: Source[]]} StoredCode
 */

/** By method. */
export const codes = once(() => {
  /** @type {{ targets: [name: string, label: string][], methods: StoredCode[] }} */
  const stored = embedded("code");
  const targets = stored.targets.map(([name, label]) => ({ name, label }));
  return new Map(stored.methods.map((row) => [row[0], unpackCode(row, targets)]));
});

/**
 * @param {StoredCode} row
 * @param {Target[]} targets
 * @returns {Code}
 */
function unpackCode([id, lines, sites, loops, sources], targets) {
  const method = methods[id];
  return {
    lines: lines.map(([line, file, count, self, total, waiting, samples]) => ({
      method,
      line,
      file,
      count,
      self,
      total,
      waiting,
      samples,
    })),
    sites: sites.map(([line, file, kind, target, callee, count]) => ({
      method,
      line,
      file,
      kind,
      target: targets[target],
      callee: methods[callee ?? -1],
      count,
    })),
    loops: loops.map(([line, file, iterations]) => ({ method, line, file, iterations })),
    sources,
  };
}

/** @param {Position} position */
export function sourceTextAt({ method, line, file }) {
  const source = codes()
    .get(method.id)
    ?.sources.find((source) => source.file === file && !source.warning);
  return source?.text[line - source.firstLine]?.trim() ?? null;
}
