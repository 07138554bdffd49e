/** Shortens names, and matches them against what the user types. */

/**
 * Leaves out a package, and a hidden class's address.
 * @param {string} name
 */
export function shortMethod(name) {
  return name.replace(/^([a-z_]\w*\.)+(?=[A-Z])/, "").replace(/(?<=\$[\w$]+)[+.]0x[0-9a-f]{8,}(\.\d+)?/, "");
}

/**
 * A frame's name as --lines gives it.
 * @param {import("viewer/data.js").Data} data
 * @param {number} frame
 */
export function withLine({ methods, frames }, frame) {
  const line = frames.line[frame];
  return methods[frames.method[frame]] + (/^[^:]/.test(line) ? ` (${line})` : line);
}

/** @param {import("viewer/data.js").Thread} thread */
export function threadName({ name, id, isVirtual }) {
  return isVirtual ? ["virtual", name, id && `id=${id}`].filter(Boolean).join(" ") : name + (id ? ` tid=${id}` : "");
}

/** @param {import("viewer/data.js").Thread} thread */
export function poolName({ pool, isVirtual }) {
  return isVirtual ? `virtual ${pool || "(unnamed)"}` : pool;
}

/**
 * Makes a function that shortens a thread's name until it fits. The words that most threads share go first, so what is
 * left is the part that differs.
 * @param {import("viewer/data.js").Thread[]} threads
 * @returns {(thread: import("viewer/data.js").Thread, fits: (text: string) => boolean) => string}
 */
export function abbreviator(threads) {
  const split = (/** @type {string} */ name) => name.split(/(?=[-_ .:/#]|(?<=[a-z])[A-Z])/);
  const identity = (/** @type {import("viewer/data.js").Thread} */ { jvm, name }) => `${jvm}\n${name}`;
  /** @type {Map<string, number>} How often each word occurs, and each name in its JVM. */
  const uses = new Map();
  for (const text of threads.flatMap((one) => [identity(one), ...split(one.name)])) uses.set(text, (uses.get(text) ?? 0) + 1);
  return (thread, fits) => {
    if (fits(threadName(thread))) return threadName(thread);
    const words = split(uses.get(identity(thread)) === 1 ? thread.name : threadName(thread));
    // Of words that are equally common, the first stays longest.
    const rank = words.map((word, i) => (uses.get(word) ?? 0) - (i === 0 ? 0.5 : 0));
    const text = () => words.join("").replace(/…+[-_ .:/#]?/g, "…");
    for (const i of [...words.keys()].sort((a, b) => rank[b] - rank[a]).slice(0, -1)) {
      if (fits(text())) break;
      words[i] = "…";
    }
    return text();
  };
}

/** @param {string} text */
export function escapeRegex(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/**
 * The source of a regular expression for a glob with * and ?, without anchors.
 * @param {string} glob
 */
export function globToRegex(glob) {
  return escapeRegex(glob).replace(/(\\\*)+/g, ".*").replaceAll("\\?", ".");
}

/**
 * Makes a test for names that hold the text, in any letter case. The text may be a glob.
 * @param {string} text
 */
export function containing(text) {
  const expression = new RegExp(globToRegex(text.trim().replace(/^\*+|\*+$/g, "")), "i");
  return (/** @type {string} */ name) => expression.test(name);
}
