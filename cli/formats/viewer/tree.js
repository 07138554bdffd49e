/** The flame graph's tree. A branch finds its children when first asked, so only visible ones cost time. */
import { KINDS } from "viewer/data.js";
import { groupLabel } from "viewer/facets.js";
import { withLine } from "viewer/names.js";

/**
 * @typedef {import("viewer/data.js").Data} Data
 * @typedef {import("viewer/facets.js").Facet} Facet
 * @typedef {import("viewer/selection.js").Selection} Selection
 * @typedef {{data: Data, selection: Selection, by: Facet[], isReversed: boolean, hasLines: boolean}} Plan
 */

/** @param {number[]} keys Those of the branches from the root on. */
export function toPath(keys) {
  return keys.map((key) => key.toString(36)).join(".");
}

export class Branch {
  before = 0;
  after = 0;
  /** The weight of each kind of frame in it. */
  kinds = KINDS.map(() => 0);
  /** -1 for the root and for groups. */
  method = -1;
  /** One of its frames, if the tree tells lines apart; otherwise -1. */
  frame = -1;
  /** @type {Facet | undefined} For a group, what it groups by. Its key is then an index into the facet's labels. */
  facet;
  /** @type {number[]} The input of `expand`: see expandCallees and expandCallers. */
  parts = [];
  /** @type {() => Branch[]} */
  expand = () => [];
  /** @type {Branch[] | undefined} */
  expanded;

  /**
   * @param {Branch | undefined} parent
   * @param {number} key Unique among its siblings, and independent of the filters.
   * @param {string} label
   */
  constructor(parent, key, label) {
    this.parent = parent;
    this.key = key;
    this.label = label;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
  }

  get children() {
    return this.expanded ??= this.expand().sort((a, b) => a.label < b.label ? -1 : 1);
  }

  /** The keys from the root to this branch, as the URL has them. */
  get path() {
    const keys = [];
    for (let at = /** @type {Branch} */ (this); at.parent; at = at.parent) keys.push(at.key);
    return toPath(keys.reverse());
  }

  /**
   * The branch that a path leads to, or the last one on the way that exists.
   * @param {string} path
   */
  follow(path) {
    let at = /** @type {Branch} */ (this);
    for (const key of path ? path.split(".") : []) {
      const child = at.children.find((branch) => branch.key === parseInt(key, 36));
      if (!child) break;
      at = child;
    }
    return at;
  }
}

/**
 * Adds weight to the child for a frame, and returns the child.
 * @param {Plan} plan
 * @param {Branch} parent
 * @param {Map<number, Branch>} children
 * @param {number} frame
 * @param {number} before
 * @param {number} after
 */
function addTo({ data, hasLines }, parent, children, frame, before, after) {
  const key = (hasLines ? data.frames.lineKey : data.frames.method)[frame];
  let child = children.get(key);
  if (!child) {
    const method = data.frames.method[frame];
    child = new Branch(parent, key, hasLines ? withLine(data, frame) : data.methods[method]);
    child.method = method;
    child.frame = hasLines ? frame : -1;
    children.set(key, child);
  }
  child.before += before;
  child.after += after;
  child.kinds[data.frames.kind[frame]] += before + after;
  return child;
}

/**
 * Builds the tree from callers to callees. A branch's parts are triples: a node, and the range of `items` in its subtree.
 * @param {Plan} plan
 * @param {Branch} root
 * @param {Int32Array} items
 */
function expandCallees(plan, root, items) {
  const { end, frame } = plan.data.nodes;
  const nodes = items.map((row) => plan.data.rows.node[row]);
  const [before, after] = [plan.selection.before, plan.selection.after].map((weights) => {
    const sums = new Float64Array(items.length + 1);
    for (let i = 0; i < items.length; i++) sums[i + 1] = sums[i] + weights[items[i]];
    return sums;
  });

  /** @param {Branch} branch */
  function expand(branch) {
    /** @type {Map<number, Branch>} */
    const children = new Map();
    const { parts } = branch;
    for (let part = 0; part < parts.length; part += 3) {
      let node = parts[part] + 1;
      let first = parts[part + 1];
      const last = parts[part + 2];
      while (first < last && nodes[first] < node) first++;
      while (first < last) {
        while (end[node] <= nodes[first]) node = end[node];
        let next = first + 1;
        for (let high = last; next < high;) {
          const middle = (next + high) >> 1;
          if (nodes[middle] < end[node]) next = middle + 1;
          else high = middle;
        }
        addTo(plan, branch, children, frame[node], before[next] - before[first], after[next] - after[first])
          .parts.push(node, first, next);
        first = next;
      }
    }
    branch.parts = [];
    for (const child of children.values()) child.expand = () => expand(child);
    return [...children.values()];
  }

  root.parts = [0, 0, items.length];
  return expand(root);
}

/**
 * Builds the tree from leaves to callers. A branch's parts are indexes into `items`, and `reached` has each one's next node.
 * @param {Plan} plan
 * @param {Branch} root
 * @param {Int32Array} items
 */
function expandCallers(plan, root, items) {
  const { parent, frame } = plan.data.nodes;
  const { before, after } = plan.selection;
  const reached = items.map((row) => plan.data.rows.node[row]);

  /** @param {Branch} branch */
  function expand(branch) {
    /** @type {Map<number, Branch>} */
    const children = new Map();
    for (const i of branch.parts) {
      if (reached[i] === 0) continue;
      addTo(plan, branch, children, frame[reached[i]], before[items[i]], after[items[i]]).parts.push(i);
      reached[i] = parent[reached[i]];
    }
    branch.parts = [];
    for (const child of children.values()) child.expand = () => expand(child);
    return [...children.values()];
  }

  root.parts = Array.from(items.keys());
  return expand(root);
}

/**
 * @param {Plan} plan
 * @param {Branch} branch
 * @param {Int32Array} items
 * @param {Facet[]} facets The facets that the branch has yet to be grouped by.
 */
function groupBranch(plan, branch, items, [facet, ...others]) {
  for (const row of items) {
    branch.before += plan.selection.before[row];
    branch.after += plan.selection.after[row];
  }
  branch.kinds[KINDS.length - 1] = branch.before + branch.after;
  branch.expand = () => {
    if (!facet) return (plan.isReversed ? expandCallers : expandCallees)(plan, branch, items);
    /** @type {number[][]} */
    const groups = [];
    for (const row of items) (groups[facet.of[row]] ??= []).push(row);
    return groups.flatMap((rows, key) => {
      const group = new Branch(branch, key, groupLabel(facet, key));
      group.facet = facet;
      return groupBranch(plan, group, Int32Array.from(rows), others);
    });
  };
  return branch;
}

/** @param {Plan} plan */
export function buildTree(plan) {
  return groupBranch(plan, new Branch(undefined, 0, "all"), plan.selection.items, plan.by);
}
