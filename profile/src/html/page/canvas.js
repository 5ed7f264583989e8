// A canvas that scrolls over a drawing of any height, and the drawing of frames on it.
import { fill, h } from "./dom.js";
import { themed } from "./theme.js";

/**
 * @typedef {object} Surface
 * @property {CanvasRenderingContext2D} context Its origin is the top of the whole drawing.
 * @property {number} width
 * @property {number} top The first visible line of the drawing.
 * @property {number} bottom
 */

/** @typedef {{ x: number, y: number }} Point In the whole drawing. */

export const FRAME_HEIGHT = 20;
const TEXT_PADDING = 5;

export class Viewport {
  #spacer = h("div");
  #tooltip = h("div", { class: "tooltip", hidden: "" });
  #paint;
  #pending = false;

  /**
   * @param {string} label
   * @param {(surface: Surface) => void} paint
   * @param {(point: Point) => Node[] | null} describe The tooltip for a point.
   */
  constructor(label, paint, describe) {
    this.#paint = paint;
    this.canvas = h("canvas");
    this.#spacer.append(this.canvas);
    const attributes = { class: "viewport", tabindex: "0", role: "application", "aria-label": label };
    this.element = h("div", attributes, this.#spacer, this.#tooltip);
    new ResizeObserver(() => this.repaint()).observe(this.element);
    this.element.addEventListener("scroll", () => this.repaint());
    this.canvas.addEventListener("repaint", () => this.repaint());
    this.canvas.addEventListener("pointermove", (event) => {
      this.#showTooltip(event, event.buttons ? null : describe(this.pointOf(event)));
    });
    for (const type of ["pointerleave", "pointerdown", "wheel"]) {
      this.canvas.addEventListener(type, () => (this.#tooltip.hidden = true), { passive: true });
    }
  }

  get width() {
    return this.element.clientWidth;
  }

  /** @param {number} height */
  setHeight(height) {
    this.#spacer.style.height = `${height}px`;
  }

  /**
   * @param {MouseEvent} event
   * @returns {Point}
   */
  pointOf(event) {
    const { left, top } = this.element.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top + this.element.scrollTop };
  }

  /** Scrolls just enough to show a row.
   * @param {number} y
   * @param {number} height
   */
  reveal(y, height = FRAME_HEIGHT) {
    const { scrollTop, clientHeight } = this.element;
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
  }

  /**
   * @param {MouseEvent} event
   * @param {Node[] | null} content
   */
  #showTooltip({ clientX, clientY }, content) {
    const tooltip = this.#tooltip;
    tooltip.hidden = content === null;
    if (content === null) return;
    fill(tooltip, ...content);
    const left = Math.max(8, Math.min(clientX + 14, innerWidth - tooltip.offsetWidth - 8));
    const fitsBelow = clientY + 18 + tooltip.offsetHeight < innerHeight;
    tooltip.style.translate = `${left}px ${fitsBelow ? clientY + 18 : clientY - 10 - tooltip.offsetHeight}px`;
  }
}

/** @typedef {{ left: number, right: number, depth: number }} Box */

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {string} color
 */
export function fillFrame(context, { left, right, depth }, color) {
  const width = right - left;
  context.fillStyle = color;
  if (width < 4) {
    context.fillRect(left, depth * FRAME_HEIGHT, width, FRAME_HEIGHT - 1);
  } else {
    context.beginPath();
    context.roundRect(left, depth * FRAME_HEIGHT, width - 1, FRAME_HEIGHT - 1, 2.5);
    context.fill();
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 */
export function outlineFrame(context, { left, right, depth }) {
  context.strokeStyle = themed("text");
  context.lineWidth = 1.5;
  context.strokeRect(
    left + 0.75,
    depth * FRAME_HEIGHT + 0.75,
    Math.max(1, right - left - 2.5),
    FRAME_HEIGHT - 2.5,
  );
}

/** Stripes that mean waiting, which a plain grey would not tell from code without probes.
 * @param {CanvasRenderingContext2D} context
 */
export function waitingHatch(context) {
  const tile = h("canvas", { width: "6", height: "6" });
  const pen = tile.getContext("2d");
  if (!pen) return themed("waiting");
  pen.fillStyle = themed("waiting");
  pen.fillRect(0, 0, 6, 6);
  pen.fillStyle = themed("hatch");
  for (let x = 0; x < 6; x++) pen.fillRect(x, 5 - x, 1, 1);
  return context.createPattern(tile, "repeat") ?? themed("waiting");
}

/** Writes a frame's name without its parameters, and after it the first of `figures` that fits.
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {string} label
 * @param {string} ink
 * @param {() => string[]} figures
 */
export function labelFrame(context, { left, right, depth }, label, ink, figures = () => []) {
  const room = right - left - 2 * TEXT_PADDING;
  if (room < 18) return;
  const y = (depth + 0.5) * FRAME_HEIGHT;
  const name = label.replace(/(?<=.)\(.*/s, "");
  const spare = room - context.measureText(name).width;
  context.fillStyle = ink;
  context.fillText(spare >= 0 ? name : shorten(context, name, room), left + TEXT_PADDING, y);
  const text = spare > 50 && figures().find((candidate) => context.measureText(candidate).width + 14 < spare);
  if (!text) return;
  context.save();
  context.globalAlpha *= 0.78;
  context.textAlign = "right";
  context.fillText(text, right - TEXT_PADDING - 1, y);
  context.restore();
}

/** Drops the class before it cuts into the method's name, unless the class is what tells.
 * @param {CanvasRenderingContext2D} context
 * @param {string} name
 * @param {number} room
 */
function shorten(context, name, room) {
  let text = /^\[|>$/.test(name) ? name : name.slice(name.lastIndexOf(".") + 1);
  const width = context.measureText(text).width;
  if (width <= room) return text;
  text = text.slice(0, Math.floor((text.length * room) / width));
  while (text && context.measureText(`${text}…`).width > room) text = text.slice(0, -1);
  return text.length > 1 ? `${text}…` : "";
}

/** Runs the action for a key, unless the key is part of a browser shortcut.
 * @param {HTMLElement} element
 * @param {Record<string, () => void>} actions
 */
export function bindKeys(element, actions) {
  element.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  });
}
