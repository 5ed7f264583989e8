// The flame graph and the timeline, on the profile of shop.rs.
import assert from "node:assert/strict";
import { follow, openTab, painted, press, reportTests } from "./browser.js";

const check = await reportTests();

const FRAME_HEIGHT = 20;

/** The place on the screen of a frame of the last canvas, at a share of its width. */
async function placeOf(page, share, depth) {
  await painted(page);
  const box = await page.locator("canvas").last().boundingBox();
  return [box.x + box.width * share, box.y + (depth + 0.5) * FRAME_HEIGHT];
}

async function tooltipAt(page, share, depth) {
  await page.mouse.move(...(await placeOf(page, share, depth)));
  return page.locator(".tooltip:visible > *").allTextContents();
}

async function colorAt(page, share, depth) {
  await painted(page);
  const read = (canvas, [x, y]) =>
    canvas
      .getContext("2d")
      .getImageData(canvas.width * x, y, 1, 1)
      .data.join();
  return page
    .locator("canvas")
    .last()
    .evaluate(read, [share, depth * FRAME_HEIGHT + 2]);
}

const selected = (page) => page.textContent(".details .label");
const status = (page) => page.getByRole("status").textContent();

check("graph", "a frame has its path's time and its edge's calls", async (page) => {
  await openTab(page, "Flame graph");
  assert.deepEqual(await tooltipAt(page, 0.1, 3), [
    "shop.data.Prices.lookup(int)",
    "400 ms on this path, 20.0%",
    "10 exact calls in the whole run from Shop.checkout(int) to Prices.lookup(int)",
  ]);
  assert.deepEqual((await tooltipAt(page, 0.3, 3)).slice(0, 2), ["[org.xml]", "280 ms on this path, 14.0%"]);
  const callback = "≥ 40 calls in the whole run from Shop.checkout(int) to Handler.element(int)";
  assert.equal((await tooltipAt(page, 0.22, 4))[2], callback);
  assert.equal((await tooltipAt(page, 0.57, 3))[0], "java.util.zip.CRC32.update(int)");
  assert.equal((await tooltipAt(page, 0.495, 3))[0], "[GC pause]");
  assert.deepEqual(await tooltipAt(page, 0.9, 3), []);
});

check("graph", "a click zooms, the URL keeps the zoom, and Back undoes it", async (page) => {
  await openTab(page, "Flame graph");
  await page.mouse.click(...(await placeOf(page, 0.45, 2)));
  assert.equal((await tooltipAt(page, 0.1, 3))[0], "shop.data.Tree.walk(int)");
  await page.reload();
  assert.equal(await selected(page), "Tree.walk(int)");
  await page.goBack();
  assert.equal((await tooltipAt(page, 0.1, 3))[0], "shop.data.Prices.lookup(int)");
});

check("graph", "the inverted graph starts from self time and leads to callers", async (page) => {
  await openTab(page, "Flame graph");
  await press(page, "Inverted");
  assert.deepEqual((await tooltipAt(page, 0.5, 1)).slice(1), [
    "555 ms on this path, 27.8%",
    "1,100 calls in the whole run, from all callers",
  ]);
  assert.deepEqual(await tooltipAt(page, 0.63, 2), [
    "shop.data.Tree.walk(int)",
    "150 ms on this path, 7.5%",
    "90 exact calls in the whole run from Tree.walk(int) to Prices.lookup(int)",
  ]);
});

check("graph", "a search greys the other frames and counts recursion once", async (page) => {
  await openTab(page, "Flame graph");
  const [match, other] = [await colorAt(page, 0.45, 2), await colorAt(page, 0.1, 2)];
  await page.getByRole("searchbox").fill("walk");
  assert.equal(await status(page), "1 sampled method, in 10.0% of the time");
  assert.equal(await colorAt(page, 0.45, 2), match);
  assert.notEqual(await colorAt(page, 0.1, 2), other);
});

check("graph", "the graph narrows to a thread, to waiting, or to one method", async (page) => {
  await openTab(page, "Flame graph");
  await page.getByLabel("Thread", { exact: true }).selectOption("worker");
  assert.equal((await tooltipAt(page, 0.1, 1))[1], "900 ms on this path, 100.0%");
  await press(page, "Waiting");
  assert.equal((await tooltipAt(page, 0.1, 1))[1], "1.10 s on this path, 100.0%");
  await openTab(page, "Overview");
  await follow(page, "Prices.lookup");
  await follow(page, "Flame graph of this method");
  assert.equal((await tooltipAt(page, 0.9, 1))[1], "555 ms on this path, 100.0%");
});

check("graph", "keys move through the flame graph to a method", async (page) => {
  await openTab(page, "Flame graph");
  await page.getByRole("application").focus();
  for (const key of ["ArrowDown", "ArrowDown", "ArrowRight", "Enter", "ArrowDown", "ArrowDown"]) {
    await page.keyboard.press(key);
  }
  assert.equal(await selected(page), "Prices.lookup(int)");
  await page.keyboard.press("o");
  assert.equal(await page.textContent("h1"), "shop.data.Prices.lookup(int)");
});

check("graph", "the timeline joins slices, and tells waiting from running", async (page) => {
  await openTab(page, "Timeline");
  assert.deepEqual(await tooltipAt(page, 0.2, 1), [
    "shop.Shop.checkout(int)",
    "780 ms from 50 ms",
    "780 ms running, 0 waiting",
  ]);
  assert.equal((await tooltipAt(page, 0.3, 2))[0], "[org.xml]");
  const strips = await page.locator("canvas").first().boundingBox();
  await page.mouse.move(strips.x + strips.width * 0.445, strips.y + 45);
  assert.deepEqual(await page.locator(".tooltip:visible > *").allTextContents(), [
    "GC pause",
    "20.0 ms at 880 ms",
  ]);
  await page.mouse.click(strips.x + 300, strips.y + strips.height - 5);
  assert.equal((await tooltipAt(page, 0.2, 0))[2], "900 ms running, 1.10 s waiting");
  assert.notEqual(await colorAt(page, 0.2, 0), await colorAt(page, 0.7, 0));
  assert.equal(await colorAt(page, 0.6, 0), await colorAt(page, 0.9, 0));
});

check("graph", "the timeline zooms and pans by mouse and by keys", async (page) => {
  await openTab(page, "Timeline");
  await page.mouse.dblclick(...(await placeOf(page, 0.2, 2)));
  assert.equal(await status(page), "150 ms to 550 ms (400 ms)");
  await page.keyboard.press("+");
  await page.keyboard.press("ArrowRight");
  assert.equal(await status(page), "290 ms to 490 ms (200 ms)");
  await page.waitForURL(/from=290000000&to=490000000/);
  await follow(page, "Prices.lookup");
  await page.goBack();
  await page.reload();
  assert.equal(await status(page), "290 ms to 490 ms (200 ms)");

  const drag = async (from, to, depth) => {
    await page.mouse.move(...(await placeOf(page, from, depth)));
    await page.mouse.down();
    await page.mouse.move(...(await placeOf(page, to, depth)), { steps: 3 });
    await page.mouse.up();
    await painted(page);
  };
  await drag(0.75, 0.25, 5);
  assert.equal(await status(page), "390 ms to 590 ms (200 ms)");
  await press(page, "Reset zoom");
  await drag(0.1, 0.3, -2);
  assert.equal(await status(page), "200 ms to 600 ms (400 ms)");
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.getByRole("status").getByText("(243 ms)").waitFor();
});
