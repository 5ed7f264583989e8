// The flat profile: search it, sort it, group it, and open a group.
import { overviewColumns } from "./columns.js";
import { classes, matcher, methods, report, sumOf } from "./data.js";
import { fill, h, once } from "./dom.js";
import { formatCount, plural } from "./format.js";
import {
  classRows,
  groupsHaveTotals,
  methodsOfThread,
  packageLabel,
  packageRows,
  threadLabel,
  threadRows,
} from "./groups.js";
import { packageBar, runFigures, runNotes } from "./headline.js";
import { href, indexParam, remember } from "./router.js";
import { sortableTable } from "./table.js";
import { threads } from "./tree.js";
import { choice, methodLink, nameLink, searchBox } from "./widgets.js";

/** @typedef {import("./groups.js").Row} Row */

/**
 * The part of the profile that the overview is narrowed to.
 * @typedef {object} Scope
 * @property {"class" | "package" | "thread"} kind
 * @property {number} id
 * @property {string} name
 * @property {Record<string, () => Row[]>} rows For each grouping that it allows.
 */

/** @type {Record<string, [one: string, many: string]>} */
const GROUP_NOUNS = {
  method: ["Method", "methods"],
  class: ["Class", "classes"],
  package: ["Package", "packages"],
  thread: ["Thread", "threads"],
};

/** @type {Scope["rows"]} */
const WHOLE_RUN = {
  method: () => methods,
  class: classRows,
  package: packageRows,
  ...(report.has.threads && { thread: threadRows }),
};

/**
 * @param {URLSearchParams} params
 * @returns {Scope | null}
 */
function scopeOf(params) {
  const classId = indexParam(params, "class", classes.length);
  if (classId !== null) {
    const method = () => methods.filter(({ owner }) => owner.id === classId);
    return { kind: "class", id: classId, name: classes[classId].name, rows: { method } };
  }
  const id = indexParam(params, "package", report.packages.length);
  if (id !== null) {
    const rows = {
      method: () => methods.filter(({ owner }) => owner.packageId === id),
      class: () => classRows().filter((row) => classes[row.id].packageId === id),
    };
    return { kind: "package", id, name: packageLabel(report.packages[id]), rows };
  }
  const thread = params.has("thread") ? indexParam(params, "thread", threads().length) : null;
  if (thread === null) return null;
  const method = once(() => methodsOfThread(thread));
  return { kind: "thread", id: thread, name: threadLabel(threads()[thread]), rows: { method } };
}

/**
 * @param {string} group
 * @param {boolean} byThread The times come from the samples, even in exact mode.
 */
function columnsFor(group, byThread) {
  return overviewColumns({
    subject: GROUP_NOUNS[group][0],
    link: (row) =>
      group === "method"
        ? methodLink(methods[row.id])
        : nameLink(href("", { [group]: row.id }), row.name, row.label),
    times: byThread ? report.has.stacks : report.has.times,
    totals: group === "method" || (group !== "thread" && groupsHaveTotals),
    durations: group === "method" && !byThread && report.mode === "exact",
    running: byThread ? sumOf(threadRows(), (row) => row.self) : report.totals.running,
  });
}

/**
 * @param {URLSearchParams} params
 * @returns {import("./router.js").View}
 */
export function overview(params) {
  const scope = scopeOf(params);
  const groupings = scope?.rows ?? WHOLE_RUN;
  const groups = Object.keys(groupings);
  const usualSort = report.has.times ? "self" : "calls";
  let group = groups.find((name) => name === params.get("group")) ?? "method";
  let query = params.get("q") ?? "";
  let sort = { key: params.get("sort") ?? usualSort, ascending: params.has("ascending") };
  const status = h("span", { class: "status", role: "status" });
  const results = h("div");

  const url = () =>
    href("", {
      ...(scope && { [scope.kind]: scope.id }),
      group: group !== "method" && group,
      q: query,
      sort: sort.key !== usualSort && sort.key,
      ascending: sort.ascending && 1,
    });

  function showRows() {
    const all = groupings[group]();
    const matches = matcher(query);
    // Of methods that were never sampled, the most called come first.
    const rows = all.filter((row) => matches(row.name)).sort((a, b) => (b.calls ?? 0) - (a.calls ?? 0));
    const byThread = group === "thread" || scope?.kind === "thread";
    const columns = columnsFor(group, byThread);
    const [one, many] = GROUP_NOUNS[group];
    fill(
      status,
      rows.length < all.length && `${formatCount(rows.length)} of `,
      plural(all.length, one.toLowerCase(), many),
      byThread && report.mode === "exact" && " · times by thread are sampled, not measured",
    );
    /** @param {import("./table.js").Sort} next */
    const onSort = (next) => {
      sort = next;
      remember(url());
    };
    const usable = columns.some(({ key }) => key === sort.key) ? sort : { key: usualSort, ascending: false };
    const table = sortableTable({ label: "Overview", columns, rows, sort: usable, onSort });
    const nothing =
      all.length > 0 ? "Nothing matches the search." : "Nothing was recorded: no probed method was called.";
    fill(results, rows.length > 0 ? table : h("p", { class: "card nothing" }, nothing));
  }

  const search = searchBox(query, (text) => {
    query = text;
    remember(url());
    showRows();
  });
  const options = groups.map((name) => /** @type {[string, string]} */ ([name, GROUP_NOUNS[name][0]]));
  const grouping = choice("Group by", options, group, (name) => {
    group = name;
    remember(url(), "push");
    showRows();
  });
  showRows();
  const top = scope ? scopeHeading(scope) : [runFigures(), runNotes(), packageBar()];
  const toolbar = h("div", { class: "toolbar" }, search, groups.length > 1 && grouping, status);
  return { title: scope?.name ?? "Overview", element: h("div", { class: "page" }, ...top, toolbar, results) };
}

/** @param {Scope} scope */
function scopeHeading({ kind, name }) {
  const back = h("a", { href: href("") }, "← Overview");
  const siblings = h("a", { href: href("", { group: kind }) }, `All ${GROUP_NOUNS[kind][1]}`);
  return [h("nav", { class: "crumbs" }, back, siblings), h("h1", {}, name)];
}
