// Where the reader is in a view, beyond what its URL says: scrolling, focus, and what its parts have open.

/**
 * @typedef {object} Place
 * @property {number} left
 * @property {number} top
 * @property {unknown[]} states Of the kept elements, in the document's order.
 * @property {number[] | null} focus The way from the body to the focused element, as numbers of children.
 */

/** @type {WeakMap<Element, { save: () => unknown, restore: (state: any) => void }>} */
const keepers = new WeakMap();

/** Following a link may have taken the focus away by the time that the router hears of it.
 * @type {Element | null}
 */
let lastFocused = null;
addEventListener("focusin", () => (lastFocused = document.activeElement));

/** Gives an element's state to its counterpart, when Back builds the view again.
 * @template State
 * @param {HTMLElement} element
 * @param {() => State} save
 * @param {(state: State) => void} restore
 */
export function keep(element, save, restore) {
  element.dataset.kept = "";
  keepers.set(element, { save, restore });
}

/** @param {HTMLElement} main */
function keepersIn(main) {
  return [...main.querySelectorAll("[data-kept]")].map((element) => keepers.get(element));
}

/** @type {(main: HTMLElement) => Place} */
export function placeIn(main) {
  const states = keepersIn(main).map((keeper) => keeper?.save());
  const focus = lastFocused?.isConnected ? wayTo(lastFocused) : null;
  return { left: main.scrollLeft, top: main.scrollTop, states, focus };
}

/** @type {(element: Element) => number[]} */
function wayTo(element) {
  const parent = element.parentElement;
  if (element === document.body || !parent) return [];
  return [...wayTo(parent), [...parent.children].indexOf(element)];
}

/** @type {(main: HTMLElement, place: Place) => void} */
export function returnTo(main, { left, top, states, focus }) {
  keepersIn(main).forEach((keeper, index) => index in states && keeper?.restore(states[index]));
  main.scrollTo(left, top);
  /** @type {Element | undefined} */
  let element = document.body;
  for (const index of focus ?? []) element = element?.children[index];
  if (element instanceof HTMLElement) element.focus({ preventScroll: true });
}
