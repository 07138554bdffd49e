/** Finds the frames that match a search, and the weight of the stacks that hold one. */
import { groupLabel } from "viewer/facets.js";
import { escapeRegex, globToRegex, shortMethod, withLine } from "viewer/names.js";

/**
 * @typedef {import("viewer/data.js").Data} Data
 * @typedef {import("viewer/facets.js").Facet} Facet
 * @typedef {(name: string) => boolean} Test
 * @typedef {ReturnType<typeof matchNames>} Names
 * @typedef {ReturnType<typeof search>} Matches
 */

/** @param {string} source */
function isRegex(source) {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}

/**
 * The ways to read a query, in the order to try them. Only /regex/ minds the letter case. Any other can have '/' for the '.'
 * of a package, and is also tried on the short names that the flame graph shows.
 * @param {string} query
 * @returns {Test[]}
 */
function readings(query) {
  const pattern = /^\/(.+)\/([dgimsuy]*)$/.exec(query);
  if (pattern) {
    const expression = new RegExp(pattern[1], pattern[2].replace(/[gy]/g, ""));
    return [(name) => expression.test(name)];
  }
  const slashes = (/** @type {string} */ source) => source.replaceAll("/", "[/.]");
  const glob = slashes(globToRegex(query));
  const text = slashes(escapeRegex(query)) + (/:\d+$/.test(query) ? "(?!\\d)" : "");
  const sources = /[*?|^$[(\\+]/.test(query) ? [text, `^${glob}$`, query, glob.replace(/^\.\*/, "")] : [text];
  return sources.filter(isRegex).map((source) => {
    const expression = new RegExp(source, "i");
    return (name) => expression.test(name) || expression.test(shortMethod(name));
  });
}

/**
 * @param {Data} data
 * @param {Facet[]} by
 * @param {Test} test
 * @param {boolean} hasLine The query has a line number.
 */
function matchWith(data, by, test, hasLine) {
  const { method, line } = data.frames;
  const methods = Uint8Array.from(data.methods, (name) => +(name !== "" && test(name)));
  const frames = new Uint8Array(method.length).map((_, frame) => methods[method[frame]] || +(hasLine && line[frame] !== ""
    && (test(withLine(data, frame)) || test(data.methods[method[frame]] + line[frame].replace(/.*:/, ":")))));
  frames.forEach((isFound, frame) => methods[method[frame]] |= isFound);
  const groups = new Map(by.map((facet) => [facet, facet.labels.map((_, index) => test(groupLabel(facet, index)))]));
  return { methods, frames, groups, hasAny: methods.includes(1) || [...groups.values()].flat().includes(true) };
}

/**
 * Finds the methods, frames and groups that match, under the first reading of the query that finds any.
 * @param {Data} data
 * @param {Facet[]} by What the flame graph is grouped by.
 * @param {string} query
 */
export function matchNames(data, by, query) {
  const isOn = query.trim() !== "";
  let error = "";
  try {
    for (const test of isOn ? readings(query.trim()) : []) {
      const found = matchWith(data, by, test, /:[\d([\\]/.test(query));
      if (found.hasAny) return { ...found, isOn, error };
    }
  } catch (thrown) {
    error = `Invalid regular expression: ${/** @type {Error} */ (thrown).message.replace(/.*: /, "")}`;
  }
  return { ...matchWith(data, [], () => false, false), isOn, error };
}

/**
 * Adds the selection's rows that hold a match, and their weight.
 * @param {Data} data
 * @param {import("viewer/selection.js").Selection} selection
 * @param {Names} names
 */
export function search({ nodes, rows }, selection, names) {
  const found = { ...names, rows: /** @type {number[]} */ ([]), before: 0, after: 0 };
  const groups = [...names.groups];
  // Rows are in the order of their nodes, so one pass finds those inside a matching node's subtree.
  let node = 1;
  for (const row of names.hasAny ? selection.items : []) {
    while (node <= rows.node[row]) {
      if (nodes.end[node] <= rows.node[row]) node = nodes.end[node];
      else if (names.frames[nodes.frame[node]]) break;
      else node++;
    }
    if (node > rows.node[row] && !groups.some(([facet, has]) => has[facet.of[row]])) continue;
    found.rows.push(row);
    found.before += selection.before[row];
    found.after += selection.after[row];
  }
  return found;
}

/**
 * @param {Names} names
 * @param {import("viewer/tree.js").Branch} branch
 */
export function isMatch({ methods, frames, groups }, { facet, key, frame, method }) {
  return Boolean(facet ? groups.get(facet)?.[key] : frame >= 0 ? frames[frame] : methods[method]);
}
