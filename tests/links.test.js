// Each relative link in a Markdown file, and each page that another file names, leads somewhere.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const git = (...args) => execFileSync("git", args, { encoding: "utf8" }).trim().split("\n");
const prose = (page) => readFileSync(page, "utf8").replace(/^```.*?^```/gms, "");

/** As GitHub makes them from the headings. */
function anchors(page) {
  const headings = prose(page).match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((it) => it.toLowerCase().replaceAll(" ", "-")).map((it) => it.replace(/[^\w-]/g, ""));
}

function resolves(from, link) {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(from), path) : from;
  return existsSync(target) && (!anchor || anchors(target).includes(anchor));
}

test("the links of Markdown files resolve", () => {
  const links = git("ls-files", "*.md").flatMap((page) =>
    (prose(page).match(/(?<=\]\()(?!\w+:)[^)]+/g) ?? []).map((link) => [page, link]),
  );
  assert.notEqual(links.length, 0);
  const broken = links.filter(([page, link]) => !resolves(page, link));
  assert.deepEqual(broken, []);
});

test("the pages that other files name exist", () => {
  const mentions = git("grep", "-IoE", "docs/[a-z/-]+[.]md(#[a-z-]+)?", "--", ":!*.md");
  const broken = mentions.filter((it) => !resolves(".", it.split(":").at(-1)));
  assert.deepEqual(broken, []);
});
