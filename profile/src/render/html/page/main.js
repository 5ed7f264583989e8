// Starts the report.
import { aboutView } from "./about.js";
import { report } from "./data.js";
import { excludesView, skippedView } from "./filters.js";
import { flameView } from "./flame.js";
import { formatCount } from "./format.js";
import { linesView } from "./lines.js";
import { methodView } from "./method.js";
import { overview } from "./overview.js";
import { scopesView } from "./scopes.js";
import { startShell } from "./shell.js";
import { timelineView } from "./timeline.js";
import { waitingView } from "./waiting.js";

startShell([
  { path: "", view: overview, tab: "Overview", shares: ["code", "scope", "from", "to"] },
  { path: "method", view: methodView },
  { path: "flame", view: flameView, tab: "Flame graph", shares: ["code", "scope", "from", "to"] },
  { path: "timeline", view: timelineView, tab: "Timeline" },
  { path: "lines", view: linesView, tab: report.has.lines && "Lines", shares: ["code"] },
  { path: "waiting", view: waitingView, tab: report.has.waitKinds && "Waiting", shares: ["code", "scope"] },
  { path: "scopes", view: scopesView, tab: report.has.scopes && "Scopes" },
  { path: "excludes", view: excludesView, tab: "Excludes" },
  {
    path: "skipped",
    view: skippedView,
    tab: "Skipped",
    badge: report.skipped.length > 0 && formatCount(report.skipped.length),
  },
  { path: "about", view: aboutView, tab: "About" },
]);
