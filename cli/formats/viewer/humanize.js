/** Formats numbers for people, as the text report does. */

/**
 * Three significant digits, in the smallest unit in which the number is under 1000.
 * @param {number} number
 * @param {number} step
 * @param {string[]} units
 */
function scaled(number, step, units) {
  let unit = 0;
  for (; unit < units.length - 1 && number >= 999.5; unit++) number /= step;
  return `${number.toFixed(unit === 0 || number >= 99.95 ? 0 : number >= 9.995 ? 1 : 2)} ${units[unit]}`;
}

/** @param {number} number */
export function count(number) {
  return number.toFixed(0).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** @param {number} nanos */
export function time(nanos) {
  return nanos >= 36e12 ? `${(nanos / 36e11).toFixed(1)} h` : scaled(nanos, 1000, ["ns", "µs", "ms", "s"]);
}

/** @param {number} number */
export function bytes(number) {
  return scaled(number, 1024, ["B", "KB", "MB", "GB"]);
}

/**
 * @param {import("viewer/data.js").View} view
 * @param {number} weight
 */
export function amount(view, weight) {
  if (view.unit === "ns") return time(weight);
  if (view.unit === "bytes") return bytes(weight);
  const samples = weight / view.perSample;
  return samples > 0 && samples < 0.5 ? "<1" : count(samples);
}

/**
 * As `amount`, but also names the unit if that is samples.
 * @param {import("viewer/data.js").View} view
 * @param {number} weight
 */
export function quantity(view, weight) {
  const text = amount(view, weight);
  return view.unit === "samples" ? `${text} sample${/^<?1$/.test(text) ? "" : "s"}` : text;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function share(part, whole) {
  const percent = whole ? 100 * part / whole : 0;
  return percent > 0 && percent < 0.05 ? "<0.1%" : `${percent.toFixed(1)}%`;
}

/** @param {number} number A change, in hundredths of the whole. */
export function points(number) {
  const text = Math.abs(number).toFixed(1);
  return text === "0.0" ? text : (number < 0 ? "−" : "+") + text;
}

/**
 * @param {number} number
 * @param {string} noun In the singular.
 */
export function counted(number, noun) {
  return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * The time since the start, as the address and the fields From and To have it.
 * @param {import("viewer/data.js").Description} about
 * @param {number} ticks
 */
export function seconds({ tickNanos }, ticks) {
  return String(Number((ticks * tickNanos / 1e9).toFixed(3)));
}

/**
 * The time since the start, and the time of day in the zone of the page's heading.
 * @param {import("viewer/data.js").Description} about
 * @param {number} ticks
 */
export function moment(about, ticks) {
  const date = new Date(about.startMillis + ticks * about.tickNanos / 1e6 + about.zoneSeconds * 1000);
  return `${seconds(about, ticks)} s, at ${date.toISOString().slice(11, 19)} ${about.zone}`;
}
