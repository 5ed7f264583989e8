// Draws a flame graph, and lets the mouse and the keyboard move in it.
import { FRAME_HEIGHT, Viewport, bindKeys, fillFrame, labelFrame, outlineFrame } from "./canvas.js";
import { report, sumOf } from "./data.js";
import { fill, h } from "./dom.js";
import { formatCalls, formatSampled, formatShare, formatShortCount, plural } from "./format.js";
import { frameColor, themed } from "./theme.js";
import { KINDS, methodHref, methodLink } from "./widgets.js";

/** @typedef {import("./flame-model.js").Frame} Frame */

const MIN_FRAME_WIDTH = 0.5;

export class FlameChart {
  /** @type {boolean[] | null} By method, during a search. */
  matching = null;
  /** Says what is selected, to a screen reader too. */
  details = h("div", { class: "details", "aria-live": "polite" });
  /** @type {Frame[][]} */
  #rows = [];
  #minTime = 0;
  #flame;
  #zoomed;
  #selected;
  #onZoom;

  /**
   * @param {import("./flame-model.js").Flame} flame
   * @param {(frame: Frame) => void} onZoom Called when the reader zooms.
   */
  constructor(flame, onZoom) {
    this.#flame = flame;
    this.#zoomed = this.#selected = flame.top;
    this.#onZoom = onZoom;
    /** @type {Viewport} */
    this.viewport = new Viewport(
      "Flame graph. Arrow keys select a frame, Enter zooms to it, Escape zooms out, O opens its method.",
      (surface) => this.#paint(surface),
      (point) => {
        const frame = this.#frameAt(point);
        this.viewport.canvas.style.cursor = frame ? "pointer" : "";
        return frame ? [h("b", {}, frame.method?.name ?? "All"), ...this.#describe(frame)] : null;
      },
    );
    this.viewport.canvas.addEventListener("click", (event) => {
      const frame = this.#frameAt(this.viewport.pointOf(event));
      if (frame) this.zoomTo(frame);
    });
    bindKeys(this.viewport.element, {
      ArrowUp: () => this.#select(this.#selected.parent),
      ArrowDown: () =>
        this.#select(this.#rows[this.#selected.depth + 1]?.find((f) => f.parent === this.#selected)),
      ArrowLeft: () => this.#selectNeighbour(-1),
      ArrowRight: () => this.#selectNeighbour(1),
      Enter: () => this.zoomTo(this.#selected),
      Escape: () => this.zoomOut(),
      o: () => this.#selected.method && location.assign(methodHref(this.#selected.method)),
    });
  }

  /**
   * @param {import("./flame-model.js").Flame} flame
   * @param {Frame} zoomed
   */
  show(flame, zoomed) {
    this.#flame = flame;
    this.#zoomed = zoomed;
    this.#layOut(this.viewport.width || innerWidth);
    this.#select(zoomed);
  }

  /** @param {Frame} frame */
  zoomTo(frame) {
    this.show(this.#flame, frame);
    this.#onZoom(frame);
  }

  zoomOut() {
    this.zoomTo(this.#flame.top);
  }

  /** @param {number} width */
  #layOut(width) {
    this.#minTime = (this.#zoomed.time * MIN_FRAME_WIDTH) / width;
    this.#rows = this.#flame.rowsUnder(this.#zoomed, this.#minTime);
    this.viewport.setHeight((this.#rows.length + 1) * FRAME_HEIGHT);
  }

  /** @param {Frame | null | undefined} frame */
  #select(frame) {
    if (!frame) return;
    this.#selected = frame;
    fill(this.details, frame.method ? methodLink(frame.method) : h("b", {}, "All"), ...this.#describe(frame));
    // A view that was opened by its URL is not on the page yet, and cannot scroll.
    requestAnimationFrame(() => this.viewport.reveal(frame.depth * FRAME_HEIGHT));
    this.viewport.repaint();
  }

  /** @param {number} step */
  #selectNeighbour(step) {
    const row = this.#rows[this.#selected.depth] ?? [];
    this.#select(row[row.indexOf(this.#selected) + step]);
  }

  /**
   * @param {Pick<Frame, "start" | "time" | "depth">} frame
   * @param {number} width
   * @returns {import("./canvas.js").Box}
   */
  #boxOf({ start, time, depth }, width) {
    const scale = width / this.#zoomed.time;
    const left = (start - this.#zoomed.start) * scale;
    return { left: Math.max(0, left), right: Math.min(width, left + time * scale), depth };
  }

  /** @param {import("./canvas.js").Point} point */
  #frameAt({ x, y }) {
    const point = this.#zoomed.start + (x / this.viewport.width) * this.#zoomed.time;
    return this.#rows[Math.floor(y / FRAME_HEIGHT)]?.find(
      ({ start, time }) => start <= point && point < start + time,
    );
  }

  /** @param {import("./canvas.js").Surface} surface */
  #paint({ context, width, top, bottom }) {
    const [ink, neutral] = [themed("text"), themed("rest")];
    if (this.#zoomed.time === 0) {
      context.fillStyle = ink;
      context.fillText("No time of this kind was sampled here.", 8, FRAME_HEIGHT);
      return;
    }
    const visible = this.#rows.slice(
      Math.max(0, Math.floor(top / FRAME_HEIGHT) - 1),
      Math.ceil(bottom / FRAME_HEIGHT),
    );
    for (const frame of visible.flat()) {
      const { method } = frame;
      const box = this.#boxOf(frame, width);
      const faded = this.matching ? !method || !this.matching[method.id] : frame.depth < this.#zoomed.depth;
      context.globalAlpha = faded ? 0.55 : 1;
      fillFrame(context, box, !method || (faded && this.matching) ? neutral : frameColor(method));
      labelFrame(context, box, method?.label ?? "All", ink, () => this.#figures(frame));
      // Children too narrow to draw share a grey box, since a gap would read as self time.
      const narrow = this.#flame.childrenOf(frame).filter((child) => child.time < this.#minTime);
      if (narrow.length === 0 || frame.depth < this.#zoomed.depth) continue;
      fillFrame(
        context,
        this.#boxOf({ ...narrow[0], time: sumOf(narrow, (child) => child.time) }, width),
        neutral,
      );
    }
    context.globalAlpha = 1;
    if (this.#selected !== this.#flame.top) outlineFrame(context, this.#boxOf(this.#selected, width));
  }

  /** @param {Frame} frame */
  #timeOf(frame) {
    const mark = report.has.estimatedEdges && frame.method ? "≈ " : "";
    return mark + formatSampled(frame.time, this.#flame.samplesOf(frame));
  }

  /** What may stand in a frame after its name, longest first.
   * @param {Frame} frame
   */
  #figures(frame) {
    const time = this.#timeOf(frame);
    const edge = this.#flame.edgeOf(frame);
    if (!edge) return [time];
    const brief = `${edge.atLeast ? "≥ " : ""}${formatShortCount(edge.calls)} edge calls`;
    return [`${time} · ${callsPhrase(edge, "edge call")}`, `${time} · ${brief}`, time];
  }

  /** @param {Frame} frame */
  #describe(frame) {
    const time = `${this.#timeOf(frame)} on this path, ${formatShare(frame.time, this.#flame.top.time)}`;
    const edge = this.#flame.edgeOf(frame);
    const pair = edge && `from ${edge.caller?.label ?? "no probed caller"} to ${edge.callee.label}`;
    const { method } = frame;
    const ownCalls = !edge &&
      method &&
      method.calls !== null && { calls: method.calls, atLeast: method.atLeast };
    const lines = [
      time,
      edge && `${callsPhrase(edge, edge.atLeast ? "call" : "exact call")} in the whole run ${pair}`,
      ownCalls && `${callsPhrase(ownCalls, "call")} in the whole run, from all callers`,
      method && KINDS[method.kind]?.meaning,
    ];
    return lines.flatMap((line) => (line ? h("span", {}, line) : []));
  }
}

/**
 * @param {{ calls: number, atLeast: boolean }} count
 * @param {string} noun
 */
function callsPhrase({ calls, atLeast }, noun) {
  return atLeast ? `${formatCalls(calls, true)} ${noun}s` : plural(calls, noun);
}
