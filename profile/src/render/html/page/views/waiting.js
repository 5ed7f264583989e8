// What threads waited for, and at which line.
import { h, present } from "core/dom.js";
import { formatTime } from "core/format.js";
import { partOf } from "core/part.js";
import { report } from "core/report.js";
import { hrefWith } from "core/router.js";
import { WAIT_KINDS, chargedMethod, chargedPlace, samplesIn } from "core/samples.js";
import { groupBy, sumOf } from "core/tables.js";
import { seriesColor } from "core/theme.js";
import { footnote, lineLink, wordsCell } from "widgets/cells.js";
import { splitBar } from "widgets/charts.js";
import { timeParam } from "widgets/choices.js";
import { shareColumn, textColumn, timeColumn } from "widgets/columns.js";
import { listing } from "widgets/listing.js";

/** @typedef {import("core/samples.js").Sample} Sample */

/** The class of the lock, or else the method without a row that was called. The method that a thread was stopped in
 * says nothing of why it was.
 * @param {Sample} sample
 */
const waitedOn = ({ lock, inside, wait }) => lock ?? (wait === "cpu" || wait === "gc-pause" ? null : inside);

/** @param {Sample[]} samples */
function kindBar(samples) {
  const parts = Object.entries(WAIT_KINDS).map(([kind, name], rank) => ({
    name,
    value: sumOf(samples, ({ wait, time }) => wait === kind && time),
    color: seriesColor(rank),
    target: hrefWith({ kind, q: null }),
  }));
  const heading = `${formatTime(sumOf(parts, ({ value }) => value))} by kind`;
  return splitBar(
    heading,
    parts.filter(({ value }) => value > 0).sort((a, b) => b.value - a.value),
  );
}

/** @type {(params: URLSearchParams) => View} */
export function waitingView(params) {
  const part = partOf(params, { stretch: "the timeline knows no kinds of waiting" });
  const times = present(/** @type {const} */ (["waiting", report.has.idle && "idle"]));
  const [activity, kind] = [timeParam(params, times), params.get("kind")];
  const samples = samplesIn(part).filter((it) => it.activity === activity);
  /** @param {Sample} sample */
  const spot = (sample) => ({
    method: chargedMethod(sample, part),
    line: chargedPlace(sample, part).line,
    what: WAIT_KINDS[sample.wait ?? "park"],
    on: waitedOn(sample),
  });
  const shown = samples.filter(({ wait }) => kind === null || wait === kind);
  const groups = groupBy(shown, (it) => JSON.stringify({ ...spot(it), method: spot(it).method.id }));
  const rows = [...groups.values()].map((group) => ({
    ...spot(group[0]),
    time: sumOf(group, ({ time }) => time),
    count: sumOf(group, ({ count }) => count),
  }));
  const whole = sumOf(samples, ({ time }) => time);
  const list = listing(params, {
    label: "Waiting",
    noun: ["place", "places"],
    columns: [
      textColumn(
        "Where",
        (row) => row.method.name,
        (row) => lineLink(row.method, row.line),
      ),
      textColumn(
        "For what",
        (row) => `${row.what} ${row.on}`,
        (row) => wordsCell(row.what, row.on),
      ),
      timeColumn("Time", "time", "count"),
      shareColumn("Time %", "time", whole, "total"),
    ],
    rows,
    text: ({ method, line, what, on }) => `${method.name}:${line} ${what} ${on ?? ""}`,
    usualSort: "time",
    whyEmpty: "No thread was seen waiting here.",
    controls: [kind !== null && h("a", { href: hrefWith({ kind: null }) }, "All kinds")],
  });
  const remark = footnote(
    "Times add up over threads. A thread that waits for work, as a pool's does, is idle: its time is in no other figure.",
  );
  return { title: "Waiting", element: h("div", "page", kindBar(samples), remark, ...list), part, times };
}
