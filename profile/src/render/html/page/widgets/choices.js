// The bar above every view: the choices in force, and why any of them does not apply.
import { h, present } from "core/dom.js";
import { formatPeriod } from "core/format.js";
import { isWhole, onlyCode, partOf, periodParam, scopes } from "core/part.js";
import { report } from "core/report.js";
import { rebuild } from "core/router.js";
import { button, paramChoice } from "widgets/controls.js";

/** @typedef {"running" | "waiting" | "both" | "idle" | "bytes" | "live"} TimeKind */

const TIME_KINDS = {
  running: "Running",
  waiting: "Waiting",
  both: "Both",
  idle: "Idle",
  bytes: "Bytes",
  live: "Live bytes",
};
/** A list cuts off the end of a longer name, which is what tells a pool's threads apart. */
const NAME_LENGTH = 32;

/** The kind of time that the URL chooses among a view's, or else its first.
 * @template {TimeKind} Kind
 * @param {URLSearchParams} params
 * @param {Kind[]} kinds
 */
export function timeParam(params, kinds) {
  return kinds.find((kind) => kind === params.get("time")) ?? kinds[0];
}

/**
 * @param {"Thread" | "Scope"} label
 * @param {string} all
 * @param {string[]} names
 * @param {string | null} chosen
 */
function nameChoice(label, all, names, chosen) {
  /** @param {string} name */
  const cut = (name) =>
    name.length > NAME_LENGTH ? `${name.slice(0, 10)}…${name.slice(11 - NAME_LENGTH)}` : name;
  const select = h(
    "select",
    { "aria-label": label, title: chosen ?? false },
    h("option", { value: "" }, all),
  );
  for (const name of names) select.append(h("option", { value: name, title: name }, cut(name)));
  select.value = chosen ?? "";
  select.addEventListener("change", () => rebuild({ [label.toLowerCase()]: select.value }));
  return select;
}

/** @type {(params: URLSearchParams, view: View) => HTMLElement[]} */
export function choiceBar(params, { part, times = [] }) {
  const why = "this view is of the whole run";
  const { refused, thread, scope, threadNames } = part ?? partOf(params, { ...onlyCode(why), code: why });
  const [period, time] = [periodParam(params), /** @type {TimeKind | null} */ (params.get("time"))];
  /** @type {(name: string, reason: string | false | undefined, without: Params) => HTMLElement} */
  const chip = (name, reason, without) =>
    h(
      "span",
      { class: reason ? "chip refused" : "chip" },
      h("span", {}, h("b", {}, name), reason && ` does not apply: ${reason}`),
      button("×", () => rebuild(without), `Clear ${name}`),
    );
  const kinds = Object.fromEntries(times.map((kind) => [kind, TIME_KINDS[kind]]));
  const whyNoTime = times.length > 0 ? "there is no such time here" : "this view has its own kinds of time";
  const whyNot = time === "bytes" || time === "live" ? "only the flame graph has this choice" : whyNoTime;
  return present([
    refused.code
      ? params.has("code") && chip("My code", refused.code, { code: null })
      : paramChoice("Code", params, "code", { all: "All code", mine: "My code" }, { zoom: null }).control,
    paramChoice("Time", params, "time", kinds).control,
    time !== null && !times.includes(time) && chip(TIME_KINDS[time] ?? time, whyNot, { time: null }),
    refused.thread
      ? params.has("thread") && chip(`Thread ${params.get("thread")}`, refused.thread, { thread: null })
      : report.has.threads && nameChoice("Thread", "All threads", threadNames, thread),
    refused.scope
      ? params.has("scope") && chip(`Scope ${params.get("scope")}`, refused.scope, { scope: null })
      : report.has.scopes &&
        nameChoice("Scope", "All scopes", scopes.map(({ name }) => name).sort(), scope?.name ?? null),
    period && chip(formatPeriod(period), refused.stretch, { from: null, to: null }),
  ]);
}

export const OWN_CODE_RULE =
  "Self time and waiting include the libraries and the JDK code that a method calls, but not start-up.";

/** @param {Part} part */
export function sampledRemark(part) {
  return report.has.measuredTimes && !isWhole(part) && "These times are sampled, not measured.";
}
