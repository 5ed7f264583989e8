// Source, lines, sites and loops, on the profile of store.rs.
import assert from "node:assert/strict";
import { cellsOf, check, follow, openTab, press, rowsOf, tour, visit } from "./browser.js";

const PATH = /Cart\.java$/;

/** Each line of a method's source: its margins, and its text with its sites. */
async function sourceOf(page) {
  const rows = await rowsOf(page, "Source");
  return Object.fromEntries(
    rows.map(({ Line, ...cells }) => [Line, Object.values(cells).map((text) => text.trim())]),
  );
}

check(
  "lines",
  "the source has counts, times, sites and loops in its margin, and stays text",
  async (page) => {
    await visit(page, "#/method?name=store.Cart.total()");
    assert.match(await page.textContent(".source th.code"), PATH);
    const lines = await sourceOf(page);
    assert.deepEqual(lines[4], ["", "", "", "long total(int[] items) {"]);
    assert.deepEqual(lines[6], [
      "520",
      "100 ms",
      "100 ms",
      "for (int item : items) {loops × 510, 51 for each call",
    ]);
    const comment = "// </code><img src=x onerror=window.hacked=1>";
    assert.deepEqual(lines[7], [
      "510",
      "",
      "600 ms",
      `sum += price(item); ${comment}calls Cart.price() × 510`,
    ]);
    assert.match(lines[9][3], /new StringBuilder × 10$/);
    assert.equal(await page.$("main img"), null);
    const heat = await page.$$eval(".source tbody tr", (rows) =>
      rows.map((row) => Number(row.style.getPropertyValue("--heat"))),
    );
    assert.deepEqual(heat.slice(1, 4), [0, 100 / 600, 1]);
    // `Currency.price` is not the `price` that it was seen in.
    assert.deepEqual(await page.locator(".site a[href]").allTextContents(), ["Cart.price()"]);
    await page.click(".site a[href]");
    assert.equal(await page.textContent("h1"), "store.Cart.price()");
  },
);

check("lines", "source that does not fit is flagged, and without any the lines are a table", async (page) => {
  await visit(page, "#/method?name=store.Stock.reserve()");
  assert.match(await page.textContent(".notes"), /Stock\.java is not the source that was compiled/);
  assert.equal((await sourceOf(page))[40][0], "≥ 4");
  await visit(page, "#/method?name=org.db.Driver.query()");
  assert.deepEqual(await sourceOf(page), {
    5: ["510", "600 ms", "600 ms", "200 ms", "I/O or native code 200 ms, 392 µs for each call"],
    6: ["7", "", "", "", "throws IllegalStateException × 7"],
  });
  assert.match(await page.textContent("main"), /--source PATH/);
});

check("sample", "the source has times alone", async (page) => {
  await visit(page, "#/method?name=store.Cart.total()");
  assert.deepEqual((await sourceOf(page))[6], ["100 ms", "100 ms", "for (int item : items) {"]);
});

check("lines", "lines, allocations, exceptions and loops have their tables", async (page) => {
  assert.match(await tour(page), /This page holds the source of methods that ran/);
  await openTab(page, "Lines");
  await press(page, "My code");
  const [hottest] = await cellsOf(page, "Lines", "Where", "Source", "Count", "Self time");
  assert.deepEqual(hottest, ["Cart.price()", "try { return org.db.Driver.query(item); }", "510", "600 ms"]);
  await press(page, "All code");
  await press(page, "Allocations");
  assert.deepEqual(await cellsOf(page, "Allocations", "Where", "Count"), [
    ["Cart.total()", "10"],
    ["Stock.reserve()", "≥ 3"],
  ]);
  await press(page, "Type");
  assert.deepEqual(await rowsOf(page, "Allocations"), [{ Type: "StringBuilder", Allocated: "≥ 13" }]);
  await press(page, "Exceptions");
  await press(page, "Type");
  assert.deepEqual(await rowsOf(page, "Exceptions"), [
    { Type: "IOException", Thrown: "≥ 0", Caught: "≥ 450", "The larger": "≥ 450" },
    { Type: "IllegalStateException", Thrown: "7", Caught: "7", "The larger": "7" },
  ]);
  await press(page, "Loops");
  assert.deepEqual(await cellsOf(page, "Loops", "Iterations", "Iterations / call"), [["510", "51"]]);
  await follow(page, "Cart.total");
  assert.equal(await page.textContent(".source [aria-current] .line"), "6");
});
