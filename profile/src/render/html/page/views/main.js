// Starts the report.
import { formatCount } from "core/format.js";
import { scopes } from "core/part.js";
import { report, skipped } from "core/report.js";
import { startShell } from "widgets/shell.js";
import { flameView } from "flame/view.js";
import { timelineView } from "timeline/view.js";
import { aboutView } from "views/about.js";
import { excludesView, skippedView } from "views/filters.js";
import { linesView } from "views/lines.js";
import { memoryView } from "views/memory.js";
import { methodView } from "views/method.js";
import { overview } from "views/overview.js";
import { scopesView } from "views/scopes.js";
import { slowestView } from "views/slowest.js";
import { waitingView } from "views/waiting.js";

startShell([
  { path: "", view: overview, tab: "Overview" },
  { path: "method", view: methodView },
  { path: "flame", view: flameView, tab: "Flame graph" },
  { path: "timeline", view: timelineView, tab: "Timeline" },
  { path: "lines", view: linesView, tab: report.has.lines && "Lines" },
  { path: "memory", view: memoryView, tab: report.has.bytes && "Memory" },
  { path: "waiting", view: waitingView, tab: report.has.waitKinds && "Waiting" },
  { path: "scopes", view: scopesView, tab: report.has.scopes && "Scopes" },
  { path: "slowest", view: slowestView, tab: scopes.some((it) => it.hasSlowest) && "Slowest" },
  { path: "excludes", view: excludesView, tab: "Excludes" },
  {
    path: "skipped",
    view: skippedView,
    tab: "Skipped",
    badge: skipped.length > 0 && formatCount(skipped.length),
  },
  { path: "about", view: aboutView, tab: "About" },
]);
