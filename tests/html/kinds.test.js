// Each kind of profile shows what it has, and nothing that it lacks.
import assert from "node:assert/strict";
import {
  back,
  cellsOf,
  check,
  figuresOf,
  follow,
  openTab,
  painted,
  press,
  rowsOf,
  search,
  status,
  tour,
  visit,
} from "./browser.js";

const headings = async (page, label) => Object.keys((await rowsOf(page, label))[0]);

check("count", "there are no times", async (page) => {
  assert.match(await tour(page), /Count mode takes no samples/);
  assert.deepEqual((await rowsOf(page))[0], {
    Method: "Item.price(int)",
    Calls: "5,000",
    "Calls %": "74.1%",
  });
  await press(page, "Thread");
  await follow(page, "worker");
  assert.deepEqual(await cellsOf(page, "Overview", "Method", "Calls"), [
    ["Jobs.run(int)", "3"],
    ["Pool.work(int)", "1"],
  ]);
});

check("time", "edges have times but no calls", async (page) => {
  assert.doesNotMatch(await tour(page), /Edge calls/);
  await follow(page, "Prices.lookup");
  assert.deepEqual(await headings(page, "Callers"), ["Caller", "Time", "Time %"]);
  assert.match(await page.textContent("main"), /Only callers seen in the samples. For exact .* --mode graph/);
});

check("exact", "measured times stand beside sampled paths", async (page) => {
  assert.match(await tour(page), /cost, 17\.5 ns a call, is subtracted/);
  assert.deepEqual((await cellsOf(page, "Overview", "p99", "Max"))[0], ["990 ms", "1.00 s"]);
  await page.locator("tbody a", { hasText: "Jobs.run" }).click();
  const { "Self time": self, Minimum, p50, p99, Maximum } = await figuresOf(page);
  assert.deepEqual([self, Minimum, p50, p99, Maximum], ["1.70 s", "200 ms", "587 ms", "990 ms", "1.00 s"]);
  await follow(page, "Flame graph of this method");
  assert.match(await page.textContent("main"), /900 ms on this path.*Widths are sampled/);
  await openTab(page, "Overview");
  await press(page, "Thread");
  assert.equal((await figuresOf(page))["Running time"], "2.90 s");
  assert.deepEqual(await cellsOf(page, "Overview", "Self time"), [["1.80 s"], ["1.10 s"]]);
  await follow(page, "worker");
  assert.match(await status(page), /sampled, not measured/);
});

check("exact", "a time below what can be measured is not 0", async (page) => {
  await search(page, "Pool.work");
  assert.deepEqual(await cellsOf(page, "Overview", "Self time", "Self %"), [["too short", "–"]]);
  await page.click("tbody a");
  assert.doesNotMatch(await page.innerText(".portrait"), /\b0\.0%/);
  assert.deepEqual((await cellsOf(page, "Callees", "Callee", "Time", "Time %"))[1], [
    "Its own code",
    "too short",
    "–",
  ]);
  // Recursion gives this call's time to the outer one.
  await visit(page, "#/method?name=shop.data.Tree.walk(int)");
  assert.deepEqual((await cellsOf(page, "Callers", "Calls", "Time"))[1], ["99", "0"]);
});

check("sample", "calls are not recorded, and nowhere 0", async (page) => {
  assert.doesNotMatch(await tour(page), /no probe\b|0 calls|Exact/);
  assert.equal((await figuresOf(page)).Calls, "–");
  assert.deepEqual(
    await cellsOf(page, "Overview", "Method", "Calls", "Self time").then((rows) => rows.slice(0, 2)),
    [
      ["Driver.query()", undefined, "600 ms"],
      ["[JIT compiler]", undefined, "200 ms"],
    ],
  );
});

check("sample", "the JVMs are listed", async (page) => {
  await page.click("summary");
  assert.deepEqual(await cellsOf(page, "JVMs", "Command", "Role"), [
    ["store.Main", "program"],
    ["org.apache.maven.cli.MavenCli test", "helper"],
  ]);
});

check("empty", "it says so", async (page) => {
  assert.match(await tour(page), /no probed method was called/);
});

check("hostile", "names stay text", async (page) => {
  const markup = `</script><!--<script><img src=x onerror=window.hacked=1>"'&amp;\\u{202e}`;
  const injected = () => page.evaluate(() => window.hacked ?? document.querySelector("img, main script"));
  assert.equal(await page.textContent("#run"), markup);
  for (const tab of ["About", "Skipped", "Timeline", "Flame graph", "Overview"]) {
    await openTab(page, tab);
    await page.mouse.move(100, 230);
    assert.ok((await page.textContent("main")).includes("<img src=x"), tab);
    assert.equal(await injected(), null, tab);
  }
  assert.equal((await rowsOf(page))[0].Method, "=1+1.run(int)");
  await follow(page, "Prices.lookup");
  await page.reload();
  assert.equal(await page.textContent("h1"), `${markup}#?%.shop.data.Prices.lookup(int)`);
  assert.equal(await injected(), null);
});

check("empty", "the page's policy refuses any request", async (page, faults) => {
  const refused = await page.evaluate(
    () =>
      new Promise((done) => {
        addEventListener("securitypolicyviolation", (event) => done(event.effectiveDirective));
        fetch("data:,").then(
          () => done("nothing"),
          () => {},
        );
      }),
  );
  assert.equal(refused, "connect-src");
  assert.match(await page.getAttribute("meta[http-equiv]", "content"), /^default-src 'none';[^*/]*$/);
  await painted(page);
  faults.length = 0;
});

check("large", "rows come by scrolling, Back returns to them, and long names fit", async (page) => {
  await openTab(page, "Flame graph");
  await openTab(page, "Timeline");
  await openTab(page, "Overview");
  assert.equal(await status(page), "50,000 methods");
  await page.$eval("main", (main) => (main.scrollTop = 10000));
  const link = page.locator("tbody a").nth(150);
  await link.scrollIntoViewIfNeeded();
  const { y } = await link.boundingBox();
  const fits = () => page.$eval("main", (main) => main.scrollWidth <= main.clientWidth);
  assert.ok(await fits());
  await link.click();
  assert.ok(await fits());
  await back(page);
  assert.equal((await link.boundingBox()).y, y);
});
