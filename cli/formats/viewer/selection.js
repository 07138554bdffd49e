/** Applies the view, the filters and the range of time to the rows. */

/**
 * @typedef {import("viewer/data.js").Data} Data
 * @typedef {import("viewer/facets.js").Facet} Facet
 * @typedef {import("viewer/state.js").State} State
 * @typedef {{from: number, to: number}} Range In ticks.
 * @typedef {ReturnType<typeof filter>} Filtered
 * @typedef {ReturnType<typeof weigh>} Selection
 */

/**
 * @param {Data} data
 * @param {string} from In seconds, or empty.
 * @param {string} to
 * @returns {Range}
 */
export function parseRange({ about }, from, to) {
  const [first, last] = [parseFloat(from), parseFloat(to)].map((seconds) => seconds * 1e9 / about.tickNanos);
  return { from: first > 0 ? Math.min(first, about.ticks) : 0, to: last < about.ticks ? Math.max(last, 0) : about.ticks };
}

/**
 * Finds the rows that pass the view and the filters, ignoring the range of time. For each facet, also
 * sums the weight of each of its values over the rows that pass the other facets.
 * @param {Data} data
 * @param {Facet[]} facets
 * @param {State} state
 */
export function filter({ about, rows }, facets, state) {
  const view = about.views.find(({ name }) => name === state.view) ?? about.views[0];
  const wanted = facets.map(({ key, labels }) => state[key] ? labels.indexOf(state[key]) : undefined);
  const facetWeights = facets.map(({ labels }) => new Float64Array(labels.length));
  const passes = new Uint8Array(about.rowCount);
  for (let row = 0; row < passes.length; row++) {
    if (!(view.activities >> rows.activity[row] & 1)) continue;
    let misses = 0;
    let missed = -1;
    for (let i = 0; i < facets.length; i++) {
      if (wanted[i] === undefined || wanted[i] === facets[i].of[row]) continue;
      misses++;
      missed = i;
    }
    for (let i = 0; misses < 2 && i < facets.length; i++) {
      if (!misses || i === missed) facetWeights[i][facets[i].of[row]] += rows.weight[row];
    }
    passes[row] = misses ? 0 : 1;
  }
  return { view, passes, facetWeights };
}

/**
 * @param {Data} data
 * @param {Range} range
 */
function weighRange({ about, rows, samples }, { from, to }) {
  if (from === 0 && to === about.ticks) return rows.weight.slice();
  const weights = new Float64Array(about.rowCount);
  for (let i = 0; i < about.sampleCount; i++) {
    const start = samples.start[i];
    const span = samples.span[i];
    const part = span ? (Math.min(start + span, to) - Math.max(start, from)) / span : +(start >= from && start < to);
    if (part > 0) weights[samples.row[i]] += samples.weight[i] * part;
  }
  return weights;
}

/**
 * The factor that --normalize applies to the weights of BEFORE.
 * @param {Data} data
 * @param {number} before
 * @param {number} after
 */
function scaleOf({ about }, before, after) {
  if (about.diff?.normalize === "share") return before && after ? after / before : 1;
  const nanos = (/** @type {boolean} */ side) =>
    about.jvms.reduce((sum, jvm) => sum + (jvm.isBefore === side ? jvm.recordedNanos : 0), 0);
  return about.diff?.normalize === "duration" ? nanos(false) / nanos(true) : 1;
}

/**
 * Lists the rows that have weight in the range, in order, with their weights. Outside a diff all weight is `after`.
 * @param {Data} data
 * @param {Filtered} filtered
 * @param {Range} range
 */
export function weigh(data, { view, passes }, range) {
  const { about, rows } = data;
  const after = weighRange(data, range);
  const before = new Float64Array(about.rowCount);
  const isBefore = about.threads.map(({ jvm }) => about.jvms[jvm].isBefore);
  const items = new Int32Array(about.rowCount);
  const totals = { before: 0, after: 0 };
  let count = 0;
  for (let row = 0; row < about.rowCount; row++) {
    if (!passes[row] || !after[row]) continue;
    items[count++] = row;
    if (isBefore[rows.thread[row]]) [before[row], after[row]] = [after[row], 0];
    totals.before += before[row];
    totals.after += after[row];
  }
  const scale = scaleOf(data, totals.before, totals.after);
  totals.before *= scale;
  return { view, items: items.subarray(0, count), before: before.map((weight) => weight * scale), after, totals, scale };
}
