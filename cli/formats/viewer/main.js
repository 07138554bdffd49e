/** Loads the data, and brings each part of the page up to date when the state changes. */
import { Controls, TABS } from "viewer/controls.js";
import { load } from "viewer/data.js";
import { byId, showLegend } from "viewer/dom.js";
import { findFacets } from "viewer/facets.js";
import { quantity, share } from "viewer/humanize.js";
import { Flame } from "viewer/flame.js";
import { showHealth, showNotes } from "viewer/health.js";
import { Heat } from "viewer/heat.js";
import { Methods } from "viewer/methods.js";
import { Plots } from "viewer/plots.js";
import { search } from "viewer/search.js";
import { filter, parseRange, weigh } from "viewer/selection.js";
import { memoize, Store } from "viewer/state.js";
import { MethodTotals } from "viewer/totals.js";
import { Timeline } from "viewer/timeline.js";
import { buildTree } from "viewer/tree.js";

/**
 * @template Result
 * @typedef {(keys: unknown[], compute: () => Result) => Result} Memo
 */

const data = await load().catch((error) => {
  byId("title").textContent = "This page's data cannot be read";
  byId("subtitle").textContent = `If the file is cut short, copy or convert it again. (${error})`;
  throw error;
});
const facets = findFacets(data);
const store = new Store(data.about, update);
const controls = new Controls(data.about, facets, store);
const flame = new Flame(data, store);
const methods = new Methods(data, store);
const timeline = new Timeline(data, store, facets[1]);
const plots = new Plots(data, store);
const heat = new Heat(data, store);

/** @type {Memo<import("viewer/selection.js").Filtered>} */
const memoFiltered = memoize();
/** @type {Memo<import("viewer/selection.js").Selection>} */
const memoSelection = memoize();
/** @type {Memo<import("viewer/search.js").Matches>} */
const memoMatches = memoize();
/** @type {Memo<import("viewer/tree.js").Branch>} */
const memoTree = memoize();
/** @type {Memo<MethodTotals>} */
const memoTotals = memoize();

/**
 * @param {import("viewer/selection.js").Selection} selection
 * @param {import("viewer/search.js").Matches} matches
 */
function showTotals({ view, totals, scale }, matches) {
  const { diff } = data.about;
  const before = diff ? `${quantity(view, totals.before / scale)} → ` : "";
  byId("total").textContent = `${view.title}: ${before}${quantity(view, totals.after)}`;
  const matched = diff ? `${share(matches.before, totals.before)} → ${share(matches.after, totals.after)}`
    : `${share(matches.after, totals.after)} (${quantity(view, matches.after)})`;
  byId("matched").textContent = matches.error || (matches.isOn ? `Matched ${matched}` : "");
}

function update() {
  const { state } = store;
  const filtered = memoFiltered([state.view, ...facets.map(({ key }) => state[key])], () => {
    const fresh = filter(data, facets, state);
    controls.showFacetOptions(fresh.facetWeights);
    showNotes(data.about, fresh.view);
    showLegend("activities", timeline.legend(fresh.passes));
    return fresh;
  });
  const range = data.about.diff || !data.about.hasTimes ? parseRange(data, "", "") : parseRange(data, state.from, state.to);
  const selection = memoSelection([filtered, range.from, range.to], () => weigh(data, filtered, range));
  const matches = memoMatches([selection, state.query], () => search(data, selection, state.query));
  const [tab] = TABS.find(([key]) => key === state.tab) ?? TABS[0];
  controls.show({ ...state, view: filtered.view.name, tab });
  showTotals(selection, matches);

  const [from, to = ""] = state.window.split(",");
  const window = parseRange(data, from, to);
  const scene = { filtered, range, window: window.from < window.to ? window : parseRange(data, "", "") };
  timeline.show(scene);
  plots.show(scene);
  heat.show(scene);
  if (tab === "flame") {
    const plan = { data, selection, isReversed: state.reverse !== "", hasLines: state.lines !== "" };
    const by = state.by.split(",").flatMap((name) => facets.filter(({ key }) => key === name));
    const root = memoTree([selection, state.reverse, state.lines, state.by], () => buildTree(plan, by));
    flame.show({ root, selection, matches });
  } else if (tab === "methods") {
    methods.show({ methodTotals: memoTotals([selection], () => new MethodTotals(data, selection)), selection, matches });
  }
}

showHealth(data.about);
document.body.dataset.ready = "";
update();
byId("flame").focus();
