// Starts the page of a comparison.
import { startShell } from "widgets/shell.js";
import { changesView } from "diff/changes.js";
import { comparison, countChanges } from "diff/comparison.js";
import { countsView } from "diff/counts.js";
import { differentialView } from "diff/flame.js";
import { changedMethodView } from "diff/method.js";
import { changedScopesView } from "diff/scopes.js";

startShell([
  { path: "", view: changesView, tab: "Changes" },
  { path: "method", view: changedMethodView },
  { path: "flame", view: differentialView, tab: "Flame graph" },
  { path: "lines", view: countsView, tab: countChanges.length > 0 && "Lines" },
  { path: "scopes", view: changedScopesView, tab: comparison.scopes.length > 0 && "Scopes" },
]);
