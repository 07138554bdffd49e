/** The timeline, the heat map, the range of time, and the lists of filters. */
import assert from "node:assert/strict";
import { inPage } from "../browser.js";
import { convert, known } from "../harness.js";
import { Recording } from "../recording.js";

const shop = convert(".html", known("before"));

inPage("views, threads and VM tags filter", shop, "", async (visit, page) => {
  await page.selectOption("#vm", "c1");
  assert.equal(await visit.text("total"), "CPU time: 1.00 s");
  await visit.click("Clear filters");
  await visit.click("Wall");
  await visit.pick("thread", "idle");
  assert.equal(await visit.text("total"), "Wall time: 5.00 s");
  await page.selectOption("#by", "state");
  assert.match(await visit.frameTip(0.5, 1), /^\[state=parked\]/);
});

inPage("tags group and filter", convert(".html", known("tagged")), "", async (visit, page) => {
  await page.selectOption("#by", "tag");
  assert.match(await visit.frameTip(0.1, 1), /^\[no tag\]\n3\.00 s/);
  assert.match(await visit.frameTip(0.4, 1), /^\[tag=checkout\]\n4\.00 s/);
  await page.selectOption("#tag", "query");
  assert.equal(await visit.text("total"), "CPU time: 2.00 s");
});

const phases = convert(".html", new Recording().chunk(10)
  .on("main").wait("a/Shop.nap", 0, 7).run("a/Shop.pay", 7, 9).wait("a/Shop.lock", 9, 10, "blocked on monitor")
  .on("other").run("a/Shop.list", 0, 9).write(), "--view", "wall", "--idle");

inPage("the lists give shares within the range and the other filters", phases, "#from=8&thread=main+tid%3D101", async (visit) => {
  assert.deepEqual(await visit.texts("#state option"), ["All", "running (50.0%)", "blocked on monitor (50.0%)"]);
  assert.deepEqual(await visit.choices("thread"), ["All|2 threads", "main tid=101|66.7%", "other tid=102|33.3%"]);
});

inPage("a drag on the timeline filters the graph and the table", shop, "#view=wall", async (visit, page) => {
  await visit.drag(await visit.chartPoint("timeline", 0.9, 40), await visit.chartPoint("timeline", 0.5, 40));
  const [from, to] = [await page.inputValue("#from"), await page.inputValue("#to")].map(Number);
  assert.ok(Math.abs(from - 5) < 0.05 && Math.abs(to - 9) < 0.05, `${from} to ${to}`);
  assert.equal(await visit.text("total"), `Wall time: ${((to - from) * 2.5).toPrecision(3)} s`);
  await visit.press("2");
  assert.ok(!(await visit.table("#table")).join().includes("pay"));
  await page.click("#from");
  await visit.press("Control+a", ..."3.5", "Tab", "Control+a", ..."4.5", "Tab");
  assert.match(await visit.address(), /from=3\.5&to=4\.5/);
  assert.equal(await visit.text("total"), "Wall time: 2.50 s");
});

inPage("Escape cancels a drag, and nothing else", shop, "#from=1&to=2", async (visit, page) => {
  await page.mouse.move(...await visit.chartPoint("timeline", 0.5, 40));
  await page.mouse.down();
  await page.mouse.move(...await visit.chartPoint("timeline", 0.8, 40), { steps: 3 });
  await visit.press("Escape");
  await page.mouse.up();
  assert.equal(await visit.address(), "#from=1&to=2");
});

inPage("a range that holds no time says so", shop, "#from=4&to=2", async (visit) => {
  assert.equal(await visit.text("problem"), "4 s is not before 2 s, so all of the time is shown");
  assert.equal(await visit.text("total"), "CPU time: 20.0 s");
  await visit.go("from=14");
  assert.match(await visit.text("problem"), /^The recording ends before 14 s/);
});

inPage("the timeline has a lane for each thread", shop, "#view=wall&idle=1", async (visit, page) => {
  assert.match(await visit.chartTip("timeline", 0.35, 62 + 2.5 * 17), /^idle tid=13\n.*\nIdle: \d+\.\d+ ms$/);
  await page.mouse.click(...await visit.chartPoint("timeline", -0.1, 62 + 2.5 * 17));
  assert.equal(await visit.text("total"), "Wall time: 5.00 s");
});

process.env.TZ = "XYZ-2";
const zoned = convert(".html", known("before"));
delete process.env.TZ;

inPage("times of day are in the heading's zone, whatever the browser's", zoned, "", async (visit) => {
  assert.equal(await visit.text("subtitle"), "10.0 s from 2023-11-15 00:13:20 XYZ");
  assert.match(await visit.chartTip("timeline", 0.35, 40), /\n3\.\d+ s, at 00:13:23 XYZ\n/);
});

inPage("a drag on the heat map chooses parts of seconds", shop, "#chart=heat", async (visit) => {
  const { x, y, height } = await visit.box("#heat canvas");
  const cell = (second, row) => [x + 72 + 48 * (second + 0.5), Math.round(y + 18 + (row + 0.5) * (height - 20) / 50)];
  await visit.drag(cell(2, 10), cell(3, 19));
  assert.match(await visit.address(), /from=2\.2&to=3\.4/);
  assert.equal(await visit.text("total"), "CPU time: 2.40 s");
});
