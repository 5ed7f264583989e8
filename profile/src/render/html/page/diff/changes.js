// The conclusion, and the methods that changed.
import { h, present } from "core/dom.js";
import { onlyCode, partOf } from "core/part.js";
import { methods } from "core/report.js";
import { figure, methodHref, noteList } from "widgets/cells.js";
import { paramChoice } from "widgets/controls.js";
import { listing } from "widgets/listing.js";
import { AS_BYTES, AS_COUNT, AS_TIME, methodColumn, pairColumn, verdictCell } from "diff/cells.js";
import { compared, comparison } from "diff/comparison.js";

/** @typedef {import("diff/comparison.js").Compared} Compared */
/** @typedef {[key: keyof Compared["figures"], label: string, spelling: import("diff/cells.js").Spelling]} Shown */

/** The figures that these methods have on both sides.
 * @type {(rows: Compared[]) => Shown[]}
 */
export function figuresToCompare(rows) {
  const { calls, times, bytes } = comparison;
  const waits = rows.some(({ figures }) => figures.waiting.some((side) => side?.value));
  /** @type {(Shown | false)[]} */
  const shown = [
    calls && ["calls", "Calls", AS_COUNT],
    rows.some(({ figures }) => figures.bytecodes.every(Boolean)) && ["bytecodes", "Bytecodes", AS_COUNT],
    times && ["self", "Self time", AS_TIME],
    times && ["total", "Total time", AS_TIME],
    times && waits && ["waiting", "Waiting", AS_TIME],
    bytes && ["bytes", "Bytes", AS_BYTES],
  ];
  return present(shown);
}

function conclusionCard() {
  const causes = comparison.causes.map(([method, sentence]) =>
    h("li", {}, sentence, " ", h("a", { href: methodHref(methods[method]) }, "Details")),
  );
  const list = causes.length > 0 && h("ol", {}, ...causes);
  return h("section", "card findings conclusion", h("h1", {}, comparison.headline), list);
}

function sidesCard() {
  const items = comparison.sides.flatMap(([label, command], side) => [
    h("dt", {}, ["Before", "After"][side]),
    h("dd", {}, h("b", {}, label), ` ${command}`),
  ]);
  return h("dl", "terms sides", ...items);
}

function totalFigures() {
  const figures = comparison.totals.map(({ name, figures: [before, after, change, percent] }) => {
    const tone = change.startsWith("+") ? "worse" : "better";
    const detail = change === "0" ? "no change" : h("span", tone, change, percent && ` (${percent})`);
    return figure(
      name[0].toUpperCase() + name.slice(1),
      change === "0" ? after : `${before} → ${after}`,
      detail,
    );
  });
  return figures.length > 0 && h("dl", "figures card totals", ...figures);
}

/** @type {(params: URLSearchParams) => View} */
export function changesView(params) {
  const { value: which, control } = paramChoice("Methods", params, "methods", {
    changed: "Changed",
    all: "All methods",
  });
  const part = partOf(params, onlyCode("a comparison is of whole runs"));
  const rows = compared.filter(
    ({ method, change }) => (change || which === "all") && (!part.mine || method.mine),
  );
  const list = listing(params, {
    label: "Changes",
    noun: ["method", "methods"],
    columns: [
      methodColumn("Method"),
      {
        key: "why",
        label: "What changed",
        meaning: "The largest change first",
        text: true,
        value: ({ change }) => (change ? -change.rank : null),
        cell: verdictCell,
      },
      ...figuresToCompare(rows).map(([key, label, spelling]) =>
        pairColumn(label, spelling, (/** @type {Compared} */ row) => row.figures[key]),
      ),
    ],
    rows,
    text: ({ method }) => method.name,
    usualSort: "why",
    whyEmpty: "No method changed by more than chance.",
    controls: [control],
    remark: comparison.times && "A busy machine changes times too.",
  });
  const opening = [conclusionCard(), sidesCard(), totalFigures(), noteList(comparison.notes)];
  const element = h("div", "page", ...opening, ...list);
  return { title: "Changes", element, part };
}
