// Names can be read in narrow windows.
import assert from "node:assert/strict";
import { check, keys, visit } from "./browser.js";

/** Whether each name in a table is whole, wide enough, and between the window's edges. */
function namesAreReadable() {
  const labels = [...document.querySelectorAll("td .name .label")];
  return (
    labels.length > 0 &&
    labels.every((label) => {
      const { left, right } = label.getBoundingClientRect();
      const { width } = label.closest("td").getBoundingClientRect();
      return width >= 140 && left >= 0 && right <= innerWidth && label.scrollWidth <= label.clientWidth;
    })
  );
}

for (const name of ["exact", "diff"]) {
  check(name, "names are readable down to a phone's width", async (page) => {
    for (const width of [900, 500, 360]) {
      await page.setViewportSize({ width, height: 720 });
      assert.ok(await page.evaluate(namesAreReadable), `${width}`);
      await page.$eval("main", (main) => main.scrollTo(1000, 0));
      assert.ok(await page.evaluate(namesAreReadable), `${width}, scrolled`);
    }
    await page.locator("tbody a").first().click();
    assert.ok(await page.evaluate(namesAreReadable));
  });
}

check(
  "depot-lines",
  "on a phone no view scrolls sideways, and a line stands by its figures",
  async (page) => {
    await page.setViewportSize({ width: 360, height: 640 });
    const cutOff = () =>
      [...document.querySelectorAll("main :is(td, th, a, button)")]
        .filter((it) => it.getBoundingClientRect().right > innerWidth || it.getBoundingClientRect().left < 0)
        .map((it) => it.textContent);
    for (const view of [
      "",
      "scopes",
      "slowest",
      "slowest?scope=Depot.restock",
      "waiting",
      "lines",
      "excludes",
      "method?name=Depot.render()",
    ]) {
      await visit(page, `#/${view}`);
      assert.deepEqual(await page.evaluate(cutOff), [], view);
    }
    await keys(page, "/");
    const { y } = await page.locator("input").boundingBox();
    assert.ok(y > 0 && y < 640);
  },
);
