/** A change between the sides of a diff, and its sampling error. The method is that of cli/profile/comparison.c. */
import { points } from "viewer/humanize.js";

/** @typedef {import("viewer/selection.js").Selection} Selection */

const DEVIATIONS = 3;

/**
 * The relative variance of each side's total over the chosen rows: 1/n for n samples of equal weight.
 * @param {import("viewer/data.js").Data} data
 * @param {Int32Array} items
 * @returns {number[]} For BEFORE and AFTER; empty outside a diff.
 */
export function variancesOf({ about, rows, threads }, items) {
  return (about.diff?.variances ?? []).map((byActivity, side) => {
    const weightOf = (/** @type {number} */ row) =>
      about.jvms[threads[rows.thread[row]].jvm].isBefore === (side === 0) ? rows.weight[row] : 0;
    const sampleWeights = byActivity.map(() => 0);
    rows.activity.forEach((activity, row) => sampleWeights[activity] += weightOf(row) * byActivity[activity]);
    const total = items.reduce((sum, row) => sum + weightOf(row), 0);
    return total && items.reduce((sum, row) => sum + weightOf(row) * sampleWeights[rows.activity[row]], 0) / total ** 2;
  });
}

/**
 * The change and its error, in points: hundredths of BEFORE's total.
 * @param {Selection} selection
 * @param {number} before Scaled, as the selection's weights are.
 * @param {number} after
 */
export function compare({ totals, normalize, variances }, before, after) {
  const whole = totals.before || totals.after || 1;
  let variance = 0;
  [[before, totals.before], [after, totals.after]].forEach(([weight, total], side) => {
    const share = total && Math.min(weight / total, 1);
    const spread = normalize === "share" ? share * (1 - share) : share;
    variance += (spread + variances[side]) * variances[side] * (total / whole) ** 2;
  });
  const [change, error] = [100 * (after - before) / whole, 100 * DEVIATIONS * Math.sqrt(variance)];
  return { points: change, error, isSignificant: Math.abs(change) > error };
}

/**
 * @param {number} before
 * @param {number} after
 */
export function newOrGone(before, after) {
  return !before ? " (new)" : !after ? " (gone)" : "";
}

/**
 * @param {Selection} selection
 * @param {number} before
 * @param {number} after
 */
export function describeChange(selection, before, after) {
  const change = compare(selection, before, after);
  return `${points(change.points)} ± ${change.error.toFixed(1)} points${newOrGone(before, after)}`
    + (change.isSignificant ? "" : ", within sampling error");
}
