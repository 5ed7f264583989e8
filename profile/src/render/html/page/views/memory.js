// Who allocates the bytes, and which of them survive: by line, by method or by type.
import { sourceTextAt } from "core/code.js";
import { h } from "core/dom.js";
import { formatBytes, formatCount } from "core/format.js";
import { allocationsIn, allocatorsOf, kindsOf, memoryOf } from "core/memory.js";
import { partOf } from "core/part.js";
import { report } from "core/report.js";
import { href, hrefWith } from "core/router.js";
import { groupBy } from "core/tables.js";
import { bytesCell, emptyView, footnote, nameLink } from "widgets/cells.js";
import { bytesColumn, column, shareColumn, textColumn } from "widgets/columns.js";
import { paramChoice } from "widgets/controls.js";
import { listing } from "widgets/listing.js";
import { chip } from "views/line-times.js";
import { WHERE_COLUMN } from "views/lines.js";

/** @typedef {import("core/memory.js").Allocation} Allocation */
/** @typedef {import("core/memory.js").Memory} Memory */

/** What a line allocates is named from this share of its bytes. */
const LEAST_SHARE = 0.1;

/** @type {(allocations: Allocation[], part: Part) => HTMLElement[]} */
export function allocationChips(allocations, part) {
  const least = Math.max(1, LEAST_SHARE * memoryOf(allocations).bytes);
  return kindsOf(allocations, part)
    .filter(({ bytes }) => bytes >= least)
    .map((it) => chip("new", `${it.name} `, h("b", {}, bytesCell(it.bytes, it.bytesSamples))));
}

/** @type {(whole: number) => (Column<Memory> | false)[]} */
const figureColumns = (whole) => [
  bytesColumn("Bytes", "bytes", "bytesSamples"),
  shareColumn("Bytes %", "bytes", whole, "self"),
  column("Objects", "objects", (it) => formatCount(Number(it.objects.toPrecision(3))), "Estimated"),
  report.has.live && bytesColumn("Live", "live", "liveSamples"),
];

/** @param {Allocation[]} allocations */
function byType(allocations) {
  const types = [...groupBy(allocations, ({ type }) => type)];
  const rows = types.map(([name, group]) => ({ name, ...memoryOf(group) }));
  /** @param {{ name: string }} row */
  const link = ({ name }) =>
    nameLink(hrefWith({ group: null, q: null, type: name }), name, name.slice(name.lastIndexOf(".") + 1));
  const columns = [textColumn("Type", "name", link), ...figureColumns(memoryOf(allocations).bytes)];
  return { rows, columns, text: (/** @type {{ name: string }} */ { name }) => name };
}

/** @type {(allocations: Allocation[], part: Part, by: "line" | "method") => any} */
function byPlace(allocations, part, by) {
  const rows = allocatorsOf(allocations, part, by).map((it) => ({
    ...it,
    ...memoryOf(it.own),
    total: memoryOf(it.all),
    what: kindsOf(it.own, part)[0]?.name ?? "",
  }));
  /** @typedef {(typeof rows)[number]} Row */
  /** @type {(Column<Row> | false)[]} */
  const columns = [
    WHERE_COLUMN,
    textColumn("Largest part", "what"),
    ...figureColumns(memoryOf(allocations).bytes),
    bytesColumn(
      "Total bytes",
      (it) => it.total.bytes,
      (it) => it.total.bytesSamples,
    ),
  ];
  /** @param {Row} it */
  const text = (it) => `${it.method.name}:${it.line} ${it.what} ${sourceTextAt(it) ?? ""}`;
  return { rows, columns, text };
}

/** @type {(params: URLSearchParams) => View} */
export function memoryView(params) {
  if (!report.has.bytes) return emptyView("No bytes", "Allocations were not sampled.");
  const [part, type] = [partOf(params, { stretch: "the timeline knows no bytes" }), params.get("type")];
  const groups = { line: "Line", method: "Method", type: "Type" };
  const { value: by, control } = paramChoice("Group by", params, "group", groups, { type: null });
  const allocations = allocationsIn(part).filter((it) => (type ?? it.type) === it.type);
  const table = listing(params, {
    label: "Memory",
    noun: [by, `${by}s`],
    ...(by === "type" ? byType(allocations) : byPlace(allocations, part, by)),
    usualSort: "bytes",
    whyEmpty: "No allocation was sampled.",
    controls: [
      control,
      type !== null
        ? h("a", { href: hrefWith({ type: null }) }, "All types")
        : h("a", { href: href("flame", { time: "bytes" }) }, "Flame graph of bytes"),
    ],
    remark: formatBytes(memoryOf(allocations).bytes) + (type ? ` of ${type}` : ""),
  });
  const charged = part.mine ? "libraries and the JDK allocate" : "the JDK allocates";
  const remarks = footnote(
    `Estimated from samples. What ${charged} is charged to the line that called for it.`,
  );
  return { title: "Memory", element: h("div", "page", remarks, ...table), part };
}
