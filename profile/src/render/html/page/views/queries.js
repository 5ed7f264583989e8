// A scope's SQL, statement by statement.
import { h } from "core/dom.js";
import { formatCount } from "core/format.js";
import { embedded, once, rowsIn } from "core/tables.js";
import { measuredCell, ratioCell, section } from "widgets/cells.js";
import { column, countColumn, textColumn } from "widgets/columns.js";
import { sortableTable } from "widgets/table.js";

/**
 * @typedef {{ scope: number, text: string, ping: boolean, count: number, time: number, batches: number, batched: number,
 *   largestBatch: number, sampled: boolean, causes: { name: string, count: number }[] }} Query
 */

/** @type {() => Query[]} */
const queries = once(() => rowsIn(embedded("queries")));

/** @param {Query} query */
function statementCell({ text, ping, sampled, causes }) {
  const lines = causes.map(
    ({ name, count }) => `${sampled ? "About " : ""}${formatCount(count)} from ${name}`,
  );
  const remarks = ping ? ["A pool's ping, not counted among the statements"] : lines;
  return h("div", "statement", h("code", {}, text), ...remarks.map((it) => h("div", "faint", it)));
}

/** @param {import("core/part.js").Scope} scope */
export function scopeQueries({ id, entries }) {
  const rows = queries().filter((it) => it.scope === id);
  if (rows.length === 0) return null;
  const hasBatches = rows.some((it) => it.batches > 0);
  /** @type {(Column<Query> | false)[]} */
  const columns = [
    textColumn("Statement", "text", statementCell),
    countColumn("Count", rows, "count"),
    Boolean(entries) && column("Count / entry", "count", (it) => ratioCell(it.count, entries, false)),
    column("Time", "time", (it) => measuredCell(it.time), "Wall time, until the driver returned"),
    hasBatches &&
      column(
        "Mean batch",
        (it) => (it.batches ? it.batched / it.batches : null),
        (it) => ratioCell(it.batched, it.batches, false),
      ),
    hasBatches && countColumn("Largest batch", rows, (it) => it.largestBatch || null),
  ];
  const label = "SQL statements";
  return section(
    label,
    sortableTable({ label, columns, rows, sort: { key: "count", ascending: false }, firstRows: 8 }),
  );
}
