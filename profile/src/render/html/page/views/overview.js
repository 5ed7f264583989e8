// The flat profile: search it, sort it, group it, and open a group.
import { h } from "core/dom.js";
import { formatTime } from "core/format.js";
import { isWhole, partOf } from "core/part.js";
import { methods, report } from "core/report.js";
import { href } from "core/router.js";
import { classRows, methodRows, packageRows, threadRows } from "core/rows.js";
import { runningIn } from "core/samples.js";
import { footnote, methodLink, nameLink } from "widgets/cells.js";
import { OWN_CODE_RULE, sampledRemark } from "widgets/choices.js";
import { textColumn } from "widgets/columns.js";
import { paramChoice } from "widgets/controls.js";
import { listing } from "widgets/listing.js";
import { figureColumns } from "views/columns.js";
import { headline } from "views/headline.js";
import { openedGroup } from "views/opened-group.js";
import { scopeQueries } from "views/queries.js";
import { scopeFigures } from "views/scopes.js";

/** @typedef {import("views/opened-group.js").Grouping} Grouping */

/** @type {Record<Grouping, { heading: string, noun: [string, string], rows: (part: Part) => Row[] }>} */
const GROUPINGS = {
  method: { heading: "Method", noun: ["method", "methods"], rows: methodRows },
  class: { heading: "Class", noun: ["class", "classes"], rows: classRows },
  package: { heading: "Package", noun: ["package", "packages"], rows: packageRows },
  thread: { heading: "Thread", noun: ["thread", "threads"], rows: threadRows },
};

/** @type {(params: URLSearchParams) => View} */
export function overview(params) {
  const part = partOf(params);
  const opened = openedGroup(params, part);
  /** @param {Grouping} name */
  const label = (name) => (!opened || name in opened.holds) && GROUPINGS[name].heading;
  const [method, thread] = [label("method"), report.has.threads && label("thread")];
  const offered = { method, class: label("class"), package: label("package"), thread };
  const { value: group, control: grouping } = paramChoice("Group by", params, "group", offered);
  // Of methods that were never sampled, the most called come first.
  const rows = GROUPINGS[group]
    .rows(part)
    .filter((row) => opened?.holds[group]?.(row) ?? true)
    .sort((a, b) => (b.calls ?? 0) - (a.calls ?? 0));
  const times = !isWhole(part) || group === "thread" ? report.has.stacks : report.has.times;

  /** @param {Row} row */
  const groupLink = (row) => {
    // The words that found a thread are not those of its methods.
    const view = {
      q: group !== "thread" && params.get("q"),
      sort: params.get("sort"),
      ascending: params.get("ascending"),
    };
    return nameLink(href("", { [group]: row.name, ...view }), row.name, row.label);
  };
  const { heading, noun } = GROUPINGS[group];
  const link = group === "method" ? (/** @type {Row} */ row) => methodLink(methods[row.id]) : groupLink;
  const [toolbar, results] = listing(params, {
    label: "Overview",
    noun,
    columns: [textColumn(heading, "label", link), ...figureColumns(group, rows, times, part)],
    rows,
    text: (row) => row.name,
    usualSort: times ? "self" : report.has.calls || !report.has.bytes ? "calls" : "bytes",
    whyEmpty: whyNoRows(part),
    controls: [grouping],
    remark:
      sampledRemark(part) ||
      (report.has.measuredTimes &&
        group === "thread" &&
        "The measured time is shared out by the threads' samples."),
  });
  const element = h(
    "div",
    "page",
    ...overviewTop(opened, part),
    toolbar,
    part.mine && ownCodeNote(part),
    results,
  );
  return { title: opened?.name ?? part.scope?.name ?? "Overview", element, part };
}

/** @param {Part} part */
function whyNoRows(part) {
  if (!isWhole(part)) return "Nothing was recorded in this part of the run.";
  return `Nothing was recorded: ${report.has.calls ? "no probed method was called" : "no stack was sampled"}.`;
}

/**
 * @param {import("views/opened-group.js").Opened | null} opened
 * @param {Part} part
 */
function overviewTop(opened, part) {
  const { scope, period } = part;
  if (!opened && !scope) return period ? [] : headline(part);
  const [label, target] = opened?.siblings ?? ["All scopes", href("scopes", { scope: null })];
  const back = opened ? opened.name === part.thread && { thread: null } : { scope: null };
  return [
    h("nav", "crumbs", h("a", { href: href("", back || {}) }, "← Overview"), h("a", { href: target }, label)),
    h("h1", {}, opened?.name ?? scope?.name),
    !opened && scope && scopeFigures(scope),
    !opened && scope && scopeQueries(scope),
  ];
}

/** @param {Part} part */
function ownCodeNote(part) {
  const { startUp, elsewhere } = report.totals;
  return footnote(
    `Your code is ${report.ownCode}.`,
    report.has.stacks && `${OWN_CODE_RULE} Per cents are of ${formatTime(runningIn(part))}.`,
    !part.narrowed &&
      startUp + elsewhere > 0 &&
      `Left out: ${formatTime(startUp)} of start-up, and ${formatTime(elsewhere)} with none of your code on the stack.`,
  );
}
