// The findings that open the report.
import { methods, report } from "./data.js";
import { h } from "./dom.js";
import { href } from "./router.js";
import { methodHref } from "./widgets.js";

export function findingList() {
  if (report.findings.length === 0) return null;
  return h(
    "section",
    { class: "findings" },
    h("h2", {}, "Findings"),
    h("ol", { class: "card" }, ...report.findings.map(findingItem)),
  );
}

/** @param {import("./data.js").Finding} finding */
function findingItem({ title, sentence, toProve, method, line, scope, view }) {
  const place = method !== null && methods[method];
  const links = h(
    "span",
    { class: "links" },
    place && h("a", { href: methodHref(place, line) }, line ? `Line ${line} of ${place.label}` : place.label),
    scope !== null && h("a", { href: href("", { scope, sort: "total" }) }, scope),
    view && h("a", { href: href(view[0], view[1]) }, view[2]),
    toProve && h("span", { class: "faint" }, `${toProve}.`),
  );
  return h("li", {}, h("b", {}, `${title}. `), sentence, links);
}
