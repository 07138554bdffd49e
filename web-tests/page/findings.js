/** Findings, sites, idle threads and pools, which must be those of the report. */
import assert from "node:assert/strict";
import { inPage } from "../browser.js";
import { convert, tool } from "../harness.js";
import { Recording } from "../recording.js";

const jdk = (...methods) => methods.map((method) => `java/${method}`).join("|");
const WORKER = jdk("lang/Thread.run", "util/concurrent/ThreadPoolExecutor.runWorker");
const FILTERS = Array.from({ length: 40 }, (_, i) => `org/apache/catalina/Filter${i}.doFilter`).join("|");
const REQUEST = `${WORKER}|${FILTERS}|shop/Api.get@12|shop/Cart.total@31`;
const LOCK = "java/util/concurrent/locks/ReentrantLock$NonfairSync";
const ACQUIRE = `${jdk("util/concurrent/locks/ReentrantLock.lock")}|jdk/internal/misc/Unsafe.park`;

const shop = new Recording().chunk(10);
for (let i = 1; i <= 4; i++) {
  shop.on(`http-${i}`)
    .wait(`${REQUEST}|shop/Orders.load@88|${jdk("net/SocketInputStream.socketRead0")}`, 0, 6, "blocked in native")
    .run(`${REQUEST}|shop/Coupon.check@20|${jdk("util/regex/Pattern.compile")}`, 6, 8)
    .run(`${REQUEST}|shop/Orders.load@90`, 8, 8.1)
    .lock(`${REQUEST}|shop/Stock.take@5|${ACQUIRE}`, 8.1, 8.4, LOCK)
    .lock(`${REQUEST}|shop/Audit.log@9|${ACQUIRE}`, 8.4, 8.5, LOCK)
    .alloc(`${REQUEST}|shop/Report.render@44|${jdk("lang/StringBuilder.append", "util/Arrays.copyOf")}`, 7, "[B", 3072)
    .alloc(`${REQUEST}|shop/Orders.load@90`, 9, "shop/Order", 1024);
}
for (let i = 1; i <= 20; i++) {
  shop.on(`jobs-${i}`).wait(`${WORKER}|${jdk("util/concurrent/ThreadPoolExecutor.getTask")}`, 0, 10, "parked");
}
const file = shop.write();
const page = convert(".html", file);
const report = JSON.parse(tool("report", file, "--json"));

inPage("the page opens with the report's findings, beside the flame graph", page, "", async (visit) => {
  assert.deepEqual(report.findings.map(({ site }) => site.method).slice(0, 2), ["shop.Orders.load", "shop.Coupon.check"]);
  const items = await visit.texts("#findings li");
  assert.equal(items.length, report.findings.length);
  report.findings.forEach(({ text, command }, i) => assert.ok(items[i].includes(text) && items[i].includes(command), items[i]));
  assert.match(items[0], /via Api\.get:12 > Cart\.total:31 > Orders\.load:88/);
  const [first, flame] = [await visit.box("#findings li"), await visit.box("#flame")];
  assert.ok(first.bottom < 340 && flame.height >= 250 && flame.bottom <= 680, JSON.stringify(flame));
  await visit.press("f");
  assert.ok((await visit.box("#flame")).width > flame.width + 300);
});

inPage("a finding leads to its site in the right view, whatever was chosen", page, "#from=9&reverse=1", async (visit, tab) => {
  await tab.click("#findings li button");
  assert.match(await visit.text("total"), /^Wa(ll|it) time: 24\.0 s$/);
  assert.match(await visit.frameTip(0.5, 3), /^shop\.Orders\.load\n24\.0 s/);
  await tab.click("#findings li:nth-child(2) button");
  assert.equal(await visit.text("total"), "CPU time: 8.00 s");
  assert.match(await visit.frameTip(0.5, 3), /^shop\.Coupon\.check\n/);
  await visit.back();
  await visit.back();
  assert.equal(await visit.address(), "#from=9&reverse=1");
});

inPage("in each view the top site is the first row, within the filters and the range", page, "", async (visit) => {
  const firstRows = {
    "view=wall": "24.0 s|74.1%|Orders.load:88 → socket read|shop.Orders.load",
    "view=wall&from=7&thread=http-1+tid%3D101": `1.00 s|90.9%|${report.sites.cpu.rows[0].label}|shop.Coupon.check`,
    "view=alloc": "12.0 KB|75.0%|Report.render:44 → byte[]|shop.Report.render",
    "view=alloc&from=8": "4.00 KB|100.0%|Orders.load:90 → Order|shop.Orders.load",
    "view=lock": "1.20 s|75.0%|Stock.take:5 → ReentrantLock$NonfairSync|shop.Stock.take",
    "view=lock&query=audit": "400 ms|25.0%|Audit.log:9 → ReentrantLock$NonfairSync|shop.Audit.log",
  };
  for (const [choices, row] of Object.entries(firstRows)) {
    await visit.go(`tab=sites&${choices}`);
    assert.equal((await visit.table("#sites"))[0], row);
  }
  await visit.press("s", "Enter");
  assert.equal(await visit.text("total"), "Lock time: 400 ms");
  await visit.press("s");
  assert.equal((await visit.table("#sites")).length, 2);
  await visit.press("2");
  assert.deepEqual((await visit.table("[aria-label=Sites]")).map((row) => row.split(" →")[0]),
    ["1.20 s|75.0%|Stock.take:5", "400 ms|25.0%|Audit.log:9"]);
});

inPage("idle threads are in the total, but ranked only on request", page, "#view=wall&tab=methods", async (visit, tab) => {
  assert.deepEqual([await visit.text("total"), await visit.text("idle-time")], ["Wall time: 232 s", "200 s"]);
  assert.doesNotMatch((await visit.table("#table")).join(), /getTask/);
  assert.ok((await visit.written("timeline")).includes("4 threads"));
  await tab.check("#idle");
  assert.match((await visit.table("#table"))[0], /^200 s\|86\.1%.*getTask$/);
  assert.equal(await visit.text("total"), "Wall time: 232 s");
  await tab.uncheck("#idle");
  assert.deepEqual(report.pools.map(({ name, threads }) => [name, threads]), [["http-*", 4]]);
  assert.deepEqual((await visit.choices("thread")).slice(1, 3),
    ["http-*|pool of 4 threads · 100.0%", "jobs-*|pool of 20 threads · idle"]);
  await visit.pick("thread", "jobs");
  assert.match((await visit.table("#table"))[0], /^200 s\|100\.0%.*getTask$/, "to choose idle threads is to ask for them");
  await visit.go("view=wall&from=9");
  assert.match((await visit.written("flame")).join(), /These threads were idle; tick “Show idle”/);
});
