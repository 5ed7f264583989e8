// The lines and sites whose exact counts changed.
import { h } from "core/dom.js";
import { methods } from "core/report.js";
import { section, wordsCell } from "widgets/cells.js";
import { listing } from "widgets/listing.js";
import { sortableTable } from "widgets/table.js";
import { AS_COUNT, methodColumn, pairColumn } from "diff/cells.js";
import { countChanges } from "diff/comparison.js";

/** @typedef {Omit<import("diff/comparison.js").CountChange, "method">} CountChange */

/** @param {CountChange} row */
function lineText({ lines: [before, after] }) {
  if (after === null) return before === null ? "" : `Former line ${before}`;
  return before === null || before === after ? `Line ${after}` : `Line ${after} (was ${before})`;
}

/** @type {Column<CountChange>[]} */
const COUNT_COLUMNS = [
  {
    key: "where",
    label: "Line or site",
    text: true,
    value: ({ lines }) => lines[1] ?? lines[0],
    cell: (row) => wordsCell(lineText(row), row.site && row.site.join(" ")),
  },
  pairColumn("Count", AS_COUNT, ({ counts }) => counts.map((value) => ({ value }))),
];

/** @type {(params: URLSearchParams) => View} */
export function countsView(params) {
  const list = listing(params, {
    label: "Lines",
    noun: ["change", "changes"],
    columns: [methodColumn("Method"), ...COUNT_COLUMNS],
    rows: countChanges.map((row) => ({ ...row, method: methods[row.method] })),
    text: ({ method, site }) => `${method.name} ${site?.join(" ") ?? ""}`,
    usualSort: "count",
    whyEmpty: "No line's count changed.",
    remark: "Lines that only moved are left out.",
  });
  return { title: "Lines", element: h("div", "page", ...list) };
}

/** @param {Method} method */
export function countsOfMethod({ id }) {
  const rows = countChanges.filter(({ method }) => method === id);
  if (rows.length === 0) return null;
  const sort = { key: "count", ascending: false };
  return section(
    "Lines",
    sortableTable({ label: "Lines", columns: COUNT_COLUMNS, rows, sort, firstRows: 12 }),
  );
}
