// What every flame graph has around it: a search, a direction, and a zoom that the URL holds.
import { button, paramChoice, searchBox } from "./controls.js";
import { methods } from "./data.js";
import { fill, h } from "./dom.js";
import { FlameChart } from "./flame-chart.js";
import { pathOf } from "./flame-model.js";
import { FlameSearch } from "./flame-search.js";
import { hrefWith, remember } from "./router.js";
import { methodParam } from "./shell.js";
import { methodHref } from "./widgets.js";

/** @type {[string, string][]} */
const DIRECTIONS = [
  ["", "Top down"],
  ["1", "Inverted"],
];

const NO_ZOOM = { zoom: null, frame: null };

/**
 * @param {URLSearchParams} params
 * @returns {import("./flame-model.js").Shape}
 */
export function shapeParam(params) {
  return {
    inverted: params.get("inverted") === "1",
    root: params.has("name") ? methodParam(params).id : null,
  };
}

/** The name of the path's last method tells whether its numbers are those of this profile.
 * @param {URLSearchParams} params
 */
function zoomParam(params) {
  const path = (params.get("zoom") ?? "").split(".").map((id) => parseInt(id, 36));
  return methods[path[path.length - 1]]?.name === params.get("frame") ? path : [];
}

/**
 * @param {URLSearchParams} params
 * @param {import("./flame-model.js").Flame} flame
 * @param {import("./flame-chart.js").FlameStyle} style
 * @param {import("./dom.js").Child[]} controls
 */
export function flamePanel(params, flame, style, controls) {
  let zoomed = flame.frameAt(zoomParam(params));
  let query = params.get("q") ?? "";
  /** @type {FlameSearch | null} */
  let search = null;
  const status = h("span", { class: "status", role: "status" });
  const chart = new FlameChart(flame, style, zoom);
  const steps = h(
    "div",
    { class: "choice" },
    button("‹", () => step(-1), "Previous match"),
    button("›", () => step(1), "Next match"),
  );

  /** @param {import("./flame-model.js").Frame} frame */
  function zoom(frame) {
    const path = pathOf(frame).map((id) => id.toString(36));
    remember({ zoom: path.join("."), frame: frame.method?.name }, "push");
    chart.show((zoomed = frame));
    find(query);
  }

  /** @param {string} text */
  function find(text) {
    query = text;
    search = query.trim() ? new FlameSearch(flame, zoomed, query) : null;
    chart.highlight(search);
    steps.hidden = search === null;
    fill(status, search?.summary);
  }

  /** @param {number} direction */
  function step(direction) {
    const frame = search?.next(direction);
    if (frame) chart.magnify(frame, zoomed);
    fill(status, search?.summary);
  }

  /** @param {string} text */
  function searchAgain(text) {
    chart.show(zoomed);
    find(text);
  }

  searchAgain(query);
  const toolbar = h(
    "div",
    { class: "toolbar" },
    searchBox(query, searchAgain, step),
    steps,
    paramChoice("Direction", params, "inverted", DIRECTIONS, NO_ZOOM).control,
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
    { class: "crumbs" },
    h("a", { href: hrefWith({ id: null, name: null, ...NO_ZOOM }) }, "← All methods"),
    h("a", { href: methodHref(methods[root]) }, methods[root].label),
  );
}
