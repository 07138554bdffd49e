/** The page's heading, its warnings, and the Health tab. */
import { byId, make } from "viewer/dom.js";
import { count, share, time } from "viewer/humanize.js";

/** @typedef {import("viewer/data.js").Description} Description */

/** @param {string} text */
function sentences(text) {
  return [...new Set(text.split("\n"))].filter(Boolean).map((line) => make("p", {}, line.replace(/^(the|no|an\w*) /, (word) =>
    word[0].toUpperCase() + word.slice(1))));
}

/** @param {import("viewer/data.js").Overview} overview */
function summarize({ health }) {
  if (!health.samples) return "";
  const sum = (/** @type {RegExp} */ pattern) =>
    Object.entries(health).reduce((total, [name, value]) => total + (pattern.test(name) ? value : 0), 0);
  return [`${share(health.sampledTime, health.processTime)} of CPU time sampled`,
    `${share(sum(/^(incomplete|truncated)/), health.samples)} of stacks cut`,
    `${count(sum(/^dropped/))} dropped`].join(" · ");
}

/** @param {Description} about */
function subtitle(about) {
  const scales = { share: "as shares of each total", duration: "per second recorded", none: "as they are" };
  if (about.diff) return `${about.diff.before} → ${about.diff.after}, ${scales[about.diff.normalize]}`;
  return about.startText && `${time((about.ticks - 1) * about.tickNanos)} from ${about.startText}`;
}

/**
 * What was recorded and its health: of one side of a diff, or else of everything.
 * @param {Description} about
 * @param {import("viewer/data.js").Overview} overview
 * @param {boolean} isFirst
 */
function side({ diff, jvms }, overview, isFirst) {
  const title = !diff ? "Recorded" : isFirst ? `Before: ${diff.before}` : `After: ${diff.after}`;
  const own = jvms.filter(({ isBefore }) => !diff || isBefore === isFirst).map(({ name, pid, version, recordedNanos }) =>
    [name, pid && `pid ${pid}`, version, recordedNanos && `recorded for ${time(recordedNanos)}`].filter(Boolean).join(", "));
  return make("section", { ariaLabel: title },
    make("h2", {}, title), ...own.map((line) => make("p", {}, line)), make("pre", {}, overview.settings),
    make("h2", {}, "Health of the whole recording, whatever the filters"),
    make("p", {}, overview.healthText ? summarize(overview) : "Only sampler's agent records its health."),
    make("pre", {}, overview.healthText));
}

/** @param {Description} about */
export function showHealth(about) {
  const names = [...new Set(about.jvms.map(({ name }) => name))];
  const title = names.slice(0, 3).join(", ") + (names.length > 3 ? ` and ${names.length - 3} more` : "");
  document.title = `${title} – sampler`;
  byId("title").textContent = title;
  byId("subtitle").textContent = [subtitle(about), about.selected && `only ${about.selected}`].filter(Boolean).join("; ");
  byId("trust").textContent = about.diff ? "" : summarize(about.overviews[0]);

  const warnings = sentences(about.notes + about.views.map(({ notes }) => notes).join(""));
  byId("health-tab").replaceChildren(
    make("h2", {}, "Warnings"), ...warnings.length ? warnings : [make("p", {}, "None")],
    make("div", { className: "sides" }, ...about.overviews.map((overview, index) => side(about, overview, index === 0))),
    make("p", { className: "quiet" }, `Made by sampler ${about.version}`));
}

/**
 * @param {Description} about
 * @param {import("viewer/data.js").View} view
 */
export function showNotes(about, view) {
  byId("notes").replaceChildren(...sentences(about.notes + view.notes));
}
