// The tests, request handlers and named scopes whose counts changed.
import { paramChoice } from "../controls.js";
import { h } from "../dom.js";
import { listing } from "../listing.js";
import { emptyView } from "../widgets.js";
import { comparison } from "./data.js";

/** @typedef {import("./data.js").Spelled} Spelled */

/**
 * @param {string} heading
 * @param {number} index
 * @returns {import("../table.js").Column<Spelled>}
 */
function spelledColumn(heading, index) {
  return {
    key: heading,
    label: heading[0].toUpperCase() + heading.slice(1).replace("%", " %"),
    value: ({ figures }) => (figures[index] ? parseFloat(figures[index].replaceAll(",", "")) || 0 : null),
    cell: ({ figures: { [index]: text } }) =>
      h("span", { class: text.startsWith("+") ? "worse" : text.startsWith("-") && "better" }, text),
  };
}

/**
 * @param {URLSearchParams} params
 * @returns {import("../router.js").View}
 */
export function changedScopesView(params) {
  if (comparison.scopes.length === 0) return emptyView("No scope changed", "Or a profile has no scopes.");
  const titles = comparison.scopes.map(({ title }) => /** @type {[string, string]} */ ([title, title]));
  const { value, control } = paramChoice("Table", params, "table", titles);
  const { title, remark, headings, lines } =
    comparison.scopes[titles.findIndex(([title]) => title === value)];
  /** @param {Spelled} row */
  const nameCell = ({ name }) =>
    h("span", { class: "name", title: name }, h("span", { class: "label" }, name));
  const list = listing(params, {
    label: title,
    noun: ["scope", "scopes"],
    columns: [
      { key: "name", label: "Scope", text: true, value: ({ name }) => name.toLowerCase(), cell: nameCell },
      ...headings.map(spelledColumn),
    ],
    rows: lines,
    text: ({ name }) => name,
    usualSort: headings.includes("change") ? "change" : "calls",
    whyEmpty: "",
    controls: [control],
  });
  return {
    title,
    element: h("div", { class: "page" }, h("h1", {}, title), h("p", { class: "footnote" }, remark), ...list),
  };
}
