// Light and dark, and the colour of each package and frame.
import { byId } from "core/dom.js";
import { hasProbes, isUsual, methods, packages, report } from "core/report.js";
import { once } from "core/tables.js";

// Red is kept for GC pauses, and grey for code without probes.
const HUES = [62, 245, 160, 305, 100, 205, 350, 130, 275, 42];

const THEME_KEY = "pprof-jvm theme";

/** @type {Map<number, string>} */
const frameColors = new Map();

export function startTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const stored = () => withStorage((storage) => storage.getItem(THEME_KEY));
  const follow = () => applyTheme(stored() ? stored() === "dark" : system.matches);
  system.addEventListener("change", follow);
  byId("theme").addEventListener("click", () => {
    applyTheme(!isDark());
    // Choosing the system's own theme goes back to following the system.
    const theme = isDark() === system.matches ? "" : isDark() ? "dark" : "light";
    withStorage((storage) => storage.setItem(THEME_KEY, theme));
  });
  follow();
}

/** A sandboxed page has no storage.
 * @template Result
 * @param {(storage: Storage) => Result} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function isDark() {
  return document.documentElement.dataset.theme === "dark";
}

/** @param {boolean} dark */
function applyTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").ariaPressed = String(dark);
  frameColors.clear();
  for (const canvas of document.querySelectorAll("canvas")) canvas.dispatchEvent(new Event("repaint"));
}

/** The value of a custom property of the style sheet, for a canvas.
 * @param {string} name
 */
export function themed(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** The colour of the chart's part of this rank.
 * @param {number} rank
 */
export function seriesColor(rank) {
  return `oklch(var(--series) ${HUES[rank % HUES.length]})`;
}

/** Each package's rank by weight, so that the heaviest never share a colour. */
export const packageRanks = once(() => {
  const weights = packages.map(() => 0);
  for (const method of methods) {
    weights[method.owner.packageId] += (report.has.times ? method.self : method.calls) ?? 0;
  }
  const ranks = weights.map(() => 0);
  [...weights.keys()].sort((a, b) => weights[b] - weights[a]).forEach((id, rank) => (ranks[id] = rank));
  return ranks;
});

/** @param {Method} method */
export function frameColor(method) {
  let color = frameColors.get(method.id);
  if (color === undefined) {
    color = hasProbes(method) || method.mine || isUsual(method) ? packageShade(method) : themed(method.kind);
    frameColors.set(method.id, color);
  }
  return color;
}

/** The package gives the hue; classes differ a little in lightness.
 * @param {Method} method
 */
function packageShade({ owner }) {
  return boxColor(packageRanks()[owner.packageId], (owner.id % 4) * 0.016);
}

/** @type {(rank: number, shade?: number) => string} */
export function boxColor(rank, shade = 0) {
  const hue = HUES[rank % HUES.length];
  return isDark() ? `oklch(${0.44 + shade} 0.088 ${hue})` : `oklch(${0.82 + shade} 0.09 ${hue})`;
}

/** @param {number} change From -1 for a path that vanished to 1 for a new one. */
export function changeColor(change) {
  const strength = 20 + 80 * Math.abs(change);
  return `color-mix(in srgb, ${themed(change > 0 ? "grew" : "shrank")} ${strength}%, ${themed("surface")})`;
}
