// Builds elements. Strings only ever become text nodes, so a name from the profile cannot become markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | false | undefined> | string} attributes Or only its classes.
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(
    typeof attributes === "string" ? { class: attributes } : attributes,
  )) {
    if (typeof value === "string") element.setAttribute(name, value);
  }
  fill(element, ...children);
  return element;
}

/** @type {(element: Element, ...children: Child[]) => void} */
export function fill(element, ...children) {
  element.replaceChildren(...present(children));
}

/**
 * @template Item
 * @param {readonly (Item | false | null | undefined)[]} items
 * @returns {Item[]}
 */
export function present(items) {
  return /** @type {Item[]} */ (
    items.filter((item) => item !== false && item !== null && item !== undefined)
  );
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The report lacks its part "${id}": the file may be cut short.`);
  return element;
}
