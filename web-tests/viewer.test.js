/** The page in Chromium, used as a person would. known.c says what the recordings hold. */
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { after, test } from "node:test";
import { collapse, convert, inFolder, known, launch, ODD, open, recordMixedLoad, tool } from "./harness.js";

const browser = await launch();
after(() => browser.close());
const shop = convert(".html", known("before"));

/** Each test also checks that the page had no error, and made no network request. */
function inPage(name, path, hash, use, options) {
  test(name, async () => {
    const { page, faults } = await open(browser, path, hash, options);
    await page.waitForSelector("body[data-ready]");
    await use(page, (id) => page.innerText(`#${id}`));
    assert.deepEqual(faults, []);
    await page.close();
  });
}

/** page.url() can lag behind the page. */
function address(page) {
  return page.evaluate(() => location.hash);
}

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** `x` is a share of the graph's width, and `depth` a row. */
async function framePoint(page, x, depth) {
  const box = await page.locator("#flame canvas").boundingBox();
  return [box.x + x * box.width, box.y + 18 * depth + 9];
}

async function tipAt(page, x, depth) {
  await page.mouse.move(...await framePoint(page, x, depth));
  return page.innerText("#tip");
}

function colourAt(page, x, depth) {
  return page.locator("#flame canvas").evaluate((canvas, [share, row]) =>
    [...canvas.getContext("2d").getImageData(share * canvas.width, 18 * row + 9, 1, 1).data.slice(0, 3)], [x, depth]);
}

function table(page, selector) {
  return page.locator(`${selector} tbody tr`).evaluateAll((rows) =>
    rows.map((row) => [...row.cells].map((cell) => cell.textContent).join("|")));
}

async function drag(page, id, from, to) {
  const box = await page.locator(`#${id} canvas`).boundingBox();
  await page.mouse.move(...from(box));
  await page.mouse.down();
  await page.mouse.move(...to(box), { steps: 3 });
  await page.mouse.up();
}

inPage("a click zooms, Back undoes it, and the address shares it", shop, "", async (page, text) => {
  assert.equal(await text("total"), "CPU time: 20.0 s");
  assert.equal(await tipAt(page, 0.4, 2), "a.Shop.pay\n4.00 s, 20.0%\nSelf: 1.00 s, 5.0%\nCompiled");
  await page.mouse.click(...await framePoint(page, 0.4, 2));
  assert.match(await tipAt(page, 0.7, 3), /^a\.Json\.write\n3\.00 s/);
  await page.reload();
  await page.waitForSelector("body[data-ready]");
  assert.match(await tipAt(page, 0.05, 2), /^a\.Shop\.pay/);
  await page.goBack();
  await page.waitForSelector("#unzoom", { state: "hidden" });
  assert.match(await tipAt(page, 0.06, 2), /^a\.Shop\.list/);
});

inPage("a search counts each stack once, as text or a pattern", shop, "", async (page, text) => {
  const plain = await colourAt(page, 0.25, 2);
  await press(page, "/");
  await page.keyboard.type("shop.LIST");
  assert.equal(await text("matched"), "Matched 30.0% (6.00 s)");
  assert.notDeepEqual(await colourAt(page, 0.25, 2), plain);
  for (const [query, matched] of [["a/Json", /45\.0%/], ["/pay$|Zip/", /70\.0%/], ["nothing", / 0\.0%/], ["/(/", /Invalid/]]) {
    await page.fill("#query", query);
    assert.match(await text("matched"), matched);
  }
});

inPage("the keys walk, zoom, reverse and tell lines apart", shop, "", async (page, text) => {
  await press(page, "ArrowDown", "ArrowDown", "ArrowRight");
  assert.match(await text("status"), /^a\.Shop\.pay · 4\.00 s/);
  await press(page, "Enter");
  assert.match(await address(page), /zoom=/);
  await press(page, "Escape", "r", "ArrowDown", "ArrowLeft", "ArrowLeft");
  assert.doesNotMatch(await address(page), /zoom=/);
  assert.match(await tipAt(page, 0.6, 1), /^a\.Json\.write\n9\.00 s/);
  assert.match(await tipAt(page, 0.9, 2), /^a\.Shop\.pay\n3\.00 s/);
  await press(page, "r", "l");
  assert.match(await tipAt(page, 0.48, 2), /^a\.Shop\.pay:11\n1\.00 s/);
  await press(page, "v");
  assert.equal(await text("total"), "Wall time: 25.0 s");
});

inPage("views, threads and VM tags filter", shop, "", async (page, text) => {
  await page.selectOption("#vm", "c1");
  assert.equal(await text("total"), "CPU time: 1.00 s");
  await page.getByText("Clear filters").click();
  await page.getByRole("button", { name: "Wall" }).click();
  await page.selectOption("#thread", "idle tid=13");
  assert.equal(await text("total"), "Wall time: 5.00 s");
  await page.selectOption("#by", "state");
  assert.match(await tipAt(page, 0.5, 1), /^\[state=parked\]/);
});

inPage("a drag on the timeline filters the graph and the table", shop, "#view=wall", async (page, text) => {
  const at = (seconds) => ({ x, y, width }) => [x + 200 + (width - 200) * seconds / 10, y + 40];
  await drag(page, "timeline", at(9), at(5));
  const [from, to] = [await page.inputValue("#from"), await page.inputValue("#to")].map(Number);
  assert.ok(Math.abs(from - 5) < 0.05 && Math.abs(to - 9) < 0.05, `${from} to ${to}`);
  assert.equal(await text("total"), `Wall time: ${((to - from) * 2.5).toPrecision(3)} s`);
  await press(page, "2");
  assert.ok(!(await table(page, "#table")).join().includes("pay"));
  await page.fill("#from", "3.5");
  await page.fill("#to", "4.5");
  await press(page, "Tab");
  assert.equal(await text("total"), "Wall time: 2.50 s");
});

inPage("the timeline has a lane for each thread", shop, "#view=wall", async (page, text) => {
  const { x, y } = await page.locator("#timeline canvas").boundingBox();
  await page.mouse.move(x + 600, y + 62 + 2.5 * 17);
  assert.match(await text("tip"), /^idle tid=13\n.*\nWaiting: 8\.\d+ ms$/);
  await page.mouse.click(x + 50, y + 62 + 2.5 * 17);
  assert.equal(await text("total"), "Wall time: 5.00 s");
});

inPage("a drag on the heat map chooses parts of seconds", shop, "#chart=heat", async (page, text) => {
  const cell = (second, row) => ({ x, y, height }) => [x + 72 + 48 * (second + 0.5), y + 18 + (row + 0.5) * (height - 20) / 50];
  await drag(page, "heat", cell(2, 10), cell(3, 19));
  assert.match(await address(page), /from=2\.2&to=3\.4/);
  assert.equal(await text("total"), "CPU time: 2.40 s");
});

inPage("the table sorts, and gives callers, callees and lines", shop, "#tab=methods&thread=main+tid%3D11", async (page) => {
  assert.equal((await table(page, "#table"))[0], "9.00 s|90.0%|9.00 s|90.0%|a.Json.write");
  assert.deepEqual(await table(page, "[aria-label=Callers]"), ["6.00 s|60.0%|a.Shop.list", "3.00 s|30.0%|a.Shop.pay"]);
  await page.click("#sort-total");
  assert.deepEqual((await table(page, "#table")).slice(0, 3),
    ["–|–|10.0 s|100.0%|a.Shop.run", "9.00 s|90.0%|9.00 s|90.0%|a.Json.write", "–|–|6.00 s|60.0%|a.Shop.list"]);
  await page.locator("#table").getByText("a.Shop.list").click();
  await press(page, "ArrowDown");
  assert.deepEqual(await table(page, "[aria-label=Callees]"), ["3.00 s|30.0%|a.Json.write"]);
  assert.deepEqual(await table(page, "[aria-label^=Hot]"), ["–|–|3.00 s|30.0%|line 10", "1.00 s|10.0%|1.00 s|10.0%|line 11"]);
});

inPage("names stay text everywhere", shop, "#by=thread&query=<img src=x>", async (page, text) => {
  assert.equal((await tipAt(page, 0.2, 1)).split("\n")[0], `[${ODD} tid=12]`);
  await page.fill("#query", "");
  await page.getByRole("button", { name: "Methods" }).click();
  assert.ok((await text("detail")).startsWith(ODD));
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.title(), "Main – sampler");
  assert.ok(!readFileSync(shop, "utf8").includes("onerror"));
});

inPage("the theme follows the system until it is switched", shop, "", async (page) => {
  const dark = await colourAt(page, 0.4, 1);
  await press(page, "t");
  assert.ok(dark[1] < 128 && (await colourAt(page, 0.4, 1))[1] > 128);
  assert.notDeepEqual(await colourAt(page, 0.4, 1), await colourAt(page, 0.9, 2));
  assert.match(await page.innerText("#kinds"), /^Compiled\s+Native$/);
}, { colorScheme: "dark" });

inPage("a nonsensical address still gives a page", shop,
  "#view=x&tab=y&zoom=!.z&from=q&to=-1&window=9,2&by=u&method=-4&vm=no&__proto__=1",
  async (page, text) => {
    assert.equal(await text("total"), "CPU time: 0 ns");
    await page.getByText("Clear filters").click();
    await press(page, "2");
    assert.equal(await text("total"), "CPU time: 20.0 s");
  });

writeFileSync(inFolder("cut.jfr"), Buffer.concat([readFileSync(inFolder(known("before"))), Buffer.from("stray bytes")]));
inPage("health, warnings and the command's flags show", convert(".html", "cut.jfr", "--exclude", "*Zip*", "--reverse"), "",
  async (page, text) => {
    assert.match(await text("notes"), /cut\.jfr: damaged from byte/);
    assert.match(await text("subtitle"), /only --exclude \*Zip\*/);
    assert.ok(await page.isChecked("#reverse"));
    await page.getByText("80.0% of CPU time sampled · 0.0% of stacks cut · 3 dropped").click();
    assert.match(await text("health-tab"), /Main, pid 7.*wait 50\.0 ms.*busy +3/s);
  });

inPage("a diff shows what is new and what has vanished", convert(".html", "diff", known("before"), known("after")), "",
  async (page) => {
    assert.match(await tipAt(page, 0.35, 2), /^a\.Shop\.pay\n−20\.0 points \(gone\)/);
    assert.match(await tipAt(page, 0.45, 2), /^a\.Shop\.search\n\+20\.0 points \(new\)/);
    const [gone, added] = [await colourAt(page, 0.39, 2), await colourAt(page, 0.49, 2)];
    assert.ok(gone[2] > gone[0] + 50 && added[0] > added[2] + 50);
    await page.selectOption("#width", "after");
    assert.match(await tipAt(page, 0.35, 2), /^a\.Shop\.search/);
    await page.getByRole("button", { name: "Methods" }).click();
    assert.equal((await table(page, "#table"))[0], "–|20.0%|+20.0|–|20.0%|+20.0|a.Shop.search");
  });

for (const [width, ...inputs] of [[800, "diff", known("before"), known("after")], [420, known("before")]]) {
  inPage(`at ${width} px, methods have room for their names, above the detail`, convert(".html", ...inputs), "#tab=methods",
    async (page) => {
      const [name, list, detail] = await Promise.all(["#table td:last-child", "#table", "#detail"]
        .map((selector) => page.locator(selector).first().boundingBox()));
      assert.ok(name.width >= 150 && name.x + name.width <= width, JSON.stringify(name));
      assert.ok(list.height > 200 && detail.height > 150 && detail.y >= list.y + list.height - 1);
    }, { viewport: { width, height: 700 } });
}

tool("convert", known("before"), "--state", "running", "-o", "running.jfr");
inPage("a diff says which side lacks a view", convert(".html", "diff", "running.jfr", known("after"), "--to", "+5s"), "",
  async (page, text) => {
    assert.match(await text("subtitle"), /; only --to \+5s$/);
    assert.equal(await text("notes"), "");
    await page.getByRole("button", { name: "Wait" }).click();
    assert.match(await text("notes"), /^running\.jfr has no samples in the wait view, so all shows as new/);
  });

const tagged = convert(".html", known("tagged"));

/** The point in a chart of 10 s at that time, and `down` pixels from its top. */
async function chartPoint(page, id, seconds, down) {
  const { x, y, width } = await page.locator(`#${id} canvas`).boundingBox();
  return [x + 200 + (width - 200) * seconds / 10, y + down];
}

async function chartTip(page, ...place) {
  await page.mouse.move(...await chartPoint(page, ...place));
  return page.innerText("#tip");
}

inPage("tags group and filter", tagged, "", async (page, text) => {
  await page.selectOption("#by", "tag");
  assert.match(await tipAt(page, 0.1, 1), /^\[no tag\]\n3\.00 s/);
  assert.match(await tipAt(page, 0.4, 1), /^\[tag=checkout\]\n4\.00 s/);
  await page.selectOption("#tag", "query");
  assert.equal(await text("total"), "CPU time: 2.00 s");
});

inPage("slow scopes and pauses are marked, and a click chooses their time", tagged, "", async (page, text) => {
  const [scopes, pauses] = [70, 87];
  assert.match(await chartTip(page, "timeline", 1, scopes),
    /^checkout: 4\.00 s\non main\ntrace 0af7651916cd43dd8448eb211c80319c, span b7ad6b7169203331\n/);
  assert.match(await chartTip(page, "timeline", 8.05, pauses), /^GC pause: 120 ms\n8 s/);
  assert.match(await chartTip(page, "timeline", 7, pauses), /^All threads/);
  await page.mouse.click(...await chartPoint(page, "timeline", 4.3, scopes));
  assert.deepEqual([await page.inputValue("#from"), await page.inputValue("#to")], ["4", "4.6"]);
  assert.equal(await text("total"), "CPU time: 1.20 s");
});

inPage("counters are plotted in the order chosen, as a rate if they only grow", tagged, "", async (page) => {
  assert.deepEqual(await page.locator("#counter-names option").evaluateAll((all) => all.map(({ value }) => value)),
    ["shop.orders", "shop.queue"]);
  for (const name of ["shop.queue", "shop.orders"]) {
    await page.locator("#counter").pressSequentially(name);
    assert.equal(await page.inputValue("#counter"), name);
    await press(page, "Enter");
  }
  assert.match(await chartTip(page, "plots", 3, 20), /^shop\.queue\n.*\n7$/);
  assert.match(await chartTip(page, "plots", 9, 20), /\n−2$/);
  assert.match(await chartTip(page, "plots", 3, 64), /^shop\.orders\n.*\n100\/s$/);
  assert.match(await chartTip(page, "plots", 7, 64), /\n0\/s$/);
  await page.getByText("Clear counters").click();
  assert.ok(await page.isHidden("#plots"));
});

const real = recordMixedLoad("mixed-load.jfr", "interval=4ms,wait=10ms,calls=Split.*");
inPage("a real recording's shares agree with its collapsed stacks", convert(".html", real), "", async (page, text) => {
  for (const [view, from, to] of [["cpu", 0, 9999], ["wall", 0, 9999], ["wall", 0.2, 0.6]]) {
    const stacks = Object.entries(collapse(real, "--view", view, "--unit", "ns", "--from", `+${from}s`, "--to", `+${to}s`));
    const sum = (part) => stacks.reduce((total, [stack, nanos]) => total + (stack.includes(part) ? nanos : 0), 0);
    for (const query of ["MixedLoad.", "Split.mix", "Thread.run"]) {
      await page.goto(`${page.url().split("#")[0]}#${new URLSearchParams({ view, from, to, query })}`);
      await page.waitForFunction((value) => document.getElementById("query").value === value, query);
      assert.ok(Math.abs(parseFloat((await text("matched")).slice("Matched ".length)) - 100 * sum(query) / sum("")) < 0.3, query);
    }
  }
});

inPage("the method table has the exact counts", convert(".html", real), "#tab=methods&sort=backedges", async (page) => {
  const [mix] = JSON.parse(tool("calls", real, "--json"));
  const cells = await page.locator("#table tbody tr").first().locator("td").allInnerTexts();
  const [entries, backedges, loops] = cells.slice(4, 7).map((cell) => Number(cell.replaceAll(",", "")));
  assert.deepEqual([cells.at(-1), entries, backedges], ["Split.mix", mix.entries, mix.backedges]);
  assert.equal(loops, Math.round(mix.backedges / mix.entries));
  assert.match(cells[7], /^[\d.]+ [µmu]?s$/);
});

inPage("other profilers' allocations and locks are views", convert(".html", known("foreign")), "", async (page, text) => {
  assert.equal(await text("total"), "CPU time: 260 ms");
  await page.getByRole("button", { name: "Alloc" }).click();
  assert.equal(await text("total"), "Allocated: 7 B");
});

const stacks = inFolder("stacks.folded");
writeFileSync(stacks, "\ufeffmain;a/Shop.pay_[j] 30\r\n\r\nmain;a/Shop.list_[i] 10\r\n");

inPage("collapsed stacks are counts, with no timeline", convert(".html", stacks), "#query=Shop.pay", async (page, text) => {
  assert.match(await text("total"), /^Samples: 40\b/);
  assert.match(await text("matched"), /^Matched 75/);
  assert.equal(await text("subtitle"), "");
  assert.ok(await page.isHidden("#when"));
});

inPage("pprof keeps its time", convert(".html", convert(".pb.gz", known("tagged"))), "", async (page, text) => {
  assert.equal(await text("total"), "CPU time: 12.0 s");
  assert.ok(await page.isHidden("#when"));
});
