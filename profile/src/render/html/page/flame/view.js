// The flame graph of a profile, or of a part of it.
import { h, present } from "core/dom.js";
import { samplesFor } from "core/format.js";
import { partOf } from "core/part.js";
import { report, someCallsAreAtLeast } from "core/report.js";
import { weigh } from "core/samples.js";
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
 * @param {import("widgets/choices.js").TimeKind} kind
 */
function timeOfKind(weights, kind) {
  return kind === "both" ? weights.running.map((ns, node) => ns + weights.waiting[node]) : weights[kind];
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
    ]),
  );
  const kind = timeParam(params, times);
  const { tree, own, inclusive } = weigh(part);
  const widths = { own: timeOfKind(own, kind), inclusive: timeOfKind(inclusive, kind) };
  const flame = new Flame(tree, shapeParam(params), widths);
  /** @param {Frame} frame */
  const samplesOf = (frame) => {
    if (kind !== "running") return samplesFor(frame.time);
    const samples = { own: own.samples, inclusive: inclusive.samples };
    return report.totals.samples > 0 ? flame.amountOf(frame, samples) : null;
  };
  const panel = flamePanel(params, flame, profileStyle(flame, samplesOf, part.mine));
  const element = h("div", "page filled", ...panel, flameLegend(part.mine));
  return { title: "Flame graph", element, part, times };
}

/** @param {boolean} mine */
function flameLegend(mine) {
  const { measuredTimes, estimatedEdges, edgeCalls } = report.has;
  const exact = someCallsAreAtLeast ? "exact unless marked ≥" : "exact";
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
