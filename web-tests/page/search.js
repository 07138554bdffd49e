/** The search, going from match to match, and the history. */
import assert from "node:assert/strict";
import { inPage } from "../browser.js";
import { convert, known } from "../harness.js";
import { Recording } from "../recording.js";

const shop = convert(".html", known("before"));
const store = convert(".html", new Recording().chunk(10).on("main")
  .run("org/h2/Db.query|org/h2/MVMap.get|org/h2/MVMap.binarySearch@72", 0, 1)
  .run("org/h2/Db.query|org/h2/MVMap.get|org/h2/MVMap.binarySearch@720", 1, 3)
  .run("org/h2/Db.update|org/h2/MVMap.put|org/h2/MVMap.binarySearch@7", 3, 3.5)
  .run("org/h2/Db.update|org/h2/MVMap.put", 3.5, 7)
  .run("org/h2/Db.parse|libx.so:operator*", 7, 10).write());

inPage("a search counts each stack once, as text or a pattern", shop, "", async (visit, page) => {
  const plain = await visit.frameColour(0.25, 2);
  await visit.press("/");
  await page.keyboard.type("shop.LIST");
  assert.equal(await visit.text("matched"), "Matched 30.0% (6.00 s)");
  assert.notDeepEqual(await visit.frameColour(0.25, 2), plain);
  const queries = [["a/Json", /45\.0%/], ["/pay$|Zip/", /70\.0%/], ["nothing", /^No frame matches\. Try/], ["/(/", /^Invalid/],
    ["Unsafe.park", /only outside this view/]];
  for (const [query, matched] of queries) {
    await page.fill("#query", query);
    assert.match(await visit.text("matched"), matched);
  }
});

inPage("a search takes flags, globs, a bare pattern and a line", store, "#lines=1", async (visit, page) => {
  const shares = {
    "/MVMap/g": 70, "/mvmap/gi": 70, "MVMap.*get": 30, "*MVMap*": 70, "org/h2/MVMap.p?t": 40, "MVMap*put": 40, "Db.up*": 40,
    "get|parse": 60, "operator*": 30, "/:72$/": 10, "binarySearch:720": 20, "binarySearch:72": 10,
  };
  for (const [query, share] of Object.entries(shares)) {
    await page.fill("#query", query);
    assert.match(await visit.text("matched"), new RegExp(`^Matched ${share}\\.0%`), query);
  }
  assert.match(await visit.frameTip(0.35, 3), /binarySearch:72\n/);
  assert.notDeepEqual(await visit.frameColour(0.35, 3), await visit.frameColour(0.5, 3));
});

inPage("\"Find it\" leaves a zoom elsewhere, and n goes through the matches by size", store, "", async (visit, page) => {
  await page.mouse.click(...await visit.framePoint(0.1, 1));
  await visit.press("2");
  await page.locator("#table").getByText("binarySearch").click();
  await visit.click("Find it in the flame graph");
  assert.equal(await visit.text("place"), "1 of 2");
  assert.match(await visit.frameTip(0.99, 3), /binarySearch\n3\.00 s/);
  await visit.press("n");
  assert.equal(await visit.text("place"), "2 of 2");
  assert.match(await visit.frameTip(0.01, 3), /binarySearch\n500 ms/);
  await visit.press("N", "r", "n");
  assert.match(await visit.frameTip(0.99, 1), /binarySearch\n3\.50 s/);
  for (let step = 0; step < 5; step++) await visit.back();
  assert.match(await visit.address(), /tab=methods/);
});

inPage("Back takes one step, and leaves the theme alone", shop, "", async (visit, page) => {
  await visit.press("/", "p", "a", "y", "Enter", "r", "/", "l", "i", "s", "t", "Enter", "/", "z", "i", "p", "Enter", "t");
  for (const address of ["#query=list&reverse=1", "#query=pay&reverse=1", "#query=pay", ""]) {
    await visit.back();
    assert.equal(await visit.address(), address);
    assert.equal(await page.getAttribute("html", "data-theme"), "light");
  }
  await visit.press("t");
});
