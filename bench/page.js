/** Opens a page so many times, and prints how many milliseconds each action took until the next frame. */
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** Runs in the page, before its own code. */
function addClock() {
  const nextFrame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  window.opened = new Promise((resolve) => new MutationObserver(resolve)
    .observe(document, { subtree: true, attributeFilter: ["data-ready"] })).then(nextFrame).then(() => performance.now());
  window.timed = async (act) => {
    const start = performance.now();
    act();
    await nextFrame();
    return performance.now() - start;
  };
}

/** Runs in the page. */
async function use() {
  const { opened, timed } = window;
  const times = { open: await opened, zoom: 0 };
  const press = (key) => document.getElementById("flame").dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  for (let step = 0; step < 3; step++) {
    for (let row = 0; row < 4; row++) await timed(() => press("ArrowDown"));
    times.zoom = Math.max(times.zoom, await timed(() => press("Enter")));
  }
  await timed(() => press("Escape"));
  const from = document.getElementById("from");
  times.range = await timed(() => Object.assign(from, { value: 1 }).dispatchEvent(new Event("change")));
  times.reverse = await timed(() => press("r"));
  return times;
}

const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const rounds = [];
while (rounds.length < Number(process.argv[3])) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 800 }, offline: true });
  await page.addInitScript(addClock);
  await page.waitForTimeout(1000); // The browser is still busy with the new window.
  await page.goto(pathToFileURL(process.argv[2]).href);
  rounds.push(await page.evaluate(use));
  await page.close();
}
await browser.close();
for (const name of Object.keys(rounds[0])) {
  console.log(`${name}=${Math.round(rounds.map((times) => times[name]).sort((a, b) => a - b)[rounds.length >> 1])}`);
}
