// Buttons, lists to choose from, and the search box.
import { h } from "./dom.js";
import { chosenParam, rebuild, remember } from "./router.js";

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

/** Buttons of which one is pressed.
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {string} selected
 * @param {(value: string) => void} choose
 */
export function choice(label, options, selected, choose) {
  const buttons = options.map(([value, text]) => {
    const option = button(text, () => choose(value));
    option.ariaPressed = String(value === selected);
    return option;
  });
  return h("div", { class: "choice", role: "group", "aria-label": label }, ...buttons);
}

/**
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {string} selected
 * @param {(value: string) => void} choose
 */
export function dropDown(label, options, selected, choose) {
  const select = h("select", { "aria-label": label });
  for (const [value, text] of options) select.append(h("option", { value }, text));
  select.value = selected;
  select.addEventListener("change", () => choose(select.value));
  return select;
}

/** A choice that a parameter of the URL holds. The first option is the usual one.
 * @template {string} Value
 * @param {string} label
 * @param {URLSearchParams} params
 * @param {string} name
 * @param {[value: Value, text: string][]} options
 * @param {import("./router.js").Params} dropped The parameters that make no sense after a change.
 */
export function paramChoice(label, params, name, options, dropped = {}) {
  const value = chosenParam(params, name, options);
  /** @param {string} next */
  const choose = (next) => next !== value && rebuild({ ...dropped, [name]: next !== options[0][0] && next });
  return { value, control: options.length > 1 && choice(label, options, value, choose) };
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
