// The flame graph of a profile, or of a part of it.
import { h, present } from "core/dom.js";
import { formatBytes, samplesFor } from "core/format.js";
import { allocationsIn, hasBytes } from "core/memory.js";
import { partOf } from "core/part.js";
import { report, someCallsAreAtLeast } from "core/report.js";
import { treeIn, weigh } from "core/samples.js";
import { withDescendants } from "core/tree.js";
import { emptyView } from "widgets/cells.js";
import { frameLegend } from "widgets/charts.js";
import { timeParam } from "widgets/choices.js";
import { Flame } from "flame/model.js";
import { flamePanel, shapeParam } from "flame/panel.js";
import { profileStyle } from "flame/style.js";

export function whyNoStacks() {
  if (report.imported) return "This file has no call stacks.";
  if (report.has.times) return "No stack was sampled. Record for longer, or with a shorter interval.";
  return "Count mode takes no samples. Record with mode=time.";
}

/**
 * @param {import("core/samples.js").Weights} weights
 * @param {"running" | "waiting" | "both" | "idle"} kind
 */
function timeOfKind(weights, kind) {
  return kind === "both" ? weights.running.map((ns, node) => ns + weights.waiting[node]) : weights[kind];
}

/** @typedef {{ flame: Flame, style: FlameStyle }} Graph */

/** @type {(params: URLSearchParams, part: Part, kind: Parameters<typeof timeOfKind>[1]) => Graph} */
function graphOfTime(params, part, kind) {
  const { tree, own, inclusive } = weigh(part);
  const widths = { own: timeOfKind(own, kind), inclusive: timeOfKind(inclusive, kind) };
  const flame = new Flame(tree, shapeParam(params), widths);
  /** @param {Frame} frame */
  const samplesOf = (frame) => {
    if (kind !== "running") return samplesFor(frame.time);
    const samples = { own: own.samples, inclusive: inclusive.samples };
    return report.totals.samples > 0 ? flame.amountOf(frame, samples) : null;
  };
  return { flame, style: profileStyle(flame, samplesOf, part.mine) };
}

/** @type {(params: URLSearchParams, part: Part, kind: "bytes" | "live") => Graph} */
function graphOfBytes(params, part, kind) {
  const { tree, nodeOf } = treeIn(part);
  /** @param {keyof import("core/memory.js").Memory} key */
  const amounts = (key) => {
    const own = new Float64Array(tree.parent.length);
    for (const it of allocationsIn(part)) own[nodeOf(it)] += it[key];
    return { own, inclusive: withDescendants(tree, own) };
  };
  const [flame, samples] = [new Flame(tree, shapeParam(params), amounts(kind)), amounts(`${kind}Samples`)];
  const style = profileStyle(flame, (it) => flame.amountOf(it, samples), part.mine, formatBytes);
  return { flame, style: { ...style, measure: "bytes" } };
}

/** @type {(params: URLSearchParams) => View} */
export function flameView(params) {
  if (!report.has.stacks) return emptyView("No flame graph", whyNoStacks());
  const part = partOf(params);
  const { waiting, idle } = report.has;
  // The timeline has no idle time, so neither has a stretch of it.
  const times = present(
    /** @type {const} */ ([
      "running",
      waiting && "waiting",
      waiting && "both",
      idle && !part.period && "idle",
      hasBytes(part) && "bytes",
      hasBytes(part) && report.has.live && "live",
    ]),
  );
  const kind = timeParam(params, times);
  const { flame, style } =
    kind === "bytes" || kind === "live" ? graphOfBytes(params, part, kind) : graphOfTime(params, part, kind);
  const panel = flamePanel(params, flame, style);
  const element = h("div", "page filled", ...panel, flameLegend(part.mine));
  return { title: "Flame graph", element, part, times };
}

/** @param {boolean} mine */
function flameLegend(mine) {
  const { measuredTimes, estimatedEdges, edgeCalls, provedCalls } = report.has;
  const exact = someCallsAreAtLeast || provedCalls ? "exact unless marked ≥" : "exact";
  return frameLegend(
    h("span", {}, "Colours are packages."),
    mine && h("b", {}, "Other code is folded into the own frame that called it. Start-up is left out."),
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
