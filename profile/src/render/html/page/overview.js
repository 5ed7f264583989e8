// The flat profile: search it, sort it, group it, and open a group.
import { overviewColumns } from "./columns.js";
import { paramChoice } from "./controls.js";
import { methods, report, sumOf } from "./data.js";
import { h } from "./dom.js";
import { findingList } from "./findings.js";
import { formatShare } from "./format.js";
import { classRows, groupsHaveTotals, hasCalls, methodRows, packageRows, threadRows } from "./groups.js";
import { firstNotes, jvmList, packageBar, runFigures } from "./headline.js";
import { listing } from "./listing.js";
import { openedGroup } from "./opened-group.js";
import { codeChoice, isWhole, partOf, partParams, periodBanner, scopeChoice } from "./part.js";
import { href } from "./router.js";
import { scopeFigures } from "./scopes.js";
import { weigh } from "./weights.js";
import { methodLink, nameLink } from "./widgets.js";

/** @typedef {import("./groups.js").Row} Row */
/** @typedef {import("./part.js").Part} Part */
/** @typedef {import("./opened-group.js").Grouping} Grouping */

/** @type {Record<Grouping, { heading: string, noun: [string, string], rows: (part: Part) => Row[] }>} */
const GROUPINGS = {
  method: { heading: "Method", noun: ["method", "methods"], rows: methodRows },
  class: { heading: "Class", noun: ["class", "classes"], rows: classRows },
  package: { heading: "Package", noun: ["package", "packages"], rows: packageRows },
  thread: { heading: "Thread", noun: ["thread", "threads"], rows: threadRows },
};

/**
 * @param {URLSearchParams} params
 * @returns {import("./router.js").View}
 */
export function overview(params) {
  const part = partOf(params);
  const opened = openedGroup(params, part);
  const offered = /** @type {Grouping[]} */ (Object.keys(opened?.holds ?? GROUPINGS))
    .filter((name) => name !== "thread" || report.has.threads)
    .map((name) => /** @type {[Grouping, string]} */ ([name, GROUPINGS[name].heading]));
  const { value: group, control: grouping } = paramChoice("Group by", params, "group", offered);
  // Of methods that were never sampled, the most called come first.
  const rows = GROUPINGS[group]
    .rows(part)
    .filter((row) => opened?.holds[group]?.(row) ?? true)
    .sort((a, b) => (b.calls ?? 0) - (a.calls ?? 0));
  const sampled = !isWhole(part);
  const running = sampled ? weigh(part).running : report.totals.running;
  const times = sampled || group === "thread" ? report.has.stacks : report.has.times;

  /** @param {Row} row */
  const groupLink = (row) => {
    // The words that found a thread are not those of its methods.
    const view = {
      q: group !== "thread" && params.get("q"),
      sort: params.get("sort"),
      ascending: params.get("ascending"),
    };
    return nameLink(href("", { ...partParams(part), [group]: row.name, ...view }), row.name, row.label);
  };
  const columns = overviewColumns({
    subject: GROUPINGS[group].heading,
    link: group === "method" ? (row) => methodLink(methods[row.id]) : groupLink,
    rows,
    calls: hasCalls(part) && !(group === "thread" && part.scope),
    times,
    totals: group === "method" || (group !== "thread" && groupsHaveTotals),
    durations: group === "method" && !sampled && report.has.measuredTimes,
    running,
    part,
  });
  const [toolbar, results] = listing(params, {
    label: "Overview",
    noun: GROUPINGS[group].noun,
    columns,
    rows,
    text: (row) => row.name,
    usualSort: times ? "self" : "calls",
    whyEmpty: whyNoRows(part),
    controls: [codeChoice(params), grouping, scopeChoice(part)],
    remark: report.has.measuredTimes && measuredRemark(sampled, group),
  });
  const charged =
    part.mine && !opened && running > 0
      ? formatShare(
          sumOf(rows, (row) => row.self),
          running,
        )
      : null;
  const element = h(
    "div",
    { class: "page" },
    ...overviewTop(opened, part),
    toolbar,
    part.mine && ownCodeNote(charged),
    results,
  );
  return { title: opened?.name ?? part.scope?.name ?? "Overview", element };
}

/**
 * @param {boolean} sampled
 * @param {Grouping} group
 */
function measuredRemark(sampled, group) {
  if (sampled) return "these times are sampled, not measured";
  return group === "thread" && "the measured time is shared out by the threads' samples";
}

/** @param {Part} part */
function whyNoRows(part) {
  if (!isWhole(part)) return "Nothing was recorded in this part of the run.";
  return `Nothing was recorded: ${report.has.calls ? "no probed method was called" : "no stack was sampled"}.`;
}

/**
 * @param {import("./opened-group.js").Opened | null} opened
 * @param {Part} part
 */
function overviewTop(opened, part) {
  const { scope, period } = part;
  if (!opened && !scope) {
    return period
      ? [periodBanner(part)]
      : [findingList(), runFigures(), firstNotes(), jvmList(), packageBar()];
  }
  const [label, target] = opened?.siblings ?? ["All scopes", href("scopes")];
  const home = h("a", { href: href("", opened ? { ...partParams(part), thread: null } : {}) }, "← Overview");
  return [
    h("nav", { class: "crumbs" }, home, h("a", { href: target }, label)),
    h("h1", {}, opened?.name ?? scope?.name),
    periodBanner(part),
    !opened && scope && scopeFigures(scope),
  ];
}

/** @param {string | null} charged The share of the running time that has an own frame. */
function ownCodeNote(charged) {
  const rule =
    report.has.stacks && " Self time and waiting include the libraries and the JDK code that a method calls.";
  return h(
    "p",
    { class: "footnote" },
    `Your code is ${report.ownCode}.`,
    rule,
    charged && ` The rows hold ${charged} of the running time.`,
  );
}
