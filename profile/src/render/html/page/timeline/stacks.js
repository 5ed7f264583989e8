// The bottom of the timeline: one thread's stack over time. It looks up one slice for each column of pixels,
// so the cost of drawing does not depend on the number of slices.
import { fill, h } from "core/dom.js";
import { formatDuration, formatInstant } from "core/format.js";
import { keep } from "core/place.js";
import { methods } from "core/report.js";
import { frameColor, themed } from "core/theme.js";
import { timeline } from "core/tracks.js";
import { callTree } from "core/tree.js";
import { FRAME_HEIGHT, Viewport, bindKeys } from "widgets/canvas.js";
import { methodHref, methodLink } from "widgets/cells.js";
import { fillFrame, labelFrame, outlineFrame, waitingHatch } from "widgets/frames.js";
import { followPointer } from "timeline/window.js";

/** @typedef {import("core/tracks.js").Track} Track */
/** @typedef {Period & { node: number }} Stay A node's unbroken time on the stack. */

const HINT =
  "Drag over the threads to select a stretch, or Ctrl+scroll to zoom. Drag the stacks to pan. Click a frame to select it.";

export class StackChart {
  details = h("div", { class: "details", "aria-live": "polite" });
  /** @type {Stay | null} */
  #selected = null;
  #tree = callTree();
  #window;
  #track;
  #onSelect;

  /**
   * @param {import("timeline/window.js").TimeWindow} window
   * @param {Track} track
   * @param {() => void} onSelect
   */
  constructor(window, track, onSelect) {
    this.#onSelect = onSelect;
    this.#window = window;
    this.#track = track;
    this.viewport = new Viewport(
      "Stacks over time. Plus and minus zoom, left and right pan, up and down select a frame, " +
        "Enter zooms to it, O opens its method.",
      (surface) => this.#paint(surface),
      ({ x, y }) => {
        const stay = this.#stayAt(x, Math.floor(y / FRAME_HEIGHT));
        return stay && [h("b", {}, this.#methodOf(stay.node).name), ...this.#describe(stay)];
      },
    );
    followPointer(this.viewport, {
      click: ({ x, y }) => this.#select(this.#stayAt(x, Math.floor(y / FRAME_HEIGHT))),
      drag: (_, previous, x) => window.pan((previous - x) / this.viewport.width),
    });
    const zoomToSelected = () => this.#selected && window.show(this.#selected);
    this.viewport.canvas.addEventListener("dblclick", zoomToSelected);
    bindKeys(this.viewport.element, {
      ArrowUp: () => this.#selectNearest(-1),
      ArrowDown: () => this.#selectNearest(1),
      Enter: zoomToSelected,
      o: () => this.#selected && location.assign(methodHref(this.#methodOf(this.#selected.node))),
    });
    this.show(track);
    keep(
      this.details,
      () => this.#selected,
      (stay) => stay && this.#select(stay),
    );
  }

  /** Says that something else than a frame is selected.
   * @param {Node[]} description
   */
  giveWayTo(description) {
    this.#select(null);
    fill(this.details, ...description);
  }

  /** @param {Track} track */
  show(track) {
    this.#track = track;
    const deepest = track.nodes.reduce((depth, node) => Math.max(depth, this.#tree.depth[node]), 0);
    this.viewport.setHeight((deepest + 1) * FRAME_HEIGHT);
    this.#select(null);
  }

  /** @param {number} node */
  #methodOf(node) {
    return methods[this.#tree.method[node]];
  }

  /** @param {Stay | null} stay */
  #select(stay) {
    this.#selected = stay;
    if (stay) this.#onSelect();
    if (stay) fill(this.details, methodLink(this.#methodOf(stay.node)), ...this.#describe(stay));
    else fill(this.details, h("span", {}, HINT));
    this.viewport.repaint();
  }

  /** Moves through the stack that is nearest to the selected frame, or to the middle if that is out of sight.
   * @param {number} step
   */
  #selectNearest(step) {
    const [selected, { from, to }] = [this.#selected, this.#window];
    const inSight = selected && selected.from < to && from < selected.to;
    const middle = (from + to) / 2;
    const slice = this.#track.nearest(
      inSight ? Math.max(selected.from, Math.min(selected.to - 1, middle)) : middle,
    );
    const wanted = selected ? this.#tree.depth[selected.node] + step : 0;
    const depth = Math.max(0, Math.min(wanted, this.#tree.depth[this.#track.nodes[slice]]));
    this.#select(this.#stayIn(slice, depth));
    this.viewport.reveal(depth * FRAME_HEIGHT);
  }

  /** @type {(x: number, depth: number) => Stay | null} */
  #stayAt(x, depth) {
    const slice = this.#track.sliceFor(this.#window.periodAt(this.viewport.width, Math.floor(x)));
    return slice === null || depth < 0 ? null : this.#stayIn(slice, depth);
  }

  /** @type {(slice: number, depth: number) => Stay | null} */
  #stayIn(slice, depth) {
    let node = this.#track.nodes[slice];
    if (this.#tree.depth[node] < depth) return null;
    while (this.#tree.depth[node] > depth) node = this.#tree.parent[node];
    return { node, ...this.#track.extentOf(slice, node) };
  }

  /** @param {Stay} stay */
  #describe(stay) {
    const duration = stay.to - stay.from;
    return [
      h(
        "span",
        {},
        `${formatDuration(duration)} from ${formatInstant(stay.from, timeline().interval || duration)}`,
      ),
      h("span", {}, this.#track.describeTime(stay)),
    ];
  }

  /** Joins the columns that share a frame.
   * @param {(number | null)[]} slices By column.
   * @param {(node: number, box: Box) => void} visit
   */
  #forEachBox(slices, visit) {
    const { parent, depth } = this.#tree;
    /** @type {{ node: number, left: number }[]} */
    const open = [];
    [...slices, null].forEach((slice, x) => {
      const entered = [];
      let node = slice === null ? -1 : this.#track.nodes[slice];
      for (; node >= 0 && open[depth[node]]?.node !== node; node = parent[node]) entered.push(node);
      for (const { node: closed, left } of open.splice(node < 0 ? 0 : depth[node] + 1)) {
        visit(closed, { left, right: x, depth: depth[closed] });
      }
      for (const opened of entered.reverse()) open.push({ node: opened, left: x });
    });
  }

  /** @param {Surface} surface */
  #paint(surface) {
    const { context, width, top, bottom } = surface;
    const window = this.#window;
    const columns = Array.from({ length: width }, (_, x) => window.periodAt(width, x));
    const slices = columns.map((period) => this.#track.sliceFor(period));
    /** @type {[Box, string][]} */
    const labels = [];
    this.#forEachBox(slices, (node, box) => {
      if ((box.depth + 1) * FRAME_HEIGHT < top || box.depth * FRAME_HEIGHT > bottom) return;
      fillFrame(context, box, frameColor(this.#methodOf(node)));
      labels.push([box, this.#methodOf(node).label]);
    });

    // Waiting hatches the frames and a pause reddens the column, each by its share of the column.
    context.globalCompositeOperation = "source-atop";
    tintColumns(
      surface,
      waitingHatch(context),
      columns.map((period) => {
        const { running, waiting } = this.#track.timeIn(period);
        return waiting && (0.85 * waiting) / (running + waiting);
      }),
    );
    context.globalCompositeOperation = "source-over";
    tintColumns(
      surface,
      themed("pause"),
      columns.map((period) => (0.22 * timeline().gc.timeIn(period).running) / (period.to - period.from)),
    );
    const ink = themed("text");
    for (const [box, label] of labels) labelFrame(context, box, label, ink);

    if (!this.#selected) return;
    const { from, to, node } = this.#selected;
    const [left, right] = [from, to].map((time) =>
      Math.max(-4, Math.min(width + 4, window.xOf(time, width))),
    );
    outlineFrame(context, { left, right, depth: this.#tree.depth[node] });
  }
}

/**
 * @param {Surface} surface
 * @param {string | CanvasPattern} color
 * @param {number[]} opacities By column.
 */
function tintColumns({ context, top, bottom }, color, opacities) {
  context.fillStyle = color;
  opacities.forEach((opacity, x) => {
    context.globalAlpha = opacity;
    if (opacity > 0) context.fillRect(x, top, 1, bottom - top);
  });
  context.globalAlpha = 1;
}
