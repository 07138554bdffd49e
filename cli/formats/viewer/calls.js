/** The method table's columns of exact counts. They cover the whole recording, whatever is selected. */
import { make } from "viewer/dom.js";
import { count, time } from "viewer/humanize.js";

/**
 * @typedef {{entries: number, backedges: number, nanos: number}} Calls
 * @typedef {import("viewer/table.js").Column<import("viewer/totals.js").Entry>} Column
 */

/**
 * @param {number[]} numbers The `calls` of the page's description.
 * @returns {Column[]}
 */
export function callColumns(numbers) {
  /** @type {Map<number, Calls>} */
  const byMethod = new Map();
  for (let i = 0; i < numbers.length; i += 4) {
    const { entries, backedges } = byMethod.get(numbers[i]) ?? { entries: 0, backedges: 0 };
    byMethod.set(numbers[i], { entries: entries + numbers[i + 1], backedges: backedges + numbers[i + 2], nanos: numbers[i + 3] });
  }
  /**
   * @param {string} key
   * @param {string} title
   * @param {(calls: Calls) => number} measure Not finite where it has no value.
   * @param {(value: number) => string} format
   * @returns {Column}
   */
  const column = (key, title, measure, format) => {
    const rank = (/** @type {{key: number}} */ entry) => {
      const calls = byMethod.get(entry.key);
      return calls && Number.isFinite(measure(calls)) ? measure(calls) : -1;
    };
    const hint = { title: "Of the whole recording, whatever is selected" };
    return { key, title, rank, cells: (entry) => [make("td", hint, rank(entry) < 0 ? "–" : format(rank(entry)))] };
  };
  return byMethod.size === 0 ? [] : [
    column("entries", "Entries", ({ entries }) => entries, count),
    column("backedges", "Back-edges", ({ backedges }) => backedges, count),
    column("loops", "Loops/call", ({ entries, backedges }) => backedges / entries,
      (loops) => loops < 100 ? loops.toFixed(1) : count(Math.round(loops))),
    column("each", "CPU/call", ({ entries, nanos }) => (nanos || NaN) / entries, (nanos) => time(Math.round(nanos))),
  ];
}
