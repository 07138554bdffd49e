/** The user's choices. Those that differ from the page's initial ones are kept in the URL's fragment. */

/** Each value is text, and empty for none. */
const BLANK = {
  view: "", jvm: "", thread: "", tag: "", state: "", vm: "",
  from: "", to: "", window: "", chart: "timeline", plot: "",
  tab: "flame", query: "", by: "", reverse: "", lines: "", width: "both", zoom: "",
  sort: "self", method: "", theme: "",
};

/** @typedef {typeof BLANK} State */

export class Store {
  /**
   * @param {import("viewer/data.js").Description} about
   * @param {() => void} onChange
   */
  constructor({ start }, onChange) {
    /** @type {State} */
    this.first = {
      ...BLANK, view: start.view, by: start.by.join(), reverse: start.reverse ? "1" : "", lines: start.lines ? "1" : "",
    };
    this.onChange = onChange;
    this.state = this.read();
    addEventListener("hashchange", () => {
      this.state = this.read();
      onChange();
    });
  }

  /** @returns {State} */
  read() {
    const given = [...new URLSearchParams(location.hash.slice(1))].filter(([key]) => Object.hasOwn(BLANK, key));
    return { ...this.first, ...Object.fromEntries(given) };
  }

  /**
   * @param {Partial<State>} changes
   * @param {boolean} isSmall Adds no entry to the history, as for each letter of a search.
   */
  set(changes, isSmall = false) {
    this.state = { ...this.state, ...changes };
    const chosen = Object.entries(this.state)
      .filter(([key, value]) => value !== this.first[/** @type {keyof State} */ (key)]);
    const hash = `#${new URLSearchParams(chosen)}`;
    this.onChange();
    if (hash !== (location.hash || "#")) history[isSmall ? "replaceState" : "pushState"](null, "", hash);
  }
}

/**
 * Makes a function that recomputes its result only when one of its keys has changed.
 * @template Result
 * @returns {(keys: unknown[], compute: () => Result) => Result}
 */
export function memoize() {
  /** @type {{keys: unknown[], result: Result} | undefined} */
  let last;
  return (keys, compute) => {
    if (!last || last.keys.some((key, i) => key !== keys[i])) last = { keys, result: compute() };
    return last.result;
  };
}
