/** A ranked table that shows a long list in parts. It is one stop for Tab, and the arrow keys move among its rows. */
import { link, make } from "viewer/dom.js";
import { count } from "viewer/humanize.js";

/**
 * @template Entry
 * @typedef {object} Column
 * @property {string} key Its name in the state's `sort`, where a '-' before it reverses the order.
 * @property {string} title
 * @property {(entry: Entry) => number | string} rank The largest comes first, unless `isAscending`.
 * @property {(entry: Entry) => HTMLElement[]} cells
 * @property {number} [span] The number of cells, if not 1.
 * @property {[string, number][]} [parts] A second row of headings, each with its span.
 * @property {boolean} [isAscending]
 * @property {boolean} [isText]
 */

/**
 * @template Entry
 * @typedef {object} Options
 * @property {import("viewer/state.js").Store} [store] Has the order. Without it, the first column gives that.
 * @property {number} [pageSize]
 * @property {(entry: Entry) => void} [open] For Enter, and for a click if there is no `choose`.
 * @property {(entry: Entry, isByKey: boolean) => void} [choose] For a click, and the arrow keys.
 */

const PAGE = 200;
/** "Show more" adds this many rows. */
const MORE = 1000;

/**
 * A cell with a bar behind its text.
 * @param {string} text
 * @param {number} part From 0 to 1.
 */
export function barCell(text, part) {
  const cell = make("td", { className: "bar-cell" }, text);
  cell.style.setProperty("--part", `${part > 0.02 ? 100 * part : 0}%`);
  return cell;
}

/**
 * @template Entry
 * @param {string} key
 * @param {string} title
 * @param {(entry: Entry) => string} text
 * @param {(entry: Entry) => string} remark Follows the text, in a quieter colour.
 * @returns {Column<Entry>}
 */
export function textColumn(key, title, text, remark = () => "") {
  return {
    key, title, rank: text, isAscending: true, isText: true,
    cells: (entry) => [make("td", { className: "text" }, text(entry), make("span", { className: "quiet" }, remark(entry)))],
  };
}

/** @template Entry */
export class Table {
  /** @type {Entry[]} */
  entries = [];
  /** @type {Column<Entry>[]} */
  columns = [];
  /** The entries from `first` up to `end` have rows. */
  first = 0;
  end = 0;
  /** The entry that is marked, or -1. */
  current = -1;
  body = make("tbody");

  /**
   * @param {HTMLElement} element
   * @param {Options<Entry>} options
   */
  constructor(element, options) {
    this.element = element;
    this.options = options;
    this.pageSize = options.pageSize ?? PAGE;
    this.body.onclick = (event) => {
      const index = this.indexAt(event);
      if (index < 0 || String(getSelection())) return;
      if (options.choose) options.choose(this.entries[index], false);
      else options.open?.(this.entries[index]);
    };
    this.body.onkeydown = (event) => this.onKey(event);
    this.body.classList.toggle("live", options.open !== undefined);
  }

  /** @param {Event} event */
  indexAt(event) {
    const row = /** @type {HTMLElement} */ (event.target).closest("tr");
    return row ? this.first + row.sectionRowIndex : -1;
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const index = this.indexAt(event);
    const last = this.entries.length - 1;
    const to = { ArrowUp: index - 1, ArrowDown: index + 1, PageUp: index - 10, PageDown: index + 10, Home: 0, End: last };
    if (event.key === "Enter") this.options.open?.(this.entries[index]);
    if (!Object.hasOwn(to, event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const next = Math.min(Math.max(to[/** @type {keyof to} */ (event.key)], 0), last);
    this.reveal(next).focus();
    this.options.choose?.(this.entries[next], true);
  }

  /** The column that the rows are sorted by, and whether the smallest is first. */
  get order() {
    const sort = this.options.store?.state.sort ?? "";
    const column = this.columns.find(({ key }) => key === sort.replace(/^-/, "")) ?? this.columns[0];
    return { column, isAscending: (sort === `-${column.key}`) !== (column.isAscending ?? false) };
  }

  /**
   * Sorts the entries, and shows them from the top. Those of equal rank keep their order.
   * @param {Entry[]} entries
   * @param {Column<Entry>[]} columns
   * @param {string} none What to say if there are no entries.
   */
  fill(entries, columns, none) {
    this.columns = columns;
    const { column, isAscending } = this.order;
    this.entries = entries.map((entry) => ({ entry, rank: column.rank(entry) }))
      .sort((a, b) => a.rank === b.rank ? 0 : a.rank < b.rank === isAscending ? -1 : 1).map(({ entry }) => entry);
    this.current = -1;
    const heading = this.element.querySelector("[data-sort]:focus")?.getAttribute("data-sort");
    if (entries.length) this.render(0, this.pageSize);
    else this.element.replaceChildren(make("p", { className: "quiet" }, none));
    this.element.scrollTop = 0;
    if (heading) /** @type {HTMLElement | null} */ (this.element.querySelector(`[data-sort=${heading}]`))?.focus();
  }

  /** @param {Column<Entry>} column */
  heading(column) {
    const { key, title, span = 1, isText } = column;
    const { store } = this.options;
    const cell = make("th", { colSpan: span, className: isText ? "text" : "" });
    if (!store) {
      cell.append(title);
      return cell;
    }
    const { column: sorted, isAscending } = this.order;
    const button = link(title, () => store.set({ sort: sorted === column && store.state.sort !== `-${key}` ? `-${key}` : key }));
    button.dataset.sort = key;
    cell.append(button);
    if (sorted === column) cell.ariaSort = isAscending ? "ascending" : "descending";
    return cell;
  }

  head() {
    const { columns } = this;
    const parts = columns.flatMap((column) => column.parts ?? [/** @type {[string, number]} */ (["", column.span ?? 1])]);
    return make("thead", {}, make("tr", {}, ...columns.map((column) => this.heading(column))),
      make("tr", { hidden: !columns.some((column) => column.parts), className: "quiet" },
        ...parts.map(([title, colSpan]) => make("th", { colSpan }, title))));
  }

  /**
   * @param {number} first
   * @param {number} end
   */
  render(first, end) {
    [this.first, this.end] = [Math.max(first, 0), Math.min(end, this.entries.length)];
    this.body.replaceChildren(...this.entries.slice(this.first, this.end).map((entry) =>
      make("tr", { tabIndex: -1 }, ...this.columns.flatMap(({ cells }) => cells(entry)))));
    /** @type {(left: number, where: string, from: number, to: number, next: number) => HTMLElement[]} */
    const more = (left, where, from, to, next) =>
      left <= 0 ? [] : [link(`Show ${left > MORE ? "more of " : ""}the ${count(left)} ${where}`, () => {
        this.render(from, to);
        this.reveal(next).focus();
      })];
    this.element.replaceChildren(
      ...more(this.first, "above", this.first - MORE, this.end, this.first - 1),
      make("table", {}, this.head(), this.body),
      ...more(this.entries.length - this.end, "below", this.first, this.end + MORE, this.end));
    this.mark(this.current);
  }

  /**
   * Marks an entry's row, and makes it the stop for Tab. Without such a row, the first is that stop.
   * @param {number} index
   */
  mark(index) {
    this.current = index;
    const rows = [...this.body.rows];
    const stop = rows[index - this.first] ?? rows[0];
    for (const row of rows) {
      row.ariaCurrent = String(row === rows[index - this.first]);
      row.tabIndex = row === stop ? 0 : -1;
    }
  }

  /**
   * Scrolls to an entry's row, and returns that.
   * @param {number} index
   */
  reveal(index) {
    const isNew = index < this.first || index >= this.end;
    if (isNew) this.render(index - Math.floor(this.pageSize / 2), index + this.pageSize);
    const row = this.body.rows[index - this.first];
    row.scrollIntoView({ block: isNew ? "center" : "nearest" });
    return row;
  }
}
