/** The tests of the page, by subject. They run in one process, so that each browser starts only once. */
import "./page/counters.js";
import "./page/diff.js";
import "./page/findings.js";
import "./page/flame.js";
import "./page/inputs.js";
import "./page/latency.js";
import "./page/methods.js";
import "./page/safepoints.js";
import "./page/scopes.js";
import "./page/search.js";
import "./page/system.js";
import "./page/threads.js";
import "./page/timeline.js";
import "./page/window.js";
