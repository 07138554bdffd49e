/** The list of threads, the lanes' names, and virtual threads. */
import assert from "node:assert/strict";
import { inPage } from "../browser.js";
import { convert } from "../harness.js";
import { Recording } from "../recording.js";

const WORKER = "order-service-http-connector-worker";
const crowd = new Recording().chunk(10);
for (let i = 1; i <= 2000; i++) crowd.on(`poller-${i}`).wait("a/Poller.nap", 0, 10);
for (let i = 1; i <= 300; i++) crowd.on(`${WORKER}-${i}`).run("a/Orders.load", 0, 0.01);
const crowded = convert(".html", crowd.write(), "--view", "wall");

inPage("each of 2,300 threads can be found, and a pool chosen", crowded, "", async (visit) => {
  assert.equal((await visit.choices("thread"))[0], "All|2,300 threads");
  assert.match(await visit.text("thread-choices"), /2,20\d more; type a part of a name/);
  await visit.pick("thread", "worker-299");
  assert.equal(await visit.text("total"), "Wall time: 10.0 ms");
  await visit.pick("thread", "worker-29");
  assert.equal(await visit.text("total"), "Wall time: 110 ms");
  assert.deepEqual((await visit.choices("thread", "http")).slice(0, 2),
    [`${WORKER}-*|pool of 300 threads · 100.0%`, "All with “http”|300 threads"]);
  await visit.press("Enter");
  assert.equal(await visit.text("total"), "Wall time: 3.00 s");
  assert.deepEqual(await visit.choices("thread", "nobody"), []);
  assert.equal(await visit.text("thread-choices"), "No thread matches “nobody”");
});

inPage("long names of lanes keep the part that differs", crowded, "", async (visit) => {
  const names = (await visit.written("timeline")).filter((text) => text.includes("order"));
  assert.ok(names.length >= 6, names.join());
  names.forEach((name, lane) => assert.match(name, new RegExp(`^order.*….*\\b${lane + 1}$`)));
});

const fleet = convert(".html", ...[7, 8].map((pid) =>
  new Recording().chunk(10, { pid }).on(`${WORKER}-1`).run("a/Shop.pay", 0, pid).write()));

inPage("merged JVMs' threads stay apart, and name their JVM", fleet, "", async (visit) => {
  assert.match((await visit.written("timeline")).join("|"), /^order[^|]*1\|pid=8\|order[^|]*1\|pid=7\|/);
  await visit.pick("thread", "pid=7");
  assert.equal(await visit.text("total"), "CPU time: 7.00 s");
});

const virtual = convert(".html", new Recording().chunk(10)
  .on("carrier-a", { virtual: ["request-1", 31] }).run("a/Shop.pay", 0, 2)
  .on("carrier-b", { virtual: ["request-1", 31] }).run("a/Shop.pay", 2, 3)
  .on("carrier-b", { virtual: ["", 32] }).run("a/Shop.list", 3, 5)
  .on("main").run("a/Shop.main", 0, 1).write());

inPage("a virtual thread is in the lanes, the list and the search, whatever carries it", virtual, "", async (visit, page) => {
  assert.match(await visit.chartTip("timeline", 0.25, 70), /^virtual request-1 id=31\n.*\nRunning/);
  assert.deepEqual((await visit.choices("thread")).slice(1),
    ["virtual request-1 id=31|50.0%", "virtual id=32|33.3%", "main tid=103|16.7%"]);
  await page.fill("#query", "request-1");
  await visit.click("Show the 1 thread of that name");
  assert.equal(await visit.text("total"), "CPU time: 3.00 s");
  await visit.go("by=thread&query=request-1");
  assert.equal(await visit.text("matched"), "Matched 50.0% (3.00 s)");
  await page.selectOption("#carrier", "carrier-b tid=102");
  assert.equal(await visit.text("total"), "CPU time: 3.00 s");
});

const swarm = new Recording().chunk(10);
for (let id = 1; id <= 20050; id++) swarm.on("carrier", { virtual: [`task-${id}`, id] }).run("a/Task.run", 0, 0.01);

inPage("virtual threads over the limit share a lane, and lose no time", convert(".html", swarm.write()), "", async (visit) => {
  assert.equal(await visit.text("total"), "CPU time: 201 s");
  assert.match(await visit.chartTip("timeline", -0.1, 70), /^virtual task-\*\n/);
  assert.equal((await visit.choices("thread"))[0], "All|20,001 threads");
});
