// The top of the overview: the findings, the run in a few figures, and its split by package.
import { h } from "core/dom.js";
import { formatBytes, formatCalls, formatCount, formatDuration, formatTime, plural } from "core/format.js";
import { keep } from "core/place.js";
import { methods, methodsThatRan, report, someCallsAreAtLeast } from "core/report.js";
import { NO_CHOICES, href } from "core/router.js";
import { packageSums } from "core/rows.js";
import { sumOf } from "core/tables.js";
import { packageRanks, seriesColor } from "core/theme.js";
import { figure, footnote, methodHref, noteList, plainName, unknown } from "widgets/cells.js";
import { splitBar } from "widgets/charts.js";
import { column, countColumn, textColumn, timeColumn } from "widgets/columns.js";
import { sortableTable } from "widgets/table.js";
import { linesName } from "views/line-times.js";
import { HOLDS_SOURCE } from "views/source.js";

const NAMED_PACKAGES = 7;
const SHOWN_NOTES = 2;

/** @param {Part} part */
export function headline({ mine }) {
  const source = footnote(report.has.source && HOLDS_SOURCE);
  return [findingList(), runFigures(), firstNotes(), source, jvmList(), !mine && packageBar()];
}

function runFigures() {
  const { has, totals, imported } = report;
  const basis = has.measuredTimes ? "measured" : plural(totals.samples, "sample");

  return h(
    "dl",
    "figures card",
    has.calls
      ? figure(
          "Calls",
          formatCalls(totals.calls, someCallsAreAtLeast),
          someCallsAreAtLeast ? "at least" : "exact",
        )
      : (!imported || has.lines) && figure("Calls", unknown(), "not recorded"),
    has.times &&
      figure(
        imported && !has.waiting ? "Time" : "Running time",
        formatTime(totals.running),
        !has.allRunning ? "at least" : imported ? "imported" : basis,
      ),
    has.waiting &&
      figure(
        "Waiting time",
        formatTime(totals.waiting),
        !has.allWaiting ? "at least" : has.idle ? "without idle threads" : "all threads",
      ),
    has.bytes &&
      figure(
        "Allocated",
        formatBytes(totals.bytes),
        has.live ? `${formatBytes(totals.live)} live` : "sampled",
      ),
    totals.duration > 0 &&
      figure(
        "Duration",
        formatDuration(totals.duration),
        totals.profiles > 1 ? `sum of ${plural(totals.profiles, "profile")}` : "wall time",
      ),
    figure("Methods", formatCount(methodsThatRan.length), `in ${plural(packageSums().length, "package")}`),
    !imported && figure("Mode", report.modeName, plural(totals.threads, "thread")),
  );
}

/** Many notes would push the table out of sight. */
function firstNotes() {
  const list = noteList(report.notes.slice(0, SHOWN_NOTES));
  const more = report.notes.length - SHOWN_NOTES;
  if (list && more > 0) list.append(h("li", {}, h("a", { href: href("about") }, plural(more, "more note"))));
  return list;
}

/** The JVMs that the command started, folded away. */
function jvmList() {
  const { jvms, has } = report;
  if (jvms.length === 0) return null;
  const helpers = jvms.filter(({ helper }) => helper).length;
  const table = sortableTable({
    label: "JVMs",
    columns: [
      textColumn("Command", "command", (it) => plainName(it.command)),
      column(
        "Role",
        (it) => Number(it.helper),
        (it) => (it.helper ? it.tool || "helper" : "program"),
      ),
      column("PID", "pid", (it) => String(it.pid)),
      has.calls && countColumn("Calls", jvms, "calls", (it) => someCallsAreAtLeast && !it.helper),
      has.times && timeColumn("Running", "running"),
    ],
    rows: jvms,
    sort: { key: "role", ascending: true },
    firstRows: 20,
  });
  const summary =
    plural(jvms.length, "JVM") +
    (helpers > 0 ? `, with ${plural(helpers, "helper")} left out of the figures` : "");
  const element = h(
    "details",
    {},
    h("summary", {}, summary),
    table,
    footnote(
      helpers > 0 &&
        "pprof-jvm report --helpers PROFILE.json shows the work of build tools, compilers and attachers.",
    ),
  );
  keep(
    element,
    () => element.open,
    (open) => (element.open = open),
  );
  return element;
}

function packageBar() {
  /** @param {Row} row */
  const weight = (row) => (report.has.times ? row.self : row.calls) ?? 0;
  const rows = packageSums().filter((row) => weight(row) > 0);
  if (rows.length < 2) return null;
  rows.sort((a, b) => weight(b) - weight(a));
  const parts = rows.slice(0, NAMED_PACKAGES).map((row) => ({
    name: row.name,
    value: weight(row),
    color: seriesColor(packageRanks()[row.id]),
    target: href("", { package: row.name }),
  }));
  const others = rows.slice(NAMED_PACKAGES);
  if (others.length > 0) {
    const target = href("", { group: "package" });
    parts.push({
      name: plural(others.length, "other"),
      value: sumOf(others, weight),
      color: "var(--rest)",
      target,
    });
  }
  return splitBar(report.has.times ? "Self time by package" : "Calls by package", parts);
}

function findingList() {
  if (report.findings.length === 0) return null;
  return h(
    "section",
    "findings",
    h("h2", {}, "Findings"),
    h("ol", "card", ...report.findings.map(findingItem)),
  );
}

/** Each link leads to the part of the run that the finding's figures are of.
 * @param {import("core/report.js").Finding} finding
 */
function findingItem({ title, sentence, toProve, method, lines, related, inMyCode, scope, views }) {
  /** @type {(method: number, lines: number[], code: string | null) => HTMLElement} */
  const link = (method, lines, code) => {
    const known = lines.filter(Boolean);
    return h(
      "a",
      { href: methodHref(methods[method], { ...NO_CHOICES, code, scope, line: known.join() }) },
      known.length > 0 && `${linesName(known)} of `,
      methods[method].label,
    );
  };
  const links = h(
    "span",
    "links",
    method !== null && link(method, lines, inMyCode ? "mine" : null),
    ...related.map(([method, line]) => link(method, [line], null)),
    scope !== null && h("a", { href: href("", { ...NO_CHOICES, scope, sort: "total" }) }, scope),
    ...views.map(({ label, path, params }) =>
      h("a", { href: href(path, { ...NO_CHOICES, ...params }) }, label),
    ),
    toProve && h("span", "faint", `${toProve}.`),
  );
  return h("li", {}, h("b", {}, `${title}. `), sentence, links);
}
