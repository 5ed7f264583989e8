// The timeline's view: its controls and its URL.
import { fill, h } from "core/dom.js";
import { formatDuration, formatPeriod } from "core/format.js";
import { partOf } from "core/part.js";
import { keep } from "core/place.js";
import { report } from "core/report.js";
import { href, remember } from "core/router.js";
import { timeline } from "core/tracks.js";
import { bindKeys } from "widgets/canvas.js";
import { emptyView, legendKey } from "widgets/cells.js";
import { frameLegend } from "widgets/charts.js";
import { button } from "widgets/controls.js";
import { whyNoStacks } from "flame/view.js";
import { StackChart } from "timeline/stacks.js";
import { ThreadStrips } from "timeline/strips.js";
import { TimeWindow } from "timeline/window.js";

// Browsers limit how often a page may rewrite its URL.
const URL_DELAY_MS = 200;
// Turns of the wheel that follow each other within this time are one zoom to Back.
const GESTURE_GAP_MS = 500;

function whyNoTimeline() {
  if (!report.has.times) return whyNoStacks();
  return "This profile has no samples in order of time. Merged profiles have none, nor have most imports.";
}

/** @type {(params: URLSearchParams) => View} */
export function timelineView(params) {
  if (!report.has.timeline) return emptyView("No timeline", whyNoTimeline());
  const { tracks } = timeline();
  const part = partOf(params, { code: "the timeline has all frames" }, true);
  let [chosen, urlTimer, lastWheel] = [0, 0, -Infinity];
  let settled = part.period;

  const status = h("span", { class: "status", role: "status" });
  const [toFlame, toTable] = [h("a", {}, "Flame graph of this stretch"), h("a", {}, "Table of this stretch")];
  const window = new TimeWindow(timeline().end, moved);
  /** @type {ThreadStrips} */
  const strips = new ThreadStrips(
    window,
    (track) => pick(tracks.indexOf(track)),
    (pause) => stacks.giveWayTo(pause),
  );
  const stacks = new StackChart(window, tracks[0], () => strips.dropPause());
  const urlParams = () => ({ from: settled?.from, to: settled?.to });

  /** @param {import("timeline/window.js").Move} move */
  function moved(move) {
    const { from, to, isWhole } = window;
    const isNewZoom = move === "jump" || (move === "wheel" && performance.now() - lastWheel > GESTURE_GAP_MS);
    lastWheel = move === "wheel" ? performance.now() : -Infinity;
    if (isNewZoom) {
      remember(urlParams());
      remember({ from: !isWhole && from, to: !isWhole && to }, "push");
    }
    settled = isWhole ? null : { from, to };
    clearTimeout(urlTimer);
    urlTimer = setTimeout(() => status.isConnected && remember(urlParams()), URL_DELAY_MS);
    strips.viewport.repaint();
    stacks.viewport.repaint();
    fill(status, formatPeriod(window));
    toFlame.href = href("flame", { from, to });
    toTable.href = href("", { from, to });
    toFlame.hidden = toTable.hidden = isWhole;
  }

  /** The busiest thread is shown until the reader picks one, and only that goes along to other views.
   * @param {number} index
   */
  function pick(index) {
    if (index < 0 || index >= tracks.length) return;
    Object.assign(part, { thread: tracks[index].name, refused: { ...part.refused, thread: false } });
    remember({ thread: part.thread });
    choose(index);
  }

  /** @param {number} index */
  function choose(index) {
    chosen = index;
    strips.select(tracks[index]);
    stacks.show(tracks[index]);
    moved("slide");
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
      Escape: () => strips.cancelDrag() || window.reset(),
    });
  }
  bindKeys(strips.viewport.element, {
    ArrowUp: () => (chosen === 0 ? strips.stepToPause() : pick(chosen - 1)),
    ArrowDown: () => pick(strips.hasPause ? 0 : chosen + 1),
  });
  window.show(settled ?? window, "slide");
  choose(Math.max(0, part.threadNames.indexOf(part.thread ?? "")));

  const toolbar = h(
    "div",
    "toolbar",
    h("div", "choice", button("−", zoomOut, "Zoom out"), button("+", zoomIn, "Zoom in")),
    button("Reset zoom", () => window.reset()),
    toFlame,
    toTable,
    status,
  );
  const card = h("div", "card drawing", strips.viewport.element, stacks.viewport.element, stacks.details);
  // The URL may lag behind the last move.
  keep(
    card,
    () => ({ chosen, period: settled ?? { from: 0, to: timeline().end } }),
    (state) => {
      window.show(state.period, "slide");
      choose(state.chosen);
    },
  );
  return { title: "Timeline", element: h("div", "page filled", toolbar, card, timelineLegend()), part };
}

function timelineLegend() {
  const { interval } = timeline();
  return frameLegend(
    legendKey("var(--running)", "running"),
    legendKey("repeating-linear-gradient(135deg, var(--waiting) 0 3px, var(--hatch) 3px 4px)", "waiting"),
    h(
      "span",
      {},
      `One sample every ${formatDuration(interval)}. A bar joins equal samples: it may be many calls.`,
    ),
  );
}
