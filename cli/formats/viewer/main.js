/** Loads the data, and brings each part of the page up to date when the state changes. */
import { Controls } from "viewer/controls.js";
import { load } from "viewer/data.js";
import { byId, hideTip, showLegend } from "viewer/dom.js";
import { findFacets } from "viewer/facets.js";
import { Filters } from "viewer/filters.js";
import { Finder } from "viewer/finder.js";
import { Findings } from "viewer/findings.js";
import { Flame } from "viewer/flame.js";
import { showHealth, showNotes } from "viewer/health.js";
import { Heat } from "viewer/heat.js";
import { Latency } from "viewer/latency.js";
import { Load } from "viewer/load.js";
import { Methods } from "viewer/methods.js";
import { Plots } from "viewer/plots.js";
import { Scopes } from "viewer/scopes.js";
import { matchNames, search } from "viewer/search.js";
import { filter, parseRange, weigh } from "viewer/selection.js";
import { Sites } from "viewer/sites.js";
import { memoize, Store } from "viewer/state.js";
import { followTheme } from "viewer/theme.js";
import { Timeline } from "viewer/timeline.js";
import { MethodTotals } from "viewer/totals.js";
import { buildTree } from "viewer/tree.js";

/**
 * @template Result
 * @typedef {import("viewer/state.js").Memo<Result>} Memo
 */

const data = await load().catch((error) => {
  byId("title").textContent = "This page's data cannot be read";
  byId("subtitle").textContent = `The file is damaged; copy or convert it again. (${error})`;
  throw error;
});
const facets = findFacets(data);
const allFacets = Object.values(facets);
const store = new Store(data.about, () => controls.keepFocus(update));
const controls = new Controls(data, allFacets, store);
const filters = new Filters(data, facets, store);
const finder = new Finder(store, facets.thread);
const flame = new Flame(data, store);
const sites = new Sites(data, facets.site, store, finder);
const findings = new Findings(data, store, sites);
const methods = new Methods(data, store, finder, sites);
const scopes = new Scopes(data, store);
const latency = new Latency(data, store);
const timeline = new Timeline(data, store, facets.thread);
const charts = [timeline, new Load(data, store), new Plots(data, store), new Heat(data, store)];

/** @type {Memo<import("viewer/selection.js").Filtered>} */
const memoFiltered = memoize();
/** @type {Memo<import("viewer/selection.js").Selection>} */
const memoSelection = memoize();
/** @type {Memo<import("viewer/tree.js").Plan>} */
const memoPlan = memoize();
/** @type {Memo<import("viewer/search.js").Names>} */
const memoNames = memoize();
/** @type {Memo<import("viewer/search.js").Matches>} */
const memoMatches = memoize();
/** @type {Memo<import("viewer/tree.js").Branch>} */
const memoTree = memoize();
/** @type {Memo<MethodTotals>} */
const memoTotals = memoize();

/** The samples that the state chooses, and what is wrong with its range. */
function select() {
  const { state } = store;
  const filtered = memoFiltered([state.view, state.trace, state.idle, ...allFacets.map(({ key }) => state[key])], () => {
    const fresh = filter(data, allFacets, state);
    showNotes(data.about, fresh.view);
    showLegend("activities", timeline.legend(fresh.passes));
    return fresh;
  });
  const range = data.about.diff || !data.about.hasTimes ? parseRange(data, "", "") : parseRange(data, state.from, state.to);
  const selection = memoSelection([filtered, range.from, range.to], () => weigh(data, filtered, range));
  return { selection, problem: range.problem };
}

function update() {
  const { state } = store;
  const { tab } = controls;
  const { selection, problem } = select();
  const grouping = tab === "flame" ? state.by : "";
  const by = grouping.split(",").flatMap((name) => allFacets.filter(({ key }) => key === name));
  const plan = memoPlan([selection, grouping, state.reverse, state.lines], () =>
    ({ data, selection, by, isReversed: state.reverse !== "", hasLines: state.lines !== "" }));
  const names = memoNames([grouping, state.query], () => matchNames(data, by, state.query));
  const matches = memoMatches([selection, names], () => search(data, selection, names));
  hideTip();
  controls.show(selection.view, problem);
  filters.show(selection);
  findings.show();
  finder.show(plan, matches, tab);

  const [from, to = ""] = state.window.split(",");
  const scene = { filtered: selection.filtered, range: selection.range, window: parseRange(data, from, to) };
  for (const chart of charts) chart.show(scene);
  if (tab === "flame") {
    flame.show({ root: memoTree([plan], () => buildTree(plan)), selection, matches });
  } else if (tab === "methods") {
    methods.show({ methodTotals: memoTotals([selection], () => new MethodTotals(data, selection)), selection, matches });
  } else if (tab === "sites") {
    sites.show(selection, matches);
  } else if (tab === "scopes") {
    scopes.show(selection);
  } else if (tab === "latency") {
    latency.show();
  }
}

followTheme(update);
showHealth(data.about);
byId("app").hidden = byId("actions").hidden = false;
document.body.classList.toggle("diff", data.about.diff !== undefined);
document.body.dataset.ready = "";
update();
controls.focusTab();
