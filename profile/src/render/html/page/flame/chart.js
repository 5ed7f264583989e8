// Draws a flame graph, and lets the mouse and the keyboard move in it.
import { fill, h } from "core/dom.js";
import { keep } from "core/place.js";
import { sumOf } from "core/tables.js";
import { themed } from "core/theme.js";
import { FRAME_HEIGHT, Viewport, bindKeys } from "widgets/canvas.js";
import { methodHref, methodLink } from "widgets/cells.js";
import { fillFrame, labelFrame, outlineFrame } from "widgets/frames.js";
import { pathOf } from "flame/model.js";

/**
 * What a kind of flame graph makes of its frames.
 * @typedef {object} FlameStyle
 * @property {(frame: Frame) => string} color
 * @property {(frame: Frame) => string[]} figures What may stand in a frame after its name, longest first.
 * @property {(frame: Frame) => string[]} describe
 * @property {string} [measure] What its widths are, unless they are time.
 */

const MIN_FRAME_WIDTH = 0.5;
const MIN_MATCH_WIDTH = 3;
const READABLE_WIDTH = 60;
const CALLERS_IN_SIGHT = 3;

export class FlameChart {
  /** @type {import("flame/search.js").FlameSearch | null} */
  #search = null;
  /** Says what is selected, to a screen reader too. */
  #details = h("div", { class: "details", "aria-live": "polite" });
  /** @type {Frame[][]} */
  #rows = [];
  #minTime = 0;
  #flame;
  #style;
  #viewport;
  /** The frame that fills the width. */
  #widest;
  #selected;

  /**
   * @param {Flame} flame
   * @param {FlameStyle} style
   * @param {(frame: Frame) => void} zoom Called when the reader asks to zoom.
   */
  constructor(flame, style, zoom) {
    this.#flame = flame;
    this.#style = style;
    this.#widest = this.#selected = flame.top;
    /** @type {Viewport} */
    const viewport = new Viewport(
      "Flame graph. Arrow keys select a frame, Enter zooms to it, Escape zooms out, O opens its method.",
      (surface) => this.#paint(surface),
      (point) => {
        const frame = this.#frameAt(point);
        viewport.canvas.style.cursor = frame ? "pointer" : "";
        return frame ? [h("b", {}, frame.method?.name ?? "All"), ...this.#describe(frame)] : null;
      },
    );
    this.#viewport = viewport;
    viewport.canvas.addEventListener("click", (event) => {
      const frame = this.#frameAt(viewport.pointOf(event));
      const { scrollTop } = viewport.element;
      if (frame) zoom(frame);
      viewport.holdAt(scrollTop);
    });
    bindKeys(viewport.element, {
      ArrowUp: () => this.#select(this.#selected.parent),
      ArrowDown: () =>
        this.#select(this.#rows[this.#selected.depth + 1]?.find((f) => f.parent === this.#selected)),
      ArrowLeft: () => this.#selectNeighbour(-1),
      ArrowRight: () => this.#selectNeighbour(1),
      Enter: () => zoom(this.#selected),
      Escape: () => zoom(flame.top),
      o: () => this.#selected.method && location.assign(methodHref(this.#selected.method)),
    });
    this.element = h("div", "card drawing", viewport.element, this.#details);
    keep(
      this.element,
      () => [this.#widest, this.#selected].map(pathOf),
      ([widest, selected]) => this.show(flame.frameAt(widest), flame.frameAt(selected)),
    );
  }

  /** @type {(widest: Frame, selected?: Frame) => void} */
  show(widest, selected = widest) {
    this.#widest = widest;
    this.#minTime = (widest.time * MIN_FRAME_WIDTH) / (this.#viewport.width || innerWidth);
    this.#rows = this.#flame.rowsUnder(widest, this.#minTime);
    this.#fitHeight();
    this.#select(selected);
    // A view that opens at a zoom starts with it, and only a few of its callers.
    const top = (widest.depth - CALLERS_IN_SIGHT) * FRAME_HEIGHT;
    if (!this.element.isConnected && top > 0) this.#viewport.holdAt(top);
  }

  /** The frame to zoom to, from `zoomed`, that is just far enough for a frame to be read.
   * @type {(frame: Frame, zoomed: Frame) => Frame}
   */
  readableFrom(frame, zoomed) {
    const mostTime = (frame.time * this.#viewport.width) / READABLE_WIDTH;
    let widest = frame;
    while (widest !== zoomed && widest.parent && widest.parent.time <= mostTime) widest = widest.parent;
    return widest;
  }

  /** @param {import("flame/search.js").FlameSearch | null} search */
  highlight(search) {
    this.#search = search;
    this.#fitHeight();
    this.#viewport.repaint();
  }

  #fitHeight() {
    const depths = this.#search?.frames.map(({ depth }) => depth + 1) ?? [];
    this.#viewport.setHeight((Math.max(this.#rows.length, ...depths) + 1) * FRAME_HEIGHT);
  }

  /** @param {Frame | null | undefined} frame */
  #select(frame) {
    if (!frame) return;
    this.#selected = frame;
    fill(
      this.#details,
      frame.method ? methodLink(frame.method) : h("b", {}, "All"),
      ...this.#describe(frame),
    );
    this.#viewport.reveal(frame.depth * FRAME_HEIGHT);
    this.#viewport.repaint();
  }

  /** @param {number} step */
  #selectNeighbour(step) {
    const row = this.#rows[this.#selected.depth] ?? [];
    this.#select(row[row.indexOf(this.#selected) + step]);
  }

  /** @param {Frame} frame */
  #describe(frame) {
    return this.#style.describe(frame).map((line) => h("span", {}, line));
  }

  /** @type {(frame: Pick<Frame, "start" | "time" | "depth">, width: number) => Box} */
  #boxOf({ start, time, depth }, width) {
    const scale = width / this.#widest.time;
    const left = (start - this.#widest.start) * scale;
    return { left: Math.max(0, left), right: Math.min(width, left + time * scale), depth };
  }

  /** @param {Point} point */
  #frameAt({ x, y }) {
    const point = this.#widest.start + (x / this.#viewport.width) * this.#widest.time;
    return this.#rows[Math.floor(y / FRAME_HEIGHT)]?.find(
      ({ start, time }) => start <= point && point < start + time,
    );
  }

  /** @param {Surface} surface */
  #paint({ context, width, top, bottom }) {
    const [ink, neutral, search] = [themed("text"), themed("rest"), this.#search];
    if (this.#widest.time === 0) {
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
      const isAbove = frame.depth < this.#widest.depth;
      const faded = search ? !method || !search.matching[method.id] : isAbove;
      context.globalAlpha = faded ? 0.55 : 1;
      fillFrame(context, box, faded && search ? neutral : this.#style.color(frame));
      if (search && !faded) outlineFrame(context, box, "link");
      labelFrame(context, box, method?.label ?? "All", ink, () => this.#style.figures(frame));
      // Children too narrow to draw share a grey box, since a gap would read as self time.
      const narrow = isAbove
        ? []
        : this.#flame.childrenOf(frame).filter((child) => child.time < this.#minTime);
      if (narrow.length === 0) continue;
      fillFrame(
        context,
        this.#boxOf({ ...narrow[0], time: sumOf(narrow, (child) => child.time) }, width),
        neutral,
      );
    }
    context.globalAlpha = 1;
    for (const { left, right, depth } of search?.frames.map((frame) => this.#boxOf(frame, width)) ?? []) {
      if (right <= left || right - left >= MIN_MATCH_WIDTH) continue;
      const shifted = Math.min(left, width - MIN_MATCH_WIDTH);
      fillFrame(context, { left: shifted, right: shifted + MIN_MATCH_WIDTH, depth }, themed("link"));
    }
    if (this.#selected !== this.#flame.top) outlineFrame(context, this.#boxOf(this.#selected, width));
  }
}
