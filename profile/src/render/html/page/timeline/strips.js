// The top of the timeline: the time axis, the GC pauses, and how busy each thread was.
import { h } from "core/dom.js";
import { formatDuration, formatInstant } from "core/format.js";
import { scopes } from "core/part.js";
import { boxColor, themed } from "core/theme.js";
import { timeline } from "core/tracks.js";
import { FRAME_HEIGHT, Viewport, bindKeys } from "widgets/canvas.js";
import { fillFrame, labelFrame, waitingHatch } from "widgets/frames.js";
import { followPointer } from "timeline/window.js";

/** @typedef {import("core/tracks.js").Track} Track */

const AXIS_HEIGHT = 22;
const STRIP_HEIGHT = 34;
const BAR_HEIGHT = 14;
const MIN_TICK_SPACING = 90;

export class ThreadStrips {
  /** @type {[number, number] | null} The ends of the range being dragged out. */
  #marked = null;
  /** @type {number | null} The selected GC pause. */
  #pause = null;
  #isCancelled = false;
  #onPause;
  #window;
  #selected;
  #rows;
  /** With a lane for the scopes, if the timeline has any. */
  #height = STRIP_HEIGHT + (timeline().tracks.some((it) => it.scopes?.length) ? FRAME_HEIGHT : 0);

  /**
   * @param {import("timeline/window.js").TimeWindow} window
   * @param {(track: Track) => void} onSelect
   * @param {(description: Node[]) => void} onPause
   */
  constructor(window, onSelect, onPause) {
    const { tracks, gc } = timeline();
    this.#window = window;
    this.#onPause = onPause;
    this.#selected = tracks[0];
    this.#rows = gc.length > 0 ? [gc, ...tracks] : tracks;
    /** @type {Viewport} */
    this.viewport = new Viewport(
      "Threads over time. Up and down choose a thread, and up from the first steps through the GC pauses, plus and minus zoom, left and right pan.",
      (surface) => this.#paint(surface),
      (point) => this.#describe(point),
    );
    this.viewport.element.classList.add("strips");
    this.viewport.setHeight(AXIS_HEIGHT + this.#rows.length * this.#height);
    followPointer(this.viewport, {
      click: (point) => {
        const track = this.#trackAt(point);
        if (track && track !== gc) onSelect(track);
        this.#pause = this.#pauseAt(point);
        if (this.#pause !== null) onPause(describePause(this.#pause));
        this.viewport.repaint();
      },
      drag: (start, _, x) => {
        if (this.#isCancelled) return;
        this.#marked = [Math.max(0, Math.min(start, x)), Math.min(this.viewport.width, Math.max(start, x))];
        this.viewport.repaint();
      },
      drop: () => {
        if (this.#marked) window.show(window.periodAt(this.viewport.width, ...this.#marked));
        [this.#marked, this.#isCancelled] = [null, false];
      },
    });
    const zoomToPause = () => {
      if (this.#pause !== null) window.show({ from: gc.starts[this.#pause], to: gc.ends[this.#pause] });
    };
    this.viewport.canvas.addEventListener("dblclick", zoomToPause);
    bindKeys(this.viewport.element, { Enter: zoomToPause });
  }

  get hasPause() {
    return this.#pause !== null;
  }

  /** Selects the next of the pauses in view. */
  stepToPause() {
    const { gc } = timeline();
    const isInView = (/** @type {number} */ pause) => gc.starts[pause] < this.#window.to;
    const first = gc.firstAfter(this.#window.from);
    this.#pause = [Math.max(first, (this.#pause ?? -1) + 1), first].find(isInView) ?? null;
    if (this.#pause !== null) this.#onPause(describePause(this.#pause));
    this.viewport.reveal(0);
    this.viewport.repaint();
  }

  /** Whether a stretch was being dragged out. */
  cancelDrag() {
    this.#isCancelled ||= this.#marked !== null;
    this.#marked = null;
    this.viewport.repaint();
    return this.#isCancelled;
  }

  dropPause() {
    this.#pause = null;
    this.viewport.repaint();
  }

  /** @param {Track} track */
  select(track) {
    this.#selected = track;
    this.viewport.reveal(this.#rows.indexOf(track) * this.#height, AXIS_HEIGHT + this.#height);
    this.dropPause();
  }

  /** @param {Point} point */
  #trackAt({ y }) {
    const onAxis = y < this.viewport.element.scrollTop + AXIS_HEIGHT;
    return onAxis ? undefined : this.#rows[Math.floor((y - AXIS_HEIGHT) / this.#height)];
  }

  /** @param {Point} point */
  #pauseAt(point) {
    const { gc } = timeline();
    const near = this.#window.periodAt(this.viewport.width, point.x - 2, point.x + 2);
    return this.#trackAt(point) === gc ? gc.sliceFor(near) : null;
  }

  /** @param {Point} point */
  #describe(point) {
    const [track, pause] = [this.#trackAt(point), this.#pauseAt(point)];
    if (pause !== null) return describePause(pause);
    if (!track) return null;
    const inLane = (point.y - AXIS_HEIGHT) % this.#height >= STRIP_HEIGHT;
    const slice =
      track.scopes?.sliceFor(this.#window.periodAt(this.viewport.width, Math.floor(point.x))) ?? null;
    if (!inLane || !track.scopes || slice === null)
      return [h("b", {}, track.name), h("span", {}, this.#summary(track))];
    return describeSlice(scopes[track.scopes.nodes[slice]].name, track.scopes, slice);
  }

  /** @param {Track} track */
  #summary(track) {
    if (track === timeline().gc) return `${formatDuration(track.timeIn(this.#window).running)} in view`;
    return `${track.describeTime(this.#window)} in view`;
  }

  /** @param {Surface} surface */
  #paint(surface) {
    const { context, top, bottom } = surface;
    const last = Math.min(this.#rows.length, Math.ceil(bottom / this.#height));
    for (let row = Math.floor(top / this.#height); row < last; row++) {
      const [track, y] = [this.#rows[row], AXIS_HEIGHT + row * this.#height];
      this.#paintStrip(surface, track, y);
      if (track.scopes?.length) this.#paintScopes(surface, track.scopes, y + STRIP_HEIGHT);
    }
    this.#paintAxis(surface);
    if (!this.#marked) return;
    context.globalAlpha = 0.25;
    context.fillStyle = themed("link");
    context.fillRect(this.#marked[0], top, this.#marked[1] - this.#marked[0], bottom - top);
  }

  /** @type {(surface: Surface, track: Track, y: number) => void} */
  #paintStrip({ context, width }, track, y) {
    if (track === this.#selected) {
      context.fillStyle = themed("selected");
      context.fillRect(0, y, width, this.#height);
    }
    context.fillStyle = themed("text");
    context.fillText(track.name, 6, y + 10);
    context.fillStyle = themed("muted");
    context.fillText(this.#summary(track), 16 + context.measureText(track.name).width, y + 10);

    const isGc = track === timeline().gc;
    const [runningColor, waitingColor] = [themed(isGc ? "pause" : "running"), waitingHatch(context)];
    const floor = y + STRIP_HEIGHT - 2;
    const scale = (BAR_HEIGHT * width) / this.#window.span;
    const columns = Array.from({ length: width }, (_, x) => track.timeIn(this.#window.periodAt(width, x)));
    context.fillStyle = waitingColor;
    columns.forEach(({ running, waiting }, x) => {
      if (waiting > 0) context.fillRect(x, floor, 1, -(running + waiting) * scale);
    });
    // However short, a pause or a burst of work must be seen.
    const least = isGc ? BAR_HEIGHT / 2 : 2;
    context.fillStyle = runningColor;
    columns.forEach(({ running }, x) => {
      if (running > 0) context.fillRect(x, floor, 1, -Math.max(least, running * scale));
    });
    if (!isGc || this.#pause === null) return;
    const [left, right] = [track.starts, track.ends].map((times) =>
      this.#window.xOf(times[this.#pause ?? 0], width),
    );
    context.strokeStyle = themed("text");
    context.lineWidth = 1.5;
    context.strokeRect(left - 1, floor - BAR_HEIGHT - 1, right - left + 2, BAR_HEIGHT + 2);
  }

  /** @type {(surface: Surface, lane: Track, y: number) => void} */
  #paintScopes({ context, width }, lane, y) {
    const slices = Array.from({ length: width }, (_, x) => lane.sliceFor(this.#window.periodAt(width, x)));
    const ink = themed("text");
    context.translate(0, y);
    let left = 0;
    slices.forEach((slice, x) => {
      if (slice === slices[x + 1]) return;
      const box = { left, right: (left = x + 1), depth: 0 };
      if (slice === null) return;
      fillFrame(context, box, boxColor(lane.nodes[slice]));
      labelFrame(context, box, scopes[lane.nodes[slice]].name, ink);
    });
    context.translate(0, -y);
  }

  /** @param {Surface} surface */
  #paintAxis({ context, width, top }) {
    const { from, to, span } = this.#window;
    const least = (span * MIN_TICK_SPACING) / width;
    const decade = 10 ** Math.floor(Math.log10(least));
    const step = decade * ([1, 2, 5].find((factor) => decade * factor >= least) ?? 10);
    const [line, ink] = [themed("line"), themed("muted")];
    context.fillStyle = themed("surface");
    context.fillRect(0, top, width, AXIS_HEIGHT);
    context.fillStyle = line;
    context.fillRect(0, top + AXIS_HEIGHT - 1, width, 1);
    for (let tick = Math.ceil(from / step); tick * step < to; tick++) {
      const x = Math.round(this.#window.xOf(tick * step, width));
      context.fillStyle = line;
      context.fillRect(x, top, 1, AXIS_HEIGHT);
      context.fillStyle = ink;
      const text = formatInstant(tick * step, step);
      if (x + 5 + context.measureText(text).width < width)
        context.fillText(text, x + 5, top + AXIS_HEIGHT / 2);
    }
  }
}

/** @type {(name: string, track: Track, slice: number) => HTMLElement[]} */
function describeSlice(name, { starts, ends }, slice) {
  const duration = ends[slice] - starts[slice];
  const when = `${formatDuration(duration)} at ${formatInstant(starts[slice], duration)}`;
  return [h("b", {}, name), h("span", {}, when)];
}

/** @param {number} pause */
function describePause(pause) {
  return describeSlice("GC pause", timeline().gc, pause);
}
