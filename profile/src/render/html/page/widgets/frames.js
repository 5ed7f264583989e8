// Draws frames and their names on a canvas.
import { h } from "core/dom.js";
import { themed } from "core/theme.js";
import { FRAME_HEIGHT } from "widgets/canvas.js";

const TEXT_PADDING = 5;

/** @typedef {{ left: number, right: number, depth: number }} Box */

/** @type {(context: CanvasRenderingContext2D, box: Box, color: string) => void} */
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

/** @type {(context: CanvasRenderingContext2D, box: Box, color?: string) => void} */
export function outlineFrame(context, { left, right, depth }, color = "text") {
  context.strokeStyle = themed(color);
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
 * @type {(context: CanvasRenderingContext2D, name: string, room: number) => string}
 */
function shorten(context, name, room) {
  let text = /^\[|>$/.test(name) ? name : name.slice(name.lastIndexOf(".") + 1);
  const width = context.measureText(text).width;
  if (width <= room) return text;
  text = text.slice(0, Math.floor((text.length * room) / width));
  while (text && context.measureText(`${text}…`).width > room) text = text.slice(0, -1);
  return text.length > 1 ? `${text}…` : "";
}
