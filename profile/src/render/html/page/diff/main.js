// Starts the page of a comparison.
import { startShell } from "../shell.js";
import { changesView } from "./changes.js";
import { countsView } from "./counts.js";
import { comparison } from "./data.js";
import { differentialView } from "./flame.js";
import { changedMethodView } from "./method.js";
import { changedScopesView } from "./scopes.js";

startShell([
  { path: "", view: changesView, tab: "Changes", shares: ["code"] },
  { path: "method", view: changedMethodView },
  { path: "flame", view: differentialView, tab: "Flame graph", shares: ["code"] },
  { path: "lines", view: countsView, tab: comparison.counts.length > 0 && "Lines" },
  { path: "scopes", view: changedScopesView, tab: comparison.scopes.length > 0 && "Scopes" },
]);
