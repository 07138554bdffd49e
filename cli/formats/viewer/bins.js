/** Sums samples into bins of equal time. */

/**
 * Returns `count` sums for each series, one series after another. A blocked thread's sample covers the
 * time after its start, and a running thread's sample the time before it.
 * @param {import("viewer/data.js").Description} about
 * @param {import("viewer/selection.js").Filtered} filtered
 * @param {Int32Array} seriesOf The series of each row; -1 leaves the row out.
 * @param {number} seriesCount
 * @param {import("viewer/selection.js").Range} range
 * @param {number} count
 */
export function bin(about, { view, samples }, seriesOf, seriesCount, { from, to }, count) {
  const sums = new Float64Array(seriesCount * count);
  // A difference array for the bins that a sample covers wholly, so that a long sample costs no more than a short one.
  const steps = new Float64Array(sums.length);
  const scale = count / (to - from);
  const binsPerNano = view.unit === "ns" ? scale / about.tickNanos : 0;
  for (let i = 0; i < samples.row.length; i++) {
    const base = seriesOf[samples.row[i]] * count;
    if (base < 0) continue;
    const weight = samples.weight[i];
    const at = (samples.start[i] - from) * scale;
    const start = samples.span[i] ? at : at - weight * binsPerNano;
    const end = at + samples.span[i] * scale;
    if (end < 0 || start >= count) continue;
    const first = Math.max(Math.floor(start), -1);
    const last = Math.min(Math.floor(end), count);
    if (first === last) {
      sums[base + first] += weight;
      continue;
    }
    const density = weight / (end - start);
    if (first >= 0) sums[base + first] += density * (first + 1 - start);
    if (last < count) sums[base + last] += density * (end - last);
    if (first + 1 < last) steps[base + first + 1] += density;
    if (first + 1 < last && last < count) steps[base + last] -= density;
  }
  for (let i = 0, level = 0; i < sums.length; i++) {
    level = (i % count ? level : 0) + steps[i];
    sums[i] += level > 1e-3 ? level : 0;
  }
  return sums;
}
