// The kinds of column that most tables have.
import { samplesFor } from "core/format.js";
import { WHY_AT_LEAST, callsCell, shareCell, timeCell } from "widgets/cells.js";

/**
 * @template Row
 * @typedef {import("widgets/table.js").Column<Row>} Column
 */

/** A column's key in the URL is its heading: `Calls %` is `calls-share`, and `Self time` is `self`.
 * @template Row
 * @param {string} label
 * @param {Column<Row>["value"]} value
 * @param {Column<Row>["cell"]} cell
 * @param {string} [meaning]
 * @returns {Column<Row>}
 */
export function column(label, value, cell, meaning) {
  const key = label.toLowerCase().replace(" time", "").replace(" %", "-share").replace(" / ", "-per-");
  return { key, label, value, cell, meaning };
}

/**
 * @template Row
 * @param {string} label
 * @param {(row: Row) => string | null} text
 * @param {Column<Row>["cell"]} cell
 */
export function textColumn(label, text, cell = text) {
  return { ...column(label, (row) => text(row)?.toLowerCase() ?? null, cell), text: true };
}

/**
 * @template Row
 * @param {string} label
 * @param {Row[]} rows
 * @param {(row: Row) => number | null} count
 * @param {(row: Row) => boolean} atLeast
 */
export function countColumn(label, rows, count, atLeast = () => false, why = WHY_AT_LEAST) {
  const meaning = rows.some(atLeast) ? "Counted; those marked ≥ are lower bounds" : "Counted exactly";
  return column(label, count, (row) => callsCell(count(row), atLeast(row), why), meaning);
}

/**
 * @template Row
 * @param {string} label
 * @param {(row: Row) => number | null} time
 * @param {(row: Row) => number | null} samples
 */
export function timeColumn(label, time, samples = (row) => samplesFor(time(row))) {
  return column(label, time, (row) => timeCell(time(row), samples(row)));
}

/**
 * @template Row
 * @param {string} label
 * @param {(row: Row) => number | null} part
 * @param {number} whole
 * @param {"self" | "total" | "calls"} tint
 * @param {string} [meaning]
 */
export function shareColumn(label, part, whole, tint, meaning) {
  return column(label, part, (row) => shareCell(part(row), whole, tint), meaning);
}
