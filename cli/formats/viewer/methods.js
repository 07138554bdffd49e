/** The table of methods, and the callers, callees and lines of the chosen one. */
import { callColumns } from "viewer/calls.js";
import { byId, link, make } from "viewer/dom.js";
import { amount, count, points, share } from "viewer/humanize.js";
import { memoize } from "viewer/state.js";

/**
 * @typedef {import("viewer/totals.js").Entry} Entry
 * @typedef {import("viewer/selection.js").Selection} Selection
 * @typedef {{methodTotals: import("viewer/totals.js").MethodTotals, selection: Selection,
 *   matches: import("viewer/search.js").Matches}} Scene
 * @typedef {{key: string, title: string, rank: (entry: Entry) => number,
 *   cells: (entry: Entry) => HTMLElement[], span: number}} Column
 */

const PAGE = 200;
const DETAIL_ROWS = 12;

/**
 * @param {number} part
 * @param {number} whole
 */
function shareCell(part, whole) {
  const cell = make("td", { className: "share" }, part ? share(part, whole) : "–");
  cell.style.setProperty("--part", `${100 * part / whole}%`);
  return cell;
}

/**
 * @param {Selection} selection
 * @param {boolean} isDiff
 * @param {"self" | "total"} key
 * @returns {Column}
 */
function column({ view, totals }, isDiff, key) {
  const title = key === "self" ? "Self" : "Total";
  const before = (/** @type {Entry} */ entry) => entry[`${key}Before`];
  if (!isDiff) {
    return {
      key, title, span: 2, rank: (entry) => entry[key],
      cells: (entry) => [make("td", {}, entry[key] ? amount(view, entry[key]) : "–"), shareCell(entry[key], totals.after)],
    };
  }
  return {
    key, title: `${title}: before, after, change`, span: 3, rank: (entry) => Math.abs(entry[key] - before(entry)),
    cells: (entry) => [shareCell(before(entry), totals.before), shareCell(entry[key], totals.after),
      make("td", {}, make("strong", {}, points(entry[key] - before(entry), totals.before || totals.after)))],
  };
}

export class Methods {
  shown = PAGE;
  /** @type {(keys: unknown[], compute: () => void) => void} */
  whenTableChanges = memoize();
  /** @type {(keys: unknown[], compute: () => void) => void} */
  whenDetailChanges = memoize();

  /**
   * @param {import("viewer/data.js").Data} data
   * @param {import("viewer/state.js").Store} store
   */
  constructor(data, store) {
    this.data = data;
    this.store = store;
    this.isDiff = data.about.diff !== undefined;
    this.callColumns = callColumns(data.about.calls);
    byId("table").addEventListener("keydown", (event) => {
      const row = /** @type {HTMLElement} */ (event.target).closest("tbody tr");
      const next = { ArrowUp: row?.previousElementSibling, ArrowDown: row?.nextElementSibling }[event.key];
      const button = next?.querySelector("button");
      if (!button) return;
      event.preventDefault();
      button.focus();
      button.click();
    });
  }

  /** @param {Scene} scene */
  show(scene) {
    const { sort, method } = this.store.state;
    this.whenTableChanges([scene.methodTotals, scene.matches, sort, this.shown], () => this.showTable(scene));
    const rows = [...byId("table").querySelectorAll("tr[data-method]")];
    const chosen = method || (rows[0]?.getAttribute("data-method") ?? "");
    for (const row of rows) row.ariaCurrent = String(row.getAttribute("data-method") === chosen);
    this.whenDetailChanges([scene.methodTotals, chosen], () => this.showDetail(scene, chosen ? Number(chosen) : -1));
  }

  /** @param {number} method */
  methodLink(method) {
    return link(this.data.methods[method], () => this.store.set({ method: String(method) }));
  }

  /**
   * The state's `sort` is a column's key, with '-' before it to reverse the order.
   * @param {string} key
   * @param {string} title
   * @param {number} colSpan
   */
  heading(key, title, colSpan) {
    const { sort } = this.store.state;
    const button = link(title, () => {
      this.store.set({ sort: sort === key ? `-${key}` : key });
      byId(button.id).focus();
    });
    button.id = `sort-${key}`;
    const cell = make("th", { colSpan }, button);
    if (sort.replace("-", "") === key) cell.ariaSort = (sort === key) === (key === "name") ? "ascending" : "descending";
    return cell;
  }

  /** @param {Scene} scene */
  showTable({ methodTotals, selection, matches }) {
    const { sort } = this.store.state;
    const { methods } = this.data;
    const columns = [column(selection, this.isDiff, "self"), column(selection, this.isDiff, "total"), ...this.callColumns];
    const rank = columns.find(({ key }) => key === sort.replace("-", ""))?.rank;
    const entries = methodTotals.methods.filter(({ key }) => !matches.isOn || matches.has[key])
      .sort(rank ? (a, b) => rank(b) - rank(a) || b.total - a.total : (a, b) => methods[a.key] < methods[b.key] ? -1 : 1);
    if (sort.startsWith("-")) entries.reverse();
    const rows = entries.slice(0, this.shown).map((entry) => {
      const row = make("tr", {}, ...columns.flatMap(({ cells }) => cells(entry)), make("td", {}, this.methodLink(entry.key)));
      row.dataset.method = String(entry.key);
      return row;
    });
    const head = make("tr", {}, ...columns.map(({ key, title, span }) => this.heading(key, title, span)),
      this.heading("name", `Method (${count(entries.length)})`, 1));
    const more = link(`Show more of the other ${count(entries.length - rows.length)}`, () => {
      this.shown += 5 * PAGE;
      this.store.onChange();
    });
    more.hidden = rows.length === entries.length;
    byId("table").replaceChildren(make("table", {}, make("thead", {}, head), make("tbody", {}, ...rows)), more);
  }

  /**
   * @param {string} title
   * @param {Entry[]} entries
   * @param {Column[]} columns The entries are sorted by the last column.
   * @param {(key: number) => Node | string} name
   */
  section(title, entries, columns, name) {
    const { rank } = columns[columns.length - 1];
    const rows = entries.sort((a, b) => rank(b) - rank(a)).map((entry, index) =>
      make("tr", { hidden: index >= DETAIL_ROWS }, ...columns.flatMap(({ cells }) => cells(entry)),
        make("td", {}, name(entry.key))));
    const more = link(`Show all ${count(rows.length)}`, () => {
      for (const row of rows) row.hidden = false;
      more.remove();
    });
    more.hidden = rows.length <= DETAIL_ROWS;
    return make("section", { ariaLabel: title }, make("h2", {}, title),
      rows.length ? make("table", {}, make("tbody", {}, ...rows)) : make("span", { className: "quiet" }, "None"), more);
  }

  /**
   * @param {Scene} scene
   * @param {number} method
   */
  showDetail({ methodTotals, selection }, method) {
    const name = this.data.methods[method];
    if (!methodTotals.methods.some(({ key }) => key === method)) {
      byId("detail").replaceChildren(make("p", { className: "quiet" }, name ? `${name} has no samples here.` : ""));
      return;
    }
    const [self, total] = [column(selection, this.isDiff, "self"), column(selection, this.isDiff, "total")];
    const query = `/^${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$/`;
    const { line } = this.data.frames;
    byId("detail").replaceChildren(
      make("h2", {}, name),
      link("Find it in the flame graph", () => this.store.set({ tab: "flame", query })),
      this.section("Callers", methodTotals.callers(method), [total], (key) => this.methodLink(key)),
      this.section("Callees", methodTotals.callees(method), [total], (key) => this.methodLink(key)),
      this.section("Hot lines: self, then total", methodTotals.lines(method), [self, total],
        (frame) => line[frame].replace(/^:/, "line ") || "line unknown"));
  }
}
