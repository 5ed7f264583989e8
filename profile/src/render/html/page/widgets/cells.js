// Small pieces that several views share.
import { h, present } from "core/dom.js";
import {
  formatCalls,
  formatRatio,
  formatSampled,
  formatShare,
  plural,
  samplesBehind,
  tooFew,
} from "core/format.js";
import { isUsual, report } from "core/report.js";
import { href } from "core/router.js";

/** @typedef {import("core/report.js").Method} Method */
/** @typedef {import("core/dom.js").Child} Child */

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

/**
 * @param {Method} method
 * @param {import("core/router.js").Params} more
 */
export function methodHref(method, more = {}) {
  return href("method", { ...methodParams(method), ...more });
}

/** @param {string} name */
export function plainName(name) {
  return h("span", { class: "name", title: name }, h("span", { class: "label" }, name));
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
    packageName && h("span", { class: "package" }, packageName, h("span", { class: "unseen" }, ".")),
    h(
      "span",
      { class: "tagged" },
      h("span", { class: "label" }, stem, h("span", { class: "parameters" }, parameters)),
      tag,
    ),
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
  const tag = line > 0 && h("span", { class: "tag" }, file ? `${file}:${line}` : `line ${line}`);
  return nameLink(methodHref(method, { line: !file && (line || null) }), method.name, method.label, tag);
}

/**
 * @param {string} words
 * @param {string | null} detail
 */
export function wordsCell(words, detail) {
  return h("span", {}, h("span", { class: detail ? "faint" : false }, words), detail && ` ${detail}`);
}

export function unknown() {
  return h("span", { class: "faint", title: "Not recorded" }, "–");
}

/**
 * @param {number | null} calls
 * @param {boolean} atLeast
 */
export function callsCell(calls, atLeast, why = WHY_AT_LEAST) {
  if (calls === null) return unknown();
  return h("span", { title: atLeast && why }, formatCalls(calls, atLeast));
}

/** A count for each of `over` calls or entries.
 * @param {number | null} count
 * @param {number | null} over
 * @param {boolean} atLeast
 */
export function ratioCell(count, over, atLeast) {
  return count === null || !over ? unknown() : (atLeast ? "≥ " : "") + formatRatio(count, over);
}

/**
 * @param {number | null} time
 * @param {number | null} samples
 * @param {string} prefix
 */
export function timeCell(time, samples = null, prefix = "") {
  if (time === null) return unknown();
  const rough = tooFew(time, samples);
  const count = samplesBehind(time, samples);
  const basis =
    count !== null && `${rough ? "Rough: rests on only" : "Rests on"} ${plural(Math.round(count), "sample")}`;
  const attributes = { class: (rough || time === 0) && "faint", title: basis };
  return h("span", attributes, prefix, formatSampled(time, samples));
}

/** A call that a clock timed did not take no time.
 * @param {number | null} time
 */
export function measuredCell(time) {
  return time === 0 ? h("span", { class: "faint", title: WHY_TOO_SHORT }, TOO_SHORT) : timeCell(time);
}

/** A per cent over a bar of that length.
 * @param {number | null} part
 * @param {number} whole
 * @param {"self" | "total" | "calls"} tint
 */
export function shareCell(part, whole, tint) {
  if (part === null || whole === 0) return unknown();
  const cell = h("span", { class: `share ${tint} ${part === 0 ? "faint" : ""}` }, formatShare(part, whole));
  cell.style.setProperty("--share", `${Math.min(100, (100 * part) / whole)}%`);
  return cell;
}

/** @param {string} color */
export function swatch(color) {
  const element = h("span", { class: "swatch" });
  element.style.background = color;
  return element;
}

/**
 * @param {string} label
 * @param {Child} value
 * @param {Child} detail
 */
export function figure(label, value, detail) {
  return h(
    "div",
    { class: "figure" },
    h("dt", {}, label),
    h("dd", {}, value),
    h("dd", { class: "detail" }, detail),
  );
}

/** @param {...Child} text Why a list is empty. */
export function nothing(...text) {
  return h("p", { class: "card nothing" }, ...text);
}

/** @param {...(string | false | undefined)} sentences */
export function footnote(...sentences) {
  return sentences.some(Boolean) && h("p", { class: "footnote" }, present(sentences).join(" "));
}

/** @param {string[]} notes */
export function noteList(notes) {
  return notes.length > 0 && h("ul", { class: "notes" }, ...notes.map((note) => h("li", {}, note)));
}

/** @param {Method} method */
export function methodHeading({ name, label }) {
  return h(
    "h1",
    {},
    h("span", { class: "prefix" }, name.slice(0, Math.max(0, name.length - label.length))),
    label,
  );
}

/** A view that has only a reason to show.
 * @param {string} title
 * @param {...Child} reason
 * @returns {import("core/router.js").View}
 */
export function emptyView(title, ...reason) {
  const back = h("a", { href: href("") }, "← Back to the start");
  return {
    title,
    element: h("div", { class: "page empty" }, h("h1", {}, title), h("p", {}, ...reason), back),
  };
}
