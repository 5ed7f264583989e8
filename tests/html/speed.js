// Prints the CPU time that the page's thread spends on each step with the report of large.rs.
import { launch, painted, reportUrl } from "./browser.js";

const RUNS = 5;

const click = (selector) => (page) => page.$eval(selector, (element) => element.click());

const STEPS = {
  open: (page) => page.goto(reportUrl("large")),
  "sort by name": click("th:nth-child(1) button"),
  "sort by total time": click("th:nth-child(5) button"),
  search: (page) => page.fill("input", "factory1"),
  "first method": click("tbody a"),
  "flame graph": click("#tabs a:nth-child(2)"),
  "inverted flame graph": click(".choice button:nth-child(2)"),
  timeline: click("#tabs a:nth-child(3)"),
  "zoom the timeline": click("[aria-label='Zoom in']"),
};

const browser = await launch();
const times = Object.fromEntries(Object.keys(STEPS).map((step) => [step, []]));
for (let run = 0; run < RUNS; run++) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable");
  let [cpu, wall] = [0, performance.now()];
  for (const [step, act] of Object.entries(STEPS)) {
    await act(page);
    await painted(page);
    const { metrics } = await session.send("Performance.getMetrics");
    const used = metrics.find(({ name }) => name === "ThreadTime").value * 1000;
    times[step].push([used - cpu, performance.now() - wall]);
    [cpu, wall] = [used, performance.now()];
  }
  await page.close();
}
await browser.close();

const median = (values) => Math.round(values.sort((a, b) => a - b)[values.length >> 1]);
for (const [step, runs] of Object.entries(times)) {
  console.log(
    `${step.padEnd(22)} ${median(runs.map(([cpu]) => cpu))} ms CPU, ${median(runs.map(([, wall]) => wall))} ms wall`,
  );
}
