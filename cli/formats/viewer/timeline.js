/** The timeline: one lane for all threads together, and below it a lane for each thread, busiest first. */
import { bin } from "viewer/bins.js";
import { AXIS, Chart } from "viewer/chart.js";
import { quantity } from "viewer/humanize.js";
import { findMarks, markIn } from "viewer/marks.js";
import { memoize } from "viewer/state.js";

/**
 * @typedef {import("viewer/chart.js").Scene} Scene
 * @typedef {import("viewer/selection.js").Range} Range
 */

export const LEFT = 200;
const SUMMARY = 42;
const MARKS = AXIS + SUMMARY + 2;
const LANE = 17;
const LANES_SHOWN = 6;
const COLUMN = 2;

/** From the bottom of a lane up: a colour in style.css, and its name in the legend. */
const SHADES = [
  ["java-time", "Running"], ["native-time", "Running native"], ["starved", "Waiting for CPU"],
  ["monitor", "Blocked on monitor"], ["in-native", "In a native call"], ["waiting", "Waiting"],
];

/** @param {import("viewer/data.js").Data} data */
function shadeRows({ about, rows }) {
  const byState = about.states.map((name) => name === "running" ? 0 : name === "waiting for CPU" ? 2
    : name === "blocked on monitor" ? 3 : name.includes("in native") ? 4 : 5);
  return rows.state.map((state, row) => about.nativeActivities >> rows.activity[row] & 1 ? 1 : byState[state]);
}

export class Timeline extends Chart {
  /** @type {(keys: unknown[], compute: () => number[]) => number[]} */
  memoLanes = memoize();
  /** @type {(keys: unknown[], compute: () => Float64Array) => Float64Array} */
  memoBins = memoize();
  /** @type {number[]} Indexes of the facet's labels. */
  lanes = [];
  /** @type {Float64Array} For the lanes in sight, each with a series for each shade; then their sum. */
  sums = new Float64Array();
  firstLane = 0;

  /**
   * @param {import("viewer/data.js").Data} data
   * @param {import("viewer/state.js").Store} store
   * @param {import("viewer/facets.js").Facet} threads
   */
  constructor(data, store, threads) {
    super("timeline", data, store);
    this.threads = threads;
    this.shades = shadeRows(data);
    this.markRows = findMarks(data.about);
    /** The height of the header, which stays while the lanes scroll. */
    this.head = MARKS + this.markRows.length * LANE;
    this.surface.element.style.height = `${this.head + Math.min(threads.labels.length, LANES_SHOWN) * LANE}px`;
  }

  get columns() {
    return Math.max(1, Math.floor((this.surface.width - LEFT) / COLUMN));
  }

  get lanesInSight() {
    return Math.ceil((this.surface.height - this.head) / LANE) + 1;
  }

  /** @param {Uint8Array} passes */
  legend(passes) {
    const present = SHADES.map(() => false);
    passes.forEach((pass, row) => present[this.shades[row]] ||= pass === 1);
    return SHADES.filter((_, shade) => present[shade]);
  }

  /** @param {Uint8Array} passes */
  rankLanes(passes) {
    const running = new Float64Array(this.threads.labels.length);
    const all = new Float64Array(running.length);
    passes.forEach((pass, row) => {
      all[this.threads.of[row]] += pass * this.data.rows.weight[row];
      if (this.shades[row] < 2) running[this.threads.of[row]] += pass * this.data.rows.weight[row];
    });
    return [...all.keys()].filter((thread) => all[thread]).sort((a, b) => running[b] - running[a] || all[b] - all[a]);
  }

  /** @param {Scene} scene */
  addUp({ filtered, window }) {
    const others = this.lanesInSight;
    const slots = new Int32Array(this.threads.labels.length).fill(others);
    this.lanes.slice(this.firstLane, this.firstLane + others).forEach((thread, slot) => slots[thread] = slot);
    const seriesOf = this.threads.of.map((thread, row) =>
      filtered.passes[row] ? slots[thread] * SHADES.length + this.shades[row] : -1);
    const sums = bin(this.data, filtered.view, seriesOf, (others + 1) * SHADES.length, window, this.columns);
    const size = SHADES.length * this.columns;
    for (let i = 0; i < others * size; i++) sums[others * size + i % size] += sums[i];
    return sums;
  }

  /**
   * @param {number} slot
   * @param {number} column
   */
  weightsAt(slot, column) {
    return SHADES.map((_, shade) => this.sums[(slot * SHADES.length + shade) * this.columns + column]);
  }

  /** @param {number} slot */
  peak(slot) {
    let most = 0;
    for (let column = 0; column < this.columns; column++) {
      most = Math.max(most, this.weightsAt(slot, column).reduce((a, b) => a + b));
    }
    return most;
  }

  /**
   * @param {number} slot
   * @param {number} bottom
   * @param {number} height
   * @param {number} full The weight that fills that height.
   */
  paintLane(slot, bottom, height, full) {
    const { context } = this.surface;
    const levels = new Float64Array(this.columns);
    SHADES.forEach(([colour], shade) => {
      this.surface.use(colour);
      for (let column = 0, at = (slot * SHADES.length + shade) * this.columns; column < this.columns; column++) {
        const weight = this.sums[at + column];
        const size = weight && Math.min(Math.max(weight / full * height, 0.6), height - levels[column]);
        levels[column] += size;
        if (size) context.fillRect(LEFT + column * COLUMN, bottom - levels[column], COLUMN, size);
      }
    });
  }

  /** @param {Range} window */
  paintMarks({ from, to }) {
    const scale = this.columns * COLUMN / (to - from);
    this.markRows.forEach(({ title, colour, marks }, row) => {
      const top = MARKS + row * LANE;
      this.surface.write("quiet", title, 12, top + LANE / 2);
      for (const mark of marks.filter((one) => one.to >= from && one.from <= to)) {
        const left = Math.max(mark.from - from, 0) * scale;
        this.surface.fill(colour, [LEFT + left, top + 3, Math.max((mark.to - from) * scale - left - 1, 1), LANE - 6], 0.7);
      }
    });
  }

  /** @param {MouseEvent} event */
  markAt(event) {
    return event.offsetX < LEFT ? undefined
      : markIn(this.markRows[Math.floor((event.offsetY - MARKS) / LANE)], this.cellAt(event));
  }

  /** @type {Chart["paint"]} */
  paint(scene, range) {
    const { surface, columns, lanesInSight } = this;
    const { filtered, window } = scene;
    this.lanes = this.memoLanes([filtered], () => this.rankLanes(filtered.passes));
    surface.extend(this.head + this.lanes.length * LANE);
    this.firstLane = Math.floor(surface.top / LANE);
    this.sums = this.memoBins([filtered, window.from, window.to, columns, this.firstLane], () => this.addUp(scene));
    const lanes = this.lanes.slice(this.firstLane, this.firstLane + lanesInSight);
    const full = filtered.view.unit === "ns" ? (window.to - window.from) / columns * this.data.about.tickNanos
      : Math.max(...lanes.map((_, slot) => this.peak(slot)));
    lanes.forEach((thread, slot) => {
      const top = this.head + slot * LANE - surface.top % LANE;
      surface.fill("panel", [LEFT, top + 1, columns * COLUMN, LANE - 2]);
      surface.write("ink", this.threads.labels[thread], 12, top + LANE / 2, LEFT - 20);
      this.paintLane(slot, top + LANE - 1, LANE - 2, full);
    });
    surface.fill("paper", [0, 0, surface.width, this.head]);
    surface.write("quiet", `${this.lanes.length} thread${this.lanes.length === 1 ? "" : "s"}`, 12, AXIS + SUMMARY / 2);
    this.paintLane(lanesInSight, AXIS + SUMMARY, SUMMARY - 2, this.peak(lanesInSight));
    this.paintAxis(window, LEFT, columns * COLUMN);
    this.paintMarks(window);
    const [left, right] = [range.from, range.to].map((ticks) =>
      Math.min(Math.max((ticks - window.from) / (window.to - window.from), 0), 1) * columns * COLUMN);
    if (right - left >= columns * COLUMN) return;
    surface.fill("paper", [LEFT, AXIS, left, surface.height], 0.7);
    surface.fill("paper", [LEFT + right, AXIS, surface.width, surface.height], 0.7);
    for (const x of [left, right]) surface.fill("accent", [LEFT + x - 1, 0, 2, surface.height]);
  }

  /** @param {MouseEvent} event */
  columnAt({ offsetX }) {
    return Math.min(Math.max(Math.floor((offsetX - LEFT) / COLUMN), 0), this.columns - 1);
  }

  /**
   * The lane under the pointer; -1 above the threads' lanes.
   * @param {MouseEvent} event
   */
  laneAt({ offsetY }) {
    return offsetY < this.head ? -1 : Math.floor((offsetY - this.head + this.surface.top) / LANE);
  }

  /** @type {Chart["cellAt"]} */
  cellAt(event) {
    const { from, to } = this.scene?.window ?? { from: 0, to: 0 };
    const size = (to - from) / this.columns;
    return { from: from + this.columnAt(event) * size, to: from + (this.columnAt(event) + 1) * size };
  }

  /** @type {Chart["describe"]} */
  describe(event) {
    const lane = this.laneAt(event);
    const mark = this.markAt(event);
    if (mark) return `${mark.text}\n${this.timeLabel(mark.from)}\nClick to choose its range`;
    if (!this.scene || lane >= this.lanes.length) return "";
    const name = lane < 0 ? "All threads" : this.threads.labels[this.lanes[lane]];
    if (event.offsetX < LEFT) return lane < 0 ? "" : `${name}\nClick to show ${this.store.state.thread ? "all" : "only this"}`;
    const { view } = this.scene.filtered;
    const parts = this.weightsAt(lane < 0 ? this.lanesInSight : lane - this.firstLane, this.columnAt(event))
      .flatMap((weight, shade) => weight ? `${SHADES[shade][1]}: ${quantity(view, weight)}` : []);
    return [name, this.timeLabel(this.cellAt(event).from), ...parts].join("\n");
  }

  /** @type {Chart["onClick"]} */
  onClick(event) {
    const thread = this.threads.labels[this.lanes[this.laneAt(event)]];
    const mark = this.markAt(event);
    const least = this.ticksPerSecond / 1000;
    if (mark) this.store.set({ from: this.seconds(mark.from), to: this.seconds(Math.max(mark.to, mark.from + least)) });
    else if (event.offsetX >= LEFT) super.onClick(event);
    else this.store.set({ thread: this.store.state.thread ? "" : thread ?? "" });
  }
}
