// What to leave out of the next run, and what was left out of this one.
import { button } from "./controls.js";
import { methods, report } from "./data.js";
import { h } from "./dom.js";
import { formatCount, formatShare, plural } from "./format.js";
import { href } from "./router.js";
import { sortableTable } from "./table.js";
import { callsCell, emptyView, shareCell } from "./widgets.js";

/** @typedef {import("./data.js").Pattern} Pattern */

function whyNoProbes() {
  if (report.imported) return "This profile is from another tool.";
  return !report.has.calls && "This profile was recorded without probes.";
}

/** @returns {import("./router.js").View} */
export function excludesView() {
  const { excludes, totals } = report;
  if (!excludes) {
    const reason = whyNoProbes() || "No package or class has so many calls that excluding it would pay.";
    return emptyView("Nothing to exclude", reason);
  }
  const option = h("code", {}, excludes.option);
  const copy = button("Copy", async () => {
    getSelection()?.selectAllChildren(option);
    try {
      await navigator.clipboard.writeText(excludes.option);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Selected: press Ctrl+C";
    }
  });
  const element = h(
    "div",
    { class: "page prose" },
    h("h1", {}, `Exclude these to remove ${formatShare(excludes.calls, totals.calls)} of calls`),
    h(
      "p",
      {},
      "Excluded code gets no probes, so the next run is faster and its times are disturbed less. ",
      "Its time is still shown, in one row for each pattern. ",
      excludes.saving,
    ),
    h("div", { class: "card paste" }, option, copy),
    sortableTable({
      label: "Suggested excludes",
      columns: patternColumns(),
      rows: excludes.patterns,
      sort: { key: "calls", ascending: false },
    }),
  );
  return { title: "Excludes", element };
}

/** @returns {(import("./table.js").Column<Pattern> | false)[]} */
function patternColumns() {
  const { totals } = report;
  return [
    {
      key: "name",
      label: "Package or class",
      text: true,
      value: (row) => row.pattern,
      cell: (row) => h("a", { href: href("", { exclude: row.pattern }) }, row.pattern),
    },
    {
      key: "methods",
      label: "Methods",
      value: (row) => row.methods.length,
      cell: (row) => formatCount(row.methods.length),
    },
    {
      key: "calls",
      label: "Calls",
      value: (row) => row.calls,
      cell: (row) =>
        callsCell(
          row.calls,
          row.methods.some((id) => methods[id].atLeast),
        ),
    },
    {
      key: "calls-share",
      label: "Calls %",
      value: (row) => row.calls,
      cell: (row) => shareCell(row.calls, totals.calls, "calls"),
    },
    totals.running > 0 && {
      key: "self-share",
      label: "Self %",
      value: (row) => row.self,
      cell: (row) => shareCell(row.self, totals.running, "self"),
    },
  ];
}

/** @returns {import("./router.js").View} */
export function skippedView() {
  const { skipped } = report;
  if (skipped.length === 0) {
    const reason = whyNoProbes() || "Every method that the filters chose has its probes.";
    return emptyView("Nothing was skipped", reason);
  }
  const table = sortableTable({
    label: "Skipped",
    columns: ["Method or class", "Reason"].map((label, index) => ({
      key: label,
      label,
      text: true,
      value: (/** @type {string[]} */ row) => row[index],
      cell: (/** @type {string[]} */ row) => row[index],
    })),
    rows: skipped,
    sort: { key: "Method or class", ascending: true },
  });
  const element = h(
    "div",
    { class: "page prose" },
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
