// The keyboard, in tables and in the search.
import assert from "node:assert/strict";
import { back, check, focused, follow, keys, visit } from "./browser.js";

check("graph", "the keyboard alone reaches a method and comes back to its row", async (page) => {
  await keys(page, "/");
  await page.keyboard.type("shop.Shop");
  await keys(page, "ArrowDown");
  assert.equal(await focused(page), "shop.Shop.checkout(int)");
  await keys(page, "/", "Enter");
  assert.equal(await focused(page), "shop.Shop.checkout(int)");
  await keys(page, "ArrowDown", "Enter");
  assert.equal(await page.textContent("h1"), "shop.Shop.browse(int)");
  await back(page);
  assert.equal(await focused(page), "shop.Shop.browse(int)");
});

check("graph", "the down arrow passes a row without a link", async (page) => {
  await follow(page, "Shop.checkout");
  await page.locator("table[aria-label=Callees] a", { hasText: "[org.xml]" }).focus();
  await keys(page, "ArrowDown");
  assert.match(await focused(page), /^Its own code/);
  await keys(page, "ArrowDown");
  assert.equal(await focused(page), "shop.Handler.element(int)");
});

check("tall", "the keyboard reaches the rows behind Show more, and the search", async (page) => {
  await visit(page, "#/method?name=app.Main.main");
  const row = () => page.evaluate(() => document.activeElement.closest("tr").sectionRowIndex);
  await page.locator(".more").last().focus();
  await keys(page, "Enter", "Tab");
  assert.equal(await row(), 12);
  await page.locator("table[aria-label=Callees] tbody tr").last().focus();
  await keys(page, "ArrowDown");
  assert.equal(await row(), 112);
  await keys(page, "/");
  assert.deepEqual([await focused(page), await page.inputValue("input")], ["Search", ""]);
});
