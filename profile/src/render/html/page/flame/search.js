// The frames of a flame graph that a search finds.
import { formatCount, formatShare } from "core/format.js";
import { matcher, methods } from "core/report.js";

const MAX_MATCHES = 1000;

export class FlameSearch {
  /** From left to right, however narrow.
   * @type {Frame[]}
   */
  frames = [];
  #more;
  #share;
  #current = -1;

  /**
   * @param {Flame} flame
   * @param {Frame} zoomed Only it and the frames beyond it are searched.
   * @param {string} query
   */
  constructor(flame, zoomed, query, measure = "time") {
    this.measure = measure;
    const matches = matcher(query);
    /** By method. */
    this.matching = methods.map((method) => matches(method.name));
    const timeMatching = flame.timeMatching(this.matching);
    this.#share = formatShare(timeMatching(zoomed), zoomed.time);
    const pending = [zoomed];
    for (let frame; this.frames.length <= MAX_MATCHES && (frame = pending.pop());) {
      if (timeMatching(frame) === 0) continue;
      if (frame.method && this.matching[frame.method.id]) this.frames.push(frame);
      for (const child of flame.childrenOf(frame).toReversed()) pending.push(child);
    }
    this.#more = this.frames.splice(MAX_MATCHES).length > 0;
  }

  /** Goes round the matches.
   * @type {(step: number) => Frame | undefined}
   */
  next(step) {
    const { length } = this.frames;
    if (length > 0) this.#current = (Math.max(this.#current + step, -1) + length) % length;
    return this.frames[this.#current];
  }

  get summary() {
    const { length } = this.frames;
    if (length === 0) return "No match in what is shown";
    const position = this.#current < 0 ? "" : `${formatCount(this.#current + 1)} of `;
    const count = `${this.#more ? "over " : ""}${formatCount(length)} ${length === 1 ? "match" : "matches"}`;
    return `${position}${count}, in ${this.#share} of the ${this.measure} shown`;
  }
}
