// The slow entries that Depot.java plants, and the scopes on the timeline.
import assert from "node:assert/strict";
import { cellsOf, check, follow, openTab, painted, valueOf, visit } from "./browser.js";
import { tooltip, tooltipAt } from "./canvas.js";

check("depot-time", "a scope's maximum leads to why that entry was slow", async (page) => {
  await openTab(page, "Scopes");
  await page.locator("tr", { hasText: "Depot.restock" }).getByTitle("Why was it slow?").click();
  const sentence = await page.textContent("main a[aria-current]");
  assert.match(sentence, /against .*: .* asleep at Depot\.restock \(Depot\.java:\d+\)/);
  const [[what, slow, typical]] = await cellsOf(
    page,
    "Time, on all its threads",
    "Spent on",
    "This one",
    "Typical",
  );
  assert.ok(what === "sleep" && valueOf(slow) > 3e8 && valueOf(typical) < 3e8, `${what} ${slow} ${typical}`);
  const calls = await cellsOf(page, "Calls", "Method", "This one", "Typical");
  assert.deepEqual(calls[0], ["Library.sleep()", "3", "0"]);

  await page.$eval("main", (main) => main.scrollTo(0, main.scrollHeight));
  const [name, time] = await tooltipAt(page, 0.2, 2);
  assert.equal(name, "Depot.restock(int)");
  assert.ok(
    Math.abs(valueOf(time.split(" on ")[0]) / valueOf(sentence.split(" against")[0]) - 1) < 0.5,
    time,
  );
});

check("depot-time", "a slow entry is a slice on the timeline", async (page) => {
  await visit(page, "#/slowest?scope=Depot.restock");
  await follow(page, "Show it on the timeline");
  const { x, y, width } = await page.locator("canvas").first().boundingBox();
  const names = [];
  for (const row of [0, 1]) {
    await page.mouse.move(x + width / 2, y + 22 + 54 * row + 44);
    await painted(page);
    names.push((await tooltip(page))[0]);
  }
  assert.ok(names.includes("Depot.restock"), `${names}`);
});
