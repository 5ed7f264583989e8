// Numbers as text.
import { report } from "core/report.js";

const thousands = new Intl.NumberFormat("en-US");

/** @type {[name: string, ns: number][]} */
const TIME_UNITS = [
  ["s", 1e9],
  ["ms", 1e6],
  ["µs", 1e3],
  ["ns", 1],
];

/** @param {number} count */
export function formatCount(count) {
  return thousands.format(count);
}

/** @type {(calls: number | null, atLeast: boolean) => string} */
export function formatCalls(calls, atLeast) {
  return calls === null ? "–" : (atLeast ? "≥ " : "") + formatCount(calls);
}

/** @type {(count: number, one: string, many?: string) => string} */
export function plural(count, one, many = `${one}s`) {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** As in "1.23 M", where there is no room for every digit.
 * @param {number} count
 */
export function formatShortCount(count) {
  const rounded = Number(count.toPrecision(3));
  if (count < 1e5) return formatCount(count);
  if (rounded < 1e6) return `${threeDigits(rounded / 1e3)} k`;
  return rounded < 1e9 ? `${threeDigits(rounded / 1e6)} M` : `${threeDigits(rounded / 1e9)} G`;
}

/** A count for each of several calls or entries: exact where it divides evenly.
 * @type {(count: number, over: number) => string}
 */
export function formatRatio(count, over) {
  return count % over === 0 ? formatCount(count / over) : threeDigits(count / over);
}

/** Rounds an exact half to the even digit, as the text does.
 * @type {(value: number, digits: number) => string}
 */
function fixed(value, digits) {
  const roundsDown = (value * 2 ** (digits + 1)) % 2 === 1 && Math.floor(value * 10 ** digits) % 2 === 0;
  return (roundsDown ? value - 1e-6 : value).toFixed(digits);
}

/** @param {number} value */
function threeDigits(value) {
  if (value >= 99.95) return formatCount(Math.round(value));
  return value < 0.005 ? "<0.01" : fixed(value, value >= 9.995 ? 1 : 2);
}

/** In powers of 1,000, as the text has them.
 * @param {number} bytes
 */
export function formatBytes(bytes) {
  const power = [4, 3, 2, 1].find((power) => bytes >= 1000 ** power * 0.9995);
  return power ? `${threeDigits(bytes / 1000 ** power)} ${" kMGT"[power]}B` : `${Math.round(bytes)} B`;
}

/** @param {number} ns */
function timeUnitOf(ns) {
  return TIME_UNITS.find(([, size]) => ns >= size * 0.9995) ?? TIME_UNITS[TIME_UNITS.length - 1];
}

/** @param {number} ns */
export function formatDuration(ns) {
  const [unit, size] = timeUnitOf(ns);
  return ns === 0 ? "0" : `${threeDigits(ns / size)} ${unit}`;
}

/** A time in the profile's own unit.
 * @param {number} time
 */
export function formatTime(time) {
  if (report.unit === "nanoseconds") return formatDuration(time);
  const amount = Number.isInteger(time) ? formatCount(time) : threeDigits(time);
  return `${amount} ${time === 1 ? report.unit.slice(0, -1) : report.unit}`;
}

/** A point in time, with as many digits as tell it from a point `step` away.
 * @type {(ns: number, step: number) => string}
 */
export function formatInstant(ns, step) {
  const [unit, size] = timeUnitOf(ns);
  const digits = Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9));
  return ns === 0 ? "0" : `${(ns / size).toFixed(Math.min(digits, 9))} ${unit}`;
}

/** @param {{ from: number, to: number }} period */
export function formatPeriod({ from, to }) {
  const span = to - from;
  return `${formatInstant(from, span / 100)} to ${formatInstant(to, span / 100)} (${formatDuration(span)})`;
}

/** @type {(part: number, whole: number) => string} */
export function formatShare(part, whole) {
  if (whole === 0) return "–";
  const percent = (100 * part) / whole;
  if (percent > 0 && percent < 0.05) return "<0.1%";
  return percent >= 99.95 && part < whole ? ">99.9%" : `${fixed(percent, 1)}%`;
}

/** A time without any sample was read from a clock, as that of the JVM's own threads is.
 * @type {(time: number, samples: number | null) => number | null}
 */
export function samplesBehind(time, samples) {
  return samples === 0 && time > 0 ? null : samples;
}

/** @type {(time: number, samples: number | null) => boolean} */
export function tooFew(time, samples) {
  return (samplesBehind(time, samples) ?? Infinity) < report.minSamples;
}

/** The samples that a time rests on, where they were not counted.
 * @param {number | null} time
 */
export function samplesFor(time) {
  return time && report.interval > 0 ? time / report.interval : null;
}

/** A time, with "~" before it when it rests on too few samples.
 * @type {(time: number, samples: number | null, format?: typeof formatTime) => string}
 */
export function formatSampled(time, samples, format = formatTime) {
  return (tooFew(time, samples) ? "~" : "") + format(time);
}
