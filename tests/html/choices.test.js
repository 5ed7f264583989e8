// Choices go along from view to view, and links lead to just what they name.
import assert from "node:assert/strict";
import {
  back,
  cellsOf,
  check,
  follow,
  keys,
  openTab,
  press,
  reportUrl,
  search,
  status,
  visit,
} from "./browser.js";
import { colorAt, placeOf, selected, tooltipAt } from "./canvas.js";

/** What the bar has in force, and what it says does not apply. */
const choices = (page) =>
  page.$$eval("#choices :is([aria-pressed=true], select, .chip > span)", (all) =>
    all.map((it) => it.value || it.selectedOptions?.[0].text || it.textContent),
  );
const hashOf = (page) => page.evaluate(() => location.hash);

check("lines", "a scope and my code are kept through every view", async (page) => {
  await page.selectOption("[aria-label=Scope]", "GET /cart");
  await press(page, "My code");
  const chosen = ["My code", "All threads", "GET /cart"];
  await follow(page, "Cart.price");
  assert.deepEqual(await choices(page), chosen);
  await follow(page, "Driver.query");
  assert.equal((await choices(page))[0], "My code does not apply: this method is not yours");
  await openTab(page, "Lines");
  assert.deepEqual(await cellsOf(page, "Lines", "Self %").then((rows) => rows.flat()), [
    "85.7%",
    "14.3%",
    "0.0%",
  ]);
  for (const tab of ["Timeline", "About"]) {
    await openTab(page, tab);
    assert.match(
      (await choices(page)).join(),
      /^My code does not apply: .*Scope GET \/cart does not apply: /,
    );
  }
  await openTab(page, "Overview");
  assert.deepEqual(await choices(page), chosen);
  await visit(page, "#/?scope=gone&thread=gone");
  await press(page, "Clear Scope gone");
  assert.deepEqual(await choices(page), [
    "All code",
    "Thread gone does not apply: it has no figures of its own here",
    "All scopes",
  ]);
});

check("graph", "a thread and a kind of time go along to a stretch, and to a class", async (page) => {
  await openTab(page, "Flame graph");
  await page.selectOption("[aria-label=Thread]", "worker");
  await press(page, "Waiting");
  await openTab(page, "Timeline");
  await press(page, "Zoom in");
  await follow(page, "Flame graph of this stretch");
  assert.deepEqual(await choices(page), ["All code", "Waiting", "worker", "500 ms to 1.50 s (1.00 s)"]);
  assert.equal((await tooltipAt(page, 0.5, 1))[1], "500 ms on this path, 100.0%");
  await visit(page, "#/?group=thread");
  await follow(page, "worker");
  await press(page, "Class");
  await follow(page, "Jobs");
  assert.deepEqual(await choices(page), ["All code", "worker"]);
});

check("tall", "the address has the zoom of a search, and finds it in a later run", async (page) => {
  await openTab(page, "Flame graph");
  await search(page, "needle");
  await keys(page, "Enter");
  const first = await hashOf(page);
  await keys(page, "Enter");
  await back(page);
  assert.equal(await hashOf(page), first);
  await page.goto(reportUrl("tall-later") + first);
  assert.equal(await selected(page), "Hay.needle");
  await visit(page, "#/flame");
  await page.$eval(".viewport", (viewport) => (viewport.scrollTop = 800));
  await page.mouse.click(...(await placeOf(page, 0.8, 3)));
  await page.goto(reportUrl("tall") + (await hashOf(page)));
  assert.equal((await tooltipAt(page, 0.1, 3))[0], "deep.Short.level41");
  assert.equal((await tooltipAt(page, 0.1, 6))[0], "deep.Short.level44");
});

check("lines", "a kind of waiting and a type lead to just their rows", async (page) => {
  await visit(page, "#/waiting?q=store");
  await page.locator(".legend a", { hasText: "Sleep" }).click();
  assert.deepEqual(
    [await cellsOf(page, "Waiting", "For what"), await page.inputValue("input")],
    [[["Sleep"]], ""],
  );
  await follow(page, "All kinds");
  assert.equal(await status(page), "3 places");
  await visit(page, "#/lines?table=allocations&type=java.lang.String");
  assert.equal(await status(page), "0 sites");
  await press(page, "Type");
  await follow(page, "StringBuilder");
  assert.equal(await status(page), "2 sites");
});

check("lines", "a search reads names as stack traces, Javadoc and class files spell them", async (page) => {
  for (const [query, found] of [
    ["Cart#price", "1"],
    ["org/db/Driver", "2"],
    ["Stock.java:40", "1"],
  ]) {
    await search(page, query);
    assert.equal((await status(page)).split(" of ")[0], found, query);
  }
  await visit(page, "#/lines?q=Cart.java:6");
  assert.deepEqual(await cellsOf(page, "Lines", "Count"), [["520"]]);
});

check("lines", "Excludes has whole commands", async (page) => {
  await openTab(page, "Excludes");
  const [command, agent] = await page.locator(".paste code").allTextContents();
  assert.match(command, /^pprof-jvm run --exclude org\.db\S* -- java /);
  assert.match(agent, /^java -agentpath:.*=exclude=org\.db/);
});

check("depot-time", "a lock's class reads as in Java", async (page) => {
  assert.match(await page.textContent(".findings"), /for a lock \(int\[\]\)/);
  await follow(page, "All locks");
  assert.deepEqual(await cellsOf(page, "Waiting", "For what"), [["Lock int[]"]]);
});

check("depot-time", "a list keeps the end of a long name", async (page) => {
  const names = await page.locator("[aria-label=Thread] option").allTextContents();
  assert.ok(names.some((it) => /^depot-rese….*worker-2$/.test(it)));
});

check("graph", "a drag ends at the edge, and Escape cancels one", async (page) => {
  await openTab(page, "Timeline");
  const [x, y] = await placeOf(page, 0.75, -2);
  for (const [escapes, shown] of [
    [true, /^0 to 2\.00 s/],
    [false, /^1\.50\d? s to 2\.00\d? s/],
  ]) {
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(1279, y, { steps: 3 });
    if (escapes) await keys(page, "Escape");
    await page.mouse.up();
    await keys(page);
    assert.match(await status(page), shown);
  }
});

check("graph", "the keyboard reaches a GC pause", async (page) => {
  await openTab(page, "Timeline");
  await page.getByRole("application").first().focus();
  await keys(page, "ArrowUp");
  assert.equal(await page.textContent(".details"), "GC pause20.0 ms at 880 ms");
  await keys(page, "Enter");
  assert.equal(await status(page), "880.0 ms to 900.0 ms (20.0 ms)");
});

check("two-counts", "a grey match stands out", async (page) => {
  await visit(page, "#/flame?q=same");
  const [red, , blue] = await colorAt(page, 0.2, 2, 0);
  assert.ok(blue - red > 100);
});
