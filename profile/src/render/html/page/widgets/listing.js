// A table with a search above it. The URL holds its search and its order.
import { fill, h } from "core/dom.js";
import { formatCount, plural } from "core/format.js";
import { matcher } from "core/report.js";
import { remember } from "core/router.js";
import { nothing } from "widgets/cells.js";
import { searchBox } from "widgets/controls.js";
import { focusRow, sortableTable } from "widgets/table.js";

/**
 * @template Row
 * @param {URLSearchParams} params Follows the search and the order, for links that hand them on.
 * @param {object} options
 * @param {string} options.label
 * @param {[one: string, many: string]} options.noun
 * @param {(Column<Row> | false)[]} options.columns
 * @param {Row[]} options.rows
 * @param {(row: Row) => string} options.text What the search looks in.
 * @param {string} options.usualSort
 * @param {string} options.whyEmpty
 * @param {Child[]} [options.controls]
 * @param {string | false} [options.remark]
 */
export function listing(
  params,
  { label, noun, columns, rows, text, usualSort, whyEmpty, controls = [], remark },
) {
  const status = h("span", { class: "status", role: "status" });
  const results = h("div");

  /** @param {import("widgets/table.js").Sort} sort */
  function onSort({ key, ascending }) {
    params.set("sort", key);
    params.set("ascending", ascending ? "1" : "");
    remember({ sort: key !== usualSort && key, ascending });
  }

  /** @param {string} query */
  function showRows(query) {
    params.set("q", query);
    const matches = matcher(query);
    const found = query ? rows.filter((row) => matches(text(row))) : rows;
    const some = found.length < rows.length && `${formatCount(found.length)} of `;
    fill(status, some, plural(rows.length, ...noun), remark && ` · ${remark}`);
    const key = params.get("sort") ?? usualSort;
    const usable = columns.some((column) => column && column.key === key);
    const sort = { key: usable ? key : usualSort, ascending: usable && Boolean(params.get("ascending")) };
    if (found.length > 0) fill(results, sortableTable({ label, columns, rows: found, sort, onSort }));
    else fill(results, nothing(rows.length > 0 ? "Nothing matches the search." : whyEmpty));
  }

  const query = params.get("q") ?? "";
  const search = searchBox(query, showRows, (step) => {
    const first = results.querySelector("tbody")?.rows[0];
    if (first && step > 0) focusRow(first);
  });
  showRows(query);
  return [h("div", "toolbar", search, ...controls, status), results];
}
