// What was run, and how each figure was obtained.
import { methods, report, someCallsAreAtLeast } from "./data.js";
import { h, present } from "./dom.js";
import { formatDuration } from "./format.js";
import { groupsHaveTotals } from "./groups.js";
import { runNotes } from "./headline.js";
import { KINDS, WHY_AT_LEAST } from "./widgets.js";

/** @typedef {[term: string, text: string]} Term */

/** @type {Term[]} */
const KEYS = [
  [
    "Everywhere",
    "/ goes to the search. Tab and Enter follow links and sort. ↑ and ↓ move between a table's rows.",
  ],
  ["Flame graph", "Arrows select a frame, Enter zooms to it, Esc zooms out, O opens its method."],
  [
    "Timeline",
    "+ and − zoom, ← and → pan, Esc zooms out. ↑ and ↓ choose a thread or a frame, Enter zooms to the frame, O opens its method.",
  ],
];

function howTimesWereTaken() {
  if (report.mode === null) return "As the imported file gives them.";
  if (report.mode === "count") return "None: count mode only counts. Record with mode=graph for times.";
  const every = report.interval > 0 ? `every ${formatDuration(report.interval)} on average` : "at intervals";
  if (report.mode !== "exact") return `Sampled: each thread's stack of probed methods was read ${every}.`;
  const cost =
    report.probeCost === null
      ? ""
      : ` The probes' own cost, ${formatDuration(report.probeCost)} a call, is subtracted.`;
  return (
    `Measured: a clock was read on each entry and exit.${cost} The flame graph, the timeline, times by thread ` +
    `and the rows of code without probes come from samples, taken ${every}, and so may differ.`
  );
}

function howEdgesWereTaken() {
  const { edgeCalls, estimatedEdges } = report.has;
  if (estimatedEdges) {
    return "Their calls are the file's. It has no time on edges and no stacks, so times marked ≈ and the flame graph are estimates, shared out by calls.";
  }
  if (report.mode === null) return "Found in the file's stacks.";
  const calls = edgeCalls
    ? "Calls on each edge are exact, over the whole run."
    : "Only those seen in samples, without calls: mode=graph counts them.";
  return (
    `${calls} An edge's time was observed on that edge, not worked out from an average. ` +
    "When code without probes calls back, the caller is the nearest probed method."
  );
}

/** @returns {Term[]} */
function figureTerms() {
  const { has, mode } = report;
  const counted = mode
    ? "Exact: a probe at the start of each method counts every call."
    : "As the imported file gives them.";
  const kinds = new Set(methods.map((method) => method.kind));
  /** @type {(Term | false)[]} */
  const terms = [
    ["Calls", has.calls ? counted : "None: the imported file has no counts."],
    someCallsAreAtLeast && ["≥", WHY_AT_LEAST],
    ["Times", howTimesWereTaken()],
    has.times && [
      "Self time",
      "Running in the method itself, or in code that it called and that has no row.",
    ],
    has.times && ["Total time", "Running with the method anywhere on the stack. Recursion counts once."],
    has.times && [
      "Per cents",
      "Shares of the running time of all threads, which is the sum of all self times.",
    ],
    has.times && has.calls && ["Self / call", "Self time divided by calls."],
    has.waiting && [
      "Waiting",
      "Asleep, blocked or off the CPU, by the thread's CPU clock. No other time includes it.",
    ],
    report.totals.samples > 0 && [
      "~",
      `Rests on fewer than ${report.minSamples} samples, and may be off by a third or more.`,
    ],
    mode === "exact" && ["p50, p99", "Percentiles of the wall time of a finished call, to within about 3%."],
    has.edges && ["Callers and callees", howEdgesWereTaken()],
    has.edges && [
      "Recursion",
      "Each moment counts once. Among callers it goes to the caller of the method's outermost call; among " +
        "callees, to what its innermost call was doing. So each list adds up to the total time.",
    ],
    groupsHaveTotals && [
      "Groups",
      "A class's or package's total time is that with any of its methods on the stack.",
    ],
    has.timeline && [
      "Timeline",
      "Equal neighbouring samples are joined, so one bar may stand for many calls.",
    ],
    ...[...kinds].map((name) => {
      const kind = KINDS[name];
      return kind !== null && /** @type {Term} */ ([`“${kind.tag}”`, kind.meaning]);
    }),
  ];
  return present(terms);
}

/**
 * @param {string} heading
 * @param {Term[]} terms
 */
function termsSection(heading, terms) {
  const items = terms.flatMap(([term, text]) => [h("dt", {}, term), h("dd", {}, text)]);
  return h("section", {}, h("h2", {}, heading), h("dl", { class: "card terms" }, ...items));
}

/** @returns {import("./router.js").View} */
export function aboutView() {
  const element = h(
    "div",
    { class: "page prose" },
    termsSection("This run", report.facts),
    runNotes(),
    termsSection("How each figure was obtained", figureTerms()),
    termsSection("Keys", KEYS),
  );
  return { title: "About", element };
}
