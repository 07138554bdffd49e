/** The chosen counters, on the timeline's axis. A counter that only grows is plotted as a rate. */
import { LEFT, PlotChart } from "viewer/chart.js";
import { isJvmsOwn, Series } from "viewer/counters.js";
import { byId, link, make } from "viewer/dom.js";
import { jvmTags } from "viewer/facets.js";
import { bytes, count, moment, time } from "viewer/humanize.js";
import { containing } from "viewer/names.js";
import { Picker } from "viewer/picker.js";
import { within } from "viewer/selection.js";
import { memoize } from "viewer/state.js";

/**
 * @typedef {import("viewer/counters.js").Step} Step
 * @typedef {{label: string, unit: string, isRate: boolean, values: Step[], steps: Step[]}} Plot `steps` is what is drawn.
 */

const HEIGHT = 40;
/** A reading at the very end of the data still gets this many pixels. */
const LEAST_WIDTH = 3;

/**
 * @param {string} unit
 * @param {number} level
 */
function format(unit, level) {
  const size = Math.abs(level);
  const text = unit === "bytes" ? bytes(size) : unit === "ticks" ? time(size)
    : size < 100 && size % 1 ? String(Number(size.toPrecision(3))) : count(size);
  return (level < 0 ? "−" : "") + text;
}

/**
 * The lowest and the highest level, counting 0 as one.
 * @param {Step[]} steps
 */
function extremes(steps) {
  return steps.reduce(([low, high], { level }) => [Math.min(low, level), Math.max(high, level)], [0, 0]);
}

export class Plots extends PlotChart {
  /** @type {Plot[]} */
  chosen = [];
  /** @type {import("viewer/state.js").Memo<Plot[]>} */
  memoChosen = memoize();
  /** @type {import("viewer/state.js").Memo<void>} */
  whenCaptionsChange = memoize();
  captions = make("div", { className: "captions" });

  /**
   * @param {import("viewer/data.js").Data} data
   * @param {import("viewer/state.js").Store} store
   */
  constructor(data, store) {
    super("plots", data, store);
    const suffixes = jvmTags(data.about).map((tag) => tag && ` ${tag.replaceAll(",", " ")}`);
    this.counters = new Map(data.about.counters.filter(({ kind, points }) => kind !== "constant" && points.length)
      .sort((a, b) => +isJvmsOwn(a.name) - +isJvmsOwn(b.name) || +a.name.startsWith("sampler.") - +b.name.startsWith("sampler.")
        || a.name.localeCompare(b.name, "en"))
      .map((counter) => [counter.name + suffixes[counter.jvm], counter]));
    this.picker = new Picker("counter", "counter", (text) => this.choices(text));
    byId("counters").hidden = this.counters.size === 0;
    byId("unplot").onclick = () => store.set({ plot: "" });
    this.surface.element.append(this.captions);
  }

  get labels() {
    return this.store.state.plot.split(",").filter((label) => this.counters.has(label));
  }

  /** @param {string} text */
  choices(text) {
    const isWanted = containing(text);
    return [...this.counters].filter(([label]) => isWanted(label)).sort(([a], [b]) => +(b === text) - +(a === text))
      .map(([label, counter]) => ({
        label,
        note: format(counter.unit, counter.points[counter.points.length - 1]),
        choose: () => {
          this.store.set({ plot: [...new Set([...this.labels, label])].join(), chart: "timeline" });
          this.captions.children[this.labels.indexOf(label)].scrollIntoView({ block: "nearest" });
        },
      }));
  }

  /**
   * Names the counter, and gives its last value in the range and the scale of its plot.
   * @param {Plot} plot
   * @param {import("viewer/chart.js").Scene} scene
   */
  caption({ label, unit, isRate, values, steps }, { range, window }) {
    const last = within(values, range).pop();
    const [low, high] = extremes(within(steps, window));
    const scale = low === high ? "" : ` · ${low ? `${format(unit, low)} to` : "max"} ${format(unit, high)}${isRate ? "/s" : ""}`;
    const remove = link("×", () => this.store.set({ plot: this.labels.filter((other) => other !== label).join() }));
    remove.title = remove.ariaLabel = `Remove ${label}`;
    return make("div", { title: `${label}\nIts last value in the range, and the scale of its plot` },
      make("span", { className: "name" }, make("bdi", {}, label)), remove,
      make("span", {}, make("strong", {}, last ? format(unit, last.level) : "No data"),
        make("span", { className: "quiet" }, scale)));
  }

  /** @type {PlotChart["show"]} */
  show(scene) {
    const { state } = this.store;
    const { range, window } = scene;
    this.chosen = this.memoChosen([state.plot], () => this.labels.map((label) => {
      const counter = /** @type {import("viewer/data.js").Counter} */ (this.counters.get(label));
      const { values, rates } = new Series(this.data, counter);
      const isRate = counter.kind === "counter";
      return { label, unit: counter.unit, isRate, values, steps: isRate ? rates : values };
    }));
    this.whenCaptionsChange([this.chosen, range.from, range.to, window.from, window.to], () =>
      this.captions.replaceChildren(...this.chosen.map((plot) => this.caption(plot, scene))));
    this.surface.element.hidden = byId("unplot").hidden = !this.chosen.length || state.chart !== "timeline";
    this.surface.element.style.height = `${this.chosen.length * HEIGHT}px`;
    super.show(scene);
  }

  /**
   * The left and right edges of the steps in sight.
   * @param {Step[]} steps
   */
  place(steps) {
    return within(steps, this.scene?.window ?? { from: 0, to: 0 }).map((step, i, all) => {
      const [left, right] = [this.xOf(step.from), this.xOf(step.to)];
      return { ...step, left: all[i + 1]?.from === step.to ? left : Math.min(left, right - LEAST_WIDTH), right };
    });
  }

  /** @type {PlotChart["paint"]} */
  paint(_, range) {
    const { surface } = this;
    surface.extend(this.chosen.length * HEIGHT);
    this.chosen.forEach((plot, index) => {
      const top = index * HEIGHT - surface.top;
      const steps = this.place(plot.steps);
      const [low, high] = extremes(steps);
      const yOf = (/** @type {number} */ level) => top + HEIGHT - 2 - (level - low) / (high - low || 1) * (HEIGHT - 7);
      surface.fill("panel", [LEFT, top + 2, surface.width, HEIGHT - 3]);
      for (const { left, right, level } of steps) {
        const [x, width] = [Math.round(left), Math.max(Math.round(right) - Math.round(left), 1)];
        surface.fill("plot", [x, yOf(level), width, yOf(0) - yOf(level)]);
        surface.fill("accent", [x, yOf(level) - 1, width, 1.5]);
      }
    });
    this.dimOutside(range);
  }

  /** @type {PlotChart["describe"]} */
  describe(event) {
    const plot = this.chosen[Math.floor((event.offsetY + this.surface.top) / HEIGHT)];
    if (!plot || event.offsetX < LEFT) return "";
    const [value, step] = [plot.values, plot.steps].map((steps) =>
      this.place(steps).filter(({ left, right }) => left <= event.offsetX && event.offsetX <= right).pop());
    const rate = plot.isRate && step ? `${format(plot.unit, step.level)}/s` : "";
    const reading = !value ? "No data" : (plot.isRate ? "Total: " : "") + format(plot.unit, value.level);
    return [plot.label, moment(this.data.about, this.cellAt(event).from), rate, reading].filter(Boolean).join("\n");
  }
}
