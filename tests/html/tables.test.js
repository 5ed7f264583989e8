// The overview, the methods' views and the small pages, on the profile of shop.rs.
import assert from "node:assert/strict";
import {
  IS_FIREFOX,
  assertAllPartsAddUp,
  back,
  cellsOf,
  check,
  figuresOf,
  follow,
  openTab,
  press,
  reportUrl,
  rowsOf,
  search,
  status,
  valueOf,
  visit,
} from "./browser.js";

const names = async (page) => (await rowsOf(page)).map((row) => Object.values(row)[0]);

check("graph", "the overview shows each figure, and marks the doubtful ones", async (page) => {
  const rows = Object.fromEntries(
    (await rowsOf(page)).map(({ Method, ...rest }) => [Method, Object.values(rest)]),
  );
  assert.equal(Object.keys(rows)[0], "Jobs.run(int)");
  assert.deepEqual(rows["Prices.lookup(int)"], [
    "1,100",
    "555 ms",
    "27.8%",
    "555 ms",
    "27.8%",
    "505 µs",
    "0",
  ]);
  assert.deepEqual(rows["Pool.work(int)"], ["1", "~0", "0.0%", "900 ms", "45.0%", "~0", "1.10 s"]);
  assert.deepEqual(rows["Item.price(int)"], ["5,000", "–", "–", "–", "–", "–", "–"]);
  assert.deepEqual(rows["[org.xml]"], ["–", "200 ms", "10.0%", "280 ms", "14.0%", "–", "0"]);
  assert.deepEqual(rows["Handler.element(int)"], [
    "≥ 40",
    "80.0 ms",
    "4.0%",
    "80.0 ms",
    "4.0%",
    "≤ 2.00 ms",
    "0",
  ]);
  const { Calls, "Running time": running, "Waiting time": waiting } = await figuresOf(page);
  assert.deepEqual([Calls, running, waiting], ["≥ 6,747", "2.00 s", "1.10 s"]);
  assert.match(await page.textContent(".notes"), /matched nothing/);
});

check("graph", "every column sorts both ways, with blanks last", async (page) => {
  for (const heading of Object.keys((await rowsOf(page))[0])) {
    const seen = [];
    for (let click = 0; click < 2; click++) {
      await page.locator("thead").getByRole("button", { name: heading, exact: true }).click();
      const direction = await page.getAttribute("th[aria-sort]", "aria-sort");
      const values = (await rowsOf(page)).map((row) =>
        heading === "Method" ? row.Method.toLowerCase() : valueOf(row[heading]),
      );
      const known = values.filter((value) => value !== null).sort((a, b) => (a < b ? -1 : 1));
      if (direction === "descending") known.reverse();
      assert.deepEqual(values.slice(0, known.length), known, `${heading} ${direction}`);
      seen.push(direction);
    }
    assert.deepEqual(seen.sort(), ["ascending", "descending"]);
  }
});

check("graph", "groups count nested calls once, and open", async (page) => {
  await press(page, "Package");
  const packages = await cellsOf(page, "Overview", "Package", "Calls", "Self time", "Total time");
  assert.deepEqual(packages.slice(0, 3), [
    ["shop.jobs", "4", "800 ms", "900 ms"],
    ["shop.data", "6,200", "605 ms", "605 ms"],
    ["shop", "≥ 543", "275 ms", "1.10 s"],
  ]);
  await press(page, "Class");
  await page.locator("tbody a", { hasText: "shop.Shop" }).click();
  assert.deepEqual(await names(page), ["Shop.checkout(int)", "Shop.browse(int)"]);
  await back(page);
  await press(page, "Thread");
  assert.deepEqual(await cellsOf(page, "Overview", "Thread", "Calls", "Self time", "Waiting"), [
    ["main", "≥ 6,743", "1.10 s", "0"],
    ["worker", "4", "900 ms", "1.10 s"],
  ]);
  await follow(page, "worker");
  assert.deepEqual(await cellsOf(page, "Overview", "Method", "Calls", "Total time"), [
    ["Jobs.run(int)", "3", "900 ms"],
    ["CRC32.update(int)", "–", "100 ms"],
    ["Pool.work(int)", "1", "900 ms"],
  ]);
});

check("graph", "a method is slow from one caller and quick from another", async (page) => {
  await follow(page, "Prices.lookup");
  assert.deepEqual(await cellsOf(page, "Callers", "Caller", "Calls", "Calls %", "Time", "Time / call"), [
    ["Shop.checkout(int)", "10", "0.9%", "400 ms", "40.0 ms"],
    ["Tree.walk(int)", "90", "8.2%", "150 ms", "1.67 ms"],
    ["Shop.browse(int)", "1,000", "90.9%", "~5.00 ms", "~5.00 µs"],
    ["Total", "1,100", "100.0%", "555 ms", "–"],
  ]);
  await follow(page, "Shop.checkout");
  const charts = await page.$$eval(".pie svg", (charts) => charts.map((chart) => chart.ariaLabel));
  assert.equal(charts[0], "Self: 5.0%, Callees: 34.0%, The rest: 61.0%");
  const callees =
    "Prices.lookup(int): 51.3%, [org.xml]: 25.6%, Its own code: 12.8%, Handler.element(int): 10.3%";
  assert.equal(charts[3], callees);
});

check("graph", "the parts of every method add up, under recursion and callbacks too", async (page) => {
  await assertAllPartsAddUp(page);
  await follow(page, "Main.main");
  await follow(page, "← Overview");
  await follow(page, "Handler.element");
  assert.deepEqual(await cellsOf(page, "Callers", "Caller"), [["Shop.checkout(int)"], ["Total"]]);
});

check("graph", "Back and reload keep the search and the order", async (page) => {
  await search(page, "DATA (int");
  await press(page, "Calls");
  const found = ["Item.price(int)", "Prices.lookup(int)", "Tree.walk(int)"];
  assert.deepEqual(await names(page), found);
  await follow(page, "Tree.walk");
  await follow(page, "Main.main");
  assert.equal((await rowsOf(page, "Callers"))[0].Caller, "No probed caller");
  await back(page);
  await page.reload();
  assert.equal(await page.textContent("h1"), "shop.data.Tree.walk(int)");
  await back(page);
  assert.deepEqual(await names(page), found);
  await back(page, -1);
  assert.equal(await page.textContent("h1"), "shop.data.Tree.walk(int)");
});

check("graph", "a link from another run finds its method by name", async (page) => {
  await visit(page, "#/method?id=0&name=shop.Shop.browse(int)");
  assert.equal(await page.textContent("h1"), "shop.Shop.browse(int)");
  await visit(page, "#/method?id=0&name=gone%");
  assert.equal(await page.textContent("h1"), "No such method");
  for (const hash of ["?group=constructor&sort=x", "flame?zoom=9-x&root=-1", "timeline?from=5&to=1e999"]) {
    await visit(page, `#/${hash}`);
    await page.locator("main .toolbar").waitFor();
  }
});

check("graph", "skipped methods and the sources of figures have their pages", async (page) => {
  await openTab(page, "Skipped");
  assert.deepEqual(await cellsOf(page, "Skipped", "Method or class", "Reason"), [
    ["shop.Huge", "its constant pool is full"],
  ]);
  await openTab(page, "About");
  assert.match(await page.textContent("main"), /Sampled: .* every 1\.00 ms/);
});

check("graph", "the theme follows the system, unless the button has chosen one", async (page) => {
  const isDark = () =>
    page.evaluate(() => /\d+/.exec(getComputedStyle(document.body).backgroundColor)[0] < 128);
  for (const dark of [true, false]) {
    await press(page, "Dark theme");
    await page.reload();
    assert.equal(await isDark(), dark);
  }
  // Playwright cannot set the system's theme for Firefox.
  for (const colorScheme of IS_FIREFOX ? [] : ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await page.reload();
    assert.equal(await isDark(), colorScheme === "dark");
  }
});

check("tall", "sorting by the sticky heading shows the first row", async (page) => {
  await page.$eval("main", (main) => (main.scrollTop = 1200));
  const heading = await page.locator("th", { hasText: "Total time" }).boundingBox();
  await page.mouse.click(Math.round(heading.x + 20), Math.round(heading.y + 10));
  const under = ({ x, y }) => document.elementFromPoint(x, y + 45).closest("tr").sectionRowIndex;
  assert.equal(await page.evaluate(under, heading), 0);
  assert.equal((await names(page))[0], "Main.main");
});

check("graph", "an opened group keeps the search and the order", async (page) => {
  await press(page, "Package");
  await search(page, "shop. a");
  await press(page, "Calls");
  await page.locator("tbody a", { hasText: "shop.data" }).click();
  assert.equal(await page.inputValue("input"), "shop. a");
  assert.deepEqual(await names(page), ["Item.price(int)", "Prices.lookup(int)", "Tree.walk(int)"]);
});

check("tall", "a class's bookmark finds it in another run", async (page) => {
  await follow(page, "Long.level79");
  await page.locator(".crumbs a", { hasText: "Long" }).click();
  await page.goto(reportUrl("tall-later") + (await page.evaluate(() => location.hash)));
  assert.deepEqual([await page.textContent("h1"), await status(page)], ["deep.Long", "80 methods"]);
  await visit(page, "#/?class=gone.Class");
  assert.equal(await page.textContent("h1"), "No such class");
});

check("lines", "a row of Excludes leads to just its methods", async (page) => {
  await openTab(page, "Excludes");
  const [[pattern, count]] = await cellsOf(page, "Suggested excludes", "Package or class", "Methods");
  assert.match(pattern, /^org\.db(\.Driver)?$/);
  assert.match(await page.textContent("main"), /Excluding saves about/);
  await follow(page, pattern);
  assert.deepEqual([count, await names(page)], ["2", ["Driver.query()", "Driver.nextByte()"]]);
});

check("graph", "no heading calls a lower bound exact", async (page) => {
  const meaning = () =>
    page
      .locator("th", { hasText: /^Calls$/ })
      .first()
      .getAttribute("title");
  assert.match(await meaning(), /lower bounds/);
  await follow(page, "Handler.element");
  assert.match(await meaning(), /lower bounds/);
  await visit(page, "#/?package=shop.data");
  assert.equal(await meaning(), "Counted exactly");
});
