/** Who used the CPUs, the CPU quota, and how much that throttled the JVM, on the timeline's axis. */
import { LEFT, PlotChart } from "viewer/chart.js";
import { records } from "viewer/data.js";
import { jvmTags } from "viewer/facets.js";
import { moment, time } from "viewer/humanize.js";
import { within } from "viewer/selection.js";

/**
 * @typedef {ReturnType<typeof readReadings>[number]} Reading
 * @typedef {{isThrottling: boolean, tag: string, readings: Reading[]}} Strip
 */

const HEIGHT = 40;
/** The parts of the CPUs' time from the bottom up, each with its colour and name. */
const PARTS = /** @type {const} */ ([
  ["jvm", "java-time", "JVM"], ["others", "waiting", "Others"], ["steal", "native-time", "Steal"],
]);

/**
 * Amounts become numbers of CPUs. `share` is that of the periods that were throttled; where their length is unknown, it is
 * that of the CPUs' time.
 * @param {number[]} values
 * @param {number} tickNanos
 */
function readReadings(values, tickNanos) {
  return records(values, 10).map(([from, nanos, cpus, jvm, others, steal, quota, period, periods, throttled]) => ({
    from, to: from + nanos / tickNanos, cpus, jvm: jvm / nanos, others: others / nanos, steal: steal / nanos,
    quota: period && quota / period, throttled,
    share: Math.min(period ? periods * period / nanos : throttled / nanos / (cpus || 1), 1),
  })).sort((a, b) => a.from - b.from);
}

/** @param {number} level */
function cpuCount(level) {
  return `${Number(level.toFixed(2))} CPU${level === 1 ? "" : "s"}`;
}

export class Load extends PlotChart {
  /**
   * @param {import("viewer/data.js").Data} data
   * @param {import("viewer/state.js").Store} store
   */
  constructor(data, store) {
    super("load", data, store);
    const { about } = data;
    const tags = jvmTags(about);
    /** @type {Strip[]} */
    this.strips = about.diff ? [] : about.cpuLoads.flatMap(({ jvm, readings: values }) => {
      const readings = readReadings(values, about.tickNanos);
      const kinds = readings.some(({ throttled }) => throttled) ? [false, true] : [false];
      return kinds.map((isThrottling) => ({ isThrottling, tag: tags[jvm], readings }));
    });
    this.surface.element.style.height = `${this.strips.length * HEIGHT}px`;
  }

  /** @type {PlotChart["show"]} */
  show(scene) {
    this.surface.element.hidden = !this.strips.length || !this.data.about.hasTimes || this.store.state.chart !== "timeline";
    super.show(scene);
  }

  /**
   * @param {Reading} reading
   * @param {number} y
   * @param {number} height
   */
  box({ from, to }, y, height) {
    const left = Math.round(this.xOf(from));
    return [left, y, Math.max(Math.round(this.xOf(to)) - left, 1), height];
  }

  /**
   * @param {Reading[]} readings
   * @param {number} bottom
   * @param {string} tag
   */
  paintUse(readings, bottom, tag) {
    const { surface } = this;
    const most = readings.reduce((high, { cpus, quota }) => Math.max(high, cpus, quota), 0) || 1;
    const scale = (HEIGHT - 6) / most;
    for (const reading of readings) {
      let y = bottom;
      for (const [part, colour] of PARTS) {
        const height = Math.min(reading[part] * scale, y - (bottom - most * scale));
        surface.fill(colour, this.box(reading, y -= height, height));
      }
      if (reading.quota) surface.fill("monitor", this.box(reading, bottom - reading.quota * scale - 1, 2));
    }
    surface.write("ink", `Use of ${cpuCount(most)} ${tag}`, 12, bottom - 26, LEFT - 16);
    const keys = [...PARTS.filter(([part]) => readings.some((reading) => reading[part] >= most / 100)),
      ...readings.some(({ quota }) => quota) ? [["", "monitor", "Quota"]] : []];
    let x = 12;
    for (const [, colour, name] of keys) {
      surface.fill(colour, [x, bottom - 14, 6, 8]);
      surface.write("quiet", name, x + 8, bottom - 10);
      x += surface.measure(name) + 12;
    }
  }

  /**
   * @param {Reading[]} readings
   * @param {number} bottom
   */
  paintThrottling(readings, bottom) {
    const { surface } = this;
    for (const reading of readings) {
      const height = reading.throttled && Math.max(reading.share * (HEIGHT - 6), 1);
      surface.fill("starved", this.box(reading, bottom - height, height));
    }
    const total = readings.reduce((sum, { throttled }) => sum + throttled, 0);
    surface.write("ink", "Throttled periods, up to 100%", 12, bottom - 26, LEFT - 16);
    surface.write("quiet", `${time(total)} over all CPUs`, 12, bottom - 10, LEFT - 16);
  }

  /** @type {PlotChart["paint"]} */
  paint({ window }, range) {
    this.strips.forEach(({ isThrottling, tag, readings }, index) => {
      const bottom = (index + 1) * HEIGHT - 1;
      this.surface.fill("panel", [LEFT, index * HEIGHT + 2, this.surface.width, HEIGHT - 3]);
      if (isThrottling) this.paintThrottling(within(readings, window), bottom);
      else this.paintUse(within(readings, window), bottom, tag);
    });
    this.dimOutside(range);
  }

  /** @type {PlotChart["describe"]} */
  describe(event) {
    const strip = this.strips[Math.floor(event.offsetY / HEIGHT)];
    const at = this.cellAt(event).from;
    const reading = strip?.readings.find(({ from, to }) => from <= at && at < to);
    if (!reading || event.offsetX < LEFT) return "";
    return [
      moment(this.data.about, at), strip.tag,
      ...reading.cpus ? PARTS.map(([part, , name]) => `${name}: ${cpuCount(reading[part])}`) : [],
      reading.quota && `Quota: ${cpuCount(reading.quota)}`,
      reading.quota && reading.throttled && `Throttled periods: ${Math.round(100 * reading.share)}%`,
      reading.throttled && `Throttled: ${time(reading.throttled)} over all CPUs`,
    ].filter(Boolean).join("\n");
  }
}
