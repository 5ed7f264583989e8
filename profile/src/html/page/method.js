// One method: its figures, its share of the run, its callers and its callees.
import { averageSelfCell } from "./columns.js";
import { methods, report } from "./data.js";
import { h } from "./dom.js";
import { formatDuration, formatShare, formatTime, plural, waitingSamples } from "./format.js";
import { pie } from "./pie.js";
import { calleesSection, callersSection } from "./relatives.js";
import { href, indexParam } from "./router.js";
import { KINDS, WHY_AT_LEAST, callsCell, emptyView, figure, swatch, timeCell } from "./widgets.js";

/** @typedef {import("./data.js").Method} Method */

/** @param {URLSearchParams} params */
function findMethod(params) {
  const numbered = methods[indexParam(params, "id", methods.length) ?? -1];
  const name = params.get("name");
  return name === null || numbered?.name === name ? numbered : methods.find((method) => method.name === name);
}

/**
 * @param {URLSearchParams} params
 * @returns {import("./router.js").View}
 */
export function methodView(params) {
  const method = findMethod(params);
  if (!method)
    return emptyView("No such method", `This profile has no ${params.get("name") ?? "such method"}.`);
  const { owner } = method;
  const packageName = report.packages[owner.packageId];
  const crumbs = h(
    "nav",
    { class: "crumbs" },
    h("a", { href: href("") }, "← Overview"),
    packageName !== "" && h("a", { href: href("", { package: owner.packageId }) }, packageName),
    owner.name !== packageName &&
      h("a", { href: href("", { class: owner.id }) }, owner.name.split(".").at(-1)),
    report.has.stacks &&
      Boolean(method.total || method.totalWaiting) &&
      h("a", { class: "aside", href: flameHref(method) }, "Flame graph of this method"),
  );
  const prefix = method.name.slice(0, method.name.length - method.label.length);
  const remarks = [KINDS[method.kind]?.meaning, method.atLeast && WHY_AT_LEAST].filter(Boolean);
  const relatives = report.has.edges
    ? [callersSection(method), calleesSection(method)]
    : [
        h(
          "p",
          { class: "card nothing" },
          "This profile has no callers or callees. Record with mode=graph to see them.",
        ),
      ];
  const element = h(
    "div",
    { class: "page" },
    crumbs,
    h("h1", {}, h("span", { class: "prefix" }, prefix), method.label),
    remarks.length > 0 && h("p", { class: "footnote" }, remarks.join(" ")),
    h(
      "div",
      { class: "card portrait" },
      shareOfRun(method),
      h("div", {}, methodFigures(method), durations(method)),
    ),
    ...relatives,
  );
  return { title: method.label, element };
}

/** @param {Method} method */
function flameHref(method) {
  return href("flame", { root: method.id, time: !method.total && "waiting" });
}

/** @param {Method} method */
function methodFigures(method) {
  const { calls, self, total, totalWaiting } = method;
  /**
   * @param {number} time
   * @param {number | null} samples
   */
  const basis = (time, samples) =>
    formatShare(time, report.totals.running) +
    (samples === null || report.unit === "samples" ? " of the run" : ` · ${plural(samples, "sample")}`);
  return h(
    "dl",
    { class: "figures" },
    calls !== null &&
      figure(
        "Calls",
        callsCell(calls, method.atLeast),
        `${formatShare(calls, report.totals.calls)} of all calls`,
      ),
    self !== null && figure("Self time", timeCell(self, method.selfSamples), basis(self, method.selfSamples)),
    total !== null &&
      figure("Total time", timeCell(total, method.totalSamples), basis(total, method.totalSamples)),
    self !== null && Boolean(calls) && figure("Self / call", averageSelfCell(method), "on average"),
    totalWaiting !== null &&
      totalWaiting > 0 &&
      figure(
        "Total waiting",
        timeCell(totalWaiting, waitingSamples(totalWaiting)),
        `${formatTime(method.waiting ?? 0)} in its own code`,
      ),
  );
}

/** @param {Method} method */
function durations(method) {
  if (!method.durations) return null;
  const labels = ["Minimum", "p50", "p99", "Maximum"];
  const figures = method.durations.map((ns, index) =>
    figure(labels[index], formatDuration(ns), "wall time of a call"),
  );
  return h("dl", { class: "figures" }, ...figures);
}

/** @param {Method} method */
function shareOfRun({ calls, self, total }) {
  const byTime = self !== null && total !== null;
  const [share, whole] = byTime ? [total, report.totals.running] : [calls ?? 0, report.totals.calls];
  const own = byTime
    ? [
        { label: "This method", value: self, color: "var(--self)" },
        { label: "Its callees", value: Math.max(0, total - self), color: "var(--total)" },
      ]
    : [{ label: "This method", value: share, color: "var(--calls)" }];
  const parts = [
    ...own,
    { label: "Rest of the run", value: Math.max(0, whole - share), color: "var(--rest)" },
  ];
  const keys = parts.map(({ label, value, color }) =>
    h("span", {}, swatch(color), label, h("b", {}, formatShare(value, whole))),
  );
  const chart = pie(parts, formatShare(share, whole), byTime ? "of the run" : "of all calls");
  return h("div", { class: "charts" }, chart, h("div", { class: "legend" }, ...keys));
}
