// The frame around every view: the tabs, the choices, the title, the theme, and the key that leads to the search.
import { byId, fill, h } from "core/dom.js";
import { methods, report } from "core/report.js";
import { href, openView, startRouter } from "core/router.js";
import { startTheme } from "core/theme.js";
import { emptyView } from "widgets/cells.js";
import { choiceBar } from "widgets/choices.js";

/**
 * @typedef {object} Page
 * @property {string} path
 * @property {(params: URLSearchParams) => View} view
 * @property {string | false} [tab] Its label, if it has one.
 * @property {string | false} [badge]
 */

/** Thrown for a URL that names what this profile lacks, as a bookmark from another run may. */
export class NotInProfile extends Error {
  /**
   * @param {string} kind
   * @param {string} name
   */
  constructor(kind, name) {
    super(`This profile has no ${kind} ${name}.`);
    this.title = `No such ${kind}`;
  }
}

/** The method that a URL names. Its number only tells namesakes apart.
 * @param {URLSearchParams} params
 */
export function methodParam(params) {
  const numbered = methods[Number(params.get("id"))];
  const name = params.get("name") ?? "";
  const method = numbered?.name === name ? numbered : methods.find((method) => method.name === name);
  if (!method) throw new NotInProfile("method", name);
  return method;
}

/** @param {Page[]} pages The first is the home page, and has a search. */
export function startShell(pages) {
  byId("run").textContent = byId("run").title = report.title;
  const tabs = pages
    .filter((page) => page.tab)
    .map((page) => ({ page, link: h("a", {}, page.tab, page.badge && h("span", "tag", page.badge)) }));
  fill(byId("tabs"), ...tabs.map(({ link }) => link));
  addEventListener("keydown", goToSearch);
  startTheme();
  /** @type {View} */
  let view;
  startRouter(
    (path, params) => {
      const current = pages.find((page) => page.path === path) ?? pages[0];
      for (const { page, link } of tabs) link.ariaCurrent = page === current ? "page" : null;
      view = viewOf(current, params);
      return { ...view, title: `${view.title} · ${report.title}` };
    },
    (params) => {
      for (const { page, link } of tabs) link.href = href(page.path);
      if (view) fill(byId("choices"), ...choiceBar(params, view));
    },
  );
}

/** @type {(page: Page, params: URLSearchParams) => View} */
function viewOf(page, params) {
  try {
    return page.view(params);
  } catch (error) {
    if (error instanceof NotInProfile) return emptyView(error.title, error.message);
    throw error;
  }
}

/** A view without a search leads to that of the home page.
 * @param {KeyboardEvent} event
 */
function goToSearch(event) {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  if (!document.querySelector("input[type=search]")) openView(href(""));
  const search = document.querySelector("input[type=search]");
  if (!(search instanceof HTMLInputElement)) return;
  search.select();
  search.focus();
  search.scrollIntoView({ block: "nearest", inline: "nearest" });
}
