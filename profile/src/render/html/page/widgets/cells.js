// Small pieces that several views share.
import { h, present } from "core/dom.js";
import {
  formatBytes,
  formatCalls,
  formatRatio,
  formatSampled,
  formatShare,
  formatTime,
  plural,
  samplesBehind,
  tooFew,
} from "core/format.js";
import { isUsual, report } from "core/report.js";
import { href } from "core/router.js";

/** @type {Record<import("core/report.js").Kind, { tag: string, meaning: string } | null>} */
export const KINDS = {
  probed: null,
  counted: {
    tag: "leaf",
    meaning: "A trivial method: counted but not timed. Its time stays with its caller.",
  },
  package: {
    tag: "excluded",
    meaning: "All the excluded code of this package or class: sampled, not counted.",
  },
  unprobed: { tag: "no probe", meaning: "Found in samples of the real stack: sampled, not counted." },
  native: { tag: "native", meaning: "A native method, found in samples of the real stack: not counted." },
  gc: { tag: "GC", meaning: "Garbage-collection pauses, on top of the stacks that they stopped." },
  jvm: { tag: "JVM", meaning: "Work outside any method that has a row, such as compiling or collecting." },
};

export const WHY_AT_LEAST = report.imported
  ? "A lower bound: the imported file does not count calls from code that was not traced."
  : "A lower bound: the method ran without its probe for a part of the run, the JIT may have replaced it, or a thread had no counters.";

export const WHY_COUNTS_AT_LEAST =
  "A lower bound: not every execution of this method's code could be proved.";

export const TOO_SHORT = "too short";
export const WHY_TOO_SHORT =
  "Below what can be measured: the calls took no longer than the probes' own cost.";

/** The name finds the method again in a later report, where its number differs.
 * @param {Method} method
 */
export const methodParams = ({ id, name }) => ({ id, name });

/** @type {(method: Method, more?: Params) => string} */
export function methodHref(method, more = {}) {
  return href("method", { ...methodParams(method), ...more });
}

/** @param {string} name */
export function plainName(name) {
  return h("span", { class: "name", title: name }, h("span", "label", name));
}

/** A link that puts the package last, where a narrow column cuts it off first.
 * @param {string} target
 * @param {string} name
 * @param {string} label The end of `name`.
 * @param {Child} tag
 */
export function nameLink(target, name, label, tag = null) {
  const packageName = name.slice(0, Math.max(0, name.length - label.length - 1));
  const [, stem, parameters] = /^([^(]*)(.*)$/s.exec(label) ?? ["", label, ""];
  return h(
    "a",
    { class: "name", href: target, title: name },
    packageName && h("span", "package", packageName, h("span", "unseen", ".")),
    h("span", "tagged", h("span", "label", stem, h("span", "parameters", parameters)), tag),
  );
}

/** A trivial method that was sampled like any other needs no remark.
 * @param {Method} method
 */
export function kindOf(method) {
  return isUsual(method) || (method.kind === "counted" && method.self !== null) ? null : KINDS[method.kind];
}

/** @param {Method} method */
export function methodLink(method) {
  const kind = kindOf(method);
  const tag = kind && h("span", { class: "tag", title: kind.meaning }, kind.tag);
  return nameLink(methodHref(method), method.name, method.label, tag);
}

/** A link to a line of a method, or to the method if the line is 0.
 * @param {Method} method
 * @param {number} line
 * @param {string | null} file Where it is not the method's own.
 */
export function lineLink(method, line, file = null) {
  const tag = line > 0 && h("span", "tag", file ? `${file}:${line}` : `line ${line}`);
  return nameLink(methodHref(method, { line: !file && (line || null) }), method.name, method.label, tag);
}

/** @type {(words: string, detail: string | null) => HTMLElement} */
export function wordsCell(words, detail) {
  return h("span", {}, h("span", { class: detail ? "faint" : false }, words), detail && ` ${detail}`);
}

export function unknown() {
  return h("span", { class: "faint", title: "Not recorded" }, "–");
}

/** @type {(calls: number | null, atLeast: boolean, why?: string) => HTMLElement} */
export function callsCell(calls, atLeast, why = WHY_AT_LEAST) {
  if (calls === null) return unknown();
  return h("span", { title: atLeast && why }, formatCalls(calls, atLeast));
}

/** A count for each of `over` calls or entries.
 * @type {(count: number | null, over: number | null, atLeast: boolean) => string | HTMLElement}
 */
export function ratioCell(count, over, atLeast) {
  return count === null || !over ? unknown() : (atLeast ? "≥ " : "") + formatRatio(count, over);
}

/** @type {(time: number | null, samples?: number | null, prefix?: string, format?: typeof formatTime) => HTMLElement} */
export function timeCell(time, samples = null, prefix = "", format = formatTime) {
  if (time === null) return unknown();
  const rough = tooFew(time, samples);
  const count = samplesBehind(time, samples);
  const basis =
    count !== null && `${rough ? "Rough: rests on only" : "Rests on"} ${plural(Math.round(count), "sample")}`;
  const attributes = { class: (rough || time === 0) && "faint", title: basis };
  return h("span", attributes, prefix, formatSampled(time, samples, format));
}

/** @type {(bytes: number | null, samples: number | null) => HTMLElement} */
export function bytesCell(bytes, samples) {
  return timeCell(bytes, samples, "", formatBytes);
}

/** A call that a clock timed did not take no time.
 * @param {number | null} time
 */
export function measuredCell(time) {
  return time === 0 ? h("span", { class: "faint", title: WHY_TOO_SHORT }, TOO_SHORT) : timeCell(time);
}

/** A per cent over a bar of that length.
 * @type {(part: number | null, whole: number, tint: "self" | "total" | "calls") => HTMLElement}
 */
export function shareCell(part, whole, tint) {
  if (part === null || whole === 0) return unknown();
  const cell = h("span", `share ${tint} ${part === 0 ? "faint" : ""}`, formatShare(part, whole));
  cell.style.setProperty("--share", `${Math.min(100, (100 * part) / whole)}%`);
  return cell;
}

/** @param {string} color */
export function swatch(color) {
  const element = h("span", "swatch");
  element.style.background = color;
  return element;
}

/** @type {(label: string, value: Child, detail: Child) => HTMLElement} */
export function figure(label, value, detail) {
  return h("div", "figure", h("dt", {}, label), h("dd", {}, value), h("dd", "detail", detail));
}

/** @param {...Child} text Why a list is empty. */
export function nothing(...text) {
  return h("p", "card nothing", ...text);
}

/** @param {...(string | false | undefined)} sentences */
export function footnote(...sentences) {
  return sentences.some(Boolean) && h("p", "footnote", present(sentences).join(" "));
}

/** @param {string[]} notes */
export function noteList(notes) {
  return notes.length > 0 && h("ul", "notes", ...notes.map((note) => h("li", {}, note)));
}

/** @param {Method} method */
export function methodHeading({ name, label }) {
  return h("h1", {}, h("span", "prefix", name.slice(0, Math.max(0, name.length - label.length))), label);
}

/** A view that has only a reason to show.
 * @type {(title: string, ...reason: Child[]) => View}
 */
export function emptyView(title, ...reason) {
  const back = h("a", { href: href("") }, "← Back to the start");
  return { title, element: h("div", "page empty", h("h1", {}, title), h("p", {}, ...reason), back) };
}

/** @type {(color: string, ...text: Child[]) => HTMLElement} */
export const legendKey = (color, ...text) => h("span", {}, swatch(color), ...text);

/** @type {(title: string, ...content: Child[]) => HTMLElement} */
export const section = (title, ...content) => h("section", {}, h("h2", {}, title), ...content);
