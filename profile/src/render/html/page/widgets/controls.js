// Buttons, choices, and the search box.
import { h } from "core/dom.js";
import { rebuild, remember } from "core/router.js";

/**
 * @param {string} label
 * @param {() => void} action
 * @param {string} [description] For a button whose label is only a sign.
 */
export function button(label, action, description) {
  const element = h("button", { type: "button", "aria-label": description, title: description }, label);
  element.addEventListener("click", action);
  return element;
}

/** Buttons of which one is pressed, as a parameter of the URL says. The first option is the usual one.
 * @template {string} Value
 * @param {string} label
 * @param {URLSearchParams} params
 * @param {string} name
 * @param {Partial<Record<Value, string | false>>} offered Their labels.
 * @param {Params} dropped The parameters that make no sense after a change.
 */
export function paramChoice(label, params, name, offered, dropped = {}) {
  const options = /** @type {[Value, string][]} */ (Object.entries(offered).filter(([, text]) => text));
  const [value] = options.find(([option]) => option === params.get(name)) ?? options[0] ?? [];
  const buttons = options.map(([option, text], index) => {
    const element = button(
      text,
      () => option !== value && rebuild({ ...dropped, [name]: index > 0 && option }),
    );
    element.ariaPressed = String(option === value);
    return element;
  });
  const control =
    options.length > 1 && h("div", { class: "choice", role: "group", "aria-label": label }, ...buttons);
  return { value, control };
}

/**
 * @param {string} query
 * @param {(query: string) => void} search
 * @param {(step: number) => void} toResult Enter and ↓ step forwards; ↑ and Shift+Enter backwards.
 */
export function searchBox(query, search, toResult) {
  const input = h("input", { type: "search", placeholder: "Search  ( / )", "aria-label": "Search" });
  input.spellcheck = false;
  input.value = query;
  input.addEventListener("input", () => {
    remember({ q: input.value });
    search(input.value);
  });
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || !["Enter", "ArrowDown", "ArrowUp"].includes(event.key)) return;
    event.preventDefault();
    toResult(event.key === "ArrowUp" || event.shiftKey ? -1 : 1);
  });
  return input;
}
