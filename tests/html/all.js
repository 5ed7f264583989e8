// Every test, in one browser.
import "./agent.test.js";
import "./agreement.test.js";
import "./choices.test.js";
import "./diff.test.js";
import "./drawings.test.js";
import "./foreign.test.js";
import "./history.test.js";
import "./keys.test.js";
import "./kinds.test.js";
import "./lines.test.js";
import "./memory.test.js";
import "./narrow.test.js";
import "./parts.test.js";
import "./slowest.test.js";
import "./tables.test.js";
