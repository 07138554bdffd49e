/** The flame graph: zooming, scrolling and the keys. known.c says what its recordings hold. */
import assert from "node:assert/strict";
import { inPage } from "../browser.js";
import { convert, known } from "../harness.js";
import { Recording } from "../recording.js";

const shop = convert(".html", known("before"));
const chain = Array.from({ length: 80 }, (_, depth) => `a/Deep.level${depth + 1}`).join("|");
const deep = convert(".html", new Recording().chunk(2).on("main").run(chain, 0, 1).wait(chain, 1, 2).write());

inPage("a click zooms, Back undoes it, and the address shares it", shop, "", async (visit, page) => {
  assert.equal(await visit.text("total"), "CPU time: 20.0 s");
  assert.equal(await visit.frameTip(0.4, 2), "a.Shop.pay\n4.00 s, 20.0%\nSelf: 1.00 s, 5.0%\nCompiled");
  await page.mouse.click(...await visit.framePoint(0.4, 2));
  assert.match(await visit.frameTip(0.7, 3), /^a\.Json\.write\n3\.00 s/);
  const address = await visit.address();
  await visit.back();
  assert.ok(await page.isHidden("#unzoom"));
  assert.match(await visit.frameTip(0.06, 2), /^a\.Shop\.list/);
  await visit.open(shop, address);
  assert.match(await visit.frameTip(0.05, 2), /^a\.Shop\.pay/);
});

inPage("the keys walk, zoom, reverse and tell lines apart", shop, "", async (visit) => {
  await visit.press("ArrowDown", "ArrowDown", "ArrowRight");
  assert.match(await visit.text("status"), /^a\.Shop\.pay · 4\.00 s/);
  await visit.press("Enter");
  assert.match(await visit.address(), /zoom=/);
  await visit.press("Escape", "r", "ArrowDown", "ArrowLeft", "ArrowLeft");
  assert.doesNotMatch(await visit.address(), /zoom=/);
  assert.match(await visit.frameTip(0.6, 1), /^a\.Json\.write\n9\.00 s/);
  assert.match(await visit.frameTip(0.9, 2), /^a\.Shop\.pay\n3\.00 s/);
  await visit.press("r", "l");
  assert.match(await visit.frameTip(0.48, 2), /^a\.Shop\.pay:11\n1\.00 s/);
  await visit.press("v");
  assert.equal(await visit.text("total"), "Wall time: 25.0 s");
});

inPage("a link, and Back, show a frame that is far down", deep, "#query=/level60$/", async (visit, page) => {
  await visit.press("n");
  await visit.open(deep, (await visit.address()).replace(/query=[^&]*/, ""));
  assert.match(await visit.frameTip(0.5, 3), /^a\.Deep\.level60\n/);
  await visit.press("Escape");
  assert.match(await visit.frameTip(0.4, 0), /^all\n/);
  await visit.back();
  assert.match(await visit.frameTip(0.5, 3), /^a\.Deep\.level60\n/);
  await page.mouse.click(...await visit.framePoint(0.5, 6));
  assert.match(await visit.frameTip(0.4, 6), /^a\.Deep\.level63\n/, "a frame stays under the pointer that clicks it");
});

inPage("a new shape or view starts at the top, and a new view without the zoom", deep, "", async (visit, page) => {
  for (const key of ["r", "l", "v"]) {
    await page.locator("#flame").evaluate((flame) => flame.scrollTop = 150);
    assert.doesNotMatch(await visit.frameTip(0.5, 0), /^all\n/);
    await visit.press(key);
    assert.match(await visit.frameTip(0.4, 0), /^all\n/, key);
  }
  await page.mouse.click(...await visit.framePoint(0.5, 4));
  assert.match(await visit.address(), /zoom=/);
  await visit.click("CPU");
  assert.doesNotMatch(await visit.address(), /zoom=/);
});

const ages = new Recording().chunk(2).on("main").run("a/Cache.fill", 0, 1)
  .live("a/Cache.put", 1, "a/Entry", 3072, 30).live("a/Cache.get", 1, "a/Key", 1024, 0.5).write();
inPage("live objects go by their age", convert(".html", ages, "--view", "live", "--by", "age"), "", async (visit, page) => {
  assert.match(await visit.frameTip(0.3, 1), /^\[age=10s to 1m\]\n3\.00 KB/);
  assert.ok(await page.isHidden("#vm"));
  await page.selectOption("#age", "under 1s");
  assert.equal(await visit.text("total"), "Reachable: 1.00 KB");
});
