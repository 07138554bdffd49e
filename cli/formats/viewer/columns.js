/** The columns that show weights in the tables of methods and sites. */
import { compare, newOrGone } from "viewer/change.js";
import { make } from "viewer/dom.js";
import { amount, points, share } from "viewer/humanize.js";
import { barCell } from "viewer/table.js";

/**
 * @typedef {import("viewer/totals.js").Entry} Entry
 * @typedef {import("viewer/selection.js").Selection} Selection
 * @typedef {import("viewer/table.js").Column<Entry>} Column
 */

/** Puts the changes that exceed their sampling error before all others. */
const SIGNIFICANT = 1e9;

/**
 * An amount, and what the sides of a diff are compared by: its share, its rate, or nothing more.
 * @param {Selection} selection
 * @param {"before" | "after"} side
 * @param {number} scaled
 */
function amountCells({ view, totals, normalize, scale, recorded }, side, scaled) {
  const weight = side === "before" ? scaled / scale : scaled;
  const text = (/** @type {string} */ value) => weight ? value : "–";
  if (normalize === "none") return [barCell(text(amount(view, weight)), scaled / Math.max(totals.before, totals.after))];
  const basis = normalize === "duration" ? `${amount(view, weight * 1e9 / recorded[side])}/s` : share(scaled, totals[side]);
  return [make("td", {}, text(amount(view, weight))), barCell(text(basis), scaled / totals[side])];
}

/**
 * @param {Selection} selection
 * @param {number} before
 * @param {number} after
 */
function changeCells(selection, before, after) {
  if (!before && !after) return [make("td", {}, "–"), make("td")];
  const change = compare(selection, before, after);
  const cell = change.isSignificant
    ? make("td", { className: change.points > 0 ? "grew" : "shrank" }, make("strong", {}, points(change.points)))
    : make("td", { className: "quiet", title: "Within sampling error" }, `~ ${points(change.points)}`);
  return [cell, make("td", { className: "quiet error" }, `±${change.error.toFixed(1)}`)];
}

/**
 * @param {Selection} selection
 * @param {"self" | "total"} key
 * @param {string} title
 * @returns {Column}
 */
export function weightColumn(selection, key, title = key === "self" ? "Self" : "Total") {
  if (!selection.normalize) {
    return { key, title, span: 2, rank: (entry) => entry[key], cells: (entry) => amountCells(selection, "after", entry[key]) };
  }
  const before = (/** @type {Entry} */ entry) => entry[`${key}Before`];
  const span = selection.normalize === "none" ? 1 : 2;
  return {
    key, title, span: 2 * span + 2, parts: [["Before", span], ["After", span], ["Change", 2]],
    rank: (entry) => {
      const change = compare(selection, before(entry), entry[key]);
      return Math.round(Math.abs(change.points) * 1e4) + (change.points > 0 ? 0.5 : 0) + (change.isSignificant ? SIGNIFICANT : 0);
    },
    cells: (entry) => [...amountCells(selection, "before", before(entry)), ...amountCells(selection, "after", entry[key]),
      ...changeCells(selection, before(entry), entry[key])],
  };
}

/**
 * Says in a diff that an entry is on one side only.
 * @param {Selection} selection
 * @param {Entry} entry
 */
export function remark({ normalize }, { totalBefore, total }) {
  return normalize ? newOrGone(totalBefore, total) : "";
}
