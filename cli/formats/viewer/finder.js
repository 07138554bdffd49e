/** The search box: what has matched, and going from one match in the flame graph to the next. */
import { byId, field, link } from "viewer/dom.js";
import { count, counted, quantity, share } from "viewer/humanize.js";
import { containing } from "viewer/names.js";
import { toPath } from "viewer/tree.js";

/**
 * @typedef {import("viewer/search.js").Matches} Matches
 * @typedef {import("viewer/tree.js").Plan} Plan
 */

/**
 * The keys of the branches from the root to the row's first match.
 * @param {Plan} plan
 * @param {Matches} matches
 * @param {number} row
 */
function keysTo({ data, by, isReversed, hasLines }, matches, row) {
  const keys = [];
  for (const facet of by) {
    keys.push(facet.of[row]);
    if (matches.groups.get(facet)?.[facet.of[row]]) return keys;
  }
  const stack = [];
  for (let node = data.rows.node[row]; node; node = data.nodes.parent[node]) stack.push(data.nodes.frame[node]);
  for (const frame of isReversed ? stack : stack.reverse()) {
    keys.push((hasLines ? data.frames.lineKey : data.frames.method)[frame]);
    if (matches.frames[frame]) break;
  }
  return keys;
}

/**
 * The paths to the outermost matches, heaviest first.
 * @param {Plan} plan
 * @param {Matches} matches
 */
function findPaths(plan, matches) {
  const { before, after } = plan.selection;
  /** @type {Map<string, number>} */
  const weights = new Map();
  /** @type {number[]} */
  let last = [];
  let path = "";
  for (const row of matches.rows) {
    const keys = keysTo(plan, matches, row);
    if (keys.length !== last.length || keys.some((key, i) => key !== last[i])) [last, path] = [keys, toPath(keys)];
    weights.set(path, (weights.get(path) ?? 0) + before[row] + after[row]);
  }
  return [...weights].sort((a, b) => b[1] - a[1]).map(([found]) => found);
}

export class Finder {
  /** @type {{plan: Plan, matches: Matches, paths?: string[]} | undefined} The paths are found when first needed. */
  scene;

  /**
   * @param {import("viewer/state.js").Store} store
   * @param {import("viewer/facets.js").Facet} threads
   */
  constructor(store, threads) {
    this.store = store;
    this.threads = threads;
    byId("query").oninput = () => store.set({ query: field("query").value, method: "" }, "search");
    byId("query").onblur = () => store.endGesture();
    byId("previous").onclick = () => this.step(-1);
    byId("next").onclick = () => this.step(1);
  }

  /**
   * @param {Plan} plan
   * @param {Matches} matches
   * @param {string} tab
   */
  show(plan, matches, tab) {
    const { query, zoom } = this.store.state;
    if (plan !== this.scene?.plan || matches !== this.scene.matches) this.scene = { plan, matches };
    const { paths = [] } = this.scene;
    if (field("query").value !== query) field("query").value = query;
    byId("matched").replaceChildren(...matches.isOn && tab !== "sites" ? this.describe(plan.selection, matches) : []);
    byId("steps").hidden = tab !== "flame" || matches.rows.length === 0;
    byId("place").textContent = paths.includes(zoom) ? `${count(paths.indexOf(zoom) + 1)} of ${count(paths.length)}` : "";
  }

  /**
   * @param {import("viewer/selection.js").Selection} selection
   * @param {Matches} matches
   * @returns {(Node | string)[]}
   */
  describe({ view, totals, normalize }, { error, hasAny, rows, before, after }) {
    if (error) return [error];
    if (rows.length && normalize) return [`Matched ${share(before, totals.before)} → ${share(after, totals.after)}`];
    if (rows.length) return [`Matched ${share(after, totals.after)} (${quantity(view, after)})`];
    if (hasAny) return ["It matches only outside this view, these filters or this range"];
    const query = this.store.state.query.trim();
    const threads = this.threads.labels.filter(containing(query)).length;
    if (!threads) return ["No frame matches. Try a part of a name, a glob or /regex/"];
    return ["No frame matches. ", link(`Show the ${counted(threads, "thread")} of that name`,
      () => this.store.set({ query: "", pool: "", thread: `*${query}*`, zoom: "" }))];
  }

  get paths() {
    return this.scene ? this.scene.paths ??= findPaths(this.scene.plan, this.scene.matches) : [];
  }

  /**
   * Zooms in on the next match, or the previous one.
   * @param {1 | -1} direction
   */
  step(direction) {
    if (byId("steps").hidden) return;
    const { paths } = this;
    const place = paths.indexOf(this.store.state.zoom);
    this.store.set({ zoom: paths.at(place < 0 && direction < 0 ? -1 : (place + direction) % paths.length) });
  }

  /**
   * Opens the flame graph with a search, zoomed in on its heaviest match.
   * @param {Partial<import("viewer/state.js").State>} changes They include the query.
   */
  reveal(changes) {
    this.store.set({ ...changes, tab: "flame", zoom: "" }, "reveal");
    this.store.set({ zoom: this.paths[0] ?? "" }, "reveal");
    this.store.endGesture();
    byId("flame").focus();
  }
}
