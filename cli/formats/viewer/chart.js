/** What the timeline, the plots and the heat map share: an axis of time, and dragging to choose a range of it. */
import { hideTip, showTip } from "viewer/dom.js";
import { seconds } from "viewer/humanize.js";
import { Surface } from "viewer/surface.js";

/**
 * @typedef {import("viewer/selection.js").Range} Range
 * @typedef {{filtered: import("viewer/selection.js").Filtered, window: Range, range: Range}} Scene
 */

export const AXIS = 18;
/** The width of the labels beside the timeline and the plots. */
export const LEFT = 200;
const MIN_DRAG = 3;

export class Chart {
  /** @type {Scene | undefined} */
  scene;
  /** @type {{start: PointerEvent, first: Range, range?: Range} | undefined} */
  drag;

  /**
   * @param {string} id
   * @param {import("viewer/data.js").Data} data
   * @param {import("viewer/state.js").Store} store
   */
  constructor(id, data, store) {
    this.data = data;
    this.store = store;
    this.ticksPerSecond = 1e9 / data.about.tickNanos;
    this.surface = new Surface(id, () => this.draw());
    const { canvas } = this.surface;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.drag = { start: event, first: this.cellAt(event) };
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => this.onMove(event));
    canvas.addEventListener("pointerup", (event) => this.onRelease(event));
    canvas.addEventListener("pointercancel", () => this.cancelDrag());
    addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || !this.drag) return;
      event.stopPropagation();
      this.cancelDrag();
    }, { capture: true });
  }

  cancelDrag() {
    this.drag = undefined;
    hideTip();
    this.draw();
  }

  /** @param {Scene} scene */
  show(scene) {
    this.scene = scene;
    this.draw();
  }

  draw() {
    if (this.scene && this.surface.begin()) this.paint(this.scene, this.drag?.range ?? this.scene.range);
  }

  /** @type {(scene: Scene, range: Range) => void} Subclasses override this and the next three. */
  paint() {}

  /** @type {(event: MouseEvent) => Range} The time under the pointer. */
  cellAt() {
    return { from: 0, to: 0 };
  }

  /** @type {(event: MouseEvent) => string} */
  describe() {
    return "";
  }

  /** @type {(event: MouseEvent) => void} */
  onClick() {
    this.store.set({ from: "", to: "" });
  }

  /** @param {number} ticks */
  seconds(ticks) {
    return seconds(this.data.about, ticks);
  }

  /** @param {PointerEvent} event */
  onMove(event) {
    const { drag } = this;
    if (!drag) return showTip(event, this.describe(event));
    if (!drag.range && Math.hypot(event.x - drag.start.x, event.y - drag.start.y) < MIN_DRAG) return;
    const last = this.cellAt(event);
    drag.range = { from: Math.min(drag.first.from, last.from), to: Math.max(drag.first.to, last.to) };
    showTip(event, `${this.seconds(drag.range.from)} to ${this.seconds(drag.range.to)} s`);
    this.draw();
  }

  /** @param {PointerEvent} event */
  onRelease(event) {
    const { drag } = this;
    this.drag = undefined;
    if (!drag) return;
    const [from, to] = drag.range ? [this.seconds(drag.range.from), this.seconds(drag.range.to)] : ["", ""];
    if (from === to) this.onClick(event);
    else this.store.set({ from, to });
  }

  /**
   * @param {Range} window
   * @param {number} left
   * @param {number} width
   * @param {number} leastStep In seconds.
   */
  paintAxis({ from, to }, left, width, leastStep = 0.001) {
    const wanted = Math.max((to - from) / this.ticksPerSecond / width * 70, leastStep);
    const power = 10 ** Math.floor(Math.log10(wanted));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= wanted) ?? 10) * this.ticksPerSecond;
    for (let mark = Math.ceil(from / step); mark * step < to; mark++) {
      const x = left + (mark * step - from) / (to - from) * width;
      this.surface.fill("rule", [x, 0, 1, AXIS]);
      const label = `${this.seconds(mark * step)} s`;
      if (this.surface.measure(label) <= left + width - x - 4) this.surface.write("quiet", label, x + 4, AXIS / 2);
    }
  }
}

/** A chart below the timeline, on the same axis. */
export class PlotChart extends Chart {
  /** @param {number} ticks */
  xOf(ticks) {
    const { from, to } = this.scene?.window ?? { from: 0, to: 1 };
    return LEFT + Math.min(Math.max((ticks - from) / (to - from), 0), 1) * (this.surface.width - LEFT);
  }

  /** @type {Chart["cellAt"]} */
  cellAt({ offsetX }) {
    const { from, to } = this.scene?.window ?? { from: 0, to: 0 };
    const at = from + Math.min(Math.max((offsetX - LEFT) / (this.surface.width - LEFT), 0), 1) * (to - from);
    return { from: at, to: at };
  }

  /** @param {Range} range */
  dimOutside(range) {
    const { surface } = this;
    surface.fill("paper", [LEFT, 0, this.xOf(range.from) - LEFT, surface.height], 0.7);
    surface.fill("paper", [this.xOf(range.to), 0, surface.width, surface.height], 0.7);
  }
}
