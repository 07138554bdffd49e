/** The table of slow scopes, and choosing the samples of one. */
import { byId, make } from "viewer/dom.js";
import { threadLabeller } from "viewer/facets.js";
import { NO_FILTERS } from "viewer/filters.js";
import { count, moment, seconds, time } from "viewer/humanize.js";
import { within } from "viewer/selection.js";
import { memoize } from "viewer/state.js";
import { barCell, Table, textColumn } from "viewer/table.js";

/**
 * @typedef {import("viewer/data.js").Data} Data
 * @typedef {import("viewer/data.js").Scope} Scope
 * @typedef {import("viewer/state.js").State} State
 */

/**
 * The changes that leave only the scope's samples: those of its trace on any thread, or else those of its thread meanwhile.
 * A slow scope may be slow because it waits, so the CPU view gives way to the wall view.
 * @param {Data} data
 * @param {State} state
 * @param {Scope} scope
 * @returns {Partial<State>}
 */
export function isolate(data, state, scope) {
  const { about } = data;
  const view = state.view === "cpu" && about.views.some(({ name }) => name === "wait") ? "wall" : state.view;
  const end = Math.max(scope.to, scope.from + 1e6 / about.tickNanos);
  return {
    ...NO_FILTERS, view, zoom: "",
    ...scope.trace ? { trace: about.traces[scope.trace] }
      : { thread: threadLabeller(data)(scope.thread), from: seconds(about, scope.from), to: seconds(about, end) },
  };
}

export class Scopes {
  /** @type {import("viewer/state.js").Memo<void>} */
  whenChanged = memoize();

  /**
   * @param {Data} data
   * @param {import("viewer/state.js").Store} store
   */
  constructor(data, store) {
    this.data = data;
    this.store = store;
    /** @type {Table<Scope>} */
    this.table = new Table(byId("scopes"), { store, open: (scope) => this.open(scope) });
  }

  /**
   * Also zooms the timeline in on the scope, with as much time again on each side.
   * @param {Scope} scope
   */
  open(scope) {
    const margin = Math.max(scope.to - scope.from, 1e7 / this.data.about.tickNanos);
    const window = [Math.max(scope.from - margin, 0), scope.to + margin].map((ticks) => seconds(this.data.about, ticks)).join();
    this.store.set({ ...isolate(this.data, this.store.state, scope), window, tab: "flame" });
  }

  /**
   * @param {Scope[]} scopes Longest first.
   * @returns {import("viewer/table.js").Column<Scope>[]}
   */
  columns(scopes) {
    const { about } = this.data;
    const threadLabel = threadLabeller(this.data);
    const others = (/** @type {Scope} */ scope) => scope.count > 1 ? `, one of about ${count(scope.count)}` : "";
    const methodOf = (/** @type {Scope} */ scope) => scope.method;
    return [
      { key: "length", title: "Length", rank: ({ nanos }) => nanos,
        cells: ({ nanos }) => [barCell(time(nanos), nanos / scopes[0].nanos)] },
      { key: "start", title: "Start", rank: ({ from }) => from, isAscending: true,
        cells: ({ from }) => [make("td", { title: moment(about, from) }, `${(from * about.tickNanos / 1e9).toFixed(3)} s`)] },
      ...this.data.scopes.some(({ method }) => method) ? [textColumn("method", "Method", methodOf)] : [],
      textColumn("tag", "Tag", (scope) => about.tags[scope.tag] + others(scope)),
      textColumn("thread", "Thread", ({ thread }) => threadLabel(thread)),
      textColumn("trace", "Trace", ({ trace }) => about.traces[trace]),
    ];
  }

  /** @param {import("viewer/selection.js").Selection} selection */
  show(selection) {
    this.whenChanged([selection, this.store.state.sort], () => {
      const scopes = within(selection.filtered.scopes, selection.range);
      this.table.fill(scopes, this.columns(scopes), "No slow scope matches. Clear a filter, or widen the range.");
    });
  }
}
