// The page of a comparison.
import assert from "node:assert/strict";
import { cellsOf, check, figuresOf, follow, openTab, press, rowsOf, search, tour } from "./browser.js";
import { colorAt, tooltipAt } from "./canvas.js";

check("diff", "the conclusion opens, and each change has its figures and its cause", async (page) => {
  assert.match(await tour(page), /Slower: running time went from 1.00 s to 1.60 s.*\+600 ms in /s);
  const [first] = await cellsOf(
    page,
    "Changes",
    "Method",
    "What changed",
    "Calls",
    "Self time",
    "Total time",
  );
  assert.match(first[1], /^Regression: more calls \(×2/);
  assert.deepEqual(first.toSpliced(1, 1), [
    "Driver.query()",
    "510 → 1,020",
    "600 ms → 1.20 s",
    "600 ms → 1.20 s",
  ]);
  assert.equal((await figuresOf(page))["Running time"], "1.00 s → 1.60 s");
});

check("diff", "the table has a search and sorts by difference", async (page) => {
  await press(page, "All methods");
  await search(page, "driver");
  await press(page, "Calls");
  await press(page, "Calls");
  assert.deepEqual(await cellsOf(page, "Changes", "Method"), [["Driver.nextByte()"], ["Driver.query()"]]);
});

check("diff", "a method has its lines, callers and callees before and after", async (page) => {
  await follow(page, "Cart.total");
  assert.equal((await figuresOf(page))["Total time"], "700 ms → 1.30 s");
  assert.deepEqual(await cellsOf(page, "Callees", "Callee", "Time"), [["Cart.price()", "600 ms → 1.20 s"]]);
  assert.deepEqual(await cellsOf(page, "Lines", "Line or site", "Count"), [["Line 6", "520 → 260"]]);
  await follow(page, "Flame graph of this method");
  assert.deepEqual(await tooltipAt(page, 0.1, 2), [
    "store.Cart.price()",
    "600 ms → 1.20 s on this path",
    "+600 ms (+100.0%)",
  ]);
});

check("diff", "scopes that changed have a table", async (page) => {
  await openTab(page, "Scopes");
  assert.deepEqual((await rowsOf(page, "SQL statements by scope")).map(Object.values), [
    ["GET /cart", "510", "1,020", "+510", "+100.0%"],
  ]);
});

check("two-counts", "the flame graph is red where time grew and blue where it shrank", async (page) => {
  await openTab(page, "Flame graph");
  const warmth = async (share) => {
    const [red, , blue] = await colorAt(page, share, 2);
    return Math.abs(red - blue) < 40 ? "grey" : red > blue ? "red" : "blue";
  };
  assert.deepEqual([await warmth(0.2), await warmth(0.7), await warmth(0.95)], ["grey", "red", "blue"]);
  await press(page, "Before");
  assert.deepEqual((await tooltipAt(page, 0.8, 2)).slice(0, 2), [
    "gone",
    "200 samples → 0 samples on this path",
  ]);
  await press(page, "After");
  await press(page, "Inverted");
  assert.equal((await tooltipAt(page, 0.2, 0))[1], "1,100 samples → 1,000 samples on this path");
});

check("diff-count", "profiles without times have no flame graph", async (page) => {
  assert.match(await tour(page), /No flame graph.*Vanished/s);
});

check("diff-hostile", "names stay text", async (page) => {
  assert.ok((await tour(page)).includes("<img src=x"));
  assert.equal(await page.evaluate(() => window.hacked ?? document.querySelector("img, main script")), null);
});
