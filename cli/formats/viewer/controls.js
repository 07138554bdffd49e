/** The switches and keys that change the state, and where the focus goes. */
import { byId, field, makeSwitch, setOptions, showLabelled } from "viewer/dom.js";
import { withoutSite } from "viewer/filters.js";

/**
 * @typedef {import("viewer/state.js").State} State
 * @typedef {import("viewer/state.js").Store} Store
 */

/** Each has its key in the state, its label, and the key that opens it. */
const TABS = [
  ["flame", "Flame graph", "1"], ["sites", "Sites", "s"], ["methods", "Methods", "2"], ["scopes", "Slow scopes", "o"],
  ["latency", "Timed calls", "c"], ["health", "Health", "3"],
];
const CHARTS = [["timeline", "Timeline"], ["heat", "Heat map"], ["none", "Hide"]];
const WIDTHS = [["both", "Before and after"], ["before", "Before"], ["after", "After"]];

/**
 * @param {string[]} values
 * @param {string} value
 */
function after(values, value) {
  return values[(values.indexOf(value) + 1) % values.length];
}

export class Controls {
  /**
   * @param {import("viewer/data.js").Data} data
   * @param {import("viewer/facets.js").Facet[]} facets
   * @param {Store} store
   */
  constructor({ about, scopes }, facets, store) {
    this.about = about;
    this.store = store;
    // A diff has no sites, since they go by lines, which move from one version to the next.
    this.tabs = TABS.filter(([tab]) => tab === "scopes" ? scopes.length : tab !== "sites" || !about.diff)
      .filter(([tab]) => tab !== "latency" || about.latency.length);
    const views = about.views.map(({ name, help }) =>
      [name, name === "cpu" ? "CPU" : name[0].toUpperCase() + name.slice(1), help.replace(" (default)", "")]);
    this.pressView = makeSwitch("views", views, (view) => store.set({ view, zoom: "" }));
    this.pressChart = makeSwitch("charts", CHARTS, (chart) => store.set({ chart }));
    this.pressTab = makeSwitch("tabs", this.tabs.map(([tab, label, key]) => [tab, label, `${label} (${key})`]),
      (tab) => this.open(tab));
    const groupings = facets.filter(({ key, labels }) => labels.length > 1 && !(key === "site" && about.diff))
      .map(({ key, title }) => [key, title]);
    const first = store.first.by;
    const extra = first && !groupings.some(([key]) => key === first) ? [[first, first]] : [];
    setOptions("by", [["", "Nothing"], ...groupings, ...extra]);
    setOptions("width", WIDTHS);
    showLabelled("width", about.diff !== undefined);
    byId("when").hidden = about.diff !== undefined || !about.hasTimes;
    field("to").placeholder = (about.ticks * about.tickNanos / 1e9).toFixed(1);
    this.listen();
  }

  listen() {
    const { store } = this;
    for (const id of ["width", "from", "to"]) byId(id).onchange = () => store.set({ [id]: field(id).value });
    byId("by").onchange = () => store.set({ by: field("by").value, zoom: "" });
    for (const id of ["reverse", "lines"]) byId(id).onchange = () => store.set({ [id]: field(id).checked ? "1" : "", zoom: "" });
    byId("magnify").onclick = () => store.set({ window: `${store.state.from},${store.state.to}` });
    byId("whole").onclick = () => store.set({ from: "", to: "", window: "" });
    byId("unzoom").onclick = () => store.set({ zoom: "" });
    byId("trust").onclick = () => store.set({ tab: "health" });
    byId("help").onclick = () => /** @type {HTMLDialogElement} */ (byId("keys")).showModal();
    addEventListener("keydown", (event) => this.onKey(event));
  }

  /** The state's tab, or the first if this page has none of that name. */
  get tab() {
    return (this.tabs.find(([tab]) => tab === this.store.state.tab) ?? this.tabs[0])[0];
  }

  /** @param {string} tab */
  open(tab) {
    this.store.set({ tab, ...tab === "sites" ? withoutSite(this.store.state) : {} });
  }

  /** Puts the focus on the flame graph, or on the open table's current row. */
  focusTab() {
    const panel = byId(`${this.tab}-tab`);
    /** @type {HTMLElement} */ (panel.querySelector("[tabindex='0']") ?? panel).focus();
  }

  /**
   * Runs an update. If that removes or hides what has the focus, the focus goes to the open tab.
   * @param {() => void} update
   */
  keepFocus(update) {
    const focused = document.activeElement;
    update();
    if (focused && focused !== document.body && !document.activeElement?.matches("body *:not([hidden], [hidden] *)")) {
      this.focusTab();
    }
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { store } = this;
    const { state } = store;
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.altKey || event.ctrlKey || event.metaKey || target.closest("dialog")) return;
    if (target.matches("select, input:not([type=checkbox])")) {
      if (event.key !== "Escape" && !(event.key === "Enter" && target.id === "query")) return;
      if (event.key === "Escape" && target.id === "query") store.set({ query: "" });
      event.preventDefault();
      return this.focusTab();
    }
    /** @type {Record<string, () => void>} */
    const actions = {
      ...Object.fromEntries(this.tabs.map(([tab, , key]) => [key, () => {
        this.open(tab);
        this.focusTab();
      }])),
      "/": () => field("query").select(),
      "n": () => byId("next").click(),
      "N": () => byId("previous").click(),
      "?": () => byId("help").click(),
      "f": () => byId("show-findings").click(),
      "i": () => byId("idle").click(),
      "t": () => byId("theme").click(),
      "r": () => store.set({ reverse: state.reverse ? "" : "1", zoom: "" }),
      "l": () => store.set({ lines: state.lines ? "" : "1", zoom: "" }),
      "v": () => store.set({ view: after(this.about.views.map(({ name }) => name), state.view), zoom: "" }),
      "h": () => store.set({ chart: after(CHARTS.map(([chart]) => chart), state.chart) }),
      "Escape": () => store.set(state.zoom && this.tab === "flame" ? { zoom: "" }
        : state.query ? { query: "" } : { from: "", to: "", window: "" }),
    };
    if (!Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  }

  /**
   * @param {import("viewer/data.js").View} view
   * @param {string} problem What is wrong with the range, or empty.
   */
  show(view, problem) {
    const { state } = this.store;
    const { tab } = this;
    this.pressView(view.name);
    this.pressChart(state.chart);
    this.pressTab(tab);
    for (const id of /** @type {const} */ (["by", "width", "from", "to"])) {
      if (field(id).value !== state[id]) field(id).value = state[id];
    }
    field("reverse").checked = state.reverse !== "";
    field("lines").checked = state.lines !== "";
    byId("problem").textContent = problem;
    const hasRange = state.from + state.to !== "";
    const shown = {
      ...Object.fromEntries(TABS.map(([key]) => [`${key}-tab`, tab === key])),
      timeline: state.chart === "timeline", activities: state.chart === "timeline", heat: state.chart === "heat",
      drag: !hasRange && !state.window && !state.plot && state.chart !== "none", whole: hasRange || state.window !== "",
      magnify: hasRange && !problem && state.chart !== "none" && state.window !== `${state.from},${state.to}`,
      problem: problem !== "", search: !["scopes", "latency", "health"].includes(tab), hint: tab === "flame" && !state.query,
      unzoom: state.zoom !== "",
    };
    for (const [id, isShown] of Object.entries(shown)) byId(id).hidden = !isShown;
  }
}
