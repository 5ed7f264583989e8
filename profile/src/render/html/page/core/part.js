// The part of the run that a view is narrowed to: a thread, a scope, a stretch of time, the user's own code.
import { report } from "core/report.js";
import { embedded, once, rowsIn } from "core/tables.js";
import { timeline } from "core/tracks.js";

/** @typedef {Pick<Figures, "calls" | "atLeast" | "waiting">} Sums */
/** @typedef {Sums & { id: number, name: string, count: number, running: number }} Thread */

/**
 * @typedef {Sums & { id: number, name: string, running: number, bytecodes: number, bytecodesAtLeast: boolean,
 *   outside: boolean, hasSlowest: boolean }
 *   & Record<"entries" | "statements" | "bytes" | "p50" | "p99" | "max", number | null>} Scope
 */

/** @typedef {{ part: number, method: number, calls: number, bytecodes: number }} Count In a thread or a scope. */
/** @typedef {Partial<Record<"code" | "thread" | "scope" | "stretch", string | false>>} Refusals Each says why. */

/**
 * @typedef {object} Part
 * @property {string | null} thread The name of a track in a period, and of a row of threads otherwise.
 * @property {Scope | null} scope
 * @property {Period | null} period
 * @property {boolean} mine Time is charged to the user's code, as the text and the findings charge it.
 * @property {boolean} narrowed It is less than all threads and scopes at all times.
 * @property {Refusals} refused The choices that do not apply.
 * @property {string[]} threadNames Those to choose from, the busiest first.
 */

/** @type {Thread[]} */
export const threads = rowsIn(report.threads);

/** @type {Scope[]} */
export const scopes = rowsIn(report.scopes);

/** @type {() => Record<"threads" | "scopes", Count[]>} */
export const counts = once(() => {
  const stored = embedded("counts");
  return { threads: rowsIn(stored.threads), scopes: rowsIn(stored.scopes) };
});

/** @param {URLSearchParams} params */
export function periodParam(params) {
  const [from, to] = [Number(params.get("from")), Number(params.get("to"))];
  return report.has.timeline && from < to && Number.isFinite(to - from) ? { from, to } : null;
}

/**
 * @param {URLSearchParams} params
 * @param {Refusals} refusals What the view cannot show.
 * @returns {Part}
 */
export function partOf(params, refusals = {}, onTimeline = false) {
  const refused = { ...refusals };
  const period = refused.stretch ? null : periodParam(params);
  const busy = threads.filter((it) => it.calls || it.running || it.waiting || report.has.idle);
  const named = period || onTimeline ? timeline().tracks : busy.sort((a, b) => b.running - a.running);
  const threadNames = named.map(({ name }) => name);
  const [thread, scope] = [params.get("thread"), scopes.find(({ name }) => name === params.get("scope"))];
  if (period || onTimeline) refused.scope = "a stretch of time has all scopes";
  if (params.has("scope") && !scope) refused.scope = "this profile has no such scope";
  if (thread !== null && !threadNames.includes(thread))
    refused.thread ||= "it has no figures of its own here";
  if (report.ownCode === null) refused.code = "none was found; --mine names it";
  const chosen = { thread: refused.thread ? null : thread, scope: (!refused.scope && scope) || null, period };
  const mine = !refused.code && params.get("code") === "mine";
  return { ...chosen, narrowed: Object.values(chosen).some(Boolean), mine, refused, threadNames };
}

/** @param {string} why */
export function onlyCode(why) {
  return { thread: why, scope: why, stretch: why };
}

/** @param {Part} part */
export const isWhole = ({ narrowed, mine }) => !narrowed && !mine;

/** What a part's per cents are of.
 * @param {Part} part
 */
export const wholeName = ({ narrowed, mine }) =>
  narrowed ? "the part chosen" : mine ? "my code's time" : "the run";
