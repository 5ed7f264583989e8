// The kinds of column that most tables have. Each takes its figure from a row by a field's name, or by a function.
import { samplesFor } from "core/format.js";
import { WHY_AT_LEAST, bytesCell, callsCell, shareCell, timeCell } from "widgets/cells.js";

/**
 * @template Row, Value
 * @typedef {keyof Row | ((row: Row) => Value | null)} Field
 */

/** @type {<Row, Value>(row: Row, field: Field<Row, Value>) => any} */
const read = (row, field) => (typeof field === "function" ? field(row) : row[field]);

/** A column's key in the URL is its heading: `Calls %` is `calls-share`, and `Self time` is `self`.
 * @type {<Row>(label: string, order: Field<Row, number | string>, cell: (row: Row) => Child, meaning?: string) => Column<Row>}
 */
export function column(label, order, cell, meaning) {
  const key = label.toLowerCase().replace(" time", "").replace(" %", "-share").replace(" / ", "-per-");
  return { key, label, value: (row) => read(row, order), cell, meaning };
}

/** @type {<Row>(label: string, text: Field<Row, string>, cell?: (row: Row) => Child) => Column<Row>} */
export function textColumn(label, text, cell) {
  return {
    ...column(label, (row) => read(row, text)?.toLowerCase() ?? null, cell ?? ((row) => read(row, text))),
    text: true,
  };
}

/**
 * @type {<Row>(label: string, rows: Row[], count: Field<Row, number>, atLeast?: Field<Row, boolean>,
 *   why?: string) => Column<Row>}
 */
export function countColumn(label, rows, count, atLeast = () => false, why = WHY_AT_LEAST) {
  const someAtLeast = rows.some((row) => read(row, atLeast));
  const meaning = someAtLeast ? "Counted; those marked ≥ are lower bounds" : "Counted exactly";
  return column(label, count, (row) => callsCell(read(row, count), read(row, atLeast), why), meaning);
}

/** @type {<Row>(label: string, time: Field<Row, number>, samples?: Field<Row, number>) => Column<Row>} */
export function timeColumn(label, time, samples) {
  return column(label, time, (row) =>
    timeCell(read(row, time), samples ? read(row, samples) : samplesFor(read(row, time))),
  );
}

/** @type {<Row>(label: string, bytes: Field<Row, number>, samples: Field<Row, number>) => Column<Row>} */
export function bytesColumn(label, bytes, samples) {
  const meaning = label === "Live" ? "Allocated bytes that survive, by samples" : "Allocated, by samples";
  return column(label, bytes, (row) => bytesCell(read(row, bytes), read(row, samples)), meaning);
}

/**
 * @type {<Row>(label: string, part: Field<Row, number>, whole: number, tint: "self" | "total" | "calls",
 *   meaning?: string) => Column<Row>}
 */
export function shareColumn(label, part, whole, tint, meaning) {
  return column(label, part, (row) => shareCell(read(row, part), whole, tint), meaning);
}
