// The lines, sites, loops and source of methods, as html/code.rs embeds them. Read on first use.
import { samplesFor } from "core/format.js";
import { isWhole } from "core/part.js";
import { methods } from "core/report.js";
import { samplesIn, samplesUnder, stackOf } from "core/samples.js";
import { embedded, once, rowsIn } from "core/tables.js";

/**
 * @typedef {object} Position
 * @property {Method} method
 * @property {number} line 0 without a line table.
 * @property {string | null} file Where the code was inlined from another file than the method's.
 */

/** @typedef {Position & { count: number | null } & Record<"self" | "total" | "waiting" | "samples", number>} Line */

/**
 * @typedef {Position & { kind: "call" | "new" | "throw" | "catch", target: string | null, callee: number | null,
 *   count: number }} Site Without a target, it names its callee.
 */

/**
 * @typedef {object} Code
 * @property {Line[]} lines
 * @property {Site[]} sites
 * @property {(Position & { iterations: number })[]} loops
 * @property {(Omit<Position, "line"> & { path: string, warning: string | null })[]} files Those that were found.
 * @property {(Position & { text: string })[]} texts
 */

export const code = once(() => {
  const tables = Object.entries(embedded("code")).map(([name, table]) => [
    name,
    rowsIn(table).map((row) => Object.assign(row, { method: methods[row.method] })),
  ]);
  return /** @type {Code} */ (Object.fromEntries(tables));
});

/** @param {Position} position */
const keyOf = ({ method, line, file }) => `${method.id} ${line} ${file}`;

const textsByPosition = once(() => new Map(code().texts.map((it) => [keyOf(it), it.text])));

/** @param {Position} position */
export function sourceTextAt(position) {
  return textsByPosition().get(keyOf(position))?.trim() ?? null;
}

/** @param {Site} site */
export function targetOf({ kind, target, callee }) {
  if (target === null) return methods[callee ?? 0];
  // A multi-catch names several types.
  const withoutPackage = kind === "call" ? /^[^(]*\.(?=[^.(]*\.[^.(]*\()/ : /^[^|]*\.(?=[^|]*$)/;
  return { name: target, label: target.replace(withoutPackage, "") };
}

/** The lines with their times in a part of the run. Their counts stay those of the whole run.
 * @type {(part: Part, only?: Method) => Line[]}
 */
export function linesIn(part, only) {
  const shown = code().lines.filter(({ method }) => (only ? method === only : !part.mine || method.mine));
  if (isWhole(part)) return shown;
  const lines = shown.map((line) => ({ ...line, self: 0, total: 0, waiting: 0, samples: 0 }));
  const byPosition = new Map(lines.map((line) => [keyOf(line), line]));
  for (const sample of only ? samplesUnder(only, part) : samplesIn(part)) {
    const stack = stackOf(sample).filter(({ method }) => !part.mine || method.mine);
    const onStack = stack.map((frame) => byPosition.get(keyOf({ ...frame, file: null })));
    const [top, { activity, time, count }] = [onStack[0], sample];
    if (top && activity === "waiting") top.waiting += time;
    if (activity !== "running") continue;
    if (top) Object.assign(top, { self: top.self + time, samples: top.samples + count });
    for (const line of new Set(onStack)) if (line) line.total += time;
  }
  return lines;
}

/** A line's total rests on its own samples, and on those of what it calls.
 * @param {Line} line
 */
export function totalSamplesOf({ self, total, samples }) {
  return samples + (samplesFor(total - self) ?? 0);
}
