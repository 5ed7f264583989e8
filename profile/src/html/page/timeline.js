// The timeline's view: its controls and its URL.
import { bindKeys } from "./canvas.js";
import { report } from "./data.js";
import { fill, h } from "./dom.js";
import { formatDuration, formatInstant } from "./format.js";
import { frameLegend } from "./legend.js";
import { href, indexParam, remember } from "./router.js";
import { TimeWindow } from "./time-window.js";
import { StackChart } from "./timeline-stacks.js";
import { ThreadStrips } from "./timeline-strips.js";
import { timeline } from "./tracks.js";
import { button, dropDown, emptyView, swatch } from "./widgets.js";

// Browsers limit how often a page may rewrite its URL.
const URL_DELAY_MS = 200;

function whyNoTimeline() {
  if (report.mode === "count") return "Count mode takes no samples. Record with mode=graph or mode=time.";
  return "This profile has no samples in order of time. Merged and imported profiles have none.";
}

/**
 * @param {URLSearchParams} params
 * @returns {import("./router.js").View}
 */
export function timelineView(params) {
  if (!report.has.timeline) return emptyView("No timeline", whyNoTimeline());
  const { tracks, end } = timeline();
  let chosen = indexParam(params, "thread", tracks.length) ?? 0;
  let urlTimer = 0;
  const status = h("span", { class: "status", role: "status" });
  const window = new TimeWindow(end, refresh);
  const strips = new ThreadStrips(window, tracks[chosen], (track) => choose(tracks.indexOf(track)));
  const stacks = new StackChart(window, tracks[chosen]);
  const names = tracks.map((track, index) => /** @type {[string, string]} */ ([String(index), track.name]));
  const picker = dropDown("Thread", names, String(chosen), (value) => choose(Number(value)));

  function refresh() {
    const { from, to, span, isWhole } = window;
    strips.viewport.repaint();
    stacks.viewport.repaint();
    fill(
      status,
      `${formatInstant(from, span / 100)} to ${formatInstant(to, span / 100)} (${formatDuration(span)})`,
    );
    clearTimeout(urlTimer);
    const url = href("timeline", { thread: chosen > 0 && chosen, ...(!isWhole && { from, to }) });
    urlTimer = setTimeout(() => status.isConnected && remember(url), URL_DELAY_MS);
  }

  /** @param {number} index */
  function choose(index) {
    if (index < 0 || index >= tracks.length) return;
    chosen = index;
    picker.value = String(index);
    strips.select(tracks[index]);
    stacks.show(tracks[index]);
    refresh();
  }

  const zoomIn = () => window.zoom(1 / 2);
  const zoomOut = () => window.zoom(2);
  for (const { viewport } of [strips, stacks]) {
    window.followWheel(viewport);
    bindKeys(viewport.element, {
      "+": zoomIn,
      "=": zoomIn,
      "-": zoomOut,
      ArrowLeft: () => window.pan(-0.2),
      ArrowRight: () => window.pan(0.2),
      Escape: () => window.reset(),
    });
  }
  bindKeys(strips.viewport.element, {
    ArrowUp: () => choose(chosen - 1),
    ArrowDown: () => choose(chosen + 1),
  });
  const [from, to] = [Number(params.get("from")), Number(params.get("to"))];
  window.show(from < to && Number.isFinite(to - from) ? { from, to } : window);

  // The strips can scroll only once they are on the page.
  requestAnimationFrame(() => strips.select(tracks[chosen]));

  const toolbar = h(
    "div",
    { class: "toolbar" },
    picker,
    h("div", { class: "choice" }, button("−", zoomOut, "Zoom out"), button("+", zoomIn, "Zoom in")),
    button("Reset zoom", () => window.reset()),
    status,
  );
  const card = h(
    "div",
    { class: "card drawing" },
    strips.viewport.element,
    stacks.viewport.element,
    stacks.details,
  );
  return { title: "Timeline", element: h("div", { class: "page filled" }, toolbar, card, timelineLegend()) };
}

function timelineLegend() {
  const { interval } = timeline();
  return frameLegend(
    h("span", {}, swatch("var(--running)"), "running"),
    h(
      "span",
      {},
      swatch("repeating-linear-gradient(135deg, var(--waiting) 0 3px, var(--hatch) 3px 4px)"),
      "waiting",
    ),

    h(
      "span",
      {},
      `One sample every ${formatDuration(interval)}. A bar joins equal samples: it may be many calls.`,
    ),
  );
}
