// The flame graph and the timeline, on the profile of shop.rs.
import assert from "node:assert/strict";
import { back, check, focused, follow, keys, openTab, press, search, status, visit } from "./browser.js";
import { FRAME_HEIGHT, colorAt, doubleClick, drag, placeOf, selected, tooltip, tooltipAt } from "./canvas.js";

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
  await back(page);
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
  await search(page, "walk");
  assert.equal(await status(page), "2 matches, in 10.0% of the time shown");
  assert.deepEqual(await colorAt(page, 0.45, 2), match);
  assert.notDeepEqual(await colorAt(page, 0.1, 2), other);
});

check("graph", "the graph narrows to a thread, to waiting, or to one method", async (page) => {
  await openTab(page, "Flame graph");
  await page.getByLabel("Thread", { exact: true }).selectOption("worker");
  assert.equal((await tooltipAt(page, 0.1, 1))[1], "900 ms on this path, 100.0%");
  await press(page, "Waiting");
  assert.equal((await tooltipAt(page, 0.1, 1))[1], "1.10 s on this path, 100.0%");
  await visit(page, "#/");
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
  assert.deepEqual(await tooltip(page), ["GC pause", "20.0 ms at 880 ms"]);
  await page.mouse.click(strips.x + 300, strips.y + strips.height - 5);
  assert.equal((await tooltipAt(page, 0.2, 0))[2], "900 ms running, 1.10 s waiting");
  assert.notDeepEqual(await colorAt(page, 0.2, 0), await colorAt(page, 0.7, 0));
  assert.deepEqual(await colorAt(page, 0.6, 0), await colorAt(page, 0.9, 0));
});

check("graph", "the timeline zooms and pans by mouse and by keys", async (page) => {
  await openTab(page, "Timeline");
  await doubleClick(page, 0.2, 2);
  assert.equal(await status(page), "150 ms to 550 ms (400 ms)");
  await page.keyboard.press("+");
  await page.keyboard.press("ArrowRight");
  assert.equal(await status(page), "290 ms to 490 ms (200 ms)");
  await page.waitForFunction(() => location.hash.endsWith("from=290000000&to=490000000"));
  await follow(page, "Prices.lookup");
  await back(page);
  await page.reload();
  assert.equal(await status(page), "290 ms to 490 ms (200 ms)");

  await drag(page, 0.75, 0.25, 5);
  assert.equal(await status(page), "390 ms to 590 ms (200 ms)");
  await press(page, "Reset zoom");
  await drag(page, 0.1, 0.3, -2);
  // A pixel is 1.6 ms.
  assert.match(await status(page), /^(199|20[01]) ms to (599|60[01]) ms/);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await page
    .getByRole("status")
    .getByText(/\(24[1-4] ms\)/)
    .waitFor();
});

check("graph", "another kind of time or thread keeps the zoom and the search", async (page) => {
  await openTab(page, "Flame graph");
  await page.mouse.click(...(await placeOf(page, 0.7, 2)));
  await search(page, "update");
  await press(page, "Both");
  assert.deepEqual([await selected(page), await focused(page)], ["Jobs.run(int)", "Both"]);
  assert.equal(await status(page), "1 match, in 11.1% of the time shown");
  await press(page, "Waiting");
  assert.equal(await selected(page), "Pool.work(int)");
  await press(page, "Running");
  assert.equal(await selected(page), "Jobs.run(int)");
});

check("graph", "a search counts only what is shown", async (page) => {
  await visit(page, "#/flame?q=lookup");
  assert.equal(await status(page), "3 matches, in 27.8% of the time shown");
  await page.mouse.click(...(await placeOf(page, 0.1, 2)));
  assert.equal(await status(page), "1 match, in 51.3% of the time shown");
  await visit(page, "#/flame?q=lookup&thread=worker");
  assert.equal(await status(page), "No match in what is shown");
  await visit(page, "#/flame?q=checkout&inverted=1");
  assert.equal(await status(page), "4 matches, in 39.0% of the time shown");
});

check("tall", "the search steps to matches that are too narrow to see", async (page) => {
  await openTab(page, "Flame graph");
  await search(page, "needle");
  const details = () => page.textContent(".details");
  await keys(page, "Enter");
  assert.equal(await status(page), "1 of 2 matches, in <0.1% of the time shown");
  assert.match(await details(), /Hay\.needle.*2 samples/);
  const top = await page.$eval(".viewport", (viewport) => viewport.scrollTop);
  assert.equal((await tooltipAt(page, 0.01, 82 - top / FRAME_HEIGHT))[0], "app.Hay.needle");
  await press(page, "Next match");
  assert.match(await details(), /Hay\.needle.*1 sample/);
});

check("tall", "a clicked frame stays under the pointer", async (page) => {
  await openTab(page, "Flame graph");
  await page.$eval(".viewport", (viewport) => (viewport.scrollTop = 800));
  const [name] = await tooltipAt(page, 0.8, 3);
  assert.equal(name, "deep.Short.level41");
  await page.mouse.click(...(await placeOf(page, 0.8, 3)));
  assert.equal((await tooltipAt(page, 0.1, 3))[0], name);
});

check("graph", "after a pan, the arrows find the nearest frame", async (page) => {
  await visit(page, "#/timeline?from=700000000&to=900000000");
  await page.mouse.click(...(await placeOf(page, 0.4, 3)));
  assert.equal(await selected(page), "Handler.element(int)");
  await keys(page, ...Array(4).fill("ArrowLeft"), "ArrowDown");
  assert.equal(await selected(page), "[org.xml]");
  await keys(page, ...Array(15).fill("ArrowRight"), "ArrowUp");
  assert.equal(await selected(page), "Tree.walk(int)");
});

check("graph", "a click selects a GC pause, and the tooltip follows a zoom by key", async (page) => {
  await openTab(page, "Timeline");
  const strips = await page.locator("canvas").first().boundingBox();
  await page.mouse.click(Math.round(strips.x + strips.width * 0.445), Math.round(strips.y + 45));
  assert.equal(await page.textContent(".details"), "GC pause20.0 ms at 880 ms");
  await keys(page, "Enter");
  assert.equal(await status(page), "880.0 ms to 900.0 ms (20.0 ms)");
  await keys(page, "Escape");
  assert.equal((await tooltipAt(page, 0.2, 2))[0], "shop.data.Prices.lookup(int)");
  await keys(page, "+");
  assert.equal((await tooltip(page))[0], "[org.xml]");
});
