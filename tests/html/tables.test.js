// The overview, the methods' views and the small pages, on the profile of shop.rs.
import assert from "node:assert/strict";
import {
  assertAllPartsAddUp,
  cellsOf,
  figuresOf,
  follow,
  openTab,
  press,
  reportTests,
  rowsOf,
  valueOf,
} from "./browser.js";

const check = await reportTests();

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
    "2.00 ms",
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
  await page.goBack();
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
    ["Total", "1,100", "100.0%", "555 ms", ""],
  ]);
  await follow(page, "Shop.checkout");
  const charts = await page.$$eval(".pie svg", (charts) => charts.map((chart) => chart.ariaLabel));
  assert.equal(charts[0], "This method: 5.0%, Its callees: 34.0%, Rest of the run: 61.0%");
  const callees =
    "Prices.lookup(int): 51.3%, [org.xml]: 25.6%, This method: 12.8%, Handler.element(int): 10.3%";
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
  await page.getByRole("searchbox").fill("DATA (int");
  await press(page, "Calls");
  const found = ["Item.price(int)", "Prices.lookup(int)", "Tree.walk(int)"];
  assert.deepEqual(await names(page), found);
  await follow(page, "Tree.walk");
  await follow(page, "Main.main");
  assert.equal((await rowsOf(page, "Callers"))[0].Caller, "No probed caller");
  await page.goBack();
  await page.reload();
  assert.equal(await page.textContent("h1"), "shop.data.Tree.walk(int)");
  await page.goBack();
  assert.deepEqual(await names(page), found);
  await page.goForward();
  assert.equal(await page.textContent("h1"), "shop.data.Tree.walk(int)");
});

check("graph", "a link from another run finds its method by name", async (page) => {
  const url = page.url();
  await page.goto(`${url}#/method?id=0&name=shop.Shop.browse(int)`);
  assert.equal(await page.textContent("h1"), "shop.Shop.browse(int)");
  await page.goto(`${url}#/method?id=0&name=gone%`);
  assert.equal(await page.textContent("h1"), "No such method");
  for (const hash of [
    "?group=constructor&sort=x&class=99",
    "flame?zoom=9-x&root=-1",
    "timeline?from=5&to=1e999",
  ]) {
    await page.goto(`${url}#/${hash}`);
    await page.locator(".toolbar").waitFor();
  }
});

check("graph", "the keyboard alone reaches a method and comes back to its row", async (page) => {
  await page.keyboard.press("/");
  await page.keyboard.type("shop.Shop");
  const focused = () => page.evaluate(() => document.activeElement.title);
  for (let tabs = 0; tabs < 20 && !(await focused()).startsWith("shop."); tabs++)
    await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  assert.equal(await page.textContent("h1"), "shop.Shop.browse(int)");
  await page.goBack();
  assert.equal(await focused(), "shop.Shop.browse(int)");
});

check("graph", "excludes, skipped methods and the sources of figures have their pages", async (page) => {
  await openTab(page, "Excludes");
  assert.match(await page.textContent("code"), /^exclude=shop\.data/);
  await openTab(page, "Skipped");
  assert.deepEqual(await cellsOf(page, "Skipped", "Method or class", "Reason"), [
    ["shop.Huge", "its constant pool is full"],
  ]);
  await openTab(page, "About");
  assert.match(await page.textContent("main"), /Sampled: .* every 1\.00 ms/);
});

check("graph", "the theme follows the system and the button", async (page) => {
  const isDark = () =>
    page.evaluate(() => /\d+/.exec(getComputedStyle(document.body).backgroundColor)[0] < 128);
  assert.equal(await isDark(), false);
  await page.emulateMedia({ colorScheme: "dark" });
  await page.reload();
  assert.equal(await isDark(), true);
  await press(page, "Dark theme");
  assert.equal(await isDark(), false);
});
