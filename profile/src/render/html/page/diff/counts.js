// The lines and sites whose exact counts changed.
import { h } from "core/dom.js";
import { methods } from "core/report.js";
import { wordsCell } from "widgets/cells.js";
import { listing } from "widgets/listing.js";
import { sortableTable } from "widgets/table.js";
import { AS_COUNT, methodColumn, pairColumn } from "diff/cells.js";
import { comparison } from "diff/comparison.js";

/** @typedef {import("diff/comparison.js").CountChange} CountChange */

/** @param {CountChange} row */
function lineText({ lines: [before, after] }) {
  if (after === null) return before === null ? "" : `Former line ${before}`;
  return before === null || before === after ? `Line ${after}` : `Line ${after} (was ${before})`;
}

/** @type {import("widgets/table.js").Column<CountChange>[]} */
const COUNT_COLUMNS = [
  {
    key: "where",
    label: "Line or site",
    text: true,
    value: ({ lines }) => lines[1] ?? lines[0],
    cell: (row) => wordsCell(lineText(row), row.site && row.site.join(" ")),
  },
  pairColumn("count", "Count", AS_COUNT, ({ counts }) => counts.map((value) => ({ value }))),
];

/**
 * @param {URLSearchParams} params
 * @returns {import("core/router.js").View}
 */
export function countsView(params) {
  const list = listing(params, {
    label: "Lines",
    noun: ["change", "changes"],
    columns: [
      methodColumn("Method", (/** @type {CountChange} */ row) => methods[row.method]),
      ...COUNT_COLUMNS,
    ],
    rows: comparison.counts,
    text: ({ method, site }) => `${methods[method].name} ${site?.join(" ") ?? ""}`,
    usualSort: "count",
    whyEmpty: "No line's count changed.",
    remark: "Lines that only moved are left out.",
  });
  return { title: "Lines", element: h("div", { class: "page" }, ...list) };
}

/** @param {import("core/report.js").Method} method */
export function countsOfMethod({ id }) {
  const rows = comparison.counts.filter(({ method }) => method === id);
  if (rows.length === 0) return null;
  const sort = { key: "count", ascending: false };
  return h(
    "section",
    {},
    h("h2", {}, "Lines"),
    sortableTable({ label: "Lines", columns: COUNT_COLUMNS, rows, sort, firstRows: 12 }),
  );
}
