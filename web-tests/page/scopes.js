/** Slow scopes, traces and GC pauses. */
import assert from "node:assert/strict";
import { inPage } from "../browser.js";
import { collapse, convert, known, recordProgram, tool } from "../harness.js";
import { Recording, traceId } from "../recording.js";

/** How far down the timeline their marks are. */
const [SCOPES, PAUSES] = [70, 87];
const tagged = convert(".html", known("tagged"));

inPage("slow scopes and pauses are marked, and a click chooses their samples", tagged, "", async (visit, page) => {
  assert.match(await visit.chartTip("timeline", 0.1, SCOPES),
    /^checkout: 4\.00 s\non main tid=11\ntrace 0af7651916cd43dd8448eb211c80319c, span b7ad6b7169203331\n/);
  assert.match(await visit.chartTip("timeline", 0.805, PAUSES), /^GC pause: 120 ms\n8 s/);
  assert.match(await visit.chartTip("timeline", 0.7, PAUSES), /^All threads/);
  await page.mouse.click(...await visit.chartPoint("timeline", 0.43, SCOPES));
  assert.deepEqual([await page.inputValue("#from"), await page.inputValue("#to")], ["4", "4.6"]);
  assert.equal(await visit.text("total"), "CPU time: 600 ms");
  await page.mouse.click(...await visit.chartPoint("timeline", -0.1, PAUSES));
  assert.equal(await page.inputValue("#thread"), "main tid=11", "the label of the pauses is no thread's");
});

const busy = new Recording().chunk(24);
for (let request = 1; request <= 130; request++) {
  const [from, length, trace] = [request * 0.17, request === 77 ? 1 : 0.3, traceId(request)];
  busy.on(`http-${request % 8}`, { tag: request % 2 ? "checkout" : "search", trace })
    .run("a/Shop.pay", from, from + 0.1).wait("a/Shop.await", from + 0.1, from + length).scope(from, from + length)
    .on("db", { tag: "query", trace }).run("a/Db.query", from + 0.1, from + (request === 77 ? 0.55 : 0.15));
}
const requests = busy.write();
const served = convert(".html", requests);

inPage("the slowest scope is the first row, and leads to its trace on every thread", served, "", async (visit) => {
  await visit.press("o");
  const rows = await visit.table("#scopes");
  assert.deepEqual([rows.length, rows[0]], [130, `1.00 s|13.090 s|checkout|http-5 tid=106|${traceId(77)}`]);
  await visit.press("Enter");
  const stacks = collapse(requests, "--view", "wall", "--trace", traceId(77), "--unit", "ns");
  assert.deepEqual(stacks, { "a.Db.query": 45e7, "a.Shop.await": 9e8, "a.Shop.pay": 1e8 });
  assert.equal(await visit.text("total"), "Wall time: 1.45 s");
  assert.match(await visit.frameTip(0.1, 1), /^a\.Db\.query\n450 ms/);
  assert.ok((await visit.written("timeline")).includes("2 threads"));
  await visit.click("Trace …0000004d ×");
  assert.ok((await visit.written("timeline")).includes("9 threads"));
});

inPage("a click among overlapping marks takes the slowest", served, "", async (visit, page) => {
  await page.mouse.click(...await visit.chartPoint("timeline", 13.5 / 24, SCOPES));
  assert.equal(await visit.text("total"), "Wall time: 1.45 s");
});

inPage("slow scopes follow the filters and the range", served, "#tab=scopes", async (visit) => {
  for (const [filter, count] of [["tag=search", 65], ["thread=http-5+tid%3D106", 16], ["to=1", 5], ["tag=query", 0]]) {
    await visit.go(`tab=scopes&${filter}`);
    assert.equal((await visit.table("#scopes")).length, count, filter);
    assert.ok((await visit.written("timeline")).includes(`Slow scopes: ${count}`), filter);
  }
});

const fleet = convert(".html", ...[7, 8, 9].map((pid) => {
  const jvm = new Recording().chunk(10, { pid }).on("main", { tag: "work" }).run("a/Shop.pay", 0, 10);
  return (pid === 9 ? jvm : jvm.pause(pid, pid + 0.5).scope(pid - 5, pid - 4.5)).write();
}));

inPage("a JVM, or a thread of it, has only its own marks", fleet, "", async (visit) => {
  const titles = async () => (await visit.written("timeline")).filter((text) => text.includes(": "));
  assert.deepEqual(await titles(), ["Slow scopes: 2", "GC pauses: 1.00 s in 2"]);
  assert.match(await visit.chartTip("timeline", 0.72, PAUSES), /^GC pause: 500 ms\nin pid=7\n/);
  for (const filter of [{ jvm: "Main pid=9" }, { thread: "main tid=101 · pid=9" }]) {
    await visit.go(String(new URLSearchParams(filter)));
    assert.deepEqual(await titles(), ["Slow scopes: 0", "GC pauses: 0"]);
    assert.match(await visit.chartTip("timeline", 0.73, PAUSES), /^All threads/);
  }
  await visit.go("jvm=Main+pid%3D8&to=5");
  assert.deepEqual(await titles(), ["Slow scopes: 1", "GC pauses: 0"]);
});

const nested = recordProgram("Nested", `
  import sampler.Tag;
  public class Nested {
      public static void main(String[] args) throws Exception {
          try (Tag.Scope tag = Tag.of("warm").enter(); Tag.Scope span = Tag.span(0, 9, 1)) { }
          try (Tag.Scope tag = Tag.of("checkout").enter(); Tag.Scope span = Tag.span(0, 1, 1)) { Thread.sleep(4000); }
      }
  }`, "wait=10ms,slow=3s");

inPage("a real JVM's tag and span together are one scope", convert(".html", nested), "#tab=scopes", async (visit) => {
  assert.match((await visit.table("#scopes")).join("\n"), /^[^\n]*\|checkout\|main tid=\d+\|0{31}1$/);
  assert.deepEqual(tool("report", nested).replace(/\s+/g, " ").match(/checkout on main\S* \S* \S*/g),
    [`checkout on main, trace ${traceId(1)}`]);
});
