// A bar that splits a whole into parts, each of which is a link.
import { sumOf } from "./data.js";
import { h } from "./dom.js";
import { formatShare } from "./format.js";
import { swatch } from "./widgets.js";

/**
 * @param {string} heading
 * @param {{ name: string, value: number, color: string, target: string }[]} parts
 */
export function splitBar(heading, parts) {
  if (parts.length === 0) return null;
  const whole = sumOf(parts, ({ value }) => value);
  const segments = parts.map(({ name, value, color, target }) => {
    const segment = h("a", { href: target, title: name, tabindex: "-1" });
    Object.assign(segment.style, { flexGrow: (100 * value) / whole, background: color });
    return segment;
  });
  const keys = parts.map(({ name, value, color, target }) =>
    h("a", { href: target }, swatch(color), name, h("b", {}, formatShare(value, whole))),
  );
  return h(
    "section",
    { class: "split" },
    h("h2", {}, heading),
    h("div", { class: "bar", "aria-hidden": "true" }, ...segments),
    h("div", { class: "legend" }, ...keys),
  );
}
