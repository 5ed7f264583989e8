// Reads the page's data: blocks of JSON, and in them the tables that html/table.rs packs.
import { byId } from "core/dom.js";

/** @typedef {Record<string, { values: unknown[], asSteps: boolean, cells: string }>} Table By column. */

const [NEGATIVE, NULL, REPEAT] = [1, 2, 3];

/** @param {string} id */
export function embedded(id) {
  return JSON.parse(byId(id).textContent);
}

/** @param {Table[string]} column */
function unpack({ values, asSteps, cells: text }) {
  const cells = [];
  let [kind, magnitude, number] = [NULL, 0, 0];
  for (let at = 0; at < text.length;) {
    let digit = text.charCodeAt(at++) - 63;
    const nextKind = digit & 3;
    let nextMagnitude = (digit & 31) >> 2;
    for (let weight = 8; digit >= 32; weight *= 32) {
      digit = text.charCodeAt(at++) - 63;
      nextMagnitude += (digit & 31) * weight;
    }
    if (nextKind !== REPEAT) [kind, magnitude] = [nextKind, nextMagnitude];
    for (let times = nextKind === REPEAT ? nextMagnitude : 1; times > 0; times--) {
      if (kind !== NULL) number = (asSteps ? number : 0) + (kind === NEGATIVE ? -magnitude : magnitude);
      cells.push(kind === NULL ? null : values.length > 0 ? values[number] : number);
    }
  }
  return cells;
}

/** Each row has the table's fields, and its number as `id`.
 * @param {Table} table
 * @returns {any[]}
 */
export function rowsIn(table = {}) {
  const columns = Object.entries(table).map(([name, column]) => ({ name, cells: unpack(column) }));
  // Copies of one object share a layout, which keeps large tables quick.
  const blank = Object.fromEntries([["id", 0], ...columns.map(({ name }) => [name, null])]);
  return (columns[0]?.cells ?? []).map((_, id) => {
    const row = { ...blank, id };
    for (const { name, cells } of columns) row[name] = cells[id];
    return row;
  });
}

/**
 * @template Value
 * @param {() => Value} compute
 * @returns {() => Value}
 */
export function once(compute) {
  /** @type {Value | undefined} */
  let value;
  return () => (value ??= compute());
}

/** The map's value for a key, which is made on first use.
 * @template Key, Value
 * @param {Map<Key, Value>} map
 * @param {Key} key
 * @param {() => Value} make
 */
export function entry(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return /** @type {Value} */ (map.get(key));
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number | false | null} value
 */
export function sumOf(items, value) {
  return items.reduce((sum, item) => sum + (value(item) || 0), 0);
}

/**
 * @template Item, Key
 * @param {Item[]} items
 * @param {(item: Item) => Key} keyOf
 */
export function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) entry(groups, keyOf(item), () => /** @type {Item[]} */ ([])).push(item);
  return groups;
}
