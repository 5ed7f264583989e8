// The part of the run that a view is narrowed to: a thread, a scope, a stretch of time, the user's own code.
import { dropDown, paramChoice } from "./controls.js";
import { report } from "./data.js";
import { embedded, h, once } from "./dom.js";
import { formatPeriod } from "./format.js";
import { href, hrefWith, rebuild } from "./router.js";
import { NotInProfile } from "./shell.js";

/** @typedef {[method: number, count: number][]} Counts */
/** @typedef {{ name: string, count: number, calls: Counts, running: number, waiting: number }} Thread */

/**
 * @typedef {object} Scope
 * @property {number} id
 * @property {string} name
 * @property {number} entries
 * @property {number} statements
 * @property {Counts} calls
 * @property {Counts} bytecodes
 * @property {number} running
 * @property {number} waiting
 * @property {number} samples
 */

/**
 * @typedef {object} Part
 * @property {string | null} thread The name of a track in a period, and of a row of threads otherwise.
 * @property {Scope | null} scope Never with a period, as the timeline knows no scopes.
 * @property {import("./tracks.js").Period | null} period
 * @property {boolean} mine Other code is charged to the nearest own frame.
 */

/** @type {() => Thread[]} */
export const threads = once(() => embedded("threads"));

/** @type {() => Scope[]} */
export const scopes = once(() => embedded("scopes"));

/** @param {URLSearchParams} params */
export function periodParam(params) {
  const [from, to] = [Number(params.get("from")), Number(params.get("to"))];
  return report.has.timeline && from < to && Number.isFinite(to - from) ? { from, to } : null;
}

/**
 * @param {URLSearchParams} params
 * @returns {Part}
 */
export function partOf(params) {
  const period = periodParam(params);
  const [thread, scopeName] = [params.get("thread"), period ? null : params.get("scope")];
  const scope = scopeName === null ? null : scopes().find(({ name }) => name === scopeName);
  if (scope === undefined) throw new NotInProfile("scope", scopeName ?? "");
  if (thread !== null && !period && !threads().some(({ name }) => name === thread)) {
    throw new NotInProfile("thread", thread);
  }
  return { thread, scope, period, mine: report.ownCode !== null && params.get("code") === "mine" };
}

/** @param {Part} part */
export function partParams({ thread, scope, period, mine }) {
  return { thread, scope: scope?.name, ...period, code: mine && "mine" };
}

/** @param {Part} part */
export function isWhole({ thread, scope, period, mine }) {
  return thread === null && !scope && !period && !mine;
}

/** @param {URLSearchParams} params */
export function codeChoice(params) {
  /** @type {[string, string][]} */
  const options = [
    ["all", "All code"],
    ["mine", "My code"],
  ];
  return (
    report.ownCode !== null &&
    paramChoice("Code", params, "code", options, { zoom: null, frame: null }).control
  );
}

/** @param {Part} part */
export function scopeChoice({ scope, period }) {
  if (!report.has.scopes || period) return null;
  const names = scopes().map(({ name }) => name);
  return nameChoice("Scope", "The whole run", names.sort(), scope?.name ?? null);
}

/** A list that sets the parameter of its own name.
 * @param {string} label
 * @param {string} all
 * @param {string[]} names
 * @param {string | null} chosen
 */
export function nameChoice(label, all, names, chosen) {
  const options = names.map((name) => /** @type {[string, string]} */ ([name, name]));
  return dropDown(label, [["", all], ...options], chosen ?? "", (name) =>
    rebuild({ [label.toLowerCase()]: name }),
  );
}

/** Says which stretch of time a view shows, and leads out of it.
 * @param {Part} part
 */
export function periodBanner({ period }) {
  if (!period) return null;
  return h(
    "p",
    { class: "banner" },
    h("span", {}, "Only the samples from ", h("b", {}, formatPeriod(period))),
    h("a", { href: href("timeline", period) }, "On the timeline"),
    h("a", { href: hrefWith({ from: null, to: null, thread: null }) }, "The whole run"),
  );
}
