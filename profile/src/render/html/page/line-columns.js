// The columns that the tables of lines, sites and loops share.
import { sourceTextAt } from "./code.js";
import { h } from "./dom.js";
import { WHY_COUNTS_AT_LEAST, callsCell, howCounted, lineLink } from "./widgets.js";

/** @typedef {import("./code.js").Position} Position */
/** @typedef {import("./dom.js").Child} Child */
/** @typedef {(params: URLSearchParams, codes: import("./code.js").Code[], controls: Child[]) => Child[]} LinesTable */

/** @type {import("./table.js").Column<Position>} */
export const WHERE_COLUMN = {
  key: "name",
  label: "Where",
  text: true,
  value: ({ method, line }) => `${method.label.toLowerCase()} ${String(line).padStart(5)}`,
  cell: ({ method, line, file }) => lineLink(method, line, file),
};

/**
 * @param {Position[]} rows
 * @returns {import("./table.js").Column<Position> | false}
 */
export function sourceColumn(rows) {
  const cell = (/** @type {Position} */ row) => h("code", {}, sourceTextAt(row));
  return rows.some(sourceTextAt) && { key: "source", label: "Source", text: true, value: sourceTextAt, cell };
}

/**
 * @template {Position} Row
 * @param {string} label
 * @param {Row[]} rows
 * @param {(row: Row) => number | null} value
 * @returns {import("./table.js").Column<Row>}
 */
export function exactColumn(label, rows, value) {
  const meaning = howCounted(rows.some(({ method }) => method.bytecodesAtLeast));
  const cell = (/** @type {Row} */ row) =>
    callsCell(value(row), row.method.bytecodesAtLeast, WHY_COUNTS_AT_LEAST);
  return { key: "count", label, meaning, value, cell };
}
