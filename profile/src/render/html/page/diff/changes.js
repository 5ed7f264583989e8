// The methods that changed, regressions first.
import { h, present } from "core/dom.js";
import { onlyCode, partOf } from "core/part.js";
import { figure, noteList } from "widgets/cells.js";
import { paramChoice } from "widgets/controls.js";
import { listing } from "widgets/listing.js";
import { AS_COUNT, AS_TIME, methodColumn, pairColumn, verdictCell } from "diff/cells.js";
import { compared, comparison } from "diff/comparison.js";

/** @typedef {import("diff/comparison.js").Compared} Compared */
/** @typedef {[key: keyof Compared["figures"], label: string, spelling: import("diff/cells.js").Spelling]} Shown */

/** The figures that these methods have on both sides.
 * @type {(rows: Compared[]) => Shown[]}
 */
export function figuresToCompare(rows) {
  const { calls, times } = comparison;
  const waits = rows.some(({ figures }) => figures.waiting.some((side) => side?.value));
  /** @type {(Shown | false)[]} */
  const shown = [
    calls && ["calls", "Calls", AS_COUNT],
    rows.some(({ figures }) => figures.bytecodes.every(Boolean)) && ["bytecodes", "Bytecodes", AS_COUNT],
    times && ["self", "Self time", AS_TIME],
    times && ["total", "Total time", AS_TIME],
    times && waits && ["waiting", "Waiting", AS_TIME],
  ];
  return present(shown);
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
        meaning: "Regressions first, and of each kind the largest",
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
  const element = h("div", "page", sidesCard(), totalFigures(), noteList(comparison.notes), ...list);
  return { title: "Changes", element, part };
}
