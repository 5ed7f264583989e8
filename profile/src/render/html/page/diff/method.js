// One method before and after, with its callers and its callees.
import { methods, report } from "../data.js";
import { h } from "../dom.js";
import { href } from "../router.js";
import { methodParam } from "../shell.js";
import { sortableTable } from "../table.js";
import { figure, methodHeading } from "../widgets.js";
import {
  AS_COUNT,
  AS_TIME,
  differenceCell,
  methodColumn,
  pairColumn,
  pairText,
  verdictCell,
} from "./cells.js";
import { figuresToCompare } from "./changes.js";
import { countsOfMethod } from "./counts.js";
import { compared, comparison } from "./data.js";

/** @typedef {import("./data.js").Pair} Pair */
/** @typedef {{ other: import("../data.js").Method, calls: Pair, time: Pair }} EdgeChange */

/**
 * @param {import("./data.js").Compared} row
 * @param {"Caller" | "Callee"} role
 * @returns {EdgeChange[]}
 */
function edgeChanges({ method, figures }, role) {
  const near = role === "Caller" ? 1 : 0;
  return comparison.edges.list
    .filter(([ends]) => ends[near] === method.id)
    .map(([ends, sides]) => {
      const isCounted = sides.some((side) => side && side[0] !== null);
      const calls = sides.map((side, index) => {
        const atLeast = ends.some((end) => compared[end].figures.calls[index]?.atLeast);
        return isCounted ? { value: side?.[0] ?? 0, atLeast } : null;
      });
      const time = sides.map((side, index) => {
        const [value, total] = [side?.[role === "Caller" ? 1 : 2] ?? 0, figures.total[index]];
        return { value, samples: total?.samples ? (total.samples * value) / total.value : null };
      });
      return { other: methods[ends[1 - near]], calls, time };
    });
}

/**
 * @param {import("./data.js").Compared} row
 * @param {"Caller" | "Callee"} role
 */
function edgeSection(row, role) {
  const rows = edgeChanges(row, role);
  const { times, edges } = comparison;
  if (rows.length === 0 || !(times || edges.counted)) return null;
  const table = sortableTable({
    label: `${role}s`,
    columns: [
      methodColumn(role, (/** @type {EdgeChange} */ edge) => edge.other),
      edges.counted && pairColumn("calls", "Calls", AS_COUNT, (/** @type {EdgeChange} */ edge) => edge.calls),
      times && pairColumn("time", "Time", AS_TIME, (/** @type {EdgeChange} */ edge) => edge.time),
    ],
    rows,
    sort: { key: times ? "time" : "calls", ascending: false },
    firstRows: 12,
  });
  return h("section", {}, h("h2", {}, `${role}s`), table);
}

/**
 * @param {URLSearchParams} params
 * @returns {import("../router.js").View}
 */
export function changedMethodView(params) {
  const method = methodParam(params);
  const row = compared[method.id];
  const figures = figuresToCompare([row]).map(([key, label, spelling]) =>
    figure(label, pairText(row.figures[key], spelling), differenceCell(row.figures[key], spelling)),
  );
  const [before, after] = row.figures.total.map((side) => side?.value);
  const flame = href("flame", { id: method.id, name: method.name, widths: !after && "before" });
  const crumbs = h(
    "nav",
    { class: "crumbs" },
    h("a", { href: href("") }, "← Changes"),
    report.has.stacks &&
      Boolean(before || after) &&
      h("a", { class: "aside", href: flame }, "Flame graph of this method"),
  );
  const element = h(
    "div",
    { class: "page" },
    crumbs,
    methodHeading(method),
    h("p", {}, verdictCell(row)),
    h("dl", { class: "figures card totals" }, ...figures),
    countsOfMethod(method),
    edgeSection(row, "Caller"),
    edgeSection(row, "Callee"),
  );
  return { title: method.label, element };
}
