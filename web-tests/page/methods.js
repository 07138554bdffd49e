/** The table of methods and its detail, also by keyboard alone. */
import assert from "node:assert/strict";
import { inPage } from "../browser.js";
import { convert, known } from "../harness.js";
import { Recording } from "../recording.js";

const shop = convert(".html", known("before"));

inPage("methods sort, and have callers, callees and lines", shop, "#tab=methods&thread=main+tid%3D11", async (visit, page) => {
  assert.equal((await visit.table("#table"))[0], "9.00 s|90.0%|9.00 s|90.0%|a.Json.write");
  assert.deepEqual(await visit.table("[aria-label=Callers]"), ["6.00 s|60.0%|a.Shop.list", "3.00 s|30.0%|a.Shop.pay"]);
  await page.click("#table [data-sort=total]");
  assert.deepEqual((await visit.table("#table")).slice(0, 3),
    ["–|–|10.0 s|100.0%|a.Shop.run", "9.00 s|90.0%|9.00 s|90.0%|a.Json.write", "–|–|6.00 s|60.0%|a.Shop.list"]);
  await page.locator("#table").getByText("60.0%").click();
  assert.match((await visit.table("[aria-label=Callers]")).join(), /a\.Shop\.list \(itself: by recursion, or as an overload/);
  await visit.press("ArrowDown");
  assert.deepEqual(await visit.table("[aria-label=Callees]"), ["3.00 s|30.0%|a.Json.write"]);
  assert.deepEqual(await visit.texts("[aria-label^=Hot] tr:not([hidden]) th"), ["Self", "Total", "Line"]);
  assert.deepEqual(await visit.table("[aria-label^=Hot]"), ["1.00 s|10.0%|1.00 s|10.0%|line 11", "–|–|3.00 s|30.0%|line 10"]);
});

inPage("one key leads from a row to its callers, and the focus is never lost", shop, "", async (visit) => {
  const steps = [
    [["ArrowDown", "ArrowDown", "ArrowRight", "m"], "a.Shop.pay"], [["ArrowRight"], "a.Shop.run"], [["ArrowLeft"], "a.Shop.pay"],
    [["Enter"], "a.Shop.run"], [["Enter"], /^a\.Shop\.list/], [["ArrowLeft"], "a.Shop.run"],
    [["/", "j", "s", "Enter"], "a.Json.write"], [["Tab", "Enter"], "flame"], [["3"], "health-tab"],
  ];
  for (const [keys, focused] of steps) {
    await visit.press(...keys);
    (typeof focused === "string" ? assert.equal : assert.match)(await visit.focused(), focused, keys.join());
  }
});

const many = new Recording().chunk(10).on("main");
for (let i = 0; i < 900; i++) many.wait(`a/Many.run|a/Many.step${i}`, 0, 1 - i / 1000);
const crowded = convert(".html", many.write(), "--view", "wall", "--idle");

async function assertInSight(visit, selector) {
  const [row, list, head] = await Promise.all([selector, "#table", "#table thead"].map((one) => visit.box(one)));
  assert.ok(row.top >= head.bottom - 1 && row.bottom <= list.bottom + 1, JSON.stringify({ row, list, head }));
}

inPage("a chosen row is marked and in sight, however far down", crowded, "#query=step700", async (visit) => {
  await visit.press("n", "m", "Escape");
  await visit.open(crowded, await visit.address());
  assert.deepEqual(await visit.texts("#table [aria-current=true] .text"), ["a.Many.step700"]);
  await assertInSight(visit, "#table [aria-current=true]");
  await visit.press("ArrowUp", "End");
  assert.equal(await visit.focused(), "a.Many.run");
  await assertInSight(visit, "#table [aria-current=true]");
});

inPage("sorting or searching shows the top of the table", crowded, "#tab=methods", async (visit, page) => {
  for (const change of [() => page.click("#table [data-sort=name]"), () => page.fill("#query", "step")]) {
    await page.locator("#table tbody tr").nth(150).click();
    await change();
    await assertInSight(visit, "#table tbody tr");
  }
  await visit.click("Show the 700 below");
  assert.equal(await page.locator("#table tbody tr").count(), 900);
});
