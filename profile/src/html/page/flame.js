// The flame graph's view: its controls and its URL.
import { matcher, methods, report } from "./data.js";
import { fill, h } from "./dom.js";
import { FlameChart } from "./flame-chart.js";
import { Flame } from "./flame-model.js";
import { formatShare, plural } from "./format.js";
import { threadRows } from "./groups.js";
import { frameLegend } from "./legend.js";
import { href, indexParam, remember } from "./router.js";
import { callTree, threads } from "./tree.js";
import { button, choice, dropDown, emptyView, methodHref, searchBox } from "./widgets.js";

/** @type {[string, string][]} */
const TIME_KINDS = [
  ["running", "Running"],
  ["waiting", "Waiting"],
  ["both", "Both"],
];

/** @type {[string, string][]} */
const DIRECTIONS = [
  ["", "Top down"],
  ["1", "Inverted"],
];

function whyNoStacks() {
  if (report.mode === "count") return "Count mode takes no samples. Record with mode=graph or mode=time.";
  if (report.mode) return "No stack was sampled. Record for longer, or with a shorter interval.";
  return "This file has no call stacks.";
}

/**
 * @param {URLSearchParams} params
 * @returns {import("./router.js").View}
 */
export function flameView(params) {
  if (!report.has.stacks) return emptyView("No flame graph", whyNoStacks());
  /** @type {import("./flame-model.js").FlameOptions} */
  const options = {
    thread: indexParam(params, "thread", threads().length),
    time: TIME_KINDS.find(([kind]) => kind === params.get("time"))?.[0] ?? "running",
    inverted: params.has("inverted"),
    root: indexParam(params, "root", methods.length),
  };
  let query = params.get("q") ?? "";
  let flame = new Flame(options);
  const [depth, start] = (params.get("zoom") ?? "").split("-").map(Number);
  let zoomed = flame.frameAt(depth, start);
  const status = h("span", { class: "status", role: "status" });
  const chart = new FlameChart(flame, (frame) => {
    zoomed = frame;
    remember(url(), "push");
  });

  const url = () =>
    href("flame", {
      ...options,
      time: options.time !== "running" && options.time,
      inverted: options.inverted && 1,
      q: query,
      zoom: zoomed.depth > 0 && `${zoomed.depth}-${zoomed.start}`,
    });

  function highlight() {
    const matches = matcher(query);
    chart.matching = query.trim() ? methods.map((method) => matches(method.name)) : null;
    chart.viewport.repaint();
    fill(status, chart.matching && searchSummary(flame, chart.matching));
  }

  /** @param {Partial<typeof options>} changes */
  function change(changes) {
    flame = new Flame(Object.assign(options, changes));
    zoomed = flame.top;
    remember(url(), "push");
    chart.show(flame, zoomed);
    highlight();
  }

  chart.show(flame, zoomed);
  highlight();
  const toolbar = h(
    "div",
    { class: "toolbar" },
    searchBox(query, (text) => {
      query = text;
      remember(url());
      highlight();
    }),
    choice("Direction", DIRECTIONS, options.inverted ? "1" : "", (value) =>
      change({ inverted: value !== "" }),
    ),
    report.has.waiting && choice("Time", TIME_KINDS, options.time, (time) => change({ time })),
    threads().length > 1 &&
      dropDown("Thread", threadOptions(), String(options.thread ?? ""), (value) =>
        change({ thread: value === "" ? null : Number(value) }),
      ),
    button("Reset zoom", () => chart.zoomOut()),
    status,
  );
  const card = h("div", { class: "card drawing" }, chart.viewport.element, chart.details);
  const element = h("div", { class: "page filled" }, rootCrumbs(options.root), toolbar, card, flameLegend());
  return { title: "Flame graph", element };
}

/** @returns {[string, string][]} */
function threadOptions() {
  const busiest = threadRows().toSorted((a, b) => (b.self ?? 0) - (a.self ?? 0));
  return [
    ["", "All threads"],
    ...busiest.map((row) => /** @type {[string, string]} */ ([String(row.id), row.name])),
  ];
}

/**
 * @param {Flame} flame
 * @param {boolean[]} matching
 */
function searchSummary(flame, matching) {
  const found = plural(
    new Set(callTree().method.filter((method) => matching[method])).size,
    "sampled method",
  );
  const time = flame.timeMatching(matching);
  return time === null ? found : `${found}, in ${formatShare(time, flame.top.time)} of the time`;
}

/** @param {number | null} root */
function rootCrumbs(root) {
  if (root === null) return null;
  return h(
    "nav",
    { class: "crumbs" },
    h("a", { href: href("flame") }, "← Whole run"),
    h("a", { href: methodHref(methods[root]) }, methods[root].label),
  );
}

function flameLegend() {
  return frameLegend(
    h("span", {}, "Colours are packages."),
    report.mode === "exact" && h("b", {}, "Widths are sampled, not measured."),
    report.has.estimatedEdges &&
      h("b", {}, "Stacks and widths are estimates: the file has only callers and callees."),
    report.has.edgeCalls &&
      h(
        "span",
        {},
        "Edge calls are exact, and count all calls from that caller to that callee in the whole run, not only on this path.",
      ),
  );
}
