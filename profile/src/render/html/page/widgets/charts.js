// A ring chart, a split bar, and the legend of frames.
import { h } from "core/dom.js";
import { formatShare } from "core/format.js";
import { isUsual, methods } from "core/report.js";
import { once, sumOf } from "core/tables.js";
import { KINDS, swatch } from "widgets/cells.js";

/** @typedef {{ label: string, value: number, color: string }} Part */

/** @type {(tag: string, attributes: Record<string, string | number>) => SVGElement} */
function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/** @type {(parts: Part[], centre: string, caption: string) => HTMLElement} */
export function pie(parts, centre, caption) {
  const whole = sumOf(parts, (part) => part.value);
  const visible = parts.filter((part) => part.value > 0);
  const labels = visible.map((part) => `${part.label}: ${formatShare(part.value, whole)}`);
  const ring = { cx: 50, cy: 50, r: 42, pathLength: 100 };
  const chart = svg("svg", {
    viewBox: "0 0 100 100",
    role: "img",
    "aria-label": labels.join(", ") || "Nothing",
  });
  if (visible.length === 0) chart.append(svg("circle", { ...ring, stroke: "var(--rest)" }));
  let start = 0;
  visible.forEach((part, index) => {
    const length = (100 * part.value) / whole;
    const gap = visible.length > 1 ? Math.min(0.5, length / 2) : 0;
    const arc = svg("circle", {
      ...ring,
      "stroke-dasharray": `${length - gap} 100`,
      "stroke-dashoffset": -start,
    });
    arc.style.stroke = part.color;
    arc.appendChild(svg("title", {})).textContent = labels[index];
    chart.append(arc);
    start += length;
  });
  return h("figure", "pie", chart, h("figcaption", {}, h("b", {}, centre), caption));
}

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
    "split",
    h("h2", {}, heading),
    h("div", { class: "bar", "aria-hidden": "true" }, ...segments),
    h("div", "legend", ...keys),
  );
}

const kindsPresent = once(
  () => new Set(methods.filter((it) => it.name && !isUsual(it)).map((it) => it.kind)),
);

/** @param {...Child} more */
export function frameLegend(...more) {
  const kinds = /** @type {const} */ (["package", "unprobed", "native", "gc", "jvm"]);
  const keys = kinds
    .filter((kind) => kindsPresent().has(kind))
    .map((kind) => h("span", { title: KINDS[kind]?.meaning }, swatch(`var(--${kind})`), KINDS[kind]?.tag));
  return h("div", "legend", ...keys, ...more);
}
