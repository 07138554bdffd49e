/** The plot of the CPU quota, and the filters by system call and target. */
import assert from "node:assert/strict";
import { inPage } from "../browser.js";
import { convert } from "../harness.js";
import { Recording } from "../recording.js";

const working = () => new Recording().chunk(10).on("main").run("a/Shop.pay", 0, 10);
const throttled = convert(".html", working().load(0, 5, { process: 200, idle: 1500, quota: 50 })
  .load(5, 10, { process: 500, idle: 1250, quota: 50, throttled: 800 }).write());

inPage("the quota and its throttling are plotted", throttled, "", async (visit) => {
  const tip = async (share, down) => (await visit.chartTip("load", share, down)).split("\n").slice(1);
  assert.deepEqual(await tip(0.25, 20), ["JVM: 0.2 CPUs", "Others: 0.3 CPUs", "Steal: 0 CPUs", "Quota: 0.5 CPUs"]);
  assert.deepEqual((await tip(0.75, 60)).slice(-2), ["Throttled periods: 80%", "Throttled: 800 ms over all CPUs"]);
});

const spare = convert(".html", working().load(0, 10, { process: 1000, idle: 900 }).write());

inPage("a JVM with CPUs to spare has no such plot", spare, "", async (_, page) => assert.ok(await page.isHidden("#load")));

const LOAD = "a/Shop.run|a/Shop.pay|a/Shop.load|sun/nio/ch/NioSocketImpl.read";
const MARKUP = "/tmp/<img src=x onerror=alert(1)>";
const blocked = convert(".html", new Recording().chunk(10).on("main")
  .io("poll", "socket", "10.0.0.5:5432").wait(LOAD, 0, 6, "blocked in native")
  .io("read", "file", MARKUP).wait(LOAD, 6, 8, "blocked in native")
  .io().run("a/Shop.pay", 8, 10).write());

inPage("waits are filtered by system call and by target", blocked, "#view=wall", async (visit, page) => {
  assert.deepEqual((await visit.texts("#syscall option")).slice(0, 2), ["All", "poll socket (60.0%)"]);
  await page.selectOption("#target", MARKUP);
  assert.match(await page.textContent("#total"), /2\.00 s$/);
  assert.equal(await page.locator("img").count(), 0);
});
