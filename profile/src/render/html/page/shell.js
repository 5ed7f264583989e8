// The frame around every view: the tabs, the title, the theme, and the key that leads to the search.
import { methods, report } from "./data.js";
import { byId, fill, h } from "./dom.js";
import { href, indexParam, openView, startRouter } from "./router.js";
import { startTheme } from "./theme.js";
import { emptyView } from "./widgets.js";

/**
 * @typedef {object} Page
 * @property {string} path
 * @property {(params: URLSearchParams) => import("./router.js").View} view
 * @property {string | false} [tab] Its label, if it has one.
 * @property {string | false} [badge]
 * @property {string[]} [shares] Parameters that it hands to the other tabs that share them.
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
  const numbered = methods[indexParam(params, "id", methods.length) ?? -1];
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
    .map((page) => ({
      page,
      link: h("a", {}, page.tab, page.badge && h("span", { class: "tag" }, page.badge)),
    }));
  fill(byId("tabs"), ...tabs.map(({ link }) => link));
  addEventListener("keydown", goToSearch);
  startTheme();
  startRouter((path, params) => {
    const current = pages.find((page) => page.path === path) ?? pages[0];
    for (const { page, link } of tabs) {
      const shared =
        page === current ? [] : (page.shares ?? []).filter((name) => current.shares?.includes(name));
      link.href = href(page.path, Object.fromEntries(shared.map((name) => [name, params.get(name)])));
      link.ariaCurrent = page === current ? "page" : null;
    }
    const { title, element } = viewOf(current, params);
    return { title: `${title} · ${report.title}`, element };
  });
}

/**
 * @param {Page} page
 * @param {URLSearchParams} params
 */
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
}
