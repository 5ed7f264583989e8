// Gives each view a URL. Going back shows the view as it was left: sorted, scrolled and focused.
import { byId } from "core/dom.js";
import { placeIn, returnTo } from "core/place.js";

/**
 * @typedef {object} View
 * @property {string} title
 * @property {HTMLElement} element
 * @property {Part} [part] Without one, it shows the whole run whatever is chosen.
 * @property {("running" | "waiting" | "both" | "idle" | "bytes" | "live")[]} [times] The measures that it can show.
 */

/** @typedef {Record<string, string | number | boolean | null | undefined>} Params */

/** These parameters go along from view to view, unless a link sets them. */
export const NO_CHOICES = { code: null, time: null, thread: null, scope: null, from: null, to: null };

/** By history entry.
 * @type {Map<number, { hash: string, place: import("core/place.js").Place }>}
 */
const places = new Map();

/** The history entry on screen; 0 before the first. */
const shown = { entry: 0, hash: "" };

/** @type {(page: string, params: URLSearchParams) => View} */
let renderView;
/** @type {(params: URLSearchParams) => void} */
let showChoices;

/**
 * @param {string} page
 * @param {Params} params Empty ones are left out.
 */
export function href(page, params = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries({ ...choicesInForce(), ...params })) {
    if (value || value === 0) query.set(name, value === true ? "1" : String(value));
  }
  return query.size ? `#/${page}?${query}` : `#/${page}`;
}

function choicesInForce() {
  return Object.fromEntries([...parseHash(shown.hash).params].filter(([name]) => name in NO_CHOICES));
}

/** The URL on screen, with some parameters changed.
 * @param {Params} changes
 */
export function hrefWith(changes) {
  const { page, params } = parseHash(shown.hash);
  return href(page, { ...Object.fromEntries(params), ...changes });
}

/** @param {string} hash */
function parseHash(hash) {
  const [, page, query] = /^#?\/?([^?]*)\??(.*)$/s.exec(hash) ?? ["", "", ""];
  return { page, params: new URLSearchParams(query) };
}

/** Records a change that the view on screen makes to itself.
 * @param {Params} changes
 * @param {"push" | "replace"} how "push" lets Back undo it, and must come before the change is shown.
 */
export function remember(changes, how = "replace") {
  const hash = hrefWith(changes);
  if (hash === shown.hash) return;
  if (how === "push") {
    leave();
    history.pushState((shown.entry = Math.random()), "", hash);
  } else {
    history.replaceState(shown.entry, "", hash);
  }
  shown.hash = hash;
  if (Object.keys(changes).some((name) => name in NO_CHOICES)) showChoices(parseHash(hash).params);
}

/** Builds the view again with other parameters. The control that asked for it keeps the focus.
 * @param {Params} changes
 */
export function rebuild(changes) {
  const main = byId("view");
  const { scrollLeft, scrollTop } = main;
  const label = CSS.escape(document.activeElement?.closest("[aria-label]")?.ariaLabel ?? "");
  remember(changes, "push");
  draw();
  main.scrollTo(scrollLeft, scrollTop);
  const control = document.querySelector(
    `select[aria-label="${label}"], [aria-label="${label}"] > [aria-pressed=true]`,
  );
  (control instanceof HTMLElement ? control : main).focus({ preventScroll: true });
}

/** Like following a link, but the view is there on return.
 * @param {string} hash
 */
export function openView(hash) {
  history.pushState(null, "", hash);
  arrive();
}

/** @type {(render: typeof renderView, onChoices: typeof showChoices) => void} */
export function startRouter(render, onChoices) {
  [renderView, showChoices] = [render, onChoices];
  history.scrollRestoration = "manual";
  addEventListener("popstate", arrive);
  arrive();
}

function leave() {
  places.set(shown.entry, { hash: shown.hash, place: placeIn(byId("view")) });
}

function arrive() {
  const main = byId("view");
  const first = shown.entry === 0;
  if (!first) leave();
  if (typeof history.state !== "number") history.replaceState(Math.random(), "");
  Object.assign(shown, { entry: history.state, hash: location.hash });
  draw();
  main.scrollTo(0, 0);
  if (!first) main.focus({ preventScroll: true });
  const known = places.get(shown.entry);
  if (known?.hash === shown.hash) returnTo(main, known.place);
  else main.querySelector("[aria-current=location]")?.scrollIntoView({ block: "nearest" });
}

function draw() {
  const { page, params } = parseHash(shown.hash);
  const { title, element } = renderView(page, params);
  document.title = title;
  byId("view").replaceChildren(element);
  showChoices(params);
}
