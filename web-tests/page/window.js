/** The page as a whole: its theme, small windows, odd names and addresses, and damage. */
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { inPage } from "../browser.js";
import { convert, inFolder, known, ODD } from "../harness.js";

const shop = convert(".html", known("before"));

inPage("names stay text everywhere", shop, "#by=thread&query=<img src=x>", async (visit, page) => {
  assert.equal((await visit.frameTip(0.2, 1)).split("\n")[0], `[${ODD} tid=12]`);
  assert.ok((await visit.choices("thread")).includes(`${ODD} tid=12|50.0%`));
  await page.fill("#query", "");
  await visit.click("Methods");
  assert.ok((await visit.text("detail")).startsWith(ODD));
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.title(), "Main – sampler");
  assert.ok(!readFileSync(shop, "utf8").includes("onerror"));
});

inPage("the theme follows the system until it is switched, and then stays", shop, "", async (visit) => {
  const dark = await visit.frameColour(0.4, 1);
  await visit.press("t");
  await visit.open(shop);
  const light = await visit.frameColour(0.4, 1);
  await visit.press("t");
  assert.ok(dark[1] < 128 && light[1] > 128, `${dark} and ${light}`);
  assert.notDeepEqual(await visit.frameColour(0.4, 1), await visit.frameColour(0.9, 2));
  assert.match(await visit.text("kinds"), /^Compiled\s+Native$/);
});

inPage("a nonsensical address still gives a page", shop,
  "#view=x&tab=y&zoom=!.z&from=q&to=-1&window=9,2&by=u&method=-4&vm=no&sort=-&trace=0&plot=,&__proto__=1",
  async (visit) => {
    assert.equal(await visit.text("total"), "CPU time: 0 ns");
    await visit.press("/", "Enter");
    assert.equal(await visit.focused(), "flame");
    await visit.click("Clear filters");
    await visit.press("2");
    assert.equal(await visit.text("total"), "CPU time: 20.0 s");
  });

inPage("a page that is cut short says so, wherever the cut is", "", "", async (visit, page, faults) => {
  const whole = readFileSync(shop, "utf8");
  for (const place of ['<div id="tip"', ":root", '"viewer/flame.js"', 'id="numbers"', 'id="description"']) {
    writeFileSync(inFolder("cut.html"), whole.slice(0, whole.indexOf(place) + 40));
    await visit.load(inFolder("cut.html"));
    assert.match(await page.innerText("body"), /^This page's data cannot be read\s+The file is cut short[^\n]*$/, place);
  }
  writeFileSync(inFolder("damaged.html"), whole.replace(/(?<=id="numbers">.{20}).{8}/, ""));
  await visit.load(inFolder("damaged.html"));
  await page.getByText("The file is damaged").waitFor();
  await visit.open(shop);
  faults.length = 0; // The browser reports the damage too.
});

for (const [width, ...inputs] of [[800, "diff", known("before"), known("after")], [420, known("before")]]) {
  inPage(`at ${width} px, methods have room for their names, above the detail`, convert(".html", ...inputs), "#tab=methods",
    async (visit) => {
      const [name, list, detail] = await Promise.all(["#table td:last-child", "#table", "#detail"].map((one) => visit.box(one)));
      assert.ok(name.width >= 150 && name.x + name.width <= width, JSON.stringify(name));
      assert.ok(list.height > 200 && detail.height > 150 && detail.y >= list.y + list.height - 1);
    }, { width, height: 700 });
}
