// The top of the overview: the run in a few figures, and its split by package.
import { methods, report, someCallsAreAtLeast, sumOf } from "./data.js";
import { h } from "./dom.js";
import { formatCalls, formatCount, formatDuration, formatShare, formatTime, plural } from "./format.js";
import { packageSums } from "./groups.js";
import { href } from "./router.js";
import { packageRanks, seriesColor } from "./theme.js";
import { figure, swatch } from "./widgets.js";

const NAMED_PACKAGES = 7;

export function runFigures() {
  const { has, totals, mode } = report;
  const measured = mode === "exact" ? "measured" : plural(totals.samples, "sample");

  return h(
    "dl",
    { class: "figures card" },
    has.calls &&
      figure(
        "Calls",
        formatCalls(totals.calls, someCallsAreAtLeast),
        someCallsAreAtLeast ? "at least" : "exact",
      ),
    has.times &&
      figure(mode ? "Running time" : "Time", formatTime(totals.running), mode ? measured : "imported"),
    has.waiting && figure("Waiting time", formatTime(totals.waiting), "all threads"),
    totals.duration > 0 &&
      figure(
        "Duration",
        formatDuration(totals.duration),
        totals.profiles > 1 ? `sum of ${plural(totals.profiles, "profile")}` : "wall time",
      ),
    figure("Methods", formatCount(methods.length), `in ${plural(report.packages.length, "package")}`),
    mode && figure("Mode", mode, plural(totals.threads, "thread")),
  );
}

export function runNotes() {
  return (
    report.notes.length > 0 && h("ul", { class: "notes" }, ...report.notes.map((note) => h("li", {}, note)))
  );
}

export function packageBar() {
  /** @param {import("./groups.js").Row} row */
  const weight = (row) => (report.has.times ? row.self : row.calls) ?? 0;
  const rows = packageSums().filter((row) => weight(row) > 0);
  if (rows.length < 2) return null;
  rows.sort((a, b) => weight(b) - weight(a));
  const whole = sumOf(rows, weight);
  const parts = rows.slice(0, NAMED_PACKAGES).map((row) => ({
    name: row.name,
    value: weight(row),
    color: seriesColor(packageRanks()[row.id]),
    target: href("", { package: row.id }),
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
  const segments = parts.map(({ name, value, color, target }) => {
    const segment = h("a", { href: target, title: name, tabindex: "-1" });
    Object.assign(segment.style, { flexGrow: (100 * value) / whole, background: color });
    return segment;
  });
  const keys = parts.map(({ name, value, color, target }) =>
    h("a", { href: target }, swatch(color), name, h("b", {}, formatShare(value, whole))),
  );
  return h(
    "section",
    { class: "split" },
    h("h2", {}, report.has.times ? "Self time by package" : "Calls by package"),
    h("div", { class: "bar", "aria-hidden": "true" }, ...segments),
    h("div", { class: "legend" }, ...keys),
  );
}
