// The reports that the agent wrote of Orders.java.
import assert from "node:assert/strict";
import { assertAllPartsAddUp, cellsOf, check, rowsOf, search, tour, visit } from "./browser.js";

for (const name of ["agent-graph", "agent-exact", "agent-all"]) {
  check(name, "calls are exact and the parts add up", async (page) => {
    assert.doesNotMatch(await tour(page), /No flame graph|No timeline/);
    await search(page, "Orders");
    await assertAllPartsAddUp(page);
    await page.locator("tbody a", { hasText: "Orders.price" }).click();
    assert.deepEqual((await cellsOf(page, "Callers", "Caller", "Calls")).sort(), [
      ["Orders.callback()", "20"],
      ["Orders.split(int)", "80"],
      ["Total", "100"],
    ]);
  });
}

check("agent-lines", "the source is found, with its counts, and a scope has its calls", async (page) => {
  assert.doesNotMatch(await tour(page), /No flame graph|No timeline/);
  await visit(page, "#/method?name=Orders.price()");
  const rows = await rowsOf(page, "Source");
  const { Count } = rows.find((row) => Object.values(row).at(-1).includes("sum = sum * 31 + i;"));
  assert.equal(Count, "100,000,000");
  assert.equal(await page.textContent(".site.loop"), "loops × 100,000,000, 1,000,000 for each call");
  assert.deepEqual((await cellsOf(page, "Callers", "Caller", "Calls")).sort(), [
    ["Orders.callback()", "20"],
    ["Orders.split(int)", "80"],
    ["Total", "100"],
  ]);
  assert.deepEqual(await cellsOf(page, "Calls by scope", "Entries", "Calls"), [
    ["–", "80"],
    ["20", "20"],
  ]);
});
