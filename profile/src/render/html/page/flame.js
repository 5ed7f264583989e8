// The flame graph of a profile, or of a part of it.
import { paramChoice } from "./controls.js";
import { report, someCallsAreAtLeast } from "./data.js";
import { h, present } from "./dom.js";
import { Flame } from "./flame-model.js";
import { flamePanel, shapeParam } from "./flame-panel.js";
import { profileStyle } from "./flame-style.js";
import { waitingSamples } from "./format.js";
import { threadRows } from "./groups.js";
import { frameLegend } from "./legend.js";
import { codeChoice, nameChoice, partOf, periodBanner, scopeChoice } from "./part.js";
import { weigh } from "./weights.js";
import { emptyView } from "./widgets.js";

/** @typedef {"running" | "waiting" | "both" | "idle"} TimeKind */

export function whyNoStacks() {
  if (report.imported) return "This file has no call stacks.";
  if (report.has.times) return "No stack was sampled. Record for longer, or with a shorter interval.";
  return "Count mode takes no samples. Record with mode=graph or mode=time.";
}

/** The timeline has no idle time, so neither has a stretch of it.
 * @param {import("./part.js").Part} part
 * @returns {[TimeKind, string][]}
 */
function timeKinds({ period }) {
  const { waiting, idle } = report.has;
  /** @type {([TimeKind, string] | false)[]} */
  const kinds = [
    ["running", "Running"],
    waiting && ["waiting", "Waiting"],
    waiting && ["both", "Both"],
    idle && !period && ["idle", "Idle"],
  ];
  return present(kinds);
}

/**
 * @param {import("./weights.js").Weights} weights
 * @param {TimeKind} kind
 */
function timeOfKind(weights, kind) {
  return kind === "both" ? weights.running.map((ns, node) => ns + weights.waiting[node]) : weights[kind];
}

/**
 * @param {URLSearchParams} params
 * @returns {import("./router.js").View}
 */
export function flameView(params) {
  if (!report.has.stacks) return emptyView("No flame graph", whyNoStacks());
  const part = partOf(params);
  const { value: kind, control: kinds } = paramChoice("Time", params, "time", timeKinds(part));
  const { tree, own, inclusive } = weigh(part);
  const widths = { own: timeOfKind(own, kind), inclusive: timeOfKind(inclusive, kind) };
  const flame = new Flame(tree, shapeParam(params), widths);
  /** @param {import("./flame-model.js").Frame} frame */
  const samplesOf = (frame) => {
    if (kind !== "running") return waitingSamples(frame.time);
    const samples = { own: own.samples, inclusive: inclusive.samples };
    return report.totals.samples > 0 ? flame.amountOf(frame, samples) : null;
  };
  const panel = flamePanel(params, flame, profileStyle(flame, samplesOf, part.mine), [
    codeChoice(params),
    kinds,
    report.has.threads && threadChoice(part),
    scopeChoice(part),
  ]);
  const element = h("div", { class: "page filled" }, periodBanner(part), ...panel, flameLegend(part.mine));
  return { title: "Flame graph", element };
}

/** @param {import("./part.js").Part} part */
function threadChoice(part) {
  const busiest = threadRows(part).sort((a, b) => (b.self ?? 0) - (a.self ?? 0));
  const names = new Set(present([...busiest.map(({ name }) => name), part.thread]));
  return nameChoice("Thread", "All threads", [...names], part.thread);
}

/** @param {boolean} mine */
function flameLegend(mine) {
  const { measuredTimes, estimatedEdges, edgeCalls } = report.has;
  const exact = someCallsAreAtLeast ? "exact unless marked ≥" : "exact";
  return frameLegend(
    h("span", {}, "Colours are packages."),
    mine && h("b", {}, "Libraries, proxies and the JDK are folded into the own frame that called them."),
    measuredTimes && h("b", {}, "Widths are sampled, not measured."),
    estimatedEdges && h("b", {}, "Stacks and widths are estimates: the file has only callers and callees."),
    edgeCalls &&
      !mine &&
      h(
        "span",
        {},
        `Edge calls are ${exact}, and count all calls from that caller to that callee in the whole run, not only on this path.`,
      ),
  );
}
