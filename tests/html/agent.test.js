// The reports that the agent wrote of Orders.java.
import assert from "node:assert/strict";
import { assertAllPartsAddUp, cellsOf, follow, reportTests, tour } from "./browser.js";

const check = await reportTests();

for (const name of ["graph", "exact", "all"]) {
  check(name, "calls are exact and the parts add up", async (page) => {
    assert.doesNotMatch(await tour(page), /No flame graph|No timeline/);
    await page.getByRole("searchbox").fill("Orders");
    await assertAllPartsAddUp(page);
    await follow(page, "Orders.price");
    assert.deepEqual((await cellsOf(page, "Callers", "Caller", "Calls")).sort(), [
      ["Orders.callback()", "20"],
      ["Orders.split(int)", "80"],
      ["Total", "100"],
    ]);
  });
}
