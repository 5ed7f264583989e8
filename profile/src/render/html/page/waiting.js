// What threads waited for, and at which line.
import { paramChoice } from "./controls.js";
import { methods, report, sumOf } from "./data.js";
import { embedded, h, once } from "./dom.js";
import { formatTime } from "./format.js";
import { listing } from "./listing.js";
import { codeChoice, partOf, scopeChoice } from "./part.js";
import { hrefWith } from "./router.js";
import { splitBar } from "./split-bar.js";
import { seriesColor } from "./theme.js";
import { lineLink, shareCell, timeCell, wordsCell } from "./widgets.js";

/** @typedef {[method: number, line: number]} Spot */

/**
 * @typedef {object} Wait
 * @property {keyof typeof WAIT_KINDS} kind
 * @property {string | null} on The class of the lock, or else the method without a row that was called.
 * @property {boolean} idle
 * @property {Spot} top
 * @property {Spot | null} own The nearest frame of the user's code.
 * @property {number | null} scope
 * @property {number} time
 * @property {number} samples
 */

const WAIT_KINDS = {
  lock: "Lock",
  native: "I/O or native code",
  park: "Park",
  sleep: "Sleep",
  "object-wait": "Object.wait",
  "gc-pause": "GC pause",
  cpu: "Queueing for a CPU",
  jvm: "In the JVM",
};

/** @type {() => Wait[]} */
const waits = once(() => embedded("waits"));

/** Joins the waits of all scopes. In the user's code, each is charged to the nearest own frame.
 * @param {import("./part.js").Part} part
 * @param {boolean} idle
 */
function waitsIn({ scope, mine }, idle) {
  /** @type {Map<string, Wait>} */
  const rows = new Map();
  for (const wait of waits()) {
    const top = mine ? wait.own : wait.top;
    if (!top || wait.idle !== idle || (scope && wait.scope !== scope.id)) continue;
    const key = JSON.stringify([wait.kind, wait.on, top]);
    const row = rows.get(key) ?? { ...wait, top, time: 0, samples: 0 };
    rows.set(key, { ...row, time: row.time + wait.time, samples: row.samples + wait.samples });
  }
  return [...rows.values()];
}

/** @param {Wait[]} rows */
function kindBar(rows) {
  const parts = Object.entries(WAIT_KINDS).map(([kind, name], rank) => ({
    name,
    value: sumOf(rows, (row) => (row.kind === kind ? row.time : 0)),
    color: seriesColor(rank),
    target: hrefWith({ q: name }),
  }));
  const whole = formatTime(sumOf(rows, (row) => row.time));
  return splitBar(
    `${whole} by kind`,
    parts.filter(({ value }) => value > 0).sort((a, b) => b.value - a.value),
  );
}

/**
 * @param {URLSearchParams} params
 * @returns {import("./router.js").View}
 */
export function waitingView(params) {
  const part = partOf(params);
  const { value: time, control } = paramChoice("Time", params, "time", [
    ["waiting", "Waiting"],
    ["idle", "Idle"],
  ]);
  const rows = waitsIn(part, time === "idle");
  const whole = sumOf(rows, (row) => row.time);
  /** @param {Wait} row */
  const nameOf = ({ top }) => methods[top[0]].name;
  const list = listing(params, {
    label: "Waiting",
    noun: ["place", "places"],
    columns: [
      {
        key: "name",
        label: "Where",
        text: true,
        value: nameOf,
        cell: ({ top }) => lineLink(methods[top[0]], top[1]),
      },
      {
        key: "kind",
        label: "For what",
        text: true,
        value: ({ kind, on }) => `${WAIT_KINDS[kind]} ${on}`,
        cell: ({ kind, on }) => wordsCell(WAIT_KINDS[kind], on),
      },
      {
        key: "time",
        label: "Time",
        value: (row) => row.time,
        cell: (row) => timeCell(row.time, row.samples),
      },
      {
        key: "share",
        label: "Time %",
        value: (row) => row.time,
        cell: (row) => shareCell(row.time, whole, "total"),
      },
    ],
    rows,
    text: (row) => `${nameOf(row)} ${WAIT_KINDS[row.kind]} ${row.on ?? ""}`,
    usualSort: "time",
    whyEmpty: "No thread was seen waiting here.",
    controls: [codeChoice(params), report.has.idle && control, scopeChoice(part)],
  });
  const footnote =
    "Times add up over threads. A thread that waits for work, as a pool's does, is idle: its time is in no other figure.";
  const element = h(
    "div",
    { class: "page" },
    kindBar(rows),
    h("p", { class: "footnote" }, footnote),
    ...list,
  );
  return { title: "Waiting", element };
}
