/** What samples can be filtered and grouped by, other than their stacks. */
import { containing, poolName, threadName } from "viewer/names.js";

/**
 * @typedef {import("viewer/data.js").Data} Data
 * @typedef {import("viewer/data.js").Scope} Scope
 * @typedef {import("viewer/state.js").State} State
 * @typedef {"jvm" | "pool" | "thread" | "carrier" | "tag" | "state" | "syscall" | "target" | "lock" | "vm" | "age"
 *   | "site"} Key In the state, and in --by.
 *
 * @typedef {object} Facet
 * @property {Key} key
 * @property {string} title
 * @property {(value: number) => string} format Gives a value's label.
 * @property {string[]} labels Values with the same label are merged, such as a thread on both sides of a diff.
 * @property {number[]} values For each label, the first value that has it.
 * @property {Int32Array} of For each row, an index into `labels`.
 * @property {(scope: Scope) => number} [ofScope] A slow scope's value, if scopes have one.
 */

/**
 * @param {Key} key
 * @param {string} title
 * @param {Int32Array} rowValues For each row; at least -1.
 * @param {Facet["format"]} format
 * @param {Facet["ofScope"]} [ofScope]
 * @returns {Facet}
 */
function facet(key, title, rowValues, format, ofScope) {
  /** @type {Map<string, number>} */
  const byLabel = new Map();
  let largest = 0;
  for (let row = 0; row < rowValues.length; row++) largest = Math.max(largest, rowValues[row]);
  const byValue = new Int32Array(largest + 2).fill(-1);
  const values = [];
  const of = new Int32Array(rowValues.length);
  for (let row = 0; row < of.length; row++) {
    const value = rowValues[row];
    if (byValue[value + 1] < 0) {
      const label = format(value);
      if (!byLabel.has(label)) byLabel.set(label, values.push(value) - 1);
      byValue[value + 1] = byLabel.get(label) ?? 0;
    }
    of[row] = byValue[value + 1];
  }
  return { key, title, format, labels: [...byLabel.keys()], values, of, ofScope };
}

/**
 * @param {import("viewer/data.js").Description} about
 * @param {number} jvm
 */
export function jvmLabel({ jvms, diff }, jvm) {
  return jvms[jvm].name + (jvms[jvm].pid && !diff ? ` pid=${jvms[jvm].pid}` : "");
}

/**
 * For each JVM, the least that tells it from the others. Empty if there is only one, and in a diff.
 * @param {import("viewer/data.js").Description} about
 */
export function jvmTags({ jvms, diff }) {
  const names = jvms.map(({ name }) => name.endsWith(".jar") ? name : name.replace(/^([a-z_]\w*\.)+(?=[A-Z])/, ""));
  const differ = (/** @type {string[]} */ texts) => new Set(texts).size === texts.length;
  const [namesDiffer, pidsDiffer] = [differ(names), differ(jvms.map(({ pid }) => pid))];
  return jvms.map(({ pid }, jvm) =>
    diff || jvms.length < 2 ? "" : namesDiffer ? names[jvm] : `${pidsDiffer ? "" : `${names[jvm]} `}pid=${pid}`);
}

/**
 * Gives the threads' labels, which name the JVM if there are several.
 * @param {Data} data
 */
export function threadLabeller({ about, threads }) {
  const tags = jvmTags(about).map((tag) => tag && ` · ${tag}`);
  return (/** @type {number} */ thread) => threadName(threads[thread]) + tags[threads[thread].jvm];
}

/** @param {Data} data */
export function findFacets(data) {
  const { about, rows, threads } = data;
  const threadLabel = threadLabeller(data);
  const tagName = (/** @type {number} */ tag) => about.tags[tag] ?? "unknown";
  // The rows of live objects have their age in place of a VM tag.
  const live = about.views.find(({ name }) => name === "live")?.activities ?? 0;
  const vmTags = (/** @type {number} */ isLive) =>
    rows.vm.map((tag, row) => (live >> rows.activity[row] & 1) === isLive ? tag : -1);
  return {
    jvm: facet("jvm", "JVM", rows.thread.map((thread) => threads[thread].jvm), (jvm) => jvmLabel(about, jvm),
      ({ thread }) => threads[thread].jvm),
    pool: facet("pool", "Pool", rows.thread, (thread) => poolName(threads[thread]), ({ thread }) => thread),
    thread: facet("thread", "Thread", rows.thread, threadLabel, ({ thread }) => thread),
    carrier: facet("carrier", "Carrier", rows.carrier, (thread) => thread < 0 ? "(no carrier)" : threadLabel(thread),
      ({ carrier }) => carrier),
    tag: facet("tag", "Tag", rows.tag, tagName, ({ tag }) => tag),
    state: facet("state", "State", new Int32Array(rows.state), (state) => about.states[state]),
    syscall: facet("syscall", "System call", rows.io, (io) => about.ioWaits[io]?.[0] || "(no syscall)"),
    target: facet("target", "Target", rows.io, (io) => about.ioWaits[io]?.[1] || "(no target)"),
    lock: facet("lock", "Lock", rows.lock, (lock) => lock ? tagName(lock) : "(no lock)"),
    vm: facet("vm", "VM tag", vmTags(0), tagName),
    age: facet("age", "Age", vmTags(1), tagName),
    site: facet("site", "Site", rows.site, (site) => data.sites[site].label),
  };
}

/**
 * Makes a test for the labels that the facet's filter accepts. A thread's filter can be *TEXT*, for all that hold the text.
 * @param {Facet} facet
 * @param {string} wanted
 * @returns {(label: string) => boolean}
 */
export function accepting({ key }, wanted) {
  return key === "thread" && /^\*.*\*$/.test(wanted) ? containing(wanted) : (label) => label === wanted;
}

/**
 * The frame that stands for one of the facet's labels in the flame graph.
 * @param {Facet} facet
 * @param {number} index
 */
export function groupLabel({ key, labels }, index) {
  const label = labels[index];
  return key === "thread" ? `[${label}]` : label === `(no ${key})` ? `[no ${key}]` : `[${key}=${label}]`;
}
