// The tests, request handlers and named scopes whose counts changed.
import { h } from "core/dom.js";
import { emptyView, footnote, plainName } from "widgets/cells.js";
import { textColumn } from "widgets/columns.js";
import { paramChoice } from "widgets/controls.js";
import { listing } from "widgets/listing.js";
import { comparison } from "diff/comparison.js";

/** @typedef {import("diff/comparison.js").Spelled} Spelled */

/** @type {(heading: string, index: number) => Column<Spelled>} */
function spelledColumn(heading, index) {
  return {
    key: heading,
    label: heading[0].toUpperCase() + heading.slice(1).replace("%", " %"),
    value: ({ figures }) => (figures[index] ? parseFloat(figures[index].replaceAll(",", "")) || 0 : null),
    cell: ({ figures: { [index]: text } }) =>
      h("span", { class: text.startsWith("+") ? "worse" : text.startsWith("-") && "better" }, text),
  };
}

/** @type {(params: URLSearchParams) => View} */
export function changedScopesView(params) {
  if (comparison.scopes.length === 0) return emptyView("No scope changed", "Or a profile has no scopes.");
  const titles = Object.fromEntries(comparison.scopes.map(({ title }) => [title, title]));
  const { value, control } = paramChoice("Table", params, "table", titles);
  const [{ title, remark, headings, lines }] = comparison.scopes.filter(({ title }) => title === value);
  const list = listing(params, {
    label: title,
    noun: ["scope", "scopes"],
    columns: [textColumn("Scope", "name", ({ name }) => plainName(name)), ...headings.map(spelledColumn)],
    rows: lines,
    text: ({ name }) => name,
    usualSort: headings.includes("change") ? "change" : "calls",
    whyEmpty: "",
    controls: [control],
  });
  return { title, element: h("div", "page", h("h1", {}, title), footnote(remark), ...list) };
}
