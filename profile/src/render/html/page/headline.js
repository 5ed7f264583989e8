// The top of the overview: the run in a few figures, and its split by package.
import { methodsThatRan, report, someCallsAreAtLeast, sumOf } from "./data.js";
import { h } from "./dom.js";
import { formatCalls, formatCount, formatDuration, formatTime, plural } from "./format.js";
import { packageSums } from "./groups.js";
import { keep } from "./place.js";
import { href } from "./router.js";
import { splitBar } from "./split-bar.js";
import { sortableTable } from "./table.js";
import { packageRanks, seriesColor } from "./theme.js";
import { figure, noteList, unknown } from "./widgets.js";

const NAMED_PACKAGES = 7;
const SHOWN_NOTES = 2;

export function runFigures() {
  const { has, totals, imported } = report;
  const basis = has.measuredTimes ? "measured" : plural(totals.samples, "sample");

  return h(
    "dl",
    { class: "figures card" },
    has.calls
      ? figure(
          "Calls",
          formatCalls(totals.calls, someCallsAreAtLeast),
          someCallsAreAtLeast ? "at least" : "exact",
        )
      : !imported && figure("Calls", unknown(), "not recorded"),
    has.times &&
      figure(imported ? "Time" : "Running time", formatTime(totals.running), imported ? "imported" : basis),
    has.waiting &&
      figure("Waiting time", formatTime(totals.waiting), has.idle ? "without idle threads" : "all threads"),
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
export function firstNotes() {
  const list = noteList(report.notes.slice(0, SHOWN_NOTES));
  const more = report.notes.length - SHOWN_NOTES;
  if (list && more > 0) list.append(h("li", {}, h("a", { href: href("about") }, plural(more, "more note"))));
  return list;
}

/** The JVMs that the command started, folded away. */
export function jvmList() {
  const { jvms, has } = report;
  if (jvms.length === 0) return null;
  const helpers = jvms.filter(({ helper }) => helper).length;
  const table = sortableTable({
    label: "JVMs",
    columns: [
      {
        key: "command",
        label: "Command",
        text: true,
        value: ({ command }) => command,
        cell: ({ command }) =>
          h("span", { class: "name", title: command }, h("span", { class: "label" }, command)),
      },
      {
        key: "role",
        label: "Role",
        value: ({ helper }) => Number(helper),
        cell: ({ helper, tool }) => (helper ? tool || "helper" : "program"),
      },
      { key: "pid", label: "PID", value: ({ pid }) => pid, cell: ({ pid }) => String(pid) },
      has.calls && {
        key: "calls",
        label: "Calls",
        value: ({ calls }) => calls,
        cell: ({ calls, helper }) => formatCalls(calls, someCallsAreAtLeast && !helper),
      },
      has.times && {
        key: "running",
        label: "Running",
        value: ({ running }) => running,
        cell: ({ running }) => formatTime(running),
      },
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
    helpers > 0 &&
      h(
        "p",
        { class: "footnote" },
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

export function packageBar() {
  /** @param {import("./groups.js").Row} row */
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
