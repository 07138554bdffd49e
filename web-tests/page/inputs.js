/** Pages of a real JVM's recording, of damaged ones, and of other profilers' files. */
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { inPage } from "../browser.js";
import { collapse, convert, inFolder, known, recordMixedLoad, tool } from "../harness.js";

writeFileSync(inFolder("cut.jfr"), Buffer.concat([readFileSync(inFolder(known("before"))), Buffer.from("stray bytes")]));
inPage("health, warnings and the command's flags show", convert(".html", "cut.jfr", "--exclude", "*Zip*", "--reverse"), "",
  async (visit, page) => {
    assert.match(await visit.text("notes"), /cut\.jfr: damaged from byte/);
    assert.match(await visit.text("subtitle"), /only --exclude \*Zip\*/);
    assert.ok(await page.isChecked("#reverse"));
    await visit.click("80.0% of CPU time sampled · 0.0% of stacks cut · 3 dropped");
    assert.match(await visit.text("health-tab"), /Main, pid 7.*wait 50\.0 ms.*busy +3/s);
  });

const real = recordMixedLoad("mixed-load.jfr", "interval=4ms,wait=10ms,calls=Split.*");
const realPage = convert(".html", real);

inPage("a real recording's shares agree with its collapsed stacks", realPage, "", async (visit) => {
  for (const [view, from, to] of [["cpu", 0, 9999], ["wall", 0, 9999], ["wall", 0.2, 0.6]]) {
    const stacks = Object.entries(collapse(real, "--view", view, "--unit", "ns", "--from", `+${from}s`, "--to", `+${to}s`));
    const sum = (part) => stacks.reduce((total, [stack, nanos]) => total + (stack.includes(part) ? nanos : 0), 0);
    for (const query of ["MixedLoad.", "Split.mix", "Thread.run"]) {
      await visit.go(String(new URLSearchParams({ view, from, to, query, idle: 1 })));
      const matched = Number(/^Matched <?([\d.]+)%/.exec(await visit.text("matched"))?.[1] ?? 0);
      assert.ok(Math.abs(matched - 100 * sum(query) / sum("")) < 0.3, query);
    }
  }
});

inPage("the method table has the exact counts", realPage, "#tab=methods&sort=backedges", async (visit) => {
  const [mix] = JSON.parse(tool("calls", real, "--json"));
  const cells = (await visit.table("#table"))[0].split("|");
  const [entries, backedges, loops] = cells.slice(4, 7).map((cell) => Number(cell.replaceAll(",", "")));
  assert.deepEqual([cells.at(-1), entries, backedges], ["Split.mix", mix.entries, mix.backedges]);
  assert.equal(loops, Math.round(mix.backedges / mix.entries));
  assert.match(cells[7], /^[\d.]+ [µmu]?s$/);
});

inPage("other profilers' allocations and locks are views", convert(".html", known("foreign")), "", async (visit) => {
  assert.equal(await visit.text("total"), "CPU time: 260 ms");
  await visit.click("Alloc");
  assert.equal(await visit.text("total"), "Allocated: 7 B");
});

const stacks = inFolder("stacks.folded");
writeFileSync(stacks, "\ufeffmain;a/Shop.pay_[j] 30\r\n\r\nmain;a/Shop.list_[i] 10\r\n");

inPage("collapsed stacks are counts, with no timeline", convert(".html", stacks), "#query=Shop.pay", async (visit, page) => {
  assert.match(await visit.text("total"), /^Samples: 40\b/);
  assert.match(await visit.text("matched"), /^Matched 75/);
  assert.equal(await visit.text("subtitle"), "");
  assert.ok(await page.isHidden("#when"));
});

inPage("pprof keeps its time", convert(".html", convert(".pb.gz", known("tagged"))), "", async (visit, page) => {
  assert.equal(await visit.text("total"), "CPU time: 12.0 s");
  assert.ok(await page.isHidden("#when"));
});
