// The differential flame graph: one side's widths, coloured by how each path's time changed.
import { h, present } from "core/dom.js";
import { samplesFor } from "core/format.js";
import { onlyCode, partOf } from "core/part.js";
import { report } from "core/report.js";
import { weigh } from "core/samples.js";
import { changeColor, themed } from "core/theme.js";
import { emptyView, legendKey } from "widgets/cells.js";
import { timeParam } from "widgets/choices.js";
import { paramChoice } from "widgets/controls.js";
import { Flame } from "flame/model.js";
import { flamePanel, shapeParam } from "flame/panel.js";
import { AS_TIME, differenceText, pairText } from "diff/cells.js";

/** @typedef {import("diff/comparison.js").Amount} Amount */

/** Counts of samples vary like a Poisson variable. Three standard deviations, as there are many frames.
 * @param {Amount[]} pair
 */
function isChance([before, after]) {
  /** @param {Amount} side */
  const variance = ({ value, samples }) => (samples ? value ** 2 / samples : 0);
  return Math.abs(after.value - before.value) <= 3 * Math.sqrt(variance(before) + variance(after));
}

/** @type {(pairAt: (frame: Frame) => Amount[]) => FlameStyle} */
function differentialStyle(pairAt) {
  return {
    color(frame) {
      const pair = pairAt(frame);
      const [before, after] = pair.map(({ value }) => value);
      return isChance(pair) ? themed("rest") : changeColor((after - before) / Math.max(before, after));
    },
    figures(frame) {
      const pair = pairAt(frame);
      const [both, difference] = [pairText(pair, AS_TIME), differenceText(pair, AS_TIME)];
      return difference ? [`${both} · ${difference}`, difference, difference.split(" (")[0]] : [both];
    },
    describe(frame) {
      const pair = pairAt(frame);
      const difference = differenceText(pair, AS_TIME);
      const verdict = difference && isChance(pair) ? `${difference}, which chance could explain` : difference;
      return [`${pairText(pair, AS_TIME)} on this path`, verdict || "No change"];
    },
  };
}

/** @type {(params: URLSearchParams) => View} */
export function differentialView(params) {
  if (!report.has.stacks)
    return emptyView("No flame graph", "It needs sampled stacks in both profiles, in one unit.");
  const { value: shown, control: sideChoice } = paramChoice("Widths", params, "widths", {
    after: "After",
    before: "Before",
  });
  const part = partOf(params, onlyCode("a comparison is of whole runs"));
  const kinds = present(/** @type {const} */ (["running", report.has.waiting && "waiting"]));
  const kind = timeParam(params, kinds);
  const sides = ["before", "after"].map((thread) => {
    const { tree, own, inclusive } = weigh({ ...part, thread });
    return {
      tree,
      times: { own: own[kind], inclusive: inclusive[kind] },
      samples: { own: own.samples, inclusive: inclusive.samples },
    };
  });
  const [widths, others] = shown === "before" ? sides : sides.toReversed();
  const flame = new Flame(widths.tree, shapeParam(params), widths.times, others.times);
  /** @param {Frame} frame */
  const pairAt = (frame) =>
    sides.map(({ times, samples }) => {
      const value = flame.amountOf(frame, times);
      return {
        value,
        samples: kind === "waiting" ? samplesFor(value) : flame.amountOf(frame, samples) || null,
      };
    });
  const panel = flamePanel(params, flame, differentialStyle(pairAt), [sideChoice]);
  const legend = h(
    "div",
    "legend",
    legendKey("var(--grew)", "more time"),
    legendKey("var(--shrank)", "less time"),
    legendKey("var(--rest)", "no change beyond chance"),
    h(
      "span",
      {},
      shown === "after"
        ? "Paths that vanished show with the widths of Before."
        : "New paths show with the widths of After.",
    ),
  );
  return { title: "Flame graph", element: h("div", "page filled", ...panel, legend), part, times: kinds };
}
