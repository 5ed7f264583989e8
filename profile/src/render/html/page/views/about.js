// What was run, and how each figure was obtained.
import { h, present } from "core/dom.js";
import { formatDuration } from "core/format.js";
import { methodsThatRan, report, someCallsAreAtLeast } from "core/report.js";
import { groupsHaveTotals } from "core/rows.js";
import {
  TOO_SHORT,
  WHY_AT_LEAST,
  WHY_TOO_SHORT,
  footnote,
  kindOf,
  noteList,
  section,
} from "widgets/cells.js";
import { OWN_CODE_RULE } from "widgets/choices.js";
import { HOW_TO_COUNT_CALLERS, WHAT_IS_PROVED } from "views/relatives.js";
import { HOLDS_SOURCE } from "views/source.js";

const KEYS = {
  Everywhere:
    "/ goes to the search, and Enter or ↓ from there to the first result. Tab and Enter follow links and sort. ↑ and ↓ move between a table's rows.",
  "Flame graph":
    "Arrows select a frame, Enter zooms to it, Esc zooms out, O opens its method. In the search, Enter and ↓ step to the next match, ↑ to the previous.",
  Timeline:
    "+ and − zoom, ← and → pan, Esc zooms out. ↑ and ↓ choose a thread, a GC pause or a frame, Enter zooms to the frame, O opens its method.",
};

function howCallsWereTaken() {
  if (report.imported)
    return report.has.calls ? "As the imported file gives them." : "None: the imported file has no counts.";
  if (!report.has.calls) return "Not recorded: this run had no probes. Record with mode=time to count them.";
  return `Exact${someCallsAreAtLeast ? " unless marked ≥" : ""}: a probe at the start of each method counts every call.`;
}

function howTimesWereTaken() {
  if (report.imported) return "As the imported file gives them.";
  if (!report.has.times) return "None: count mode only counts. Record with mode=time for times.";
  const every = report.interval > 0 ? `every ${formatDuration(report.interval)} on average` : "at intervals";
  if (!report.has.measuredTimes) return `Sampled: each thread's stack was read ${every}.`;
  const cost =
    report.probeCost === null
      ? ""
      : ` The probes' own cost, ${formatDuration(report.probeCost)} a call, is subtracted.`;
  return (
    `Measured: a clock was read on each entry and exit.${cost} The flame graph, the timeline, lines, parts of the run ` +
    `and the rows of code without probes come from samples, taken ${every}, and so may differ.`
  );
}

function howEdgesWereTaken() {
  const { edgeCalls, estimatedEdges, provedCalls } = report.has;
  if (estimatedEdges) {
    return "Their calls are the file's. It has no time on edges and no stacks, so times marked ≈ and the flame graph are estimates, shared out by calls.";
  }
  if (report.imported) return "Found in the file's stacks.";
  const some = provedCalls ? WHAT_IS_PROVED : "Only those seen in samples, without calls.";
  const calls =
    edgeCalls && !provedCalls
      ? "Calls on each edge are counted, over the whole run."
      : `${some} ${HOW_TO_COUNT_CALLERS}`;
  return (
    `${calls} An edge's time was observed on that edge, not worked out from an average. ` +
    "When code without probes calls back, the caller is the nearest probed method."
  );
}

function figureTerms() {
  const { has, totals, minSamples, ownCode } = report;
  const kinds = present(methodsThatRan.map(kindOf)).map(({ tag, meaning }) => [`“${tag}”`, meaning]);
  return {
    Calls: howCallsWereTaken(),
    "≥": someCallsAreAtLeast && WHY_AT_LEAST,
    Lines: has.lineCounts && "Each line is counted, and so are sites, loops and bytecodes.",
    "My code": ownCode !== null && `${ownCode}. ${OWN_CODE_RULE}`,
    [TOO_SHORT]: has.measuredTimes && WHY_TOO_SHORT,
    Times: howTimesWereTaken(),
    "Self time": has.times && "Running in the method itself, or in code that it called and that has no row.",
    "Total time": has.times && "Running with the method anywhere on the stack. Recursion counts once.",
    "Per cents":
      has.times && "Shares of the running time of what is chosen, which is the sum of its self times.",
    Waiting: has.waiting && "Asleep, blocked or off the CPU. No other time includes it.",
    Idle: has.idle && "Waiting for work, as a pool's threads do. It is shown only where you choose it.",
    "~": totals.samples > 0 && `Rests on fewer than ${minSamples} samples: may be off by a third or more.`,
    "p50, p99": has.measuredTimes && "Percentiles of the wall time of a finished call, to within about 3%.",
    "Callers and callees": has.edges && howEdgesWereTaken(),
    Groups:
      groupsHaveTotals && "A class's or package's total is the time with any of its methods on the stack.",
    ...Object.fromEntries(kinds),
  };
}

/** @type {(heading: string, terms: [term: string, text: string | false][]) => HTMLElement} */
function termsSection(heading, terms) {
  const items = terms.flatMap(([term, text]) => (text ? [h("dt", {}, term), h("dd", {}, text)] : []));
  return section(heading, h("dl", "card terms", ...items));
}

/** @returns {View} */
export function aboutView() {
  const element = h(
    "div",
    "page prose",
    termsSection("This run", report.facts),
    noteList(report.notes),
    footnote(report.has.source && HOLDS_SOURCE),
    termsSection("How each figure was obtained", Object.entries(figureTerms())),
    termsSection("Keys", Object.entries(KEYS)),
  );
  return { title: "About", element };
}
