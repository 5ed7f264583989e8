// A ring chart.
import { sumOf } from "./data.js";
import { h } from "./dom.js";
import { formatShare } from "./format.js";

/** @typedef {{ label: string, value: number, color: string }} Part */

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/**
 * @param {Part[]} parts
 * @param {string} centre
 * @param {string} caption
 */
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
  return h("figure", { class: "pie" }, chart, h("figcaption", {}, h("b", {}, centre), caption));
}
