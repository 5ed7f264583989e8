// Gives each view a URL. Going back shows the view as it was left: sorted, scrolled and focused.
import { byId } from "./dom.js";

/** @typedef {{ title: string, element: HTMLElement }} View */
/** @typedef {Record<string, string | number | false | null | undefined>} Params */

const MAX_KEPT_VIEWS = 12;

/** @type {Map<number, { view: View, hash: string, restore: () => void }>} */
const keptViews = new Map();

/** The history entry on screen. */
const shown = { entry: 0, hash: "", view: /** @type {View | null} */ (null) };

/**
 * @param {string} page
 * @param {Params} params Empty ones are left out.
 */
export function href(page, params = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) {
    if (value || value === 0) query.set(name, String(value));
  }
  return query.size ? `#/${page}?${query}` : `#/${page}`;
}

/** Records a change that the view on screen has made to itself.
 * @param {string} hash
 * @param {"push" | "replace"} how "push" lets Back undo it.
 */
export function remember(hash, how = "replace") {
  if (hash === shown.hash) return;
  if (how === "push") history.pushState((shown.entry = Math.random()), "", hash);
  else history.replaceState(shown.entry, "", hash);
  shown.hash = hash;
}

/** @param {(page: string, params: URLSearchParams) => View} render */
export function startRouter(render) {
  history.scrollRestoration = "manual";
  const show = () => {
    const first = shown.view === null;
    keepShownView();
    if (typeof history.state !== "number") history.replaceState(Math.random(), "");
    const [, page, query] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? ["", "", ""];
    const candidate = keptViews.get(history.state);
    const kept = candidate?.hash === location.hash ? candidate : undefined;
    keptViews.delete(history.state);
    const view = kept?.view ?? render(page, new URLSearchParams(query));
    Object.assign(shown, { entry: history.state, hash: location.hash, view });

    document.title = view.title;
    for (const tab of byId("tabs").children) {
      tab.ariaCurrent = tab.getAttribute("href") === href(page) ? "page" : null;
    }
    const main = byId("view");
    main.replaceChildren(view.element);
    main.scrollTop = 0;
    if (!first) main.focus({ preventScroll: true });
    kept?.restore();
  };
  addEventListener("popstate", show);
  show();
}

function keepShownView() {
  if (!shown.view) return;
  const focused = document.activeElement;
  const scrollers = [byId("view"), ...shown.view.element.querySelectorAll(".viewport")];
  const offsets = scrollers.map((scroller) => scroller.scrollTop);
  const restore = () => {
    scrollers.forEach((scroller, index) => (scroller.scrollTop = offsets[index]));
    if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  };
  keptViews.set(shown.entry, { view: shown.view, hash: shown.hash, restore });
  for (const entry of [...keptViews.keys()].slice(0, -MAX_KEPT_VIEWS)) keptViews.delete(entry);
}

/** A parameter that indexes a list, or `null` when it is absent or out of range.
 * @param {URLSearchParams} params
 * @param {string} name
 * @param {number} length
 */
export function indexParam(params, name, length) {
  const text = params.get(name) ?? "";
  return /^\d+$/.test(text) && Number(text) < length ? Number(text) : null;
}
