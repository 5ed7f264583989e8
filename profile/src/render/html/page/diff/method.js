// One method before and after, with its callers and its callees.
import { h } from "core/dom.js";
import { methods, report } from "core/report.js";
import { href } from "core/router.js";
import { groupBy, once, rowsIn } from "core/tables.js";
import { figure, methodHeading, methodParams, section } from "widgets/cells.js";
import { methodParam } from "widgets/shell.js";
import { sortableTable } from "widgets/table.js";
import {
  AS_COUNT,
  AS_TIME,
  differenceCell,
  methodColumn,
  pairColumn,
  pairText,
  verdictCell,
} from "diff/cells.js";
import { figuresToCompare } from "diff/changes.js";
import { compared, comparison } from "diff/comparison.js";
import { countsOfMethod } from "diff/counts.js";

/** @typedef {import("diff/comparison.js").Pair} Pair */
/** @typedef {{ method: Method, calls: Pair, time: Pair }} EdgeChange */

/** @type {() => import("core/edges.js").Edge[][]} */
const edgesOfSides = once(() => comparison.edges.map((table) => rowsIn(table)));

/** @type {(row: import("diff/comparison.js").Compared, role: "Caller" | "Callee") => EdgeChange[]} */
function edgeChanges({ method, figures }, role) {
  const [near, far] = /** @type {("caller" | "callee")[]} */ (
    role === "Caller" ? ["callee", "caller"] : ["caller", "callee"]
  );
  const edges = edgesOfSides().map((side) => side.filter((edge) => edge[near] === method.id));
  return [...groupBy(edges.flat(), (edge) => edge[far] ?? 0)].map(([other, both]) => {
    const sides = edges.map((side) => side.find((edge) => both.includes(edge)));
    const calls = sides.map((side, index) => {
      const atLeast = [method.id, other].some((end) => compared[end].figures.calls[index]?.atLeast);
      return both.some((edge) => edge.calls !== null) ? { value: side?.calls ?? 0, atLeast } : null;
    });
    const time = sides.map((side, index) => {
      const [value, total] = [side?.[`${near}Time`] ?? 0, figures.total[index]];
      return { value, samples: total?.samples ? (total.samples * value) / total.value : null };
    });
    return { method: methods[other], calls, time };
  });
}

/** @type {(row: import("diff/comparison.js").Compared, role: "Caller" | "Callee") => HTMLElement | null} */
function edgeSection(row, role) {
  const rows = edgeChanges(row, role);
  const { times, edgeCalls: counted } = comparison;
  if (rows.length === 0 || !(times || counted)) return null;
  const table = sortableTable({
    label: `${role}s`,
    columns: [
      methodColumn(role),
      counted && pairColumn("Calls", AS_COUNT, (/** @type {EdgeChange} */ edge) => edge.calls),
      times && pairColumn("Time", AS_TIME, (/** @type {EdgeChange} */ edge) => edge.time),
    ],
    rows,
    sort: { key: times ? "time" : "calls", ascending: false },
    firstRows: 12,
  });
  return section(`${role}s`, table);
}

/** @type {(params: URLSearchParams) => View} */
export function changedMethodView(params) {
  const method = methodParam(params);
  const row = compared[method.id];
  const figures = figuresToCompare([row]).map(([key, label, spelling]) =>
    figure(label, pairText(row.figures[key], spelling), differenceCell(row.figures[key], spelling)),
  );
  const [before, after] = row.figures.total.map((side) => side?.value);
  const flame = href("flame", { ...methodParams(method), widths: !after && "before" });
  const crumbs = h(
    "nav",
    "crumbs",
    h("a", { href: href("") }, "← Changes"),
    report.has.stacks &&
      Boolean(before || after) &&
      h("a", { class: "aside", href: flame }, "Flame graph of this method"),
  );
  const element = h(
    "div",
    "page",
    crumbs,
    methodHeading(method),
    h("p", {}, verdictCell(row)),
    h("dl", "figures card totals", ...figures),
    countsOfMethod(method),
    edgeSection(row, "Caller"),
    edgeSection(row, "Callee"),
  );
  return { title: method.label, element };
}
