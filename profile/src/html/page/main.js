// Starts the report.
import { aboutView } from "./about.js";
import { report } from "./data.js";
import { byId, h } from "./dom.js";
import { excludesView, skippedView } from "./filters.js";
import { flameView } from "./flame.js";
import { formatCount } from "./format.js";
import { methodView } from "./method.js";
import { overview } from "./overview.js";
import { startRouter } from "./router.js";
import { startTheme } from "./theme.js";
import { timelineView } from "./timeline.js";

const VIEWS = new Map([
  ["method", methodView],
  ["flame", flameView],
  ["timeline", timelineView],
  ["excludes", excludesView],
  ["skipped", skippedView],
  ["about", aboutView],
]);

byId("run").textContent = byId("run").title = report.title;
if (report.skipped.length > 0) {
  byId("skipped-tab").append(h("span", { class: "tag" }, formatCount(report.skipped.length)));
}

addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  if (event.key !== "/" || event.target === search || !(search instanceof HTMLInputElement)) return;
  event.preventDefault();
  search.select();
  search.focus();
});

startTheme();
startRouter((page, params) => {
  const { title, element } = (VIEWS.get(page) ?? overview)(params);
  return { title: `${title} · ${report.title}`, element };
});
