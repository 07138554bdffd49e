/** The table of sites: for each stack, the application's line nearest the leaf, with what it was doing. */
import { weightColumn } from "viewer/columns.js";
import { byId, make } from "viewer/dom.js";
import { count } from "viewer/humanize.js";
import { containing, escapeRegex } from "viewer/names.js";
import { memoize } from "viewer/state.js";
import { Table, textColumn } from "viewer/table.js";

/**
 * @typedef {import("viewer/totals.js").Entry} Entry Its key is an index into the facet's labels.
 * @typedef {import("viewer/selection.js").Selection} Selection
 */

export class Sites {
  /** @type {import("viewer/state.js").Memo<void>} */
  whenChanged = memoize();

  /**
   * @param {import("viewer/data.js").Data} data
   * @param {import("viewer/facets.js").Facet} facet
   * @param {import("viewer/state.js").Store} store
   * @param {import("viewer/finder.js").Finder} finder
   */
  constructor(data, facet, store, finder) {
    this.data = data;
    this.facet = facet;
    this.store = store;
    this.finder = finder;
    /** @type {Table<Entry>} */
    this.table = new Table(byId("sites"), { store, open: (entry) => this.open(entry) });
  }

  /** @param {Entry} entry */
  siteOf({ key }) {
    return this.data.sites[this.facet.values[key]];
  }

  /** @param {Entry} entry */
  open({ key }) {
    this.reveal(this.facet.values[key], {});
  }

  /**
   * Shows only the site's stacks in the flame graph, zoomed in on its frame.
   * @param {number} site
   * @param {Partial<import("viewer/state.js").State>} changes
   */
  reveal(site, changes) {
    const { label, method, line } = this.data.sites[site];
    const name = this.data.methods[method];
    this.finder.reveal({ ...changes, site: label, query: !name ? "" : line ? `${name}:${line}` : `/^${escapeRegex(name)}$/` });
  }

  /**
   * @param {Selection} selection
   * @param {(row: number) => boolean} isWanted
   */
  addUp({ items, before, after }, isWanted) {
    /** @type {Entry[]} */
    const entries = [];
    for (const row of items) {
      if (!isWanted(row)) continue;
      const key = this.facet.of[row];
      const entry = entries[key] ??= { key, self: 0, total: 0, selfBefore: 0, totalBefore: 0 };
      entry.total += after[row];
      entry.totalBefore += before[row];
    }
    return entries.filter(Boolean);
  }

  /**
   * @param {Selection} selection
   * @param {string} title
   * @returns {import("viewer/table.js").Column<Entry>[]}
   */
  columns(selection, title) {
    return [weightColumn(selection, "total"), textColumn("name", title, (entry) => this.siteOf(entry).label)];
  }

  /**
   * @param {Selection} selection
   * @param {import("viewer/search.js").Matches} matches
   */
  show(selection, matches) {
    const { sort, query } = this.store.state;
    this.whenChanged([selection, matches, sort], () => {
      const isNamed = containing(query);
      const entries = this.addUp(selection, () => true)
        .filter((entry) => isNamed(this.siteOf(entry).label) || matches.methods[this.siteOf(entry).method]);
      const method = (/** @type {Entry} */ entry) => this.data.methods[this.siteOf(entry).method] ?? "";
      const methods = {
        ...textColumn("method", "In", method),
        cells: (/** @type {Entry} */ entry) => [make("td", { className: "text quiet" }, method(entry))],
      };
      this.table.fill(entries, [...this.columns(selection, `Site (${count(entries.length)})`), methods],
        "No site matches. Clear the search or a filter, widen the range or choose another view.");
    });
  }
}
