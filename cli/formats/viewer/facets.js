/** What samples can be filtered and grouped by, other than their stacks. */

/**
 * @typedef {object} Facet
 * @property {"jvm" | "thread" | "tag" | "state" | "vm"} key Its key in the state, and its name in --by.
 * @property {string} title
 * @property {string[]} labels Values with the same label are merged, such as a thread on both sides of a diff.
 * @property {Int32Array} of For each row, an index into `labels`.
 */

/**
 * @param {Facet["key"]} key
 * @param {string} title
 * @param {ArrayLike<number>} values For each row.
 * @param {(value: number) => string} format
 * @returns {Facet}
 */
function facet(key, title, values, format) {
  /** @type {Map<string, number>} */
  const byLabel = new Map();
  /** @type {number[]} */
  const byValue = [];
  const of = new Int32Array(values.length);
  for (let row = 0; row < of.length; row++) {
    if (byValue[values[row]] === undefined) {
      const label = format(values[row]);
      byValue[values[row]] = byLabel.get(label) ?? byLabel.size;
      byLabel.set(label, byValue[values[row]]);
    }
    of[row] = byValue[values[row]];
  }
  return { key, title, labels: [...byLabel.keys()], of };
}

/** @param {import("viewer/data.js").Data} data */
export function findFacets({ about, rows }) {
  const { jvms, threads } = about;
  return [
    facet("jvm", "JVM", rows.thread.map((thread) => threads[thread].jvm),
      (jvm) => jvms[jvm].name + (jvms[jvm].pid && !about.diff ? ` pid=${jvms[jvm].pid}` : "")),
    facet("thread", "Thread", rows.thread,
      (thread) => threads[thread].name + (threads[thread].id ? ` tid=${threads[thread].id}` : "")),
    facet("tag", "Tag", rows.tag, (tag) => about.tags[tag]),
    facet("state", "State", rows.state, (state) => about.states[state]),
    facet("vm", about.views.some(({ name }) => name === "live") ? "VM tag or age" : "VM tag", rows.vm, (tag) => about.tags[tag]),
  ];
}
