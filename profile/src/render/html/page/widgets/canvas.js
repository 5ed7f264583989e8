// A canvas that scrolls over a drawing of any height.
import { fill, h } from "core/dom.js";
import { keep } from "core/place.js";
import { themed } from "core/theme.js";

/**
 * @typedef {object} Surface
 * @property {CanvasRenderingContext2D} context Its origin is the top of the whole drawing.
 * @property {number} width
 * @property {number} top The first visible line of the drawing.
 * @property {number} bottom
 */

/** @typedef {{ x: number, y: number }} Point In the whole drawing. */

export const FRAME_HEIGHT = 20;

export class Viewport {
  #spacer = h("div");
  #tooltip = h("div", { class: "tooltip", hidden: "" });
  #paint;
  #describe;
  #pending = false;
  #height = 0;
  /** @type {MouseEvent | null} Where the pointer hovers. */
  #hover = null;
  /** @type {(() => void) | null} A view that is not on the page yet cannot scroll. */
  #firstScroll = null;

  /**
   * @param {string} label
   * @param {(surface: Surface) => void} paint
   * @param {(point: Point) => Node[] | null} describe The tooltip for a point.
   */
  constructor(label, paint, describe) {
    this.#paint = paint;
    this.#describe = describe;
    this.canvas = h("canvas");
    this.#spacer.append(this.canvas);
    const attributes = { class: "viewport", tabindex: "0", role: "application", "aria-label": label };
    this.element = h("div", attributes, this.#spacer, this.#tooltip);
    new ResizeObserver(() => this.repaint()).observe(this.element);
    this.element.addEventListener("scroll", () => this.repaint());
    this.canvas.addEventListener("repaint", () => this.repaint());
    for (const type of /** @type {const} */ (["pointermove", "pointerdown", "pointerleave"])) {
      this.canvas.addEventListener(type, (event) => {
        this.#hover = type === "pointerleave" || event.buttons ? null : event;
        this.#showTooltip();
      });
    }
    keep(
      this.element,
      () => this.element.scrollTop,
      (top) => this.holdAt(top),
    );
  }

  get width() {
    return this.element.clientWidth;
  }

  /** @param {number} height */
  setHeight(height) {
    this.#spacer.style.height = `${(this.#height = height)}px`;
  }

  /** Scrolls to a line, even if the drawing ends too soon for that.
   * @param {number} top
   */
  holdAt(top) {
    this.#firstScroll = this.element.isConnected ? null : () => this.holdAt(top);
    if (top > 0) this.#spacer.style.height = `${Math.max(this.#height, top + this.element.clientHeight)}px`;
    this.element.scrollTop = top;
  }

  /** @type {(event: MouseEvent) => Point} */
  pointOf(event) {
    const { left, top } = this.element.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top + this.element.scrollTop };
  }

  /** Scrolls just enough to show a row.
   * @type {(y: number, height?: number) => void}
   */
  reveal(y, height = FRAME_HEIGHT) {
    const { scrollTop, clientHeight, isConnected } = this.element;
    this.#firstScroll = isConnected ? null : () => this.reveal(y, height);
    this.element.scrollTop = Math.min(y, Math.max(scrollTop, y + height - clientHeight));
  }

  repaint() {
    if (this.#pending) return;
    this.#pending = true;
    requestAnimationFrame(() => {
      this.#pending = false;
      this.#paintNow();
    });
  }

  #paintNow() {
    this.#firstScroll?.();
    const { clientWidth: width, clientHeight: height, scrollTop: top } = this.element;
    const context = this.canvas.getContext("2d");
    if (!context || width === 0) return;
    const scale = devicePixelRatio;
    Object.assign(this.canvas, { width: Math.round(width * scale), height: Math.round(height * scale) });
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px` });
    context.setTransform(scale, 0, 0, scale, 0, -Math.round(top * scale));
    context.font = `12px ${themed("font")}`;
    context.textBaseline = "middle";
    this.#paint({ context, width, top, bottom: top + height });
    this.#showTooltip();
  }

  #showTooltip() {
    const [tooltip, hover] = [this.#tooltip, this.#hover];
    const content = hover && this.#describe(this.pointOf(hover));
    tooltip.hidden = content === null;
    if (!hover || content === null) return;
    const { clientX, clientY } = hover;
    fill(tooltip, ...content);
    const left = Math.max(8, Math.min(clientX + 14, innerWidth - tooltip.offsetWidth - 8));
    const fitsBelow = clientY + 18 + tooltip.offsetHeight < innerHeight;
    tooltip.style.translate = `${left}px ${fitsBelow ? clientY + 18 : clientY - 10 - tooltip.offsetHeight}px`;
  }
}

/** Runs the action for a key, unless the key is part of a browser shortcut.
 * @type {(element: HTMLElement, actions: Record<string, () => void>) => void}
 */
export function bindKeys(element, actions) {
  element.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  });
}
