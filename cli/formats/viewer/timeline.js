/** The timeline: one lane for all threads together, and below it a lane for each thread, busiest first. */
import { bin } from "viewer/bins.js";
import { AXIS, Chart, LEFT } from "viewer/chart.js";
import { jvmTags } from "viewer/facets.js";
import { counted, moment, quantity } from "viewer/humanize.js";
import { Marks } from "viewer/marks.js";
import { abbreviator } from "viewer/names.js";
import { within } from "viewer/selection.js";
import { memoize } from "viewer/state.js";

/**
 * @typedef {import("viewer/chart.js").Scene} Scene
 * @typedef {import("viewer/selection.js").Range} Range
 */

const SUMMARY = 42;
const MARKS = AXIS + SUMMARY + 2;
const LANE = 17;
const LANES_SHOWN = 6;
/** As many stay when the window is short of room. */
const LEAST_LANES = 1;
const COLUMN = 2;

/** From the bottom of a lane up: a colour in style.css, its name in the legend, and its name in a tooltip. */
const SHADES = [
  ["java-time", "Running", "Running"], ["native-time", "Native code", "Running native code"],
  ["starved", "No CPU", "Waiting for CPU or carrier"], ["monitor", "Monitor", "Blocked on monitor"],
  ["in-native", "Native wait", "In a native call or I/O"], ["waiting", "Waiting", "Waiting"], ["idle", "Idle", "Idle"],
];

/** @param {import("viewer/data.js").Data} data */
function shadeRows({ about, rows }) {
  const byState = about.states.map((name) => name === "running" ? 0 : /^waiting for (CPU|carrier)/.test(name) ? 2
    : name === "blocked on monitor" ? 3 : /in native|I\/O/.test(name) ? 4 : 5);
  return rows.state.map((state, row) =>
    rows.isIdle[row] ? 6 : about.nativeActivities >> rows.activity[row] & 1 ? 1 : byState[state]);
}

export class Timeline extends Chart {
  /** @type {import("viewer/state.js").Memo<number[]>} */
  memoLanes = memoize();
  /** @type {import("viewer/state.js").Memo<Float64Array>} */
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
    this.marks = new Marks(data, store);
    this.abbreviate = abbreviator(data.threads);
    this.jvmTags = jvmTags(data.about);
    /** The height of the header, which stays while the lanes scroll. */
    this.head = MARKS + this.marks.rows.length * LANE;
    const { style } = this.surface.element;
    style.height = `${this.head + Math.min(threads.labels.length, LANES_SHOWN) * LANE}px`;
    style.minHeight = `${this.head + Math.min(threads.labels.length, LEAST_LANES) * LANE}px`;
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

  /** @param {Scene["filtered"]} filtered */
  rankLanes({ passes, weights }) {
    const [busy, idle] = [new Float64Array(this.threads.labels.length), new Float64Array(this.threads.labels.length)];
    passes.forEach((pass, row) => (this.data.rows.isIdle[row] ? idle : busy)[this.threads.of[row]] += pass * weights[row]);
    return [...busy.keys()].filter((lane) => busy[lane] || idle[lane]).sort((a, b) => busy[b] - busy[a] || idle[b] - idle[a]);
  }

  /** @param {Scene} scene */
  addUp({ filtered, window }) {
    const others = this.lanesInSight;
    const slots = new Int32Array(this.threads.labels.length).fill(others);
    this.lanes.slice(this.firstLane, this.firstLane + others).forEach((thread, slot) => slots[thread] = slot);
    const seriesOf = this.threads.of.map((thread, row) =>
      filtered.passes[row] ? slots[thread] * SHADES.length + this.shades[row] : -1);
    const sums = bin(this.data.about, filtered, seriesOf, (others + 1) * SHADES.length, window, this.columns);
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

  /**
   * Writes the part of the thread's name that tells it from the others, and its JVM if there are several.
   * @param {number} lane An index of the facet's labels.
   * @param {number} y
   */
  paintName(lane, y) {
    const { surface } = this;
    const thread = this.data.threads[this.threads.values[lane]];
    const jvm = this.jvmTags[thread.jvm];
    const jvmWidth = Math.min(surface.measure(jvm), LEFT / 2.5);
    const room = LEFT - 20 - (jvm ? jvmWidth + 6 : 0);
    surface.write("ink", this.abbreviate(thread, (text) => surface.measure(text) <= room), 12, y, room);
    surface.write("quiet", jvm, LEFT - 8 - jvmWidth, y, jvmWidth);
  }

  /**
   * A mark's height shows its length too, so that the longest stand out where there are many.
   * @param {Scene} scene
   * @param {Range} range
   */
  paintMarks({ filtered, window: { from, to } }, range) {
    const scale = this.columns * COLUMN / (to - from);
    this.marks.rows.forEach((row, index) => {
      const bottom = MARKS + (index + 1) * LANE - 1;
      const marks = row.find(filtered, { from, to });
      this.surface.write("quiet", row.title(within(marks, range)), 12, bottom - LANE / 2 + 1, LEFT - 20);
      this.surface.fill("rule", [LEFT, bottom - 1, this.columns * COLUMN, 1]);
      const lastEnds = new Float64Array(this.columns + 1).fill(-Infinity);
      for (const mark of marks) {
        const left = Math.max(mark.from - from, 0) * scale;
        const column = Math.floor(left / COLUMN);
        if (mark.to <= lastEnds[column] + COLUMN / scale) continue; // A longer mark hides it.
        lastEnds[column] = mark.to;
        const height = Math.max((LANE - 2) * mark.nanos / marks[0].nanos || 0, 3);
        const width = Math.max((mark.to - from) * scale - left - 1, 1.5);
        this.surface.fill(row.colour, [LEFT + left, bottom - height, width, height], 0.7);
      }
    });
  }

  /**
   * The longest mark at or beside the pointer.
   * @param {MouseEvent} event
   */
  markAt(event) {
    const row = this.marks.rows[Math.floor((event.offsetY - MARKS) / LANE)];
    if (!this.scene || !row || event.offsetX < LEFT) return undefined;
    const { from, to } = this.cellAt(event);
    return row.find(this.scene.filtered, { from: from - (to - from), to: to + (to - from) })[0];
  }

  /** @type {Chart["paint"]} */
  paint(scene, range) {
    const { surface, columns, lanesInSight } = this;
    const { filtered, window } = scene;
    this.lanes = this.memoLanes([filtered], () => {
      surface.element.scrollTop = 0;
      return this.rankLanes(filtered);
    });
    surface.extend(this.head + this.lanes.length * LANE);
    this.firstLane = Math.floor(surface.top / LANE);
    this.sums = this.memoBins([filtered, window.from, window.to, columns, this.firstLane, lanesInSight],
      () => this.addUp(scene));
    const lanes = this.lanes.slice(this.firstLane, this.firstLane + lanesInSight);
    const full = filtered.view.unit === "ns" ? (window.to - window.from) / columns * this.data.about.tickNanos
      : Math.max(...lanes.map((_, slot) => this.peak(slot)));
    lanes.forEach((thread, slot) => {
      const top = this.head + slot * LANE - surface.top % LANE;
      surface.fill("panel", [LEFT, top + 1, columns * COLUMN, LANE - 2]);
      this.paintName(thread, top + LANE / 2);
      this.paintLane(slot, top + LANE - 1, LANE - 2, full);
    });
    surface.fill("paper", [0, 0, surface.width, this.head]);
    surface.write("quiet", counted(this.lanes.length, "thread"), 12, AXIS / 2);
    this.paintLane(lanesInSight, AXIS + SUMMARY, SUMMARY - 2, this.peak(lanesInSight));
    this.paintAxis(window, LEFT, columns * COLUMN);
    this.paintMarks(scene, range);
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
    if (mark) return this.marks.describe(mark);
    if (!this.scene || lane >= this.lanes.length) return "";
    const name = lane < 0 ? "All threads" : this.threads.labels[this.lanes[lane]];
    const action = this.store.state.thread === name ? "all threads" : "only this";
    if (event.offsetX < LEFT) return lane < 0 ? "" : `${name}\nClick to show ${action}`;
    const { view } = this.scene.filtered;
    const parts = this.weightsAt(lane < 0 ? this.lanesInSight : lane - this.firstLane, this.columnAt(event))
      .flatMap((weight, shade) => weight ? `${SHADES[shade][2]}: ${quantity(view, weight)}` : []);
    return [name, moment(this.data.about, this.cellAt(event).from), ...parts].join("\n");
  }

  /** @type {Chart["onClick"]} */
  onClick(event) {
    const thread = this.threads.labels[this.lanes[this.laneAt(event)]];
    const mark = this.markAt(event);
    if (mark) this.marks.choose(mark);
    else if (event.offsetX >= LEFT) super.onClick(event);
    else if (thread !== undefined) this.store.set({ thread: this.store.state.thread === thread ? "" : thread });
  }
}
