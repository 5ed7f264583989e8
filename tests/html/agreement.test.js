// The page has the figures that the command prints, on the agent's profiles of Depot.java.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { allRowsOf, check, painted, valueOf, visit } from "./browser.js";

const inReports = (name) => join(process.env.REPORTS, name);
const report = (file, ...args) =>
  execFileSync(process.env.PPROF_JVM, ["report", inReports(file), ...args], { encoding: "utf8" });
const hash = (view, params) => `#/${view}?${new URLSearchParams(params)}`;

/** The first table after a title. Each figure ends under its heading, and a row's name comes last. */
function tableIn(text, title) {
  const lines = text.slice(text.lastIndexOf(title)).split("\n");
  const top = lines.findIndex((line) => /^ .* {2}(method|scope|caller|callee|line)$/.test(line));
  assert.ok(text.includes(title) && top > 0, `${title} in ${text}`);
  const headings = [...lines[top].matchAll(/\S+( \S+)*/g)];
  const ends = [0, ...headings.slice(0, -1).map((it) => it.index + it[0].length)];
  const end = lines.findIndex((line, at) => at > top && /^$|^ +(Left out|~ rests|and \d|\.\.\.)/.test(line));
  return lines.slice(top + 1, end).map((line) => ({
    ...Object.fromEntries(
      headings.map(([heading], at) => [heading, line.slice(ends[at], ends[at + 1]).trim()]),
    ),
    name: line.slice(ends.at(-1)).trim(),
  }));
}

/** Each row of the text is on the page with the same figures, but for their marks. A blank stands for none. */
function assertSame(textRows, pageRows, columns, nameOf = (row) => row.name) {
  const plain = (text = "") => text.replace(/^(~|>=|≥ )+/, "").replace(/^(0|0 B|0\.0%|–|in caller)$/, "");
  assert.ok(textRows.length > 0);
  for (const expected of textRows) {
    const row = pageRows.find((row) => nameOf(row) === expected.name);
    const figures = Object.keys(columns).map((heading) => plain(expected[heading]));
    if (!row && figures.every((figure) => figure === "")) continue;
    const found = Object.values(columns).map((heading) => plain(row?.[heading]));
    assert.deepEqual([expected.name, ...found], [expected.name, ...figures]);
  }
}

const METHOD_COLUMNS = {
  self: "Self time",
  "self%": "Self %",
  total: "Total time",
  "total%": "Total %",
  calls: "Calls",
  bytes: "Bytes",
};

for (const name of ["depot-time", "depot-lines", "depot-graph"]) {
  const file = `${name}.json`;

  check(name, "the methods, my code, the scopes and the lines are the text's", async (page) => {
    const text = report(file);
    assertSame(tableIn(text, "Methods, by self"), await allRowsOf(page, "Overview"), METHOD_COLUMNS);
    await visit(page, "#/?code=mine");
    const mine = {
      running: "Self time",
      "running%": "Self %",
      waiting: "Waiting",
      bytes: "Bytes",
      calls: "Calls",
    };
    assertSame(tableIn(text, "My code, with"), await allRowsOf(page, "Overview"), mine);
    assert.ok((await page.textContent("main")).includes(/Left out: .*? of start-up/.exec(text)[0]));
    await visit(page, "#/scopes?figures=total");
    const titles = text.match(/^Scopes, in total.*/gm);
    const [scopes, counts] = [titles[0], titles.at(-1)].map((title) => tableIn(text, title));
    assert.equal(scopes.at(-1).name, "(outside any scope)");
    const times = { entries: "Entries", p50: "p50", max: "Max", running: "Running", waiting: "Waiting" };
    assertSame(scopes, await allRowsOf(page, "Scopes"), times);
    assertSame(counts, await allRowsOf(page, "Scopes"), { calls: "Calls", bytes: "Bytes" });
    await visit(page, "#/lines");
    await assertLines(page, text);
  });

  check(name, "callers and callees are those of the command, in a scope too", async (page) => {
    const renamed = {
      "Its own code": "(its own code)",
      "No probed caller": "(no caller)",
      "Unproved callers": "(unproved callers)",
    };
    const cases = [
      ["Depot.dedupe()"],
      ["Depot.reserve()"],
      ["Depot.main(String[])"],
      ["Library.serve(int, Runnable)"],
    ];
    for (const [method, scope] of [
      ...cases,
      ["Depot.load()", "Depot.load"],
      ["Depot.render()", "Depot.render"],
    ]) {
      await visit(page, hash("method", { name: method, ...(scope && { scope }) }));
      for (const role of scope ? ["Callees"] : ["Callers", "Callees"]) {
        const text = report(file, `--${role.toLowerCase()}`, method, ...(scope ? ["--scope", scope] : []));
        const columns = { total: "Time", waiting: "Waiting", ...(!scope && { calls: "Calls" }) };
        assertSame(
          tableIn(text, role),
          await allRowsOf(page, role),
          columns,
          (row) => renamed[row.name] ?? row.name,
        );
      }
    }
  });

  check(name, "each figure of a finding stands at its links", async (page) => {
    const findings = await page.$$eval(".findings li", (items) =>
      items.map((item) => ({
        title: item.firstChild.textContent,
        sentence: item.childNodes[1].textContent,
        links: [...item.querySelectorAll("a")].map((link) => link.hash),
      })),
    );
    assert.deepEqual([...new Set(findings.map(({ title }) => title))].sort(), [
      "Exceptions. ",
      "Lock. ",
      "Repeated I/O. ",
      "Where the time goes. ",
    ]);
    const figuresIn = (text) => text.match(/(?<![\w.:])\d([\d,.]*\d)?(%| [nµm]?s\b)?/g);
    for (const { sentence, links } of findings) {
      const shown = [];
      for (const link of links) {
        await visit(page, link);
        // The first view repeats the findings themselves.
        const parts = await page.locator(".page > :not(.findings)").allInnerTexts();
        shown.push(...figuresIn(parts.join("\n")));
      }
      assert.deepEqual(
        figuresIn(sentence).filter((figure) => !shown.includes(figure)),
        [],
        sentence,
      );
    }
  });
}

async function assertLines(page, text) {
  const nameOf = ({ name, tag }) => `${name} at Depot.java:${tag.replace("line ", "")}`;
  const columns = { self: "Self time", "self%": "Self %", total: "Total time" };
  assertSame(tableIn(text, "Hottest lines"), await allRowsOf(page, "Lines"), columns, nameOf);
}

check("depot-time", "a scope's methods and lines are those of --scope", async (page) => {
  for (const scope of ["Depot.render", "Depot.load"]) {
    const text = report("depot-time.json", "--scope", scope);
    await visit(page, hash("", { scope }));
    assertSame(tableIn(text, "Methods, by self"), await allRowsOf(page, "Overview"), METHOD_COLUMNS);
    await visit(page, hash("lines", { scope }));
    await assertLines(page, text);
  }
});

check(
  "depot-time",
  "a thread's and a stretch's times are the command's for the same stacks",
  async (page) => {
    const { methods, nodes, paths, threads, timeline } = JSON.parse(
      readFileSync(inReports("depot-time.json")),
    );
    const frame = ({ class: owner, name }) => (name ? `${owner}.${name}` : `[${owner || "GC pause"}]`);
    const stack = (node) => (node === null ? [] : [...stack(nodes[node][0]), frame(methods[nodes[node][1]])]);
    const { slices } = timeline.tracks.find(({ name }) => name === "main");
    const [from, to] = [0.3, 0.7].map((share) => slices[Math.floor(slices.length * share)][0] + 1000);
    const inStretch = ([start, duration]) => Math.min(to, start + duration) - Math.max(from, start);
    const parts = [
      [{}, paths.filter(([thread]) => threads[thread].name === "main").map(([, node, ns]) => [node, ns])],
      [{ from, to }, slices.filter((slice) => !slice[3]).map((slice) => [slice[2], inStretch(slice)])],
    ];
    for (const [params, times] of parts) {
      const lines = times.filter(([, ns]) => ns > 0).map(([node, ns]) => `${stack(node).join(";")} ${ns}\n`);
      writeFileSync(inReports("part.collapsed"), lines.join(""));
      await visit(page, hash("", { thread: "main", ...params }));
      await painted(page);
      const rows = await allRowsOf(page, "Overview");
      for (const expected of tableIn(report("part.collapsed"), "Methods, by self")) {
        const row = rows.find(({ name }) => name.replace(/\(.*/, "") === expected.name);
        for (const [heading, label] of [
          ["self", "Self time"],
          ["total", "Total time"],
        ]) {
          const [ns, shown] = [valueOf(expected[heading]), valueOf(row[label])];
          // The page has three digits.
          assert.ok(Math.abs(ns - shown) <= ns / 200, `${label} of ${expected.name}: ${shown} for ${ns}`);
        }
      }
    }
  },
);

check("depot-time", "what was not recorded is not 0", async (page) => {
  for (const view of ["#/", "#/?group=thread", "#/?group=package", "#/?scope=(outside any scope)"]) {
    await visit(page, view);
    const row = (await allRowsOf(page, "Overview")).find(({ name }) => name === "[JIT compiler]");
    assert.deepEqual([row.Calls, row.Waiting], ["–", "–"], view);
  }
});
