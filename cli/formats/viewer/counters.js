/** Turns the recorded changes of a counter into its value, and its rate of growth, at each time. */
import { records } from "viewer/data.js";

/**
 * @typedef {import("viewer/data.js").Data} Data
 * @typedef {import("viewer/selection.js").Range} Range
 * @typedef {Range & {level: number}} Step There is no step where the level is unknown.
 */

/** A shorter pause only delays a reading, since the agent waits for it. */
const LONG_PAUSE_NANOS = 50e6;
/** How far a reading can be from its due time, as a part of the period. */
const JITTER = 0.1;

/** @param {string} name */
export function isJvmsOwn(name) {
  return /^(java|sun|com\.sun)\./.test(name);
}

/**
 * The times in which a JVM's counters were recorded without a break.
 * @param {Data} data
 * @param {number} jvm
 */
function recordedSpans({ about, countedTimes }, jvm) {
  /** @type {Range[]} */
  const spans = [];
  for (const { from, to } of countedTimes.filter((period) => period.jvm === jvm && period.nanos)) {
    const last = spans.at(-1);
    if (last && from - last.to <= about.counterTicks) last.to = Math.max(last.to, to);
    else spans.push({ from, to });
  }
  return spans;
}

export class Series {
  /** @type {Step[]} */
  values = [];
  /** @type {Step[]} Per second. Empty unless it is a counter that only grows. */
  rates = [];

  /**
   * @param {Data} data
   * @param {import("viewer/data.js").Counter} counter
   */
  constructor(data, { name, kind, jvm, points }) {
    const { counterTicks: period, tickNanos } = data.about;
    this.period = period;
    this.ticksPerSecond = 1e9 / tickNanos;
    /** The JVM's own counters are read from its memory at any time. The application's stand still in these, unread. */
    this.pauses = isJvmsOwn(name) ? [] : data.pauses.filter((pause) => pause.jvm === jvm && pause.nanos >= LONG_PAUSE_NANOS);
    const all = records(points, 2).sort((a, b) => a[0] - b[0]);
    const spans = recordedSpans(data, jvm);
    spans.forEach((span, index) => {
      const [from, to] = [index ? span.from : -Infinity, spans[index + 1]?.from ?? Infinity];
      const own = all.filter(([at]) => at >= from && at < to);
      const earlier = all.filter(([at]) => at < from).pop();
      // After a break, the first reading is left out if it repeats the last one.
      if (earlier && !(own[0]?.[0] - span.from <= period * (1 + JITTER))) own.unshift([span.from, earlier[1]]);
      own.forEach(([at, level], i) => this.values.push({ from: at, to: Math.max(own[i + 1]?.[0] ?? span.to, at), level }));
      if (kind === "counter" && own.length) this.addRates(own, span.to);
    });
  }

  /**
   * The pauses that overlap a time.
   * @param {number} from
   * @param {number} to
   */
  pausesIn(from, to) {
    let first = 0;
    for (let end = this.pauses.length; first < end;) {
      const middle = (first + end) >> 1;
      if (this.pauses[middle].to <= from) first = middle + 1;
      else end = middle;
    }
    let end = first;
    while (this.pauses[end]?.from < to) end++;
    return this.pauses.slice(first, end);
  }

  /**
   * Only changes are recorded, so a reading that left no point found the old value, unless a pause kept it from being made.
   * Returns the time of the latest such reading that was made, or else `changed`.
   * @param {number} due When the last of those readings was due.
   * @param {number} changed The time of the point before them.
   */
  lastUnchanged(due, changed) {
    const { period } = this;
    for (let at = due; period && at > changed + period / 2; at -= period) {
      if (!this.pausesIn(at - JITTER * period, at + JITTER * period).length) return at;
    }
    return changed;
  }

  /**
   * Spreads a gain over the time in which the application ran.
   * @param {number} from
   * @param {number} to
   * @param {number} gain
   */
  addGain(from, to, gain) {
    const edges = [from, ...this.pausesIn(from, to).flatMap((pause) => [Math.max(pause.from, from), Math.min(pause.to, to)]), to];
    const running = records(edges, 2).reduce((sum, [start, end]) => sum + end - start, 0);
    if (running <= 0) edges.splice(1, edges.length - 2);
    const level = gain * this.ticksPerSecond / (running > 0 ? running : to - from);
    edges.slice(1).forEach((end, i) => end > edges[i] && this.rates.push({ from: edges[i], to: end, level: i % 2 ? 0 : level }));
  }

  /**
   * @param {number[][]} points Pairs of a time and a value.
   * @param {number} end When the recording of them ends.
   */
  addRates(points, end) {
    const { period } = this;
    points.forEach(([at, value], i) => {
      const next = points[i + 1];
      const due = next ? next[0] - period : at + Math.floor((end - at) / period - JITTER) * period;
      const start = this.lastUnchanged(due, at);
      if (start > at) this.rates.push({ from: at, to: start, level: 0 });
      if (next?.[0] > start) this.addGain(start, next[0], next[1] - value);
    });
  }
}
