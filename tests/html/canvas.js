// Points at what a canvas shows, and reads it.
import { IS_FIREFOX, painted } from "./browser.js";

export const FRAME_HEIGHT = 20;

/** The place on the screen of a frame of the last canvas, at a share of its width. */
export async function placeOf(page, share, depth) {
  await painted(page);
  const box = await page.locator("canvas").last().boundingBox();
  return [Math.round(box.x + box.width * share), Math.round(box.y + (depth + 0.5) * FRAME_HEIGHT)];
}

export async function tooltip(page) {
  await painted(page);
  return page.$$eval(".tooltip:not([hidden]) > *", (lines) => lines.map((line) => line.textContent));
}

export async function tooltipAt(page, share, depth) {
  const [x, y] = await placeOf(page, share, depth);
  // Firefox drops a move to where the pointer already is.
  await page.mouse.move(x + 1, y);
  await page.mouse.move(x, y);
  return tooltip(page);
}

/** Red, green, blue and alpha. */
export async function colorAt(page, share, depth, fromTop = 2) {
  await painted(page);
  const read = (canvas, [x, y]) => [...canvas.getContext("2d").getImageData(canvas.width * x, y, 1, 1).data];
  return page
    .locator("canvas")
    .last()
    .evaluate(read, [share, depth * FRAME_HEIGHT + fromTop]);
}

export async function doubleClick(page, share, depth) {
  await page.mouse.dblclick(...(await placeOf(page, share, depth)));
  // Playwright gives Firefox two single clicks.
  if (IS_FIREFOX) await page.locator("canvas").last().dispatchEvent("dblclick");
}

export async function drag(page, from, to, depth) {
  await page.mouse.move(...(await placeOf(page, from, depth)));
  await page.mouse.down();
  await page.mouse.move(...(await placeOf(page, to, depth)), { steps: 3 });
  await page.mouse.up();
  await painted(page);
}

export const selected = (page) => page.textContent(".details .label");
