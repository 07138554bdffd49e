/** The plots of counters. */
import assert from "node:assert/strict";
import { inPage } from "../browser.js";
import { convert, known } from "../harness.js";
import { Recording } from "../recording.js";

/** What the tooltip of that plot says after the time, at each of those shares of the recording. */
async function readings(visit, plot, ...shares) {
  const found = [];
  for (const share of shares) found.push((await visit.chartTip("plots", share, 40 * plot + 20)).split("\n").slice(2).join(", "));
  return found;
}

const tagged = known("tagged");
const whole = convert(".html", tagged);

inPage("counters are plotted in the order chosen, as a rate if they only grow", whole, "", async (visit, page) => {
  assert.deepEqual(await visit.choices("counter"), ["shop.orders|500", "shop.queue|−2"]);
  await visit.pick("counter", "shop.queue");
  await visit.pick("counter", "orders");
  assert.deepEqual(await readings(visit, 0, 0.3, 0.9), ["7", "−2"]);
  assert.deepEqual(await readings(visit, 1, 0.35, 0.7), ["100/s, Total: 300", "0/s, Total: 500"]);
  assert.deepEqual(await visit.texts(".captions strong"), ["−2", "500"]);
  await visit.click("Clear counters");
  assert.ok(await page.isHidden("#plots"));
});

// The reading that is due at 4 s falls into the pause, and so leaves no event.
const shop = new Recording().chunk(10).on("main").run("a/Shop.pay", 0, 10).pause(3.9, 4.9)
  .counter("shop.orders", "counter", { 0: 0, 1: 100, 2: 200, 3: 300, 5: 400, 6: 500, 9: 600 })
  .counter("sun.gc.collections", "counter", { 0: 0, 5: 1 })
  .counter("shop.loaded", "counter", { 0.2: 5000 })
  .counter("shop.queue", "gauge", { 0: 1, 9.999: 42 });
for (let i = 1; i <= 7; i++) shop.counter(`shop.extra${i}`, "gauge", { 0: i });
const paused = convert(".html", shop.write());

inPage("a counter's rate dips in a pause, and not before it", paused, "#plot=shop.orders,sun.gc.collections", async (visit) => {
  assert.deepEqual((await readings(visit, 0, 0.25, 0.35, 0.44, 0.495, 0.55, 0.7, 0.85)).map((text) => text.split(",")[0]),
    ["100/s", "100/s", "0/s", "100/s", "100/s", "0/s", "100/s"]);
  assert.deepEqual(await readings(visit, 1, 0.35, 0.44), ["0/s, Total: 0", "1/s, Total: 0"], "the JVM's own go on");
});

inPage("a counter shows its value, and a gauge its last reading", paused, "#plot=shop.loaded,shop.queue", async (visit) => {
  assert.deepEqual(await visit.texts(".captions > div > :last-child"), ["5,000", "42 · max 42"]);
  assert.deepEqual(await readings(visit, 0, 0.01, 0.5), ["No data", "0/s, Total: 5,000"]);
  assert.deepEqual(await readings(visit, 1, 0.99, 0.9985), ["1", "42"]);
  await visit.go("plot=shop.queue&to=5");
  assert.deepEqual(await visit.texts(".captions strong"), ["1"]);
});

const fleet = convert(".html",
  new Recording().chunk(4, { pid: 7 }).counter("shop.queue", "gauge", { 0: 3 }).write(),
  new Recording().chunk(3, { pid: 8, start: 7 }).counter("shop.orders", "counter", { 0: 900, 1: 950, 2: 1000 }).write(),
  new Recording().chunk(3, { pid: 8 }).on("main").run("a/Shop.pay", 0, 3)
    .counter("shop.orders", "counter", { 0: 0, 1: 100, 2: 200 }).write());

inPage("a plot has no line where there is no data", fleet, "#plot=shop.queue+pid%3D7,shop.orders+pid%3D8", async (visit) => {
  assert.deepEqual(await readings(visit, 0, 0.35, 0.45), ["3", "No data"]);
  assert.deepEqual(await readings(visit, 1, 0.15, 0.25, 0.65, 0.75),
    ["100/s, Total: 100", "Total: 200", "No data", "50/s, Total: 900"]);
  await visit.open(convert(".html", tagged, "--to", "+4s"), "#plot=shop.orders");
  assert.deepEqual(await readings(visit, 0, 0.6, 0.9), ["100/s, Total: 200", "Total: 300"]);
});

const six = [1, 2, 3, 4, 5, 6].map((i) => `shop.extra${i}`);

inPage("many plots leave room for the flame graph, and each can be removed", paused, `#plot=${six}`, async (visit) => {
  assert.deepEqual(await visit.choices("counter", "shop.nothing"), []);
  assert.equal(await visit.text("counter-choices"), "No counter matches “shop.nothing”");
  await visit.pick("counter", "extra7");
  const [flame, plots, last] = await Promise.all(["#flame", "#plots", ".captions > :last-child"].map((one) => visit.box(one)));
  assert.ok(flame.height >= 180 && flame.bottom <= 650, JSON.stringify(flame));
  assert.ok(last.bottom <= plots.bottom + 1, "the new plot is in sight");
  await visit.click("Remove shop.extra2");
  assert.deepEqual(await visit.texts(".captions strong"), ["1", "3", "4", "5", "6", "7"]);
}, { width: 1366, height: 650 });
