// Opens reports in a browser, and reads what they show.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch } from "./launch.js";

export { IS_FIREFOX } from "./launch.js";

const WINDOW = { width: 1280, height: 720 };

const browser = await launch(process.env.BROWSER_PATH);
after(() => browser.close());

const page = await browser.newPage();
page.setDefaultTimeout(60_000);
const faults = [];
page.on("pageerror", (error) => faults.push(error.stack || error.message));
page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
page.on(
  "request",
  (request) =>
    /^(file:.*\.html|about:|data:)/.test(request.url()) || faults.push(`request: ${request.url()}`),
);

export function reportUrl(name) {
  return pathToFileURL(join(process.env.REPORTS, `${name}.html`)).href;
}

let visits = 0;

/** Declares a test of a report. It fails on an error or a request from the page. */
export function check(name, title, body) {
  test(`${name}: ${title}`, async () => {
    faults.length = 0;
    await page.setViewportSize(WINDOW);
    await page.mouse.move(0, 0);
    // The query makes the browser load the report afresh.
    await page.goto(`${reportUrl(name)}?${++visits}`);
    await body(page, faults);
    await painted(page);
    assert.deepEqual(faults, []);
  });
}

/** Goes through the history within a page, which Playwright cannot wait for in Firefox. */
export async function back(page, steps = 1) {
  await page.evaluate(
    (steps) =>
      new Promise((done) => {
        addEventListener("popstate", () => requestAnimationFrame(() => requestAnimationFrame(() => done())), {
          once: true,
        });
        history.go(-steps);
      }),
    steps,
  );
}

export async function visit(page, hash) {
  await page.evaluate((hash) => location.assign(hash), hash);
  await painted(page);
}

export async function keys(page, ...names) {
  for (const name of names) await page.keyboard.press(name);
  await painted(page);
}

export const status = (page) => page.textContent("[role=status]");
export const tabsOf = (page) =>
  page.$$eval("#tabs a", (tabs) => tabs.map((tab) => tab.firstChild.textContent));
export const search = (page, query) => page.fill("input[type=search]", query);

/** The name of the focused link, or the text of another element. */
export const focused = (page) =>
  page.evaluate(
    () =>
      document.activeElement.title || document.activeElement.ariaLabel || document.activeElement.textContent,
  );

export function painted(page) {
  return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

export async function openTab(page, name) {
  await page.locator("#tabs a", { hasText: name }).click();
  await painted(page);
}

export function press(page, name) {
  return page.getByRole("button", { name, exact: true }).first().click();
}

export async function follow(page, name) {
  await page.locator("main a", { hasText: name }).first().click();
  await painted(page);
}

/** The rows of a table, with its footer, as objects keyed by the columns' headings. */
export function rowsOf(page, label = "Overview") {
  return page.locator(`table[aria-label="${label}"]`).evaluate((table) => {
    const [headings, ...rows] = [...table.rows].map((row) =>
      [...row.cells].map((cell) => (cell.querySelector(".label") ?? cell).textContent),
    );
    return rows.map((cells) => Object.fromEntries(cells.map((text, index) => [headings[index], text])));
  });
}

/** As `rowsOf`, with the rows behind "Show more", and with each row's whole name and its tag. */
export async function allRowsOf(page, label) {
  const table = page.locator(`table[aria-label="${label}"]`);
  const names = await table.evaluate((table) => {
    while (!table.nextSibling.hidden) table.nextSibling.click();
    return [...table.rows].slice(1).map(({ cells: [first] }) => ({
      name: first.querySelector(".name").title,
      tag: first.querySelector(".tag")?.textContent ?? "",
    }));
  });
  return (await rowsOf(page, label)).map((row, at) => ({ ...row, ...names[at] }));
}

export async function cellsOf(page, label, ...headings) {
  return (await rowsOf(page, label)).map((row) => headings.map((heading) => row[heading]));
}

/** The large figures of the view, by their labels. */
export function figuresOf(page) {
  return page.$$eval(".figure", (figures) =>
    Object.fromEntries(figures.map(({ children }) => [children[0].textContent, children[1].textContent])),
  );
}

/** The number in a cell, with times in nanoseconds; `null` for "not recorded". */
export function valueOf(text) {
  const [, digits, unit] = /([\d,.]+) ?(\S*)$/.exec(text) ?? [];
  return digits ? Number(digits.replaceAll(",", "")) * ({ s: 1e9, ms: 1e6, µs: 1e3 }[unit] ?? 1) : null;
}

/** On a method's view: its callers and its callees each add up to its total, as far as three digits show. */
async function assertPartsAddUp(page) {
  const figures = await figuresOf(page);
  const name = await page.textContent("h1");
  for (const label of ["Callers", "Callees"]) {
    if ((await page.locator(`table[aria-label="${label}"]`).count()) === 0) continue;
    const rows = await allRowsOf(page, label);
    const footer = rows.pop();
    const time = "Time" in footer ? "Time" : "Time (estimate)";
    const sum = (heading) => rows.reduce((sum, row) => sum + valueOf(row[heading] ?? ""), 0);
    const total = valueOf(figures["Total time"] ?? "");
    if (total !== null) {
      assert.equal(valueOf(footer[time]), total, `${label} of ${name}`);
      assert.ok(Math.abs(sum(time) - total) <= total / 100, `${label} of ${name}`);
      assert.ok(!rows.some((row) => Object.values(row).includes("Not attributed")), `${label} of ${name}`);
    }
    if (label === "Callers" && figures.Calls) assert.equal(sum("Calls"), valueOf(figures.Calls), name);
  }
}

/** Opens each method that the overview lists. */
export async function assertAllPartsAddUp(page) {
  const count = await page.locator("tbody a").count();
  assert.ok(count > 0);
  for (let row = 0; row < count; row++) {
    await page.locator("tbody a").nth(row).click();
    await assertPartsAddUp(page);
    await back(page);
  }
}

/** Visits every tab and the first method, and returns all their text. */
export async function tour(page) {
  let text = "";
  for (const tab of (await tabsOf(page)).toReversed()) {
    await openTab(page, tab);
    text += await page.textContent("main");
  }
  if ((await page.locator("tbody a").count()) > 0) {
    await page.locator("tbody a").first().click();
    text += await page.textContent("main");
    await back(page);
  }
  assert.doesNotMatch(text, /NaN|undefined|null|Infinity|\[object|Loading the report/);
  return text;
}
