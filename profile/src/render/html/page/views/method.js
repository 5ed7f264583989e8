// One method: its figures, its share of the run, its source, its callers and its callees.
import { h } from "core/dom.js";
import { formatBytes, formatShare, formatTime, plural, samplesFor } from "core/format.js";
import { allocationsIn, memoryOf } from "core/memory.js";
import { isWhole, partOf, wholeName } from "core/part.js";
import { methods, packages, report } from "core/report.js";
import { href } from "core/router.js";
import { classLabel, rowsOfAllMethods } from "core/rows.js";
import { chargedMethod, runningIn, samplesUnder, timesOf, under } from "core/samples.js";
import {
  TOO_SHORT,
  WHY_AT_LEAST,
  WHY_COUNTS_AT_LEAST,
  bytesCell,
  callsCell,
  figure,
  footnote,
  kindOf,
  legendKey,
  measuredCell,
  methodHeading,
  methodParams,
  nothing,
  ratioCell,
  timeCell,
} from "widgets/cells.js";
import { pie } from "widgets/charts.js";
import { OWN_CODE_RULE, sampledRemark } from "widgets/choices.js";
import { methodParam } from "widgets/shell.js";
import { averageSelfCell, isTooShort, rowTimeCell } from "views/columns.js";
import { HOW_TO_COUNT_CALLERS, relativesSection } from "views/relatives.js";
import { scopesOfMethod } from "views/scopes.js";
import { sourceSection } from "views/source.js";

/** @type {(params: URLSearchParams) => View} */
export function methodView(params) {
  const method = methodParam(params);
  const part = partOf(params, { code: !method.mine && "this method is not yours" });
  const row = isWhole(part) ? method : rowsOfAllMethods(part)[method.id];
  const { owner } = method;
  const packageName = packages[owner.packageId];
  const flame = href("flame", { ...methodParams(method), ...(!row.total && { time: "waiting" }) });
  const crumbs = h(
    "nav",
    "crumbs",
    h("a", { href: href("") }, "← Overview"),
    packageName !== "" && h("a", { href: href("", { package: packageName }) }, packageName),
    owner.name !== packageName &&
      h("a", { href: href("", { class: classLabel(owner) }) }, owner.name.split(".").at(-1)),
    report.has.stacks &&
      Boolean(row.total || row.totalWaiting) &&
      h("a", { class: "aside", href: flame }, "Flame graph of this method"),
  );
  const running = runningIn(part);
  const relatives = report.has.edges
    ? [relativesSection("Caller", method, row, part), relativesSection("Callee", method, row, part)]
    : [nothing(`This profile has no callers or callees. ${HOW_TO_COUNT_CALLERS}`)];
  const element = h(
    "div",
    "page",
    crumbs,
    methodHeading(method),
    footnote(
      kindOf(method)?.meaning,
      method.atLeast && WHY_AT_LEAST,
      part.mine && OWN_CODE_RULE,
      sampledRemark(part),
    ),
    h(
      "div",
      "card portrait",
      shareOfWhole(row, running, part),
      h("div", {}, methodFigures(row, running, part), isWhole(part) && durations(method)),
    ),
    sourceSection(method, row, part, (params.get("line") ?? "").split(",").map(Number).filter(Boolean)),
    ...relatives,
    report.has.scopes && scopesOfMethod(method),
  );
  return { title: method.label, element, part };
}

/** @type {(row: Row, running: number, part: Part) => HTMLElement} */
function methodFigures(row, running, part) {
  const { calls, bytecodes, self, total, totalWaiting } = row;
  /** @type {(time: number, samples: number | null) => string | false} */
  const basis = (time, samples) =>
    !isTooShort(row, time) &&
    `${formatShare(time, running)} of ${wholeName(part)}` +
      (samples && report.unit !== "samples" ? ` · ${plural(Math.round(samples), "sample")}` : "");
  const own = report.has.stacks ? samplesUnder(methods[row.id], part) : [];
  const building = timesOf(own.filter((it) => it.throwing && chargedMethod(it, part).id === row.id));
  const memory = memoryOf(under(methods[row.id], allocationsIn(part)));
  /** @type {(label: string, key: "bytes" | "live") => Child} */
  const bytes = (label, key) =>
    memory[key] > 0 &&
    figure(
      label,
      bytesCell(memory[key], memory[`${key}Samples`]),
      `${formatBytes(row[key] ?? 0)} of it its own`,
    );
  return h(
    "dl",
    "figures",
    calls !== null &&
      figure(
        "Calls",
        callsCell(calls, row.atLeast),
        `${formatShare(calls, report.totals.calls)} of all calls`,
      ),
    bytecodes !== null &&
      figure(
        "Bytecodes",
        callsCell(bytecodes, row.bytecodesAtLeast, WHY_COUNTS_AT_LEAST),
        !row.atLeast &&
          Boolean(calls) &&
          h("span", {}, ratioCell(bytecodes, calls, row.bytecodesAtLeast), " for each call"),
      ),
    self !== null && figure("Self time", rowTimeCell(row, "self"), basis(self, row.selfSamples)),
    total !== null && figure("Total time", rowTimeCell(row, "total"), basis(total, row.totalSamples)),
    self !== null && Boolean(calls) && figure("Self / call", averageSelfCell(row), "on average"),
    building.running > 0 &&
      figure(
        "Building exceptions",
        timeCell(building.running, building.samples),
        basis(building.running, null),
      ),
    Boolean(totalWaiting) &&
      figure(
        "Total waiting",
        timeCell(totalWaiting, samplesFor(totalWaiting)),
        `${formatTime(row.waiting ?? 0)} of it its own`,
      ),
    bytes("Total bytes", "bytes"),
    bytes("Total live", "live"),
  );
}

/** @param {Method} method */
function durations({ min, p50, p99, max }) {
  const figures = Object.entries({ Minimum: min, p50, p99, Maximum: max }).map(([label, ns]) =>
    figure(label, measuredCell(ns), "wall time of a call"),
  );
  return max !== null && h("dl", "figures", ...figures);
}

/** @type {(row: Row, running: number, part: Part) => HTMLElement} */
function shareOfWhole(row, running, part) {
  const { calls, self, total } = row;
  const byTime = self !== null && total !== null && !isTooShort(row, total);
  const [share, whole] = byTime ? [total, running] : [calls ?? 0, report.totals.calls];
  const own = byTime
    ? [
        { label: "Self", value: self, color: "var(--self)" },
        { label: "Callees", value: Math.max(0, total - self), color: "var(--total)" },
      ]
    : [{ label: "This method", value: share, color: "var(--calls)" }];
  const parts = [...own, { label: "The rest", value: Math.max(0, whole - share), color: "var(--rest)" }];
  const keys = parts.map(({ label, value, color }) =>
    legendKey(
      color,
      label,
      h("b", {}, label === "Self" && isTooShort(row, value) ? TOO_SHORT : formatShare(value, whole)),
    ),
  );
  const chart = pie(parts, formatShare(share, whole), `of ${byTime ? wholeName(part) : "all calls"}`);
  return h("div", "charts", chart, h("div", "legend", ...keys));
}
