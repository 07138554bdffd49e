/** Runs each test of the page in Chromium and in Firefox, and uses the page as a person would. */
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";
import { run } from "./harness.js";

const LAPTOP = { width: 1366, height: 680 };

const find = (...programs) => run("sh", "-c", programs.map((program) => `command -v ${program}`).join(" || ")).trim();

/**
 * Playwright's own protocol needs its patched Firefox. This channel drives a stock one, by WebDriver BiDi; but 1.66 does so
 * with a command that Firefox ESR lacks, so package.json pins the version. Both browsers are told that the system is dark.
 */
const LAUNCHERS = {
  Chromium: () => chromium.launch({
    executablePath: process.env.CHROMIUM ?? find("chromium"), args: ["--disable-gpu", "--disable-quic"],
  }),
  Firefox: () => firefox.launch({
    executablePath: process.env.FIREFOX ?? find("firefox-esr", "firefox"), channel: "moz-firefox",
    firefoxUserPrefs: { "layout.css.prefers-color-scheme.content-override": 0 },
  }),
};

export function launch(name) {
  return LAUNCHERS[name]();
}

/** A browser's one tab, which the tests share, since a new one takes longer than most tests. */
const tabs = new Map();
const browsers = [];
after(() => Promise.all(browsers.map((browser) => browser.close())));

/** `faults` gets each error of the page, and each request for anything but a file. */
async function openTab(name) {
  const browser = await launch(name);
  browsers.push(browser);
  const page = await browser.newPage({ viewport: LAPTOP, colorScheme: "dark", timezoneId: "Asia/Tokyo" });
  const faults = [];
  page.setDefaultTimeout(10000);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => /^(data|blob|about):|^file:.*\.html/.test(request.url()) || faults.push(request.url()));
  return { page, faults };
}

/** What the tests do with a page, and read from it. */
class Visit {
  constructor(page) {
    this.page = page;
  }

  /** Loads the file afresh. */
  async load(path, hash = "") {
    await this.page.goto("about:blank");
    await this.page.goto(pathToFileURL(path).href + hash);
  }

  async open(path, hash) {
    await this.load(path, hash);
    await this.page.waitForSelector("body[data-ready]", { state: "attached" });
  }

  /** Changes the address within the page, or goes back. */
  go(hash) {
    return this.page.evaluate((to) => new Promise((resolve) => {
      addEventListener("hashchange", () => resolve(), { once: true });
      if (to === undefined) history.back();
      else location.hash = to;
    }), hash);
  }

  back() {
    return this.go(undefined);
  }

  /** page.url() can lag behind the page. */
  address() {
    return this.page.evaluate(() => location.hash);
  }

  text(id) {
    return this.page.innerText(`#${id}`);
  }

  texts(selector) {
    return this.page.locator(selector).allTextContents();
  }

  click(name) {
    return this.page.getByRole("button", { name, exact: true }).click();
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** The id of the element that has the focus, or for a row its last cell. */
  focused() {
    return this.page.evaluate(() => document.activeElement.id || document.activeElement.lastElementChild?.textContent);
  }

  box(selector) {
    return this.page.locator(selector).first().evaluate((element) => element.getBoundingClientRect().toJSON());
  }

  /** Each row as its cells' texts, joined by '|'. */
  table(selector) {
    return this.page.locator(`${selector} tbody tr`).evaluateAll((rows) =>
      rows.map((row) => [...row.cells].map((cell) => cell.textContent).join("|")));
  }

  /** Types into a picker, and returns its choices in the same way. */
  async choices(id, text) {
    await this.page.click(`#${id}`);
    if (text) await this.page.fill(`#${id}`, text);
    return this.page.locator(`#${id}-choices [role=option]`).evaluateAll((options) =>
      options.map((option) => [...option.children].map((part) => part.textContent).join("|")));
  }

  async pick(id, text) {
    await this.choices(id, text);
    await this.press("Enter", "Escape");
  }

  async tipAt([x, y]) {
    await this.page.mouse.move(x, y);
    return this.page.evaluate(() => document.getElementById("tip").textContent);
  }

  /** `x` is a share of the flame graph's width, and `row` counts from the first in sight. */
  async framePoint(x, row) {
    const box = await this.box("#flame canvas");
    return [Math.round(box.x + x * box.width), Math.round(box.y + 18 * row + 9)];
  }

  async frameTip(x, row) {
    return this.tipAt(await this.framePoint(x, row));
  }

  /** The red, green and blue of the flame graph there, above any text. */
  frameColour(x, row) {
    return this.page.locator("#flame canvas").evaluate((canvas, [share, y]) =>
      [...canvas.getContext("2d").getImageData(share * canvas.width, y, 1, 1).data.slice(0, 3)], [x, 18 * row + 2]);
  }

  /** The point in the timeline or the plots at that share of the time, and `down` pixels from the top. */
  async chartPoint(id, share, down) {
    const { x, y, width } = await this.box(`#${id} canvas`);
    return [Math.round(x + 200 + (width - 200) * share), Math.round(y + down)];
  }

  async chartTip(...place) {
    return this.tipAt(await this.chartPoint(...place));
  }

  async drag(from, to) {
    await this.page.mouse.move(...from);
    await this.page.mouse.down();
    await this.page.mouse.move(...to, { steps: 3 });
    await this.page.mouse.up();
  }

  /** The texts that a canvas gets when it is next drawn. */
  written(id) {
    return this.page.locator(`#${id}`).evaluate((element) => {
      const context = element.querySelector("canvas").getContext("2d");
      const texts = [];
      context.fillText = (text) => texts.push(text);
      element.dispatchEvent(new Event("scroll"));
      delete context.fillText;
      return texts;
    });
  }
}

/**
 * Defines a test for each browser. It also checks that the page had no error, and made no network request.
 * Without a path, the test loads a page itself.
 */
export function inPage(name, path, hash, use, viewport = LAPTOP) {
  for (const browser of Object.keys(LAUNCHERS)) {
    test(`${browser}: ${name}`, async () => {
      if (!tabs.has(browser)) tabs.set(browser, openTab(browser));
      const { page, faults } = await tabs.get(browser);
      const visit = new Visit(page);
      faults.length = 0;
      if (page.viewportSize().width !== viewport.width || page.viewportSize().height !== viewport.height) {
        await page.setViewportSize(viewport);
      }
      if (path) await visit.open(path, hash);
      await use(visit, page, faults);
      assert.deepEqual(faults, []);
    });
  }
}
