// What the samples say of single lines: the figures that findings tell of.
import { h } from "core/dom.js";
import { formatShare, formatTime, samplesFor } from "core/format.js";
import { wholeName } from "core/part.js";
import {
  WAIT_KINDS,
  chargedMethod,
  chargedPlace,
  samplesIn,
  samplesUnder,
  stackOf,
  timesOf,
} from "core/samples.js";
import { groupBy, sumOf } from "core/tables.js";
import { figure, timeCell } from "widgets/cells.js";

/** @typedef {import("core/samples.js").Sample} Sample */

/** A callee is named under a line from this share of the line's time. Findings name those from a quarter. */
const LEAST_SHARE = 0.1;

/** @param {number[]} lines */
export const linesName = (lines) => `${lines.length > 1 ? "Lines" : "Line"} ${lines.join(", ")}`;

/** @type {(kind: string, ...text: Child[]) => HTMLElement} */
export const chip = (kind, ...text) => h("span", `site ${kind}`, ...text);

/** What a line's self time was spent inside, and what it waited for.
 * @type {(samples: Sample[], part: Part, calls: number | null) => (HTMLElement | null)[]}
 */
export function timeChips(samples, part, calls) {
  const least = Math.max(1, LEAST_SHARE * timesOf(samples).running);
  const callees = groupBy(samples, (it) =>
    part.mine ? it.callee : it.inside?.split(".").slice(-2).join("."),
  );
  const inside = [...callees]
    .map(([name, group]) => ({ name, ...timesOf(group) }))
    .filter((it) => it.name && it.running >= least);
  const waits = groupBy(
    samples.filter(({ caused }) => caused),
    ({ wait }) => wait,
  );
  return [
    ...inside
      .sort((a, b) => b.running - a.running)
      .map((it) => chip("", `in ${it.name} `, h("b", {}, timeCell(it.running, it.samples)))),
    ...[...waits].map(([wait, group]) => {
      const { waiting } = timesOf(group);
      const each = calls && calls > 1 ? `, ${formatTime(Math.floor(waiting / calls))} for each call` : "";
      return (
        wait && chip("", `${WAIT_KINDS[wait]} `, h("b", {}, timeCell(waiting, samplesFor(waiting))), each)
      );
    }),
  ];
}

/** The sums of the lines that a link led to, which are what a finding tells of.
 * @type {(method: Method, marked: number[], part: Part) => false | HTMLElement}
 */
export function markedFigures(method, marked, part) {
  const under = samplesUnder(method, part).filter((it) =>
    stackOf(it).some((at) => at.method === method && marked.includes(at.line)),
  );
  const own = timesOf(
    under.filter((it) => chargedMethod(it, part) === method && marked.includes(chargedPlace(it, part).line)),
  );
  const [all, caused] = [timesOf(under), sumOf(under, (it) => it.caused && it.time)];
  if (caused === 0) return false;
  const { running } = timesOf(samplesIn(part));
  /** @type {(label: string, times: typeof all) => Child} */
  const share = (label, times) =>
    figure(
      label,
      timeCell(times.running, times.samples),
      `${formatShare(times.running, running)} of ${wholeName(part)}`,
    );
  return h(
    "dl",
    "figures card",
    share(`${linesName(marked)}: self`, own),
    all.running > own.running && share("With callees", all),
    caused > all.running &&
      figure(
        "With callees and waiting",
        timeCell(caused, samplesFor(caused)),
        "but for pauses and queueing for a CPU",
      ),
  );
}
