/** The bar of filters. Each list gives the shares of its values within the range and the other filters. */
import { byId, field, make, setOptions, showLabelled } from "viewer/dom.js";
import { counted, quantity, share } from "viewer/humanize.js";
import { containing } from "viewer/names.js";
import { Picker } from "viewer/picker.js";
import { IDLE } from "viewer/selection.js";
import { memoize } from "viewer/state.js";

/**
 * @typedef {import("viewer/facets.js").Facet} Facet
 * @typedef {import("viewer/picker.js").Choice} Choice
 * @typedef {import("viewer/selection.js").Selection} Selection
 * @typedef {{index: number, label: string, note: string}} Value
 */

export const NO_FILTERS = {
  jvm: "", pool: "", thread: "", carrier: "", tag: "", trace: "", state: "", vm: "", age: "", site: "", from: "", to: "",
  syscall: "", target: "", lock: "",
};

/**
 * The changes that undo the choice of a site, which also searches for it and zooms in on it.
 * @param {import("viewer/state.js").State} state
 */
export function withoutSite({ site }) {
  return site ? { site: "", query: "", zoom: "" } : {};
}

/**
 * Shows a filter that has no list as a button that removes it.
 * @param {string} id
 * @param {string} value
 * @param {string} label
 */
function showChip(id, value, label) {
  byId(id).hidden = value === "";
  byId(id).title = `${value}\nClick to remove this filter`;
  byId(id).replaceChildren(make("span", {}, label), " ×");
}

export class Filters {
  /** @type {Selection | undefined} */
  selection;
  /** @type {import("viewer/state.js").Memo<void>} */
  whenSelectionChanges = memoize();
  /** @type {import("viewer/state.js").Memo<Set<Facet>>} */
  memoVarying = memoize();

  /**
   * @param {import("viewer/data.js").Data} data
   * @param {ReturnType<typeof import("viewer/facets.js").findFacets>} facets
   * @param {import("viewer/state.js").Store} store
   */
  constructor(data, facets, store) {
    this.data = data;
    this.facets = facets;
    this.store = store;
    this.all = Object.values(facets);
    /** The facets that have a select. Threads and their pools share the picker, and sites have their table. */
    this.selects = this.all.filter((facet) => ![facets.thread, facets.pool, facets.site].includes(facet));
    for (const { key } of this.selects) byId(key).onchange = () => store.set({ [key]: field(key).value });
    this.picker = new Picker("thread", "thread", (text) => this.threadChoices(text));
    byId("trace").onclick = () => store.set({ trace: "" });
    byId("site").onclick = () => store.set(withoutSite(store.state));
    byId("idle").onchange = () => store.set({ idle: field("idle").checked ? "1" : "" });
    byId("reset").onclick = () => store.set({ ...withoutSite(store.state), ...NO_FILTERS, window: "" });
  }

  /**
   * The facet's values that have any weight, heaviest first. Those that are only idle come last, unless idle time counts.
   * @param {Facet} facet
   * @param {Facet[]} lifted The filters that choosing a value replaces.
   * @returns {Value[]}
   */
  rank(facet, lifted = [facet]) {
    if (!this.selection) return [];
    const { inRange, filtered: { missed } } = this.selection;
    const others = ~lifted.reduce((bits, one) => bits | 1 << this.all.indexOf(one), IDLE);
    const [busy, idle] = [new Float64Array(facet.labels.length), new Float64Array(facet.labels.length)];
    for (let row = 0; row < missed.length; row++) {
      if (!(missed[row] & others)) (missed[row] & IDLE ? idle : busy)[facet.of[row]] += inRange[row];
    }
    const total = busy.reduce((a, b) => a + b, 0);
    return [...busy.keys()].filter((index) => busy[index] || idle[index]).sort((a, b) => busy[b] - busy[a] || idle[b] - idle[a])
      .map((index) => ({ index, label: facet.labels[index], note: busy[index] ? share(busy[index], total) : "idle" }));
  }

  /**
   * Pools of several threads come first, then all that match as one choice, and then each thread.
   * @param {string} text
   * @returns {Choice[]}
   */
  threadChoices(text) {
    const { facets, store } = this;
    const isWanted = containing(text);
    const [pools, threads] = [facets.pool, facets.thread].map((facet) => this.rank(facet, [facets.pool, facets.thread]));
    /** @type {Map<string, number>} */
    const sizes = new Map();
    for (const { index } of threads) {
      const pool = facets.pool.format(facets.thread.values[index]);
      sizes.set(pool, (sizes.get(pool) ?? 0) + 1);
    }
    /** @type {(label: string, note: string, pool: string, thread: string) => Choice} */
    const choice = (label, note, pool, thread) => ({ label, note, choose: () => store.set({ pool, thread }) });
    const isNamed = (/** @type {Value} */ { index }) => this.data.threads[facets.thread.values[index]].name === text;
    const found = threads.filter(({ label }) => isWanted(label));
    const each = (/** @type {Value[]} */ values) => values.map(({ label, note }) => choice(label, note, "", label));
    const named = found.filter((value) => text && isNamed(value));
    return [
      ...text ? [] : [choice("All", counted(threads.length, "thread"), "", "")],
      ...named.length === 1 ? each(named) : [],
      ...pools.filter(({ label }) => label && (sizes.get(label) ?? 0) > 1 && isWanted(label)).map(({ label, note }) =>
        choice(label, `pool of ${counted(sizes.get(label) ?? 0, "thread")} · ${note}`, label, "")),
      ...text && found.length > 1 ? [choice(`All with “${text}”`, counted(found.length, "thread"), "", `*${text}*`)] : [],
      ...each(found.filter((value) => named.length !== 1 || value !== named[0])),
    ];
  }

  /**
   * The facets that have several values in the view. Their lists stay in place, whatever is chosen.
   * @param {import("viewer/data.js").View} view
   */
  findVarying({ activities }) {
    const { activity } = this.data.rows;
    const first = activity.findIndex((one) => (activities >> one & 1) === 1);
    return new Set(this.all.filter(({ labels, of }) =>
      labels.length > 1 && of.some((value, row) => value !== of[first] && (activities >> activity[row] & 1) === 1)));
  }

  /** @param {Set<Facet>} varying */
  showSelects(varying) {
    for (const facet of this.selects) {
      const chosen = this.store.state[facet.key];
      const options = varying.has(facet) ? this.rank(facet).map(({ label, note }) => [label, `${label} (${note})`]) : [];
      if (chosen && !options.some(([label]) => label === chosen)) options.push([chosen, chosen]);
      setOptions(facet.key, [["", "All"], ...options]);
      showLabelled(facet.key, varying.has(facet) || chosen !== "");
      field(facet.key).value = chosen;
      byId(facet.key).classList.toggle("set", chosen !== "");
    }
  }

  /**
   * The total has the idle time, whether or not the rankings do.
   * @param {Selection} selection
   */
  showTotal({ view, inRange, normalize, filtered: { missed, hasIdle } }) {
    const { about, rows, threads } = this.data;
    const [all, idle] = [[0, 0], [0, 0]];
    for (let row = 0; row < missed.length; row++) {
      if (missed[row] & ~IDLE) continue;
      const side = normalize && about.jvms[threads[rows.thread[row]].jvm].isBefore ? 0 : 1;
      all[side] += inRange[row];
      idle[side] += inRange[row] * rows.isIdle[row];
    }
    const format = (/** @type {number[]} */ sides) =>
      sides.slice(normalize ? 0 : 1).map((sum) => quantity(view, sum)).join(" → ");
    byId("total").textContent = `${view.title}: ${format(all)}`;
    byId("idle-time").textContent = format(idle);
    showLabelled("idle", idle[0] + idle[1] > 0);
    field("idle").checked = hasIdle;
    field("idle").disabled = hasIdle && !this.store.state.idle;
  }

  /** @param {Selection} selection */
  show(selection) {
    const { state } = this.store;
    this.selection = selection;
    const varying = this.memoVarying([selection.view], () => this.findVarying(selection.view));
    this.whenSelectionChanges([selection], () => {
      this.showSelects(varying);
      this.showTotal(selection);
      showChip("trace", state.trace, `Trace …${state.trace.slice(-8)}`);
      showChip("site", state.site, state.site);
    });
    this.picker.show(state.thread || state.pool);
    showLabelled("thread", varying.has(this.facets.thread) || state.thread + state.pool !== "");
    byId("reset").hidden = Object.keys(NO_FILTERS).every((key) => !state[/** @type {keyof NO_FILTERS} */ (key)]);
  }
}
