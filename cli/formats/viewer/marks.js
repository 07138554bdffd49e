/** The timeline's rows for slow scopes and GC pauses. */
import { time } from "viewer/humanize.js";

/**
 * @typedef {{from: number, to: number, text: string}} Mark Its times are in ticks.
 * @typedef {{title: string, colour: string, marks: Mark[]}} MarkRow
 */

/**
 * Returns the rows that have any marks.
 * @param {import("viewer/data.js").Description} about
 * @returns {MarkRow[]}
 */
export function findMarks({ scopes, pauses, tickNanos }) {
  const mark = (/** @type {number} */ from, /** @type {number} */ nanos, /** @type {string} */ text) =>
    ({ from, to: from + nanos / tickNanos, text });
  const slow = scopes.map(({ start, nanos, thread, tag, ids }) => mark(start, nanos,
    `${tag}: ${time(nanos)}\non ${thread}${ids ? `\ntrace ${ids.replace("-", ", span ")}` : ""}`));
  const paused = Array.from({ length: pauses.length / 2 }, (_, i) =>
    mark(pauses[2 * i], pauses[2 * i + 1], `GC pause: ${time(pauses[2 * i + 1])}`));
  return [{ title: "Slow scopes", colour: "accent", marks: slow }, { title: "GC pauses", colour: "monitor", marks: paused }]
    .filter(({ marks }) => marks.length);
}

/**
 * The longest mark of the row that overlaps the range.
 * @param {MarkRow | undefined} row
 * @param {import("viewer/selection.js").Range} range
 */
export function markIn(row, { from, to }) {
  return row?.marks.filter((mark) => mark.from <= to && mark.to >= from).sort((a, b) => b.to - b.from - a.to + a.from)[0];
}
