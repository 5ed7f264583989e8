// The part of the timeline that is on screen, and the gestures that move it.

/** @typedef {"jump" | "wheel" | "slide"} Move A single zoom, a step of a continuous one, or a pan. */

const MIN_SPAN_NS = 1000;
const DRAG_THRESHOLD = 4;

export class TimeWindow {
  from = 0;
  to;
  #end;
  #onChange;

  /**
   * @param {number} end
   * @param {(move: Move) => void} onChange
   */
  constructor(end, onChange) {
    this.to = this.#end = end;
    this.#onChange = onChange;
  }

  get span() {
    return this.to - this.from;
  }

  get isWhole() {
    return this.span === this.#end;
  }

  /** Shows a period, moved and stretched as needed to lie within the recording.
   * @type {(period: Period, move?: Move) => void}
   */
  show({ from, to }, move = "jump") {
    const span = Math.min(this.#end, Math.max(MIN_SPAN_NS, Math.round(to - from)));
    this.from = Math.max(0, Math.min(this.#end - span, Math.round((from + to - span) / 2)));
    this.to = this.from + span;
    this.#onChange(move);
  }

  reset() {
    this.show({ from: 0, to: this.#end });
  }

  /**
   * @param {number} factor Below 1 zooms in.
   * @param {number} anchor The place that stays, from 0 at the left to 1 at the right.
   * @param {Move} move
   */
  zoom(factor, anchor = 0.5, move = "jump") {
    const span = Math.max(MIN_SPAN_NS, this.span * factor);
    const from = this.from + (this.span - span) * anchor;
    this.show({ from, to: from + span }, move);
  }

  /** @param {number} screens */
  pan(screens) {
    this.show({ from: this.from + screens * this.span, to: this.to + screens * this.span }, "slide");
  }

  /** @type {(time: number, width: number) => number} */
  xOf(time, width) {
    return ((time - this.from) / this.span) * width;
  }

  /** The period between two places on the screen; by default, of one pixel.
   * @type {(width: number, left: number, right?: number) => Period}
   */
  periodAt(width, left, right = left + 1) {
    return { from: this.from + (left / width) * this.span, to: this.from + (right / width) * this.span };
  }

  /** Ctrl with the wheel, or a pinch, zooms; a sideways scroll pans.
   * @param {import("widgets/canvas.js").Viewport} viewport
   */
  followWheel(viewport) {
    /** @param {WheelEvent} event */
    const onWheel = (event) => {
      const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
      const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
      if (event.ctrlKey || event.metaKey) {
        const steps = Math.max(-50, Math.min(50, event.deltaY * pixels));
        this.zoom(Math.exp(steps / 100), viewport.pointOf(event).x / viewport.width, "wheel");
      } else if (sideways) {
        this.pan(((event.deltaX || event.deltaY) * pixels) / viewport.width);
      } else {
        return;
      }
      event.preventDefault();
    };
    viewport.canvas.addEventListener("wheel", onWheel, { passive: false });
  }
}

/** Tells a drag from a click.
 * @param {import("widgets/canvas.js").Viewport} viewport
 * @param {object} handlers
 * @param {(point: Point) => void} handlers.click
 * @param {(start: number, previous: number, x: number) => void} handlers.drag
 * @param {() => void} [handlers.drop]
 */
export function followPointer(viewport, { click, drag, drop }) {
  const { canvas } = viewport;
  /** @type {{ start: number, previous: number, dragging: boolean } | null} */
  let press = null;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    const { x } = viewport.pointOf(event);
    press = { start: x, previous: x, dragging: false };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const { x } = viewport.pointOf(event);
    if (!press || !(press.dragging ||= Math.abs(x - press.start) > DRAG_THRESHOLD)) return;
    drag(press.start, press.previous, x);
    press.previous = x;
  });
  canvas.addEventListener("pointerup", (event) => {
    if (press && !press.dragging) click(viewport.pointOf(event));
  });
  canvas.addEventListener("lostpointercapture", () => {
    if (press?.dragging) drop?.();
    press = null;
  });
}
