/** Safepoints, and the causes of collections. */
import assert from "node:assert/strict";
import { inPage } from "../browser.js";
import { convert } from "../harness.js";
import { Recording } from "../recording.js";

/** How far down the timeline their marks are. */
const [PAUSES, SAFEPOINTS] = [70, 87];
const stopped = convert(".html", new Recording().chunk(10).on("main").run("a/Shop.pay", 0, 10)
  .safepoint(2, 2.8, 3, "<b>ThreadDump").safepoint(6, 6, 6.5, "G1CollectFull")
  .collection(6, 6.5, "System.gc()", 100 << 20, 20 << 20).write());

inPage("safepoints are marked with their operations, and pauses with their causes", stopped, "", async (visit, page) => {
  assert.ok((await visit.written("timeline")).includes("Safepoints: 1.50 s in 2"));
  assert.match(await visit.chartTip("timeline", 0.25, SAFEPOINTS),
    /^Safepoint: 1\.00 s\nfor <b>ThreadDump\n800 ms of that to stop the threads\n/);
  assert.match(await visit.chartTip("timeline", 0.62, PAUSES),
    /^GC pause: 500 ms\ncause: System\.gc\(\)\nheap: 100 MB before, 20\.0 MB after\n/);
  await page.mouse.click(...await visit.chartPoint("timeline", 0.25, SAFEPOINTS));
  assert.deepEqual([await page.inputValue("#from"), await page.inputValue("#to")], ["2", "3"]);
});
