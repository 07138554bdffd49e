/** Applies the view, the filters and the range of time to the rows. */
import { variancesOf } from "viewer/change.js";
import { accepting, jvmLabel } from "viewer/facets.js";

/**
 * @typedef {import("viewer/data.js").Data} Data
 * @typedef {import("viewer/data.js").Samples} Samples
 * @typedef {import("viewer/facets.js").Facet} Facet
 * @typedef {import("viewer/state.js").State} State
 * @typedef {{from: number, to: number}} Range In ticks.
 * @typedef {ReturnType<typeof filter>} Filtered
 * @typedef {ReturnType<typeof weigh>} Selection
 */

/** The bit of `missed` for a row that is left out because it is idle. */
export const IDLE = 1 << 30;

/**
 * A range that holds no time is replaced by the whole recording, and has a `problem`.
 * @param {Data} data
 * @param {string} from In seconds, or empty.
 * @param {string} to
 * @returns {Range & {problem: string}}
 */
export function parseRange({ about }, from, to) {
  const [first, last] = [parseFloat(from), parseFloat(to)].map((seconds) => seconds * 1e9 / about.tickNanos);
  const range = { from: first > 0 ? first : 0, to: last < about.ticks ? last : about.ticks };
  if (range.from < range.to) return { ...range, problem: "" };
  const cause = range.from >= about.ticks ? `The recording ends before ${from} s` : `${from || 0} s is not before ${to} s`;
  return { from: 0, to: about.ticks, problem: `${cause}, so all of the time is shown` };
}

/**
 * The weight of each row within the range.
 * @param {Data} data
 * @param {Samples} samples
 * @param {Range} range
 */
function weighRows({ about }, samples, { from, to }) {
  const weights = new Float64Array(about.rowCount);
  for (let i = 0; i < samples.row.length; i++) {
    const start = samples.start[i];
    const span = samples.span[i];
    const part = span ? (Math.min(start + span, to) - Math.max(start, from)) / span : +(start >= from && start < to);
    if (part > 0) weights[samples.row[i]] += samples.weight[i] * part;
  }
  return weights;
}

/**
 * Rows do not tell traces apart, as there can be one for each sample. So a trace is chosen among the samples.
 * @param {Data} data
 * @param {string} id Empty for all.
 * @returns {{samples: Samples, weights: Float64Array}}
 */
function chooseTrace(data, id) {
  const all = data.samples;
  if (!id) return { samples: all, weights: data.rows.weight };
  const trace = data.about.traces.indexOf(id);
  /** @type {number[]} */
  const kept = [];
  all.trace.forEach((value, i) => value === trace && kept.push(i));
  const samples = {
    row: Int32Array.from(kept, (i) => all.row[i]), start: Float64Array.from(kept, (i) => all.start[i]),
    span: Float32Array.from(kept, (i) => all.span[i]), weight: Float64Array.from(kept, (i) => all.weight[i]),
    trace: new Int32Array(kept.length).fill(trace),
  };
  return { samples, weights: weighRows(data, samples, { from: 0, to: data.about.ticks }) };
}

/**
 * The slow scopes that pass the filters, and the pauses and safepoints of the JVMs that do. All come longest first.
 * @param {Data} data
 * @param {Facet[]} active The facets that have a filter.
 * @param {State} state
 * @param {Uint8Array} passes
 */
function filterEvents({ about, rows, threads, scopes, pauses, safepoints }, active, state, passes) {
  const tests = active.flatMap((facet) => {
    const [accepts, { ofScope }] = [accepting(facet, state[facet.key]), facet];
    return ofScope ? (/** @type {import("viewer/data.js").Scope} */ scope) => accepts(facet.format(ofScope(scope))) : [];
  });
  const isNarrow = tests.length > (state.jvm ? 1 : 0) || state.trace !== "";
  const hasJvm = about.jvms.map((_, jvm) => !isNarrow && (!state.jvm || state.jvm === jvmLabel(about, jvm)));
  if (isNarrow) passes.forEach((pass, row) => hasJvm[threads[rows.thread[row]].jvm] ||= pass === 1);
  const kept = scopes.filter((scope) =>
    (!state.trace || about.traces[scope.trace] === state.trace) && tests.every((test) => test(scope)));
  if (isNarrow) for (const { thread } of kept) hasJvm[threads[thread].jvm] = true;
  /** @type {<T extends import("viewer/data.js").Period>(periods: T[]) => T[]} */
  const ofJvms = (periods) => periods.filter(({ jvm }) => hasJvm[jvm]).sort((a, b) => b.nanos - a.nanos);
  return { scopes: kept, pauses: ofJvms(pauses), safepoints: ofJvms(safepoints) };
}

/**
 * Finds what passes the view and the filters, ignoring the range of time. For each row, `missed` has a bit for each facet
 * whose filter rejects it, and all bits if the view or the trace does. Idle rows are left out unless they are
 * asked for, belong to the chosen trace, or are all that the filters leave.
 * @param {Data} data
 * @param {Facet[]} facets
 * @param {State} state
 */
export function filter(data, facets, state) {
  const { about, rows } = data;
  const view = about.views.find(({ name }) => name === state.view) ?? about.views[0];
  const { samples, weights } = chooseTrace(data, state.trace);
  const missed = new Int32Array(about.rowCount);
  for (let row = 0; row < missed.length; row++) missed[row] = view.activities >> rows.activity[row] & 1 ? 0 : -1;
  if (state.trace) weights.forEach((weight, row) => missed[row] |= weight ? 0 : -1);
  const active = facets.filter(({ key }) => state[key]);
  for (const facet of active) {
    const [accepts, bit] = [accepting(facet, state[facet.key]), 1 << facets.indexOf(facet)];
    const bits = facet.labels.map((label) => accepts(label) ? 0 : bit);
    for (let row = 0; row < missed.length; row++) missed[row] |= bits[facet.of[row]];
  }
  const isIdleWanted = state.idle !== "" || state.trace !== "";
  const hasIdle = isIdleWanted || !missed.some((bits, row) => !bits && !rows.isIdle[row]);
  const passes = new Uint8Array(missed.length);
  for (let row = 0; row < missed.length; row++) {
    passes[row] = +(!missed[row] && (hasIdle || !rows.isIdle[row]));
    if (rows.isIdle[row] && !isIdleWanted) missed[row] |= IDLE;
  }
  return { view, hasIdle, samples, weights, missed, passes, ...filterEvents(data, active, state, passes) };
}

/**
 * Keeps the scopes or pauses that overlap the range.
 * @template {Range} Event
 * @param {Event[]} events
 * @param {Range} range
 */
export function within(events, { from, to }) {
  return events.filter((event) => event.from < to && (event.to > from || event.from >= from));
}

/**
 * How long each side of a diff was recorded, in nanoseconds.
 * @param {Data} data
 */
function recordedTimes({ about }) {
  const [before, after] = [true, false].map((side) =>
    about.jvms.reduce((sum, jvm) => sum + (jvm.isBefore === side ? jvm.recordedNanos : 0), 0));
  return { before, after };
}

/**
 * Lists the rows that have weight in the range, in order, with their weights. Outside a diff all weight is `after`. In a
 * diff, the weights of `before` and their total are multiplied by `scale`, as --normalize asks.
 * @param {Data} data
 * @param {Filtered} filtered
 * @param {Range} range
 */
export function weigh(data, filtered, range) {
  const { about, rows } = data;
  const inRange = range.from === 0 && range.to === about.ticks ? filtered.weights : weighRows(data, filtered.samples, range);
  const [before, after] = [new Float64Array(about.rowCount), new Float64Array(about.rowCount)];
  const isBefore = data.threads.map(({ jvm }) => about.jvms[jvm].isBefore);
  const all = new Int32Array(about.rowCount);
  const totals = { before: 0, after: 0 };
  let count = 0;
  for (let row = 0; row < about.rowCount; row++) {
    if (!filtered.passes[row] || !inRange[row]) continue;
    all[count++] = row;
    (isBefore[rows.thread[row]] ? before : after)[row] = inRange[row];
    totals.before += before[row];
    totals.after += after[row];
  }
  const items = all.subarray(0, count);
  const normalize = about.diff?.normalize;
  const recorded = recordedTimes(data);
  const variances = variancesOf(data, items);
  const scale = normalize === "duration" ? recorded.after / recorded.before
    : normalize === "share" && totals.before && totals.after ? totals.after / totals.before : 1;
  if (scale !== 1) for (const row of items) before[row] *= scale;
  totals.before *= scale;
  return { filtered, range, view: filtered.view, inRange, items, before, after, totals, normalize, scale, recorded, variances };
}
