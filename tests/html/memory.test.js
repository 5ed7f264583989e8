// Bytes in every view, on the profile of store.rs.
import assert from "node:assert/strict";
import { cellsOf, check, figuresOf, follow, openTab, press, tabsOf, tour, visit } from "./browser.js";

check("bytes", "the memory view has bytes by line, by type, and for my code and a scope", async (page) => {
  await tour(page);
  await openTab(page, "Memory");
  const lines = () => cellsOf(page, "Memory", "Largest part", "Bytes", "Bytes %", "Live", "Total bytes");
  assert.deepEqual((await lines()).slice(0, 3), [
    ["byte[] in StringBuilder.append", "600 MB", "60.0%", "~0 B", "600 MB"],
    ["<i>Item", "395 MB", "39.5%", "50.0 MB", "395 MB"],
    ["byte[]", "~5.00 MB", "0.5%", "~0 B", "~5.00 MB"],
  ]);
  assert.equal(await page.$("main i"), null);
  await press(page, "Type");
  assert.deepEqual(await cellsOf(page, "Memory", "Bytes", "Objects"), [
    ["750 MB", "750,000"],
    ["250 MB", "250,000"],
  ]);
  await follow(page, "byte[]");
  assert.deepEqual((await lines())[1].slice(0, 2), ["byte[]", "145 MB"]);
  await visit(page, "#/memory?code=mine&scope=GET /cart");
  const [first] = await cellsOf(page, "Memory", "Where", "Bytes", "Bytes %");
  assert.match(first.join(" "), /^Cart\.price\(\) 600 MB 60\.3%$/);
});

check("bytes", "tables, the source and callees have bytes", async (page) => {
  await visit(page, "#/?sort=bytes");
  const top = async () => (await cellsOf(page, "Overview", "Bytes", "Live")).slice(0, 2).flat();
  assert.deepEqual(await top(), ["600 MB", "~0 B", "395 MB", "50.0 MB"]);
  await visit(page, "#/?sort=bytes&code=mine&group=class");
  assert.deepEqual(await top(), ["995 MB", "50.0 MB", "~5.00 MB", "~0 B"]);
  await visit(page, "#/method?name=store.Cart.total()");
  assert.equal((await figuresOf(page))["Total bytes"], "995 MB");
  const source = await cellsOf(page, "Source", "Line", "Bytes", "Total bytes", "Live");
  assert.deepEqual(source.slice(2, 4), [
    ["6", "395 MB", "395 MB", "50.0 MB"],
    ["7", "", "600 MB", ""],
  ]);
  assert.deepEqual(await page.locator(".site.new").allTextContents(), [
    "<i>Item 250 MB",
    "byte[] 145 MB",
    "new StringBuilder × 10",
  ]);
  assert.deepEqual((await cellsOf(page, "Callees", "Bytes")).flat(), ["600 MB", "395 MB", "995 MB"]);
});

check("bytes", "the flame graph can be as wide as bytes", async (page) => {
  const shareOf = async (measure) => {
    await visit(page, "#/flame?q=Driver.query");
    await press(page, measure);
    return /in (\S+) of/.exec(await page.textContent("[role=status]"))?.[1];
  };
  assert.deepEqual([await shareOf("Bytes"), await shareOf("Live bytes")], ["60.0%", undefined]);
  await visit(page, "#/flame?q=Cart.total&time=bytes");
  assert.match(await page.textContent("[role=status]"), /99\.5%/);
});

check("lines", "a profile without bytes shows none", async (page) => {
  assert.ok(!(await tabsOf(page)).includes("Memory"));
  assert.doesNotMatch(await page.textContent("main"), /Bytes|Allocated/);
});
