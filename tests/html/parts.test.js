// Findings, the user's code, waiting, scopes and stretches of time.
import assert from "node:assert/strict";
import { cellsOf, check, figuresOf, follow, openTab, press, status, visit } from "./browser.js";
import { drag, tooltipAt } from "./canvas.js";

check("lines", "findings open the report, and lead to their lines", async (page) => {
  const first = page.locator(".page > :first-child li", { hasText: "store.Shelf" });
  assert.match(await first.textContent(), /^Lock\. .*900 ms/);
  assert.match(await first.locator("a").first().textContent(), /Pool\.borrow/);
  await first.locator("a", { hasText: "Stock.reserve" }).click();
  assert.equal(await page.textContent("h1"), "store.Stock.reserve()");
  assert.equal(await page.textContent(".source [aria-current] .line"), "40");
});

check("lines", "my code is charged with what it calls, and its stacks are folded", async (page) => {
  await press(page, "My code");
  assert.deepEqual(await cellsOf(page, "Overview", "Method", "Calls", "Self time", "Self %", "Waiting"), [
    ["Cart.price()", "510", "600 ms", "80.0%", "200 ms"],
    ["Cart.total()", "10", "100 ms", "13.3%", "0"],
    ["Stock.reserve()", "4", "50.0 ms", "6.7%", "900 ms"],
    ["Main.main()", "1", "~0", "0.0%", "~4.00 ms"],
  ]);
  await openTab(page, "Flame graph");
  assert.equal((await tooltipAt(page, 0.1, 1))[0], "store.Cart.total()");
  assert.equal((await tooltipAt(page, 0.1, 2))[0], "store.Cart.price()");
  assert.deepEqual(await tooltipAt(page, 0.1, 3), []);
});

check("lines", "waiting has its kinds, locks and lines", async (page) => {
  await openTab(page, "Waiting");
  assert.deepEqual(await cellsOf(page, "Waiting", "Where", "For what", "Time"), [
    ["Pool.borrow()", "Lock store.Shelf", "900 ms"],
    ["Driver.query()", "I/O or native code", "200 ms"],
    ["Main.main()", "Sleep", "~4.00 ms"],
  ]);
  await press(page, "My code");
  assert.match(await page.textContent("tbody a"), /Stock\.reserve\(\)line 40$/);
  await visit(page, "#/flame?time=waiting&name=store.Main.main()");
  assert.match((await tooltipAt(page, 0.5, 1))[1], /^~4\.00 ms/);
});

check("lines", "idle threads show only when asked for", async (page) => {
  assert.equal((await figuresOf(page))["Waiting time"], "1.10 s");
  await press(page, "Thread");
  assert.deepEqual(await cellsOf(page, "Overview", "Thread"), [["http"], ["C2"]]);
  await openTab(page, "Waiting");
  await press(page, "Idle");
  assert.deepEqual(await cellsOf(page, "Waiting", "For what", "Time"), [["Park", "1.90 s"]]);
  await openTab(page, "Flame graph");
  await press(page, "Idle");
  assert.equal((await tooltipAt(page, 0.5, 1))[0], "org.dbcp.Pool.borrow()");
});

check("lines", "scopes have figures for each entry and in total", async (page) => {
  await openTab(page, "Scopes");
  assert.deepEqual(
    await cellsOf(
      page,
      "Scopes",
      "Scope",
      "Entries",
      "Statements / entry",
      "Running / entry",
      "Waiting / entry",
    ),
    [
      ["GET /cart", "10", "51", "70.0 ms", "20.0 ms"],
      ["POST /reserve", "4", "0", "12.5 ms", "225 ms"],
      ["(outside any scope)", "–", "–", "–", "–"],
    ],
  );
  await press(page, "In total");
  assert.deepEqual((await cellsOf(page, "Scopes", "Statements", "Calls", "Running"))[0], [
    "510",
    "1,040",
    "700 ms",
  ]);
  await visit(page, "#/method?name=store.Cart.price()");
  assert.deepEqual(await cellsOf(page, "Calls by scope", "Scope", "Calls / entry"), [["GET /cart", "51"]]);
});

check("lines", "a scope's statements are text, each with its line", async (page) => {
  await openTab(page, "Scopes");
  await follow(page, "GET /cart");
  assert.deepEqual(await cellsOf(page, "SQL statements", "Count / entry", "Time"), [["4", "8.00 ms"]]);
  assert.deepEqual(await page.locator(".statement > *").allTextContents(), [
    "select <b>a</b> from `</script>` where c < ?",
    "40 from Cart.java:21",
  ]);
});

check("lines", "choosing a scope filters the tables and the flame graph", async (page) => {
  await openTab(page, "Scopes");
  await follow(page, "GET /cart");
  const [query] = await cellsOf(page, "Overview", "Method", "Calls / entry", "Self %", "Total / entry");
  assert.deepEqual([query, await status(page)], [["Driver.query()", "51", "85.7%", "60.0 ms"], "5 methods"]);
  await openTab(page, "Flame graph");
  assert.equal((await tooltipAt(page, 0.5, 0))[1], "700 ms on this path, 100.0%");
  await page.selectOption("[aria-label=Scope]", "POST /reserve");
  assert.equal((await tooltipAt(page, 0.5, 2))[0], "store.Stock.reserve()");
  await openTab(page, "Waiting");
  assert.deepEqual(await cellsOf(page, "Waiting", "Time"), [["900 ms"]]);
});

check("graph", "a stretch of the timeline has its own flame graph and table", async (page) => {
  await openTab(page, "Timeline");
  await drag(page, 0.25, 0.3, -2);
  await follow(page, "Flame graph of this stretch");
  assert.match(await page.textContent(".chip"), /^(499|50[01])[.\d]* ms to (599|60[01])[.\d]* ms/);
  await visit(page, "#/flame?from=500000000&to=600000000");
  assert.deepEqual((await tooltipAt(page, 0.9, 2)).slice(0, 2), [
    "shop.Shop.checkout(int)",
    "100 ms on this path, 100.0%",
  ]);
  await openTab(page, "Overview");
  assert.deepEqual((await cellsOf(page, "Overview", "Method", "Calls", "Self time", "Self %")).slice(0, 2), [
    ["Prices.lookup(int)", undefined, "50.0 ms", "50.0%"],
    ["[org.xml]", undefined, "50.0 ms", "50.0%"],
  ]);
  await page.click(".chip button");
  assert.equal(await status(page), "12 methods");
});
