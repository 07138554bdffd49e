/** The user's choices. Those that differ from the page's initial ones are kept in the URL's fragment. */

/** Each value is text, and empty for none. */
const BLANK = {
  view: "", jvm: "", pool: "", thread: "", carrier: "", tag: "", trace: "", state: "", vm: "", age: "", site: "",
  syscall: "", target: "", lock: "",
  idle: "", findings: "", from: "", to: "", window: "", chart: "timeline", plot: "",
  tab: "flame", query: "", by: "", reverse: "", lines: "", width: "both", zoom: "",
  sort: "", method: "",
};

/** @typedef {typeof BLANK} State */

export class Store {
  /** The gesture that made the latest entry in the history, while it lasts. */
  gesture = "";

  /**
   * @param {import("viewer/data.js").Description} about
   * @param {() => void} onChange
   */
  constructor({ start }, onChange) {
    /** @type {State} */
    this.first = {
      ...BLANK, view: start.view, by: start.by.join(), reverse: start.reverse ? "1" : "", lines: start.lines ? "1" : "",
      idle: start.idle ? "1" : "",
    };
    this.onChange = onChange;
    this.state = this.read();
    addEventListener("hashchange", () => {
      this.state = this.read();
      this.endGesture();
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
   * @param {string} gesture Successive changes with the same gesture, such as the letters of a search, share one entry
   *   in the history.
   */
  set(changes, gesture = "") {
    this.state = { ...this.state, ...changes };
    const chosen = Object.entries(this.state)
      .filter(([key, value]) => value !== this.first[/** @type {keyof State} */ (key)]);
    const hash = `#${new URLSearchParams(chosen)}`;
    this.onChange();
    if (hash === (location.hash || "#")) return;
    history[gesture && gesture === this.gesture ? "replaceState" : "pushState"](null, "", hash);
    this.gesture = gesture;
  }

  endGesture() {
    this.gesture = "";
  }
}

/**
 * @template Result
 * @typedef {(keys: unknown[], compute: () => Result) => Result} Memo
 */

/**
 * Makes a function that recomputes its result only when one of its keys has changed.
 * @template Result
 * @returns {Memo<Result>}
 */
export function memoize() {
  /** @type {{keys: unknown[], result: Result} | undefined} */
  let last;
  return (keys, compute) => {
    if (!last || last.keys.some((key, i) => key !== keys[i])) last = { keys, result: compute() };
    return last.result;
  };
}
