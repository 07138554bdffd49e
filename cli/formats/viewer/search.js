/** Finds the methods that match a search, and the weight of the stacks that hold one. */

/**
 * @typedef {import("viewer/data.js").Data} Data
 * @typedef {ReturnType<typeof search>} Matches
 */

/**
 * Plain text matches a part of a name, in any letter case, and with '/' or '.' in a package.
 * @param {string} query
 * @returns {(name: string) => boolean}
 */
function matcher(query) {
  const pattern = /^\/(.+)\/(i?)$/.exec(query);
  if (pattern) {
    const expression = new RegExp(pattern[1], pattern[2]);
    return (name) => expression.test(name);
  }
  const text = query.toLowerCase();
  const dotted = text.replaceAll("/", ".");
  return (name) => name.toLowerCase().includes(text) || name.toLowerCase().includes(dotted);
}

/**
 * @param {Data} data
 * @param {import("viewer/selection.js").Selection} selection
 * @param {string} query
 */
export function search({ methods, frames, nodes, rows }, selection, query) {
  const found = { isOn: query.trim() !== "", error: "", has: new Uint8Array(methods.length), before: 0, after: 0 };
  if (!found.isOn) return found;
  try {
    const matches = matcher(query.trim());
    methods.forEach((name, method) => found.has[method] = +matches(name));
  } catch (error) {
    found.error = /** @type {Error} */ (error).message;
  }
  // Rows are in the order of their nodes, so one pass finds those inside a matching node's subtree.
  let node = 1;
  for (const row of selection.items) {
    while (node <= rows.node[row]) {
      if (nodes.end[node] <= rows.node[row]) node = nodes.end[node];
      else if (found.has[frames.method[nodes.frame[node]]]) break;
      else node++;
    }
    if (node > rows.node[row]) continue;
    found.before += selection.before[row];
    found.after += selection.after[row];
  }
  return found;
}
