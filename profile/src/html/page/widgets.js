// Small pieces that several views share.
import { report } from "./data.js";
import { h } from "./dom.js";
import { formatCalls, formatSampled, formatShare, plural, tooFew } from "./format.js";
import { href } from "./router.js";

/** @typedef {import("./data.js").Method} Method */
/** @typedef {import("./dom.js").Child} Child */

/** @type {Record<import("./data.js").Kind, { tag: string, meaning: string } | null>} */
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
};

export const WHY_AT_LEAST = report.mode
  ? "A lower bound: a probe was taken out during the run, the JIT may have replaced the method, or a thread had no counters. The time of uncounted calls is the caller's."
  : "A lower bound: the imported file does not count calls from code that was not traced.";

/** The name finds the method again in a later report, where its number differs.
 * @param {Method} method
 */
export function methodHref(method) {
  return href("method", { id: method.id, name: method.name });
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

/** @param {Method} method */
export function methodLink(method) {
  const kind = KINDS[method.kind];
  const tag = kind && h("span", { class: "tag", title: kind.meaning }, kind.tag);
  return nameLink(methodHref(method), method.name, method.label, tag);
}

export function unknown() {
  return h("span", { class: "faint", title: "Not recorded" }, "–");
}

/**
 * @param {number | null} calls
 * @param {boolean} atLeast
 */
export function callsCell(calls, atLeast) {
  if (calls === null) return unknown();
  return h("span", { title: atLeast && WHY_AT_LEAST }, formatCalls(calls, atLeast));
}

/**
 * @param {number | null} time
 * @param {number | null} samples
 * @param {string} prefix
 */
export function timeCell(time, samples = null, prefix = "") {
  if (time === null) return unknown();
  const rough = tooFew(samples);
  const basis =
    samples !== null && `${rough ? "Rough: rests on only" : "Rests on"} ${plural(samples, "sample")}`;
  const attributes = { class: (rough || time === 0) && "faint", title: basis };
  return h("span", attributes, time === 0 ? "" : prefix, formatSampled(time, samples));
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
 * @param {string} detail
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

/**
 * @param {string} label
 * @param {() => void} action
 * @param {string} [description] For a button whose label is only a sign.
 */
export function button(label, action, description) {
  const element = h("button", { type: "button", "aria-label": description, title: description }, label);
  element.addEventListener("click", action);
  return element;
}

/** Buttons of which one is pressed.
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {string} selected
 * @param {(value: string) => void} choose
 */
export function choice(label, options, selected, choose) {
  const buttons = options.map(([value, text]) =>
    button(text, () => {
      press(value);
      choose(value);
    }),
  );
  /** @param {string} pressed */
  const press = (pressed) =>
    options.forEach(([value], i) => (buttons[i].ariaPressed = String(value === pressed)));
  press(selected);
  return h("div", { class: "choice", role: "group", "aria-label": label }, ...buttons);
}

/**
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {string} selected
 * @param {(value: string) => void} choose
 */
export function dropDown(label, options, selected, choose) {
  const select = h("select", { "aria-label": label });
  for (const [value, text] of options) select.append(h("option", { value }, text));
  select.value = selected;
  select.addEventListener("change", () => choose(select.value));
  return select;
}

/**
 * @param {string} query
 * @param {(query: string) => void} search
 */
export function searchBox(query, search) {
  const input = h("input", { type: "search", placeholder: "Search  ( / )", "aria-label": "Search" });
  input.spellcheck = false;
  input.value = query;
  input.addEventListener("input", () => search(input.value));
  return input;
}

/** A view that has only a reason to show.
 * @param {string} title
 * @param {...Child} reason
 * @returns {import("./router.js").View}
 */
export function emptyView(title, ...reason) {
  const back = h("a", { href: href("") }, "← Overview");
  return {
    title,
    element: h("div", { class: "page empty" }, h("h1", {}, title), h("p", {}, ...reason), back),
  };
}
