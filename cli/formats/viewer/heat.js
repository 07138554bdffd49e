/** The heat map: a column for each second, read from top to bottom, which shows patterns within seconds. */
import { bin } from "viewer/bins.js";
import { AXIS, Chart } from "viewer/chart.js";
import { moment, quantity, time } from "viewer/humanize.js";
import { memoize } from "viewer/state.js";

const LEFT = 72;
const ROWS = 50;
const MIN_WIDTH = 2;
const MAX_WIDTH = 48;

export class Heat extends Chart {
  /** @type {import("viewer/state.js").Memo<Float64Array>} */
  memoBins = memoize();
  /** @type {Float64Array} */
  sums = new Float64Array();
  /** `from` is the start of the first cell, and `length` that of each cell, both in ticks. */
  grid = { from: 0, length: 1, columns: 1, width: 1, height: 1 };

  /**
   * @param {import("viewer/data.js").Data} data
   * @param {import("viewer/state.js").Store} store
   */
  constructor(data, store) {
    super("heat", data, store);
  }

  /**
   * A column takes several seconds where there is no room for one each.
   * @param {import("viewer/selection.js").Range} window
   */
  layOut({ from, to }) {
    const room = Math.max(this.surface.width - LEFT, MIN_WIDTH);
    const start = Math.floor(from / this.ticksPerSecond) * this.ticksPerSecond;
    const span = Math.ceil((to - start) / this.ticksPerSecond / Math.floor(room / MIN_WIDTH)) * this.ticksPerSecond;
    const columns = Math.ceil((to - start) / span);
    return {
      from: start, length: span / ROWS, columns,
      width: Math.min(room / columns, MAX_WIDTH), height: (this.surface.height - AXIS - 2) / ROWS,
    };
  }

  /** @type {Chart["paint"]} */
  paint({ filtered, window }, range) {
    const { surface } = this;
    const { from, length, columns, width, height } = this.grid = this.layOut(window);
    const whole = { from, to: from + columns * ROWS * length };
    this.sums = this.memoBins([filtered, from, length, columns], () =>
      bin(this.data.about, filtered, Int32Array.from(filtered.passes, (pass) => pass - 1), 1, whole, columns * ROWS));
    const most = this.sums.reduce((a, b) => Math.max(a, b), 0);
    const hasRange = range.from > 0 || range.to < this.data.about.ticks;
    this.sums.forEach((weight, cell) => {
      const middle = from + (cell + 0.5) * length;
      if (middle - length / 2 >= this.data.about.ticks) return;
      const isChosen = hasRange && middle >= range.from && middle < range.to;
      const top = Math.round(AXIS + cell % ROWS * height);
      const box = [LEFT + Math.floor(cell / ROWS) * width, top, width - (width > 6 ? 1 : 0),
        Math.round(AXIS + (cell % ROWS + 1) * height) - top];
      surface.fill(isChosen ? "chosen" : "panel", box);
      if (weight) surface.fill(isChosen ? "accent" : "heat", box, 0.08 + 0.92 * weight / most);
    });
    this.paintAxis(whole, LEFT, columns * width, 1);
    for (const part of [0, 0.25, 0.5, 0.75]) {
      const nanos = part * ROWS * length * this.data.about.tickNanos;
      surface.write("quiet", part ? `+${time(nanos)}` : "+0", 12, AXIS + 6 + part * ROWS * height);
    }
  }

  /** @param {MouseEvent} event */
  indexAt({ offsetX, offsetY }) {
    const { columns, width, height } = this.grid;
    return Math.min(Math.max(Math.floor((offsetX - LEFT) / width), 0), columns - 1) * ROWS
      + Math.min(Math.max(Math.floor((offsetY - AXIS) / height), 0), ROWS - 1);
  }

  /** @type {Chart["cellAt"]} */
  cellAt(event) {
    const from = this.grid.from + this.indexAt(event) * this.grid.length;
    return { from, to: from + this.grid.length };
  }

  /** @type {Chart["describe"]} */
  describe(event) {
    const { columns, width, length } = this.grid;
    if (!this.scene || event.offsetX < LEFT || event.offsetX >= LEFT + columns * width) return "";
    const weight = quantity(this.scene.filtered.view, this.sums[this.indexAt(event)]);
    return `${moment(this.data.about, this.cellAt(event).from)}\n${weight} within ${time(length * this.data.about.tickNanos)}`;
  }
}
