/** Timed calls, and slow calls as slow scopes. */
import assert from "node:assert/strict";
import { inPage } from "../browser.js";
import { convert, known } from "../harness.js";

const timed = convert(".html", known("timed"));

inPage("the table of timed calls has the percentiles, and leads to the method", timed, "", async (visit, page) => {
  await visit.press("c");
  assert.deepEqual(await visit.table("#latency"), [
    "1.10 s|505|1.01 ms|1.01 ms|1.01 ms|120 ms|0||a.Shop.pay 2 calls had not ended",
    "–|–|–|–|–|–|–||a.Shop.<b>hash not timed: it is native",
  ]);
  assert.equal(await page.locator(".distribution > span[title^='5 from 67']").count(), 1);
  await visit.press("Enter");
  assert.equal(await page.inputValue("#query"), "a.Shop.pay");
});

inPage("a slow call is listed by its method, and leads to its samples", timed, "#tab=scopes", async (visit) => {
  const rows = await visit.table("#scopes");
  assert.deepEqual([rows.length, rows[0].split("|").slice(0, 3)], [5, ["120 ms", "0.000 s", "a.Shop.pay"]]);
  await visit.press("Enter");
  assert.equal(await visit.text("total"), "Wall time: 120 ms");
});
