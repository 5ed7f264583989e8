// What to leave out of the next run, and what was left out of this one.
import { h } from "core/dom.js";
import { formatShare, plural } from "core/format.js";
import { methods, report, skipped } from "core/report.js";
import { NO_CHOICES, href } from "core/router.js";
import { rowsIn } from "core/tables.js";
import { emptyView, section } from "widgets/cells.js";
import { countColumn, shareColumn, textColumn } from "widgets/columns.js";
import { button } from "widgets/controls.js";
import { sortableTable } from "widgets/table.js";

function whyNoProbes() {
  if (report.imported) return "This profile is from another tool.";
  return !report.has.calls && "This profile was recorded without probes.";
}

/** @returns {View} */
export function excludesView() {
  const { excludes, totals } = report;
  if (!excludes) {
    const reason = whyNoProbes() || "No package or class has so many calls that excluding it would pay.";
    return emptyView("Nothing to exclude", reason);
  }
  const rows = excludes.patterns.map((it) => ({
    ...it,
    methods: rowsIn(it.methods).map(({ method }) => methods[method]),
  }));
  /** @type {(Column<(typeof rows)[number]> | false)[]} */
  const columns = [
    textColumn("Package or class", "pattern", (it) =>
      h("a", { href: href("", { ...NO_CHOICES, exclude: it.pattern }) }, it.pattern),
    ),
    countColumn("Methods", rows, (it) => it.methods.length),
    countColumn("Calls", rows, "calls", (it) => it.methods.some(({ atLeast }) => atLeast)),
    shareColumn("Calls %", "calls", totals.calls, "calls"),
    totals.running > 0 && shareColumn("Self %", "self", totals.running, "self"),
  ];
  const element = h(
    "div",
    "page prose",
    h("h1", {}, `Exclude these to remove ${formatShare(excludes.calls, totals.calls)} of calls`),
    h(
      "p",
      {},
      "Excluded code gets no probes, so the next run is faster and its times are disturbed less. ",
      "Its time is still shown, in one row for each pattern. ",
      excludes.saving,
    ),
    pasteable(
      "With the command",
      `pprof-jvm run --${excludes.option.replace("=", " ")} -- java -jar app.jar`,
    ),
    pasteable("With the agent", `java -agentpath:"$(pprof-jvm agent-path)"=${excludes.option} -jar app.jar`),
    sortableTable({ label: "Suggested excludes", columns, rows, sort: { key: "calls", ascending: false } }),
  );
  return { title: "Excludes", element };
}

/** @type {(label: string, command: string) => HTMLElement} */
function pasteable(label, command) {
  const text = h("code", {}, command);
  const copy = button("Copy", async () => {
    getSelection()?.selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(command);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Selected: press Ctrl+C";
    }
  });
  return section(label, h("div", "card paste", text, copy));
}

/** @returns {View} */
export function skippedView() {
  if (skipped.length === 0) {
    const reason = whyNoProbes() || "Every method that the filters chose has its probes.";
    return emptyView("Nothing was skipped", reason);
  }
  const table = sortableTable({
    label: "Skipped",
    columns: [textColumn("Method or class", "name"), textColumn("Reason", "reason")],
    rows: skipped,
    sort: { key: "method or class", ascending: true },
  });
  const element = h(
    "div",
    "page prose",
    h("h1", {}, `${plural(skipped.length, "method or class", "methods or classes")} without probes`),
    h(
      "p",
      {},
      "The filters chose these, but they could not be rewritten. If they ran, their time is their callers'.",
    ),
    table,
  );
  return { title: "Skipped", element };
}
