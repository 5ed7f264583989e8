// What the colours of frames mean.
import { methods } from "./data.js";
import { h, once } from "./dom.js";
import { KINDS, swatch } from "./widgets.js";

const kindsPresent = once(() => new Set(methods.map((method) => method.kind)));

/** @param {...import("./dom.js").Child} more */
export function frameLegend(...more) {
  const kinds = /** @type {const} */ (["package", "unprobed", "native", "gc", "jvm"]);
  const keys = kinds
    .filter((kind) => kindsPresent().has(kind))
    .map((kind) => h("span", { title: KINDS[kind]?.meaning }, swatch(`var(--${kind})`), KINDS[kind]?.tag));
  return h("div", { class: "legend" }, ...keys, ...more);
}
