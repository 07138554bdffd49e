/** The table of methods, and the callers, callees and lines of the chosen one. */
import { callColumns } from "viewer/calls.js";
import { remark, weightColumn } from "viewer/columns.js";
import { KINDS } from "viewer/data.js";
import { byId, link, make } from "viewer/dom.js";
import { count } from "viewer/humanize.js";
import { escapeRegex } from "viewer/names.js";
import { memoize } from "viewer/state.js";
import { Table, textColumn } from "viewer/table.js";

/**
 * @typedef {import("viewer/totals.js").Entry} Entry
 * @typedef {import("viewer/table.js").Column<Entry>} Column
 * @typedef {{methodTotals: import("viewer/totals.js").MethodTotals, selection: import("viewer/selection.js").Selection,
 *   matches: import("viewer/search.js").Matches}} Scene
 */

const DETAIL_ROWS = 8;
const ITSELF = " (itself: by recursion, or as an overload, which --signatures tells apart)";

/** @param {string} id */
function focusRow(id) {
  /** @type {HTMLElement | null} */ (byId(id).querySelector("tr[tabindex='0']"))?.focus();
}

export class Methods {
  /** @type {import("viewer/state.js").Memo<void>} */
  whenTableChanges = memoize();
  /** @type {import("viewer/state.js").Memo<void>} */
  whenChoiceChanges = memoize();
  /** @type {import("viewer/state.js").Memo<void>} */
  whenDetailChanges = memoize();

  /**
   * @param {import("viewer/data.js").Data} data
   * @param {import("viewer/state.js").Store} store
   * @param {import("viewer/finder.js").Finder} finder
   * @param {import("viewer/sites.js").Sites} sites
   */
  constructor(data, store, finder, sites) {
    this.data = data;
    this.store = store;
    this.finder = finder;
    this.sites = sites;
    this.callColumns = callColumns(data.about.calls);
    /** @type {Table<Entry>} */
    this.table = new Table(byId("table"), {
      store,
      choose: ({ key }, isByKey) => store.set({ method: String(key) }, isByKey ? "move" : ""),
      open: (entry) => this.enterDetail(entry),
    });
    this.table.body.addEventListener("keydown", (event) => {
      if (event.key === "ArrowRight" && !event.altKey) this.enterDetail(this.table.entries[this.table.indexAt(event)]);
    });
    byId("detail").onkeydown = (event) => {
      if (event.key === "ArrowLeft" && !event.altKey) focusRow("table");
    };
  }

  /** @param {Entry} entry */
  enterDetail({ key }) {
    this.store.set({ method: String(key) });
    focusRow("detail");
  }

  /** @param {Scene} scene */
  show(scene) {
    const { table } = this;
    const { methodTotals, matches } = scene;
    const { sort, method } = this.store.state;
    const wanted = method ? Number(method) : -1;
    // The chosen method is listed even if the search does not match it, as when it was reached as a caller.
    const extra = matches.isOn && !matches.methods[wanted] ? wanted : -1;
    this.whenTableChanges([methodTotals, matches, sort, extra], () => this.fillTable(scene, extra));
    const index = method ? table.entries.findIndex(({ key }) => key === wanted) : 0;
    table.mark(index);
    this.whenChoiceChanges([methodTotals, method], () => table.entries[index] && table.reveal(index));
    const chosen = table.entries[index]?.key ?? wanted;
    this.whenDetailChanges([methodTotals, chosen], () => this.showDetail(scene, chosen));
  }

  /**
   * @param {Scene} scene
   * @param {number} extra
   */
  fillTable({ methodTotals, selection, matches }, extra) {
    const entries = methodTotals.methods.filter(({ key }) => !matches.isOn || matches.methods[key] || key === extra)
      .sort((a, b) => b.total - a.total);
    const names = textColumn("name", `Method (${count(entries.length)})`,
      (/** @type {Entry} */ { key }) => this.data.methods[key], (entry) => remark(selection, entry));
    this.table.fill(entries, [weightColumn(selection, "self"), weightColumn(selection, "total"), ...this.callColumns, names],
      "No method matches. Clear the search or a filter, widen the range or choose another view.");
  }

  /**
   * @param {string} title
   * @param {Entry[]} entries
   * @param {Column[]} columns
   * @param {(entry: Entry) => void} [open]
   */
  section(title, entries, columns, open) {
    const list = make("div");
    new Table(list, { pageSize: DETAIL_ROWS, open }).fill(entries.sort((a, b) => b.total - a.total), columns, "None");
    return make("section", { ariaLabel: title }, make("h2", {}, title), list);
  }

  /** @param {number} method */
  isClass(method) {
    const { frames } = this.data;
    return KINDS[frames.kind[frames.method.indexOf(method)]][0] === "class";
  }

  /**
   * Where a class was allocated or waited for. Its direct callers say little, as they are mostly the JDK's.
   * @param {Scene["selection"]} selection
   * @param {number} method
   */
  siteSection(selection, method) {
    const { frames, nodes, rows } = this.data;
    const entries = this.sites.addUp(selection, (row) => frames.method[nodes.frame[rows.node[row]]] === method);
    return this.section("Sites", entries, this.sites.columns(selection, "Site"), (entry) => this.sites.open(entry));
  }

  /**
   * @param {Scene} scene
   * @param {number} method
   */
  showDetail({ methodTotals, selection }, method) {
    const { methods, frames } = this.data;
    const name = methods[method];
    if (!methodTotals.methods.some(({ key }) => key === method)) {
      byId("detail").replaceChildren(make("p", { className: "quiet" }, name ? `${name} has no samples here.` : ""));
      return;
    }
    const [self, total] = [weightColumn(selection, "self"), weightColumn(selection, "total")];
    /** @type {Column} */
    const names = textColumn("name", "Method", ({ key }) => methods[key],
      (entry) => entry.key === method ? ITSELF : remark(selection, entry));
    /** @type {Column} */
    const lines = textColumn("line", "Line", ({ key }) => frames.line[key].replace(/^:/, "line ") || "line unknown");
    const open = (/** @type {Entry} */ entry) => this.enterDetail(entry);
    const callers = this.section("Callers", methodTotals.callers(method), [total, names], open);
    byId("detail").replaceChildren(
      make("h2", {}, name),
      link("Find it in the flame graph", () => this.finder.reveal({ query: `/^${escapeRegex(name)}$/` })),
      ...this.isClass(method) ? [this.siteSection(selection, method), callers] : [
        callers,
        this.section("Callees", methodTotals.callees(method), [total, names], open),
        this.section("Hot lines", methodTotals.lines(method), [self, total, lines]),
      ]);
    byId("detail").scrollTop = 0;
  }
}
