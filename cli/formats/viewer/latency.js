/** The table of timed calls. It covers the whole recording, whatever is selected. */
import { byId, make } from "viewer/dom.js";
import { count, time } from "viewer/humanize.js";
import { memoize } from "viewer/state.js";
import { barCell, Table, textColumn } from "viewer/table.js";

/**
 * @typedef {import("viewer/data.js").TimedMethod} TimedMethod
 * @typedef {import("viewer/table.js").Column<TimedMethod>} Column
 */

/** @param {number} nanos */
const powerOf = (nanos) => Math.floor(Math.log2(Math.max(nanos, 1)));

/**
 * A bar for each power of two. Heights go by the square root, so that a rare slow call still shows.
 * @param {TimedMethod} method
 * @param {number} lowest The power of the first bar.
 * @param {number} highest
 */
function distribution({ histogram = [] }, lowest, highest) {
  const counts = Array.from({ length: highest - lowest + 1 }, () => 0);
  for (const [nanos, calls] of histogram) counts[powerOf(nanos) - lowest] += calls;
  const most = Math.max(...counts);
  return make("td", {}, make("span", { className: "distribution" }, ...counts.map((calls, i) => {
    const bar = make("span", { title: `${count(calls)} from ${time(2 ** (lowest + i))} to ${time(2 ** (lowest + i + 1))}` });
    bar.style.setProperty("--part", `${calls ? Math.max(100 * Math.sqrt(calls / most), 12) : 0}%`);
    return bar;
  })));
}

/**
 * @param {"calls" | "p50Nanos" | "p90Nanos" | "p99Nanos" | "maxNanos" | "thrown"} key
 * @param {string} title
 * @param {(value: number) => string} format
 * @returns {Column}
 */
function figure(key, title, format) {
  return {
    key, title, rank: (method) => method[key] ?? -1,
    cells: ({ [key]: value }) => [make("td", {}, value === undefined ? "–" : format(value))],
  };
}

/**
 * @param {TimedMethod[]} methods The largest total first.
 * @returns {Column[]}
 */
function columns(methods) {
  const powers = [...new Set(methods.flatMap(({ histogram = [] }) => histogram.map(([nanos]) => powerOf(nanos))))];
  const [lowest, highest] = powers.length ? [Math.min(...powers), Math.max(...powers)] : [0, 0];
  const largest = methods[0].totalNanos ?? 0;
  return [
    { key: "total", title: "Total", rank: ({ totalNanos }) => totalNanos ?? -1,
      cells: ({ totalNanos }) => [totalNanos ? barCell(time(totalNanos), totalNanos / largest) : make("td", {}, "–")] },
    figure("calls", "Calls", count), figure("p50Nanos", "p50", time), figure("p90Nanos", "p90", time),
    figure("p99Nanos", "p99", time), figure("maxNanos", "Max", time), figure("thrown", "Thrown", count),
    { key: "spread", title: powers.length ? `${time(2 ** lowest)} to ${time(2 ** (highest + 1))}` : "Durations",
      rank: ({ p50Nanos = 1, p99Nanos = 0 }) => p99Nanos / p50Nanos,
      cells: (method) => [distribution(method, lowest, highest)] },
    textColumn("method", "Method", ({ method }) => method, ({ remark }) => remark ? ` ${remark}` : ""),
  ];
}

export class Latency {
  /** @type {import("viewer/state.js").Memo<void>} */
  whenChanged = memoize();

  /**
   * @param {import("viewer/data.js").Data} data
   * @param {import("viewer/state.js").Store} store
   */
  constructor({ about }, store) {
    this.methods = about.latency;
    this.store = store;
    const hasWaits = about.views.some(({ name }) => name === "wait");
    /** @type {Table<TimedMethod>} */
    this.table = new Table(byId("latency"), {
      store, open: ({ method }) => store.set({ query: method, zoom: "", tab: "flame", ...hasWaits ? { view: "wall" } : {} }),
    });
  }

  show() {
    this.whenChanged([this.store.state.sort], () => this.table.fill(this.methods, columns(this.methods), ""));
  }
}
