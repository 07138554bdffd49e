/** The page of a diff. */
import assert from "node:assert/strict";
import { inPage } from "../browser.js";
import { convert, known, tool } from "../harness.js";
import { Recording } from "../recording.js";

inPage("a diff shows what is new and what has vanished", convert(".html", "diff", known("before"), known("after")), "",
  async (visit, page) => {
    assert.match(await visit.frameTip(0.35, 2), /^a\.Shop\.pay\n−20\.0 ± 2\.7 points \(gone\)\n/);
    assert.match(await visit.frameTip(0.45, 2), /^a\.Shop\.search\n\+20\.0 ± 2\.7 points \(new\)\n/);
    const [gone, added] = [await visit.frameColour(0.39, 2), await visit.frameColour(0.49, 2)];
    assert.ok(gone[2] > gone[0] + 50 && added[0] > added[2] + 50);
    await page.selectOption("#width", "after");
    assert.match(await visit.frameTip(0.35, 2), /^a\.Shop\.search/);
    await visit.click("Methods");
    assert.equal((await visit.table("#table"))[0],
      "–|–|4.00 s|20.0%|+20.0|±2.7|–|–|4.00 s|20.0%|+20.0|±2.7|a.Shop.search (new)");
  });

const before = new Recording().chunk(2).on("main").run("a/Shop.a", 0, 0.72).run("a/Shop.b", 0.72, 1.2).run("a/Shop.c", 1.2, 1.5)
  .write();
const after = new Recording().chunk(4).on("main").run("a/Shop.a", 0, 0.71).run("a/Shop.b", 0.71, 1.69)
  .run("a/Shop.sliver", 1.69, 1.72).write();

inPage("a change within the sampling error has no colour, and no weight", convert(".html", "diff", before, after), "",
  async (visit) => {
    assert.match(await visit.frameTip(0.2, 1), /^a\.Shop\.a\n−6\.7 ± 16\.\d points, within sampling error\n/);
    assert.match(await visit.frameTip(0.996, 1), /^a\.Shop\.sliver\n.*within sampling error/);
    const [same, noisy, grown, sliver] = await Promise.all([[0.5, 0], [0.2, 1], [0.7, 1], [0.996, 1]]
      .map((place) => visit.frameColour(...place)));
    assert.deepEqual([noisy, sliver], [same, same]);
    assert.notDeepEqual(grown, same);
    await visit.press("2");
    assert.deepEqual(await visit.texts("#table td:nth-child(5) strong"), ["+25.0", "−20.0"]);
    assert.match((await visit.table("#table"))[2], /^720 ms\|48\.0%\|710 ms\|41\.3%\|~ −6\.7\|/);
  });

inPage("each way to normalize has the text's changes and errors, and the times behind them", "", "", async (visit) => {
  const times = { share: "480 ms|32.0%|980 ms|57.0%", duration: "480 ms|240 ms/s|980 ms|245 ms/s", none: "480 ms|980 ms" };
  for (const [normalize, cells] of Object.entries(times)) {
    await visit.open(convert(".html", "diff", before, after, "--normalize", normalize), "#tab=methods");
    const rows = await visit.table("#table");
    for (const { method, total } of JSON.parse(tool("diff", before, after, "--normalize", normalize, "--json")).methods) {
      const [change, error, name] = rows.find((row) => row.includes(method)).split("|").slice(-3);
      assert.deepEqual([Number(change.replace("~ ", "").replace("−", "-")), error, change.startsWith("~"), name], [
        Number(total.change.toFixed(1)), `±${total.error.toFixed(1)}`, Math.abs(total.change) <= total.error,
        method + (!total.before ? " (new)" : !total.after ? " (gone)" : "")]);
    }
    assert.ok(rows.find((row) => row.endsWith("a.Shop.b")).startsWith(cells), rows.join("\n"));
  }
});

tool("convert", known("before"), "--state", "running", "-o", "running.jfr");
inPage("a diff says which side lacks a view", convert(".html", "diff", "running.jfr", known("after"), "--to", "+5s"), "",
  async (visit) => {
    assert.match(await visit.text("subtitle"), /; only --to \+5s$/);
    assert.equal(await visit.text("notes"), "");
    await visit.click("Wait");
    assert.match(await visit.text("notes"), /^running\.jfr has no samples in the wait view, so all shows as new/);
  });

inPage("each side has its own health", convert(".html", "diff", known("before"), known("after")), "#tab=health",
  async (visit) => {
    for (const side of await visit.texts(".sides section")) assert.match(side, /· 3 dropped.*samples +2,000/s);
    await visit.open(convert(".html", "diff", known("foreign"), known("after")), "#tab=health");
    const [foreign, own] = await visit.texts(".sides section");
    assert.match(foreign, /^Before: foreign\.jfr.*Only sampler's agent records its health\.$/s);
    assert.doesNotMatch(foreign, /Intervals|pid 8/);
    assert.match(own, /^After: after\.jfrMain, pid 8.*Intervals.*80\.0% of CPU time sampled/s);
    assert.equal(await visit.text("trust"), "");
  });
