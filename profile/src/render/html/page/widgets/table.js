// A table that sorts by any column and builds its rows a page at a time, so that its length costs nothing.
import { byId, fill, h, present } from "core/dom.js";
import { formatCount } from "core/format.js";
import { keep } from "core/place.js";
import { button } from "widgets/controls.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} key
 * @property {string} label
 * @property {string} [meaning]
 * @property {boolean} [text] The column holds words, which sort upwards first, and takes the spare width.
 * @property {(row: Row) => number | string | null} value What it sorts by.
 * @property {(row: Row) => Child} cell
 */

/** @typedef {{ key: string, ascending: boolean }} Sort */

const PAGE_ROWS = 100;

/**
 * @template Row
 * @param {object} options
 * @param {string} options.label
 * @param {(Column<Row> | false)[]} options.columns
 * @param {Row[]} options.rows
 * @param {Sort} options.sort
 * @param {(sort: Sort) => void} [options.onSort]
 * @param {Row} [options.footer]
 * @param {number} [options.firstRows] Show only so many until asked; without it, rows come by scrolling.
 */
export function sortableTable({ label, columns: offered, rows, sort, onSort, footer, firstRows }) {
  const columns = present(offered);
  const body = h("tbody");
  const more = button("", () => {
    const first = body.rows.length;
    showMore(PAGE_ROWS);
    body.rows[first]?.focus();
  });
  more.className = "more";
  let sorted = rows;

  /** @param {Column<Row>} column */
  const classOf = (column) => (column.text ? "text" : "number");
  /** @param {Row} row */
  const rowElement = (row) =>
    h(
      "tr",
      { tabindex: "-1" },
      ...columns.map((column) =>
        h("td", { class: classOf(column), "data-label": column.label }, column.cell(row)),
      ),
    );

  /** @param {number} count */
  function showMore(count) {
    body.append(...sorted.slice(body.rows.length, body.rows.length + count).map(rowElement));
    const left = sorted.length - body.rows.length;
    more.hidden = left === 0;
    more.textContent = `Show more (${formatCount(left)} left)`;
  }

  /** @param {Sort} next */
  function sortBy(next, count = firstRows ?? PAGE_ROWS) {
    sort = next;
    const column = columns.find(({ key }) => key === sort.key) ?? columns[0];
    columns.forEach((other, index) => {
      headers[index].ariaSort = other === column ? (sort.ascending ? "ascending" : "descending") : null;
    });
    sorted = sortRows(rows, column, sort.ascending);
    fill(body);
    showMore(count);
  }

  const headers = columns.map(({ key, label, meaning, text = false }, index) => {
    const toggle = button(label, () => {
      const next = { key, ascending: headers[index].ariaSort ? !sort.ascending : text };
      onSort?.(next);
      sortBy(next);
      showTop(element);
    });
    return h("th", { scope: "col", class: classOf(columns[index]), title: meaning }, toggle);
  });

  sortBy(sort);
  if (firstRows === undefined) {
    new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && showMore(PAGE_ROWS)).observe(more);
  }
  const head = h("thead", {}, h("tr", {}, ...headers));
  const table = h("table", { "aria-label": label }, head, body, footer && h("tfoot", {}, rowElement(footer)));
  const element = h("div", "table", table, more);
  body.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const row = event.target instanceof Element && event.target.closest("tr");
    if (!step || !row) return;
    if (row.sectionRowIndex + step === body.rows.length) showMore(PAGE_ROWS);
    const next = body.rows[row.sectionRowIndex + step];
    if (!next) return;
    event.preventDefault();
    focusRow(next);
  });
  keep(
    element,
    () => ({ sort, count: body.rows.length }),
    (state) => sortBy(state.sort, state.count),
  );
  return element;
}

/** @param {HTMLTableRowElement} row */
export function focusRow(row) {
  (row.querySelector("a") ?? row).focus();
}

/** Scrolls back to the first row, if the sticky heading is over a later one.
 * @param {HTMLElement} table
 */
function showTop(table) {
  const main = byId("view");
  main.scrollTop += Math.min(0, table.getBoundingClientRect().top - main.getBoundingClientRect().top);
}

/** Rows without a value come last in both directions; ties keep their order.
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>} column
 * @param {boolean} ascending
 */
function sortRows(rows, column, ascending) {
  const keyed = rows.map((row) => ({ row, value: column.value(row) }));
  const up = ascending ? 1 : -1;
  keyed.sort(({ value: a }, { value: b }) => {
    if (a === b) return 0;
    if (a === null || b === null) return a === null ? 1 : -1;
    return a < b ? -up : up;
  });
  return keyed.map(({ row }) => row);
}
