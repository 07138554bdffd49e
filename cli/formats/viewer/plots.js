/** The chosen counters, on the timeline's axis. A counter that only grows is shown as a rate. */
import { Chart } from "viewer/chart.js";
import { byId, field, link, make } from "viewer/dom.js";
import { bytes, count, time } from "viewer/humanize.js";
import { LEFT } from "viewer/timeline.js";

/** @typedef {{label: string, isRate: boolean, unit: string, steps: number[][]}} Plot Steps are pairs of a time and a level. */

const HEIGHT = 44;
const MAX_PLOTS = 6;

/**
 * Only changes are recorded, so a counter was constant until one period before each point.
 * @param {number[][]} points
 * @param {number} period
 * @param {number} ticksPerSecond
 */
function rates(points, period, ticksPerSecond) {
  return points.slice(1).flatMap(([at, value], i) => {
    const [before, previous] = points[i];
    const from = period && at - before > 1.5 * period ? at - period : before;
    return at > from ? [[from, (value - previous) / (at - from) * ticksPerSecond], [at, 0]] : [];
  });
}

export class Plots extends Chart {
  /** @type {Plot[]} */
  chosen = [];

  /**
   * @param {import("viewer/data.js").Data} data
   * @param {import("viewer/state.js").Store} store
   */
  constructor(data, store) {
    super("plots", data, store);
    const { counters, jvms } = data.about;
    const offered = counters.filter(({ kind, points }) => kind !== "constant" && points.length);
    const sharesPids = new Set(jvms.map(({ pid }) => pid)).size < jvms.length;
    const suffixes = jvms.map(({ name, pid }) => jvms.length > 1 ? `${sharesPids ? ` ${name}` : ""} pid=${pid}` : "");
    this.counters = new Map(offered.map((counter) => [counter.name + suffixes[counter.jvm], counter]));
    const isJvms = (/** @type {string} */ label) => +/^(java|sun|com\.sun)\./.test(label);
    byId("counter-names").append(...[...this.counters.keys()].sort((a, b) => isJvms(a) - isJvms(b) || (a < b ? -1 : 1))
      .map((value) => make("option", { value })));
    byId("counter").hidden = this.counters.size === 0;
    byId("counter").onchange = () => this.addTyped();
    // A name being typed may be the prefix of another, so only a pick from the list is applied at once.
    byId("counter").oninput = (event) => {
      if (!(event instanceof InputEvent) || event.inputType === "insertReplacementText") this.addTyped();
    };
  }

  addTyped() {
    const label = field("counter").value;
    if (!this.counters.has(label)) return;
    field("counter").value = "";
    this.store.set({ plot: [...new Set([...this.labels, label])].slice(-MAX_PLOTS).join(), chart: "timeline" });
  }

  get labels() {
    return this.store.state.plot.split(",").filter((label) => this.counters.has(label)).slice(0, MAX_PLOTS);
  }

  /** @type {Chart["show"]} */
  show(scene) {
    const { labels, store } = this;
    this.chosen = [...this.counters].filter(([label]) => labels.includes(label)).map(([label, { kind, unit, points }]) => {
      const pairs = Array.from({ length: points.length / 2 }, (_, i) => points.slice(2 * i, 2 * i + 2))
        .sort((a, b) => a[0] - b[0]);
      const isRate = kind === "counter";
      return { label, isRate, unit, steps: isRate ? rates(pairs, this.data.about.counterTicks, this.ticksPerSecond) : pairs };
    }).sort((a, b) => labels.indexOf(a.label) - labels.indexOf(b.label));
    this.surface.element.hidden = !labels.length || store.state.chart !== "timeline";
    this.surface.element.style.height = `${labels.length * HEIGHT}px`;
    byId("plotted").replaceChildren(...labels.length ? [link("Clear counters", () => store.set({ plot: "" }))] : []);
    super.show(scene);
  }

  /**
   * @param {Plot} plot
   * @param {number} level
   */
  format({ unit, isRate }, level) {
    const size = Math.abs(level);
    const text = unit === "bytes" ? bytes(size) : unit === "ticks" ? time(size)
      : size < 100 && size % 1 ? size.toPrecision(3) : count(size);
    return (level < 0 ? "−" : "") + text + (isRate ? "/s" : "");
  }

  /**
   * Shortens a counter's name from the front, since its end is what tells it from similar ones.
   * @param {string} label
   */
  shorten(label) {
    const parts = label.split(".");
    const forms = parts.map((_, first) => (first ? "…" : "") + parts.slice(first).join("."));
    return forms.find((form) => this.surface.context.measureText(form).width <= LEFT - 20) ?? label;
  }

  /** @type {Chart["paint"]} */
  paint({ window }, range) {
    const { surface } = this;
    const width = surface.width - LEFT;
    const xOf = (/** @type {number} */ ticks) =>
      LEFT + Math.min(Math.max((ticks - window.from) / (window.to - window.from), 0), 1) * width;
    this.chosen.forEach((plot, index) => {
      const top = index * HEIGHT;
      const [low, high] = plot.steps
        .reduce(([least, most], [, level]) => [Math.min(least, level), Math.max(most, level)], [0, 0]);
      const yOf = (/** @type {number} */ level) => top + 3 + (high - level) / (high - low || 1) * (HEIGHT - 5);
      surface.fill("panel", [LEFT, top + 2, width, HEIGHT - 3]);
      plot.steps.forEach(([from, level], i) => {
        const to = plot.steps[i + 1]?.[0] ?? window.to;
        if (level) surface.fill("accent", [xOf(from), yOf(level), xOf(to) - xOf(from), yOf(0) - yOf(level)], 0.6);
      });
      surface.write("ink", this.shorten(plot.label), 12, top + 14, LEFT - 20);
      surface.write("quiet", `${low < 0 ? this.format(plot, low) : "up"} to ${this.format(plot, high)}`, 12, top + 30, LEFT - 20);
    });
    surface.fill("paper", [LEFT, 0, xOf(range.from) - LEFT, surface.height], 0.7);
    surface.fill("paper", [xOf(range.to), 0, width, surface.height], 0.7);
  }

  /** @type {Chart["cellAt"]} */
  cellAt({ offsetX }) {
    const { from, to } = this.scene?.window ?? { from: 0, to: 0 };
    const at = from + Math.min(Math.max((offsetX - LEFT) / (this.surface.width - LEFT), 0), 1) * (to - from);
    return { from: at, to: at };
  }

  /** @type {Chart["describe"]} */
  describe(event) {
    const plot = this.chosen[Math.floor(event.offsetY / HEIGHT)];
    if (!plot || event.offsetX < LEFT) return plot?.label ?? "";
    const at = this.cellAt(event).from;
    const step = plot.steps.filter(([from]) => from <= at).pop();
    return `${plot.label}\n${this.timeLabel(at)}\n${step ? this.format(plot, step[1]) : "Not read yet"}`;
  }
}
