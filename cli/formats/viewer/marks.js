/** The timeline's rows for slow scopes, GC pauses and safepoints. */
import { jvmTags, threadLabeller } from "viewer/facets.js";
import { bytes, count, moment, seconds, time } from "viewer/humanize.js";
import { isolate } from "viewer/scopes.js";
import { within } from "viewer/selection.js";

/**
 * @typedef {import("viewer/data.js").Scope | import("viewer/data.js").Period | import("viewer/data.js").Safepoint} Mark
 *
 * @typedef {object} MarkRow
 * @property {string} colour
 * @property {(marks: Mark[]) => string} title
 * @property {(filtered: import("viewer/selection.js").Filtered, range: import("viewer/selection.js").Range) => Mark[]} find
 *   Longest first.
 */

/** @type {MarkRow} */
const SCOPES = {
  colour: "accent",
  title: (marks) => `Slow scopes: ${count(marks.length)}`,
  find: ({ scopes }, range) => within(scopes, range),
};

/** @type {MarkRow} */
const PAUSES = {
  colour: "monitor",
  title: (marks) => marks.length
    ? `GC pauses: ${time(marks.reduce((sum, { nanos }) => sum + nanos, 0))} in ${count(marks.length)}` : "GC pauses: 0",
  find: ({ pauses }, range) => within(pauses, range),
};

/** @type {MarkRow} */
const SAFEPOINTS = {
  colour: "starved",
  title: (marks) => marks.length
    ? `Safepoints: ${time(marks.reduce((sum, { nanos }) => sum + nanos, 0))} in `
      + count(marks.reduce((sum, mark) => sum + ("operation" in mark ? mark.count : 0), 0)) : "Safepoints: 0",
  find: ({ safepoints }, range) => within(safepoints, range),
};

export class Marks {
  /**
   * @param {import("viewer/data.js").Data} data
   * @param {import("viewer/state.js").Store} store
   */
  constructor(data, store) {
    this.data = data;
    this.store = store;
    this.threadLabel = threadLabeller(data);
    this.jvmTags = jvmTags(data.about);
    this.rows = [...data.scopes.length ? [SCOPES] : [], ...data.pauses.length ? [PAUSES] : [],
      ...data.safepoints.length ? [SAFEPOINTS] : []];
  }

  /** @param {import("viewer/data.js").Period | import("viewer/data.js").Safepoint} mark */
  describePeriod(mark) {
    if ("operation" in mark) {
      const what = mark.count > 1 ? `${count(mark.count)} safepoints` : mark.count ? "Safepoint" : "Safepoint, continued";
      return [`${what}: ${time(mark.nanos)}`, `for ${mark.operation}`,
        mark.reachNanos ? `${time(mark.reachNanos)} of that to stop the threads` : ""];
    }
    const collection = this.data.collections.find(({ jvm, from, to }) => jvm === mark.jvm && from <= mark.from && mark.from < to);
    return [`GC pause: ${time(mark.nanos)}`, collection ? `cause: ${collection.cause}` : "",
      collection?.before ? `heap: ${bytes(collection.before)} before, ${bytes(collection.after)} after` : ""];
  }

  /** @param {Mark} mark */
  describe(mark) {
    const { about } = this.data;
    const lines = "jvm" in mark
      ? [...this.describePeriod(mark), this.jvmTags[mark.jvm] && `in ${this.jvmTags[mark.jvm]}`]
      : [`${mark.method || about.tags[mark.tag]}: ${time(mark.nanos)}`, `on ${this.threadLabel(mark.thread)}`,
        mark.method && mark.tag && `tag ${about.tags[mark.tag]}`,
        mark.trace && `trace ${about.traces[mark.trace]}, span ${mark.span}`];
    const action = "jvm" in mark ? "choose its range" : mark.trace ? "show only its trace" : "show only its thread meanwhile";
    return [...lines, moment(about, mark.from), `Click to ${action}`].filter(Boolean).join("\n");
  }

  /** @param {Mark} mark */
  choose(mark) {
    const { about } = this.data;
    const end = Math.max(mark.to, mark.from + 1e6 / about.tickNanos);
    this.store.set("jvm" in mark ? { from: seconds(about, mark.from), to: seconds(about, end) }
      : isolate(this.data, this.store.state, mark));
  }
}
