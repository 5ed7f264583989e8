// One method: its figures, its share of the run, its callers and its callees.
import { averageSelfCell, rowTimeCell } from "./columns.js";
import { report } from "./data.js";
import { h } from "./dom.js";
import { formatDuration, formatShare, formatTime, plural, samplesBehind, waitingSamples } from "./format.js";
import { classLabel } from "./groups.js";
import { pie } from "./pie.js";
import { calleesSection, callersSection } from "./relatives.js";
import { href, indexParam } from "./router.js";
import { scopesOfMethod } from "./scopes.js";
import { methodParam } from "./shell.js";
import { sourceSection } from "./source.js";
import {
  WHY_AT_LEAST,
  WHY_COUNTS_AT_LEAST,
  callsCell,
  figure,
  kindOf,
  methodHeading,
  nothing,
  ratioCell,
  swatch,
  timeCell,
} from "./widgets.js";

/** @typedef {import("./data.js").Method} Method */

/**
 * @param {URLSearchParams} params
 * @returns {import("./router.js").View}
 */
export function methodView(params) {
  const method = methodParam(params);
  const { owner } = method;
  const packageName = report.packages[owner.packageId];
  const crumbs = h(
    "nav",
    { class: "crumbs" },
    h("a", { href: href("") }, "← Overview"),
    packageName !== "" && h("a", { href: href("", { package: packageName }) }, packageName),
    owner.name !== packageName &&
      h("a", { href: href("", { class: classLabel(owner) }) }, owner.name.split(".").at(-1)),
    report.has.stacks &&
      Boolean(method.total || method.totalWaiting) &&
      h("a", { class: "aside", href: flameHref(method) }, "Flame graph of this method"),
  );
  const remarks = [kindOf(method)?.meaning, method.atLeast && WHY_AT_LEAST].filter(Boolean);
  const relatives = report.has.edges
    ? [callersSection(method), calleesSection(method)]
    : [nothing("This profile has no callers or callees. Record with mode=graph to see them.")];
  const element = h(
    "div",
    { class: "page" },
    crumbs,
    methodHeading(method),
    remarks.length > 0 && h("p", { class: "footnote" }, remarks.join(" ")),
    h(
      "div",
      { class: "card portrait" },
      shareOfRun(method),
      h("div", {}, methodFigures(method), durations(method)),
    ),
    sourceSection(method, indexParam(params, "line", Infinity)),
    ...relatives,
    report.has.scopes && scopesOfMethod(method),
  );
  return { title: method.label, element };
}

/** @param {Method} method */
function flameHref(method) {
  return href("flame", { id: method.id, name: method.name, time: !method.total && "waiting" });
}

/** @param {Method} method */
function methodFigures(method) {
  const { calls, bytecodes, self, total, totalWaiting } = method;
  /**
   * @param {number} time
   * @param {number | null} samples
   */
  const basis = (time, samples) =>
    formatShare(time, report.totals.running) +
    (samples === null || samplesBehind(time, samples) === null || report.unit === "samples"
      ? " of the run"
      : ` · ${plural(samples, "sample")}`);
  return h(
    "dl",
    { class: "figures" },
    calls !== null &&
      figure(
        "Calls",
        callsCell(calls, method.atLeast),
        `${formatShare(calls, report.totals.calls)} of all calls`,
      ),
    bytecodes !== null &&
      figure(
        "Bytecodes",
        callsCell(bytecodes, method.bytecodesAtLeast, WHY_COUNTS_AT_LEAST),
        !method.atLeast &&
          Boolean(calls) &&
          h("span", {}, ratioCell(bytecodes, calls, method.bytecodesAtLeast), " for each call"),
      ),
    self !== null && figure("Self time", rowTimeCell(method, "self"), basis(self, method.selfSamples)),
    total !== null && figure("Total time", rowTimeCell(method, "total"), basis(total, method.totalSamples)),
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
