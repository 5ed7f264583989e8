// What every flame graph has around it: a search, a direction, and a zoom that the URL holds.
import { fill, h } from "core/dom.js";
import { methods } from "core/report.js";
import { hrefWith, remember } from "core/router.js";
import { methodHref } from "widgets/cells.js";
import { button, paramChoice, searchBox } from "widgets/controls.js";
import { methodParam } from "widgets/shell.js";
import { FlameChart } from "flame/chart.js";
import { pathOf } from "flame/model.js";
import { FlameSearch } from "flame/search.js";

/** @type {(params: URLSearchParams) => import("flame/model.js").Shape} */
export function shapeParam(params) {
  return {
    inverted: params.get("inverted") === "1",
    root: params.has("name") ? methodParam(params).id : null,
  };
}

/**
 * @param {URLSearchParams} params
 * @param {Flame} flame
 * @param {FlameStyle} style
 * @param {Child[]} controls
 */
export function flamePanel(params, flame, style, controls = []) {
  let zoomed = flame.frameAt(params.get("zoom") ?? "");
  let query = params.get("q") ?? "";
  /** @type {FlameSearch | null} */
  let search = null;
  const status = h("span", { class: "status", role: "status" });
  const chart = new FlameChart(flame, style, zoom);
  const steps = h(
    "div",
    "choice",
    button("‹", () => step(-1), "Previous match"),
    button("›", () => step(1), "Next match"),
  );

  /** @param {Frame} frame */
  function zoom(frame) {
    remember({ zoom: pathOf(frame) }, "push");
    chart.show((zoomed = frame));
    find(query);
  }

  /** @param {string} text */
  function find(text) {
    query = text;
    search = query.trim() ? new FlameSearch(flame, zoomed, query, style.measure) : null;
    chart.highlight(search);
    steps.hidden = search === null;
    fill(status, search?.summary);
  }

  /** @param {number} direction */
  function step(direction) {
    const frame = search?.next(direction);
    if (!frame) return;
    const widest = chart.readableFrom(frame, zoomed);
    remember({ zoom: pathOf(widest) }, "push");
    chart.show(widest, frame);
    fill(status, search?.summary);
  }

  /** @param {string} text */
  function searchAgain(text) {
    remember({ zoom: pathOf(zoomed) });
    chart.show(zoomed);
    find(text);
  }

  chart.show(zoomed);
  find(query);
  const toolbar = h(
    "div",
    "toolbar",
    searchBox(query, searchAgain, step),
    steps,
    paramChoice("Direction", params, "inverted", { 0: "Top down", 1: "Inverted" }, { zoom: null }).control,
    ...controls,
    button("Reset zoom", () => zoom(flame.top)),
    status,
  );
  return [rootCrumbs(flame.shape.root), toolbar, chart.element];
}

/** @param {number | null} root */
function rootCrumbs(root) {
  if (root === null) return null;
  return h(
    "nav",
    "crumbs",
    h("a", { href: hrefWith({ id: null, name: null, zoom: null }) }, "← All methods"),
    h("a", { href: methodHref(methods[root]) }, methods[root].label),
  );
}
