/** Sums a selection by method, and for one method by caller, callee and line. */

/**
 * @typedef {import("viewer/data.js").Data} Data
 * @typedef {{key: number, self: number, total: number, selfBefore: number, totalBefore: number}} Entry
 */

export class MethodTotals {
  /**
   * @param {Data} data
   * @param {import("viewer/selection.js").Selection} selection
   */
  constructor(data, selection) {
    this.data = data;
    const { parent } = data.nodes;
    const [after, before] = [selection.after, ...data.about.diff ? [selection.before] : []].map((weights) => {
      const self = new Float64Array(parent.length);
      for (const row of selection.items) self[data.rows.node[row]] += weights[row];
      const total = self.slice();
      for (let node = parent.length - 1; node > 0; node--) total[parent[node]] += total[node];
      return { self, total };
    });
    this.after = after;
    /** @type {typeof after | undefined} */
    this.before = before;
    this.methods = this.addUp((node) => this.methodOf(node));
  }

  /** @param {number} node */
  methodOf(node) {
    return node ? this.data.frames.method[this.data.nodes.frame[node]] : -1;
  }

  /**
   * A stack counts once for each key, however often it recurs there.
   * @param {(node: number) => number} keyOf -1 leaves the node out.
   */
  addUp(keyOf) {
    const { after, before } = this;
    const { end } = this.data.nodes;
    /** @type {Entry[]} */
    const entries = [];
    const size = Math.max(this.data.methods.length, this.data.frames.method.length);
    const places = new Int32Array(size).fill(-1);
    const countedUntil = new Int32Array(size);
    for (let node = 1; node < end.length;) {
      if (!after.total[node] && !before?.total[node]) {
        node = end[node];
        continue;
      }
      const key = keyOf(node);
      if (key >= 0) {
        if (places[key] < 0) places[key] = entries.push({ key, self: 0, total: 0, selfBefore: 0, totalBefore: 0 }) - 1;
        const entry = entries[places[key]];
        entry.self += after.self[node];
        entry.selfBefore += before?.self[node] ?? 0;
        if (node >= countedUntil[key]) {
          entry.total += after.total[node];
          entry.totalBefore += before?.total[node] ?? 0;
          countedUntil[key] = end[node];
        }
      }
      node++;
    }
    return entries;
  }

  /** @param {number} method */
  callers(method) {
    return this.addUp((node) => this.methodOf(node) === method ? this.methodOf(this.data.nodes.parent[node]) : -1);
  }

  /** @param {number} method */
  callees(method) {
    return this.addUp((node) => this.methodOf(this.data.nodes.parent[node]) === method ? this.methodOf(node) : -1);
  }

  /**
   * The keys of the entries are frames.
   * @param {number} method
   */
  lines(method) {
    const { frames, nodes } = this.data;
    return this.addUp((node) => this.methodOf(node) === method ? frames.lineKey[nodes.frame[node]] : -1);
  }
}
