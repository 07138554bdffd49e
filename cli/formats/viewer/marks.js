/** The timeline's rows for slow scopes and GC pauses. */
import { jvmTags, threadLabeller } from "viewer/facets.js";
import { count, moment, seconds, time } from "viewer/humanize.js";
import { isolate } from "viewer/scopes.js";
import { within } from "viewer/selection.js";

/**
 * @typedef {import("viewer/data.js").Scope | import("viewer/data.js").Period} Mark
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
    this.rows = [...data.scopes.length ? [SCOPES] : [], ...data.pauses.length ? [PAUSES] : []];
  }

  /** @param {Mark} mark */
  describe(mark) {
    const { about } = this.data;
    const lines = "jvm" in mark
      ? [`GC pause: ${time(mark.nanos)}`, this.jvmTags[mark.jvm] && `in ${this.jvmTags[mark.jvm]}`]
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
