// The class, package, thread or suggested exclude that the overview's URL opens.
import { classes, methods, packages, report } from "core/report.js";
import { href } from "core/router.js";
import { classLabel, packageLabel } from "core/rows.js";
import { rowsIn } from "core/tables.js";
import { NotInProfile } from "widgets/shell.js";

/** @typedef {"method" | "class" | "package" | "thread"} Grouping */

/**
 * The group whose members the overview lists.
 * @typedef {object} Opened
 * @property {string} name
 * @property {[label: string, target: string]} siblings
 * @property {Partial<Record<Grouping, (row: Row) => boolean>>} holds For each grouping that it allows.
 */

/** A group goes by its name, which finds it in the report of another run too.
 * @type {(params: URLSearchParams, part: Part) => Opened | null}
 */
export function openedGroup(params, part) {
  /** @type {(label: string, group: Grouping) => [string, string]} */
  const siblings = (label, group) => [
    label,
    href("", { group, ...(group === "thread" && { thread: null }) }),
  ];
  const [className, packageName, pattern] = ["class", "package", "exclude"].map((name) => params.get(name));
  if (className !== null) {
    if (!classes.some((owner) => classLabel(owner) === className)) throw new NotInProfile("class", className);
    const method = (/** @type {Row} */ row) => classLabel(methods[row.id].owner) === className;
    return { name: className, siblings: siblings("All classes", "class"), holds: { method } };
  }
  if (packageName !== null) {
    const id = packages.findIndex((name) => packageLabel(name) === packageName);
    if (id < 0) throw new NotInProfile("package", packageName);
    /** @type {Opened["holds"]} */
    const holds = {
      method: (row) => methods[row.id].owner.packageId === id,
      class: (row) => classes[row.id].packageId === id,
    };
    return { name: packageName, siblings: siblings("All packages", "package"), holds };
  }
  if (pattern !== null) {
    const suggested = report.excludes?.patterns.find((row) => row.pattern === pattern);
    const removed = new Set(rowsIn(suggested?.methods).map(({ method }) => method));
    if (removed.size === 0) throw new NotInProfile("suggested exclude", pattern);
    const method = (/** @type {Row} */ row) => removed.has(row.id);
    return { name: `exclude=${pattern}`, siblings: ["Excludes", href("excludes")], holds: { method } };
  }
  if (part.thread === null) return null;
  const everyRow = () => true;
  const holds = { method: everyRow, class: everyRow, package: everyRow };
  return { name: part.thread, siblings: siblings("All threads", "thread"), holds };
}
