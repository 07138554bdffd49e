/** The switches, lists and keys that change the state. */
import { byId, field, make, makeSwitch } from "viewer/dom.js";
import { share } from "viewer/humanize.js";

/**
 * @typedef {import("viewer/facets.js").Facet} Facet
 * @typedef {import("viewer/state.js").State} State
 * @typedef {import("viewer/state.js").Store} Store
 */

const MAX_OPTIONS = 2000;
export const TABS = [["flame", "Flame graph"], ["methods", "Methods"], ["health", "Health"]];
const CHARTS = [["timeline", "Timeline"], ["heat", "Heat map"], ["none", "Hide"]];
const WIDTHS = [["both", "Before and after"], ["before", "Before"], ["after", "After"]];

/**
 * @param {string} id
 * @param {string[][]} options Pairs of a value and a label.
 */
function setOptions(id, options) {
  byId(id).replaceChildren(...options.map(([value, label]) => make("option", { value }, label)));
}

/**
 * @param {string} id
 * @param {boolean} isShown
 */
function showLabelled(id, isShown) {
  /** @type {HTMLElement} */ (byId(id).parentElement).hidden = !isShown;
}

/**
 * @param {string[]} values
 * @param {string} value
 */
function after(values, value) {
  return values[(values.indexOf(value) + 1) % values.length];
}

export class Controls {
  /**
   * @param {import("viewer/data.js").Description} about
   * @param {Facet[]} facets
   * @param {Store} store
   */
  constructor(about, facets, store) {
    this.about = about;
    this.facets = facets;
    this.store = store;
    const views = about.views.map(({ name, help }) =>
      [name, name === "cpu" ? "CPU" : name[0].toUpperCase() + name.slice(1), help.replace(" (default)", "")]);
    this.pressView = makeSwitch("views", views, (view) => store.set({ view }));
    this.pressChart = makeSwitch("charts", CHARTS, (chart) => store.set({ chart }));
    this.pressTab = makeSwitch("tabs", TABS, (tab) => store.set({ tab }));
    const groupings = facets.filter(({ labels }) => labels.length > 1).map(({ key, title }) => [key, title]);
    const first = store.first.by;
    const extra = first && !groupings.some(([key]) => key === first) ? [[first, first]] : [];
    setOptions("by", [["", "Nothing"], ...groupings, ...extra]);
    setOptions("width", WIDTHS);
    showLabelled("width", about.diff !== undefined);
    byId("when").hidden = about.diff !== undefined || !about.hasTimes;
    this.listen();
  }

  listen() {
    const { store } = this;
    for (const id of [...this.facets.map(({ key }) => key), "width", "from", "to"]) {
      byId(id).onchange = () => store.set({ [id]: field(id).value });
    }
    byId("by").onchange = () => store.set({ by: field("by").value, zoom: "" });
    for (const id of ["reverse", "lines"]) byId(id).onchange = () => store.set({ [id]: field(id).checked ? "1" : "", zoom: "" });
    byId("query").oninput = () => store.set({ query: field("query").value }, store.state.query !== "");
    byId("reset").onclick = () => store.set({ from: "", to: "", ...Object.fromEntries(this.facets.map(({ key }) => [key, ""])) });
    byId("magnify").onclick = () => store.set({ window: `${store.state.from},${store.state.to}` });
    byId("whole").onclick = () => store.set({ from: "", to: "", window: "" });
    byId("unzoom").onclick = () => store.set({ zoom: "" });
    byId("trust").onclick = () => store.set({ tab: "health" });
    byId("theme").onclick = () => store.set({ theme: this.theme === "dark" ? "light" : "dark" }, true);
    byId("help").onclick = () => /** @type {HTMLDialogElement} */ (byId("keys")).showModal();
    matchMedia("(prefers-color-scheme: dark)").onchange = store.onChange;
    addEventListener("keydown", (event) => this.onKey(event));
  }

  get theme() {
    return this.store.state.theme || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  }

  /** @param {string} tab */
  enter(tab) {
    this.store.set({ tab });
    /** @type {HTMLElement | null} */ (byId(`${tab}-tab`).querySelector("[tabindex], tbody button"))?.focus();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { store } = this;
    const { state } = store;
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.altKey || event.ctrlKey || event.metaKey || target.closest("dialog")) return;
    if (target.id === "query" && ["Enter", "Escape"].includes(event.key)) {
      if (event.key === "Escape") store.set({ query: "" });
      target.blur();
      event.preventDefault();
      return this.enter(state.tab);
    }
    if (target.matches("select, input:not([type=checkbox])")) return;
    /** @type {Record<string, () => void>} */
    const actions = {
      ...Object.fromEntries(TABS.map(([tab], index) => [index + 1, () => this.enter(tab)])),
      "/": () => field("query").select(),
      "?": () => byId("help").click(),
      "t": () => byId("theme").click(),
      "r": () => store.set({ reverse: state.reverse ? "" : "1", zoom: "" }),
      "l": () => store.set({ lines: state.lines ? "" : "1", zoom: "" }),
      "v": () => store.set({ view: after(this.about.views.map(({ name }) => name), state.view) }),
      "h": () => store.set({ chart: after(CHARTS.map(([chart]) => chart), state.chart) }),
      "Escape": () => store.set(state.zoom && state.tab === "flame" ? { zoom: "" }
        : state.query ? { query: "" } : { from: "", to: "", window: "" }),
    };
    if (!Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  }

  /**
   * Lists each facet's values, heaviest first.
   * @param {Float64Array[]} facetWeights
   */
  showFacetOptions(facetWeights) {
    this.facets.forEach(({ key, labels }, index) => {
      const weights = facetWeights[index];
      const total = weights.reduce((a, b) => a + b, 0);
      const chosen = this.store.state[key];
      const options = [...weights.keys()].filter((value) => weights[value]).sort((a, b) => weights[b] - weights[a])
        .slice(0, MAX_OPTIONS).map((value) => [labels[value], `${labels[value]} (${share(weights[value], total)})`]);
      if (chosen && !options.some(([label]) => label === chosen)) options.push([chosen, chosen]);
      setOptions(key, [["", "All"], ...options]);
      showLabelled(key, options.length > 1 || chosen !== "");
      field(key).value = chosen;
      byId(key).classList.toggle("set", chosen !== "");
    });
  }

  /** @param {State} state Its view and tab must exist. */
  show(state) {
    document.documentElement.dataset.theme = this.theme;
    this.pressView(state.view);
    this.pressChart(state.chart);
    this.pressTab(state.tab);
    for (const id of /** @type {const} */ (["by", "width", "from", "to", "query"])) {
      if (field(id).value !== state[id]) field(id).value = state[id];
    }
    field("from").placeholder = "0";
    field("to").placeholder = (this.about.ticks * this.about.tickNanos / 1e9).toFixed(1);
    field("reverse").checked = state.reverse !== "";
    field("lines").checked = state.lines !== "";
    const hasRange = state.from + state.to !== "";
    const shown = {
      ...Object.fromEntries(TABS.map(([tab]) => [`${tab}-tab`, state.tab === tab])),
      timeline: state.chart === "timeline", activities: state.chart === "timeline", heat: state.chart === "heat",
      drag: !hasRange && state.chart !== "none", whole: hasRange || state.window !== "",
      magnify: hasRange && state.chart !== "none" && state.window !== `${state.from},${state.to}`,
      reset: hasRange || this.facets.some(({ key }) => state[key]),
      shape: state.tab === "flame", unzoom: state.zoom !== "",
    };
    for (const [id, isShown] of Object.entries(shown)) byId(id).hidden = !isShown;
  }
}
