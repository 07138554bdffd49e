/** The page's heading, its warnings, and the Health tab. */
import { byId, make } from "viewer/dom.js";
import { count, share, time } from "viewer/humanize.js";

/** @typedef {import("viewer/data.js").Description} Description */

/** @param {string} text */
function sentences(text) {
  return text.split("\n").filter(Boolean).map((line) => make("p", {}, line.replace(/^(the|no|an\w*) /, (word) =>
    word[0].toUpperCase() + word.slice(1))));
}

/** @param {Description} about */
function summarize({ health }) {
  if (!health.samples) return "";
  const sum = (/** @type {RegExp} */ pattern) =>
    Object.entries(health).reduce((total, [name, value]) => total + (pattern.test(name) ? value : 0), 0);
  return [`${share(health.sampledTime, health.processTime)} of CPU time sampled`,
    `${share(sum(/^(incomplete|truncated)/), health.samples)} of stacks cut`,
    `${count(sum(/^dropped/))} dropped`].join(" · ");
}

/** @param {Description} about */
export function showHealth(about) {
  const names = [...new Set(about.jvms.map(({ name }) => name))];
  const title = names.slice(0, 3).join(", ") + (names.length > 3 ? ` and ${names.length - 3} more` : "");
  document.title = `${title} – sampler`;
  byId("title").textContent = title;
  const scales = { share: "as shares of each total", duration: "per second recorded", none: "as they are" };
  byId("subtitle").textContent = about.diff
    ? `${about.diff.before} → ${about.diff.after}, ${scales[/** @type {"share"} */ (about.diff.normalize)]}`
    : about.startText && `${time((about.ticks - 1) * about.tickNanos)} from ${about.startText}`;
  if (about.selected) byId("subtitle").append(`${about.diff || about.startText ? "; " : ""}only ${about.selected}`);
  byId("trust").textContent = summarize(about);

  const jvms = about.jvms.map(({ name, pid, version, recordedNanos, isBefore }) => make("p", {},
    about.diff ? isBefore ? "Before: " : "After: " : "",
    [name, pid && `pid ${pid}`, version, recordedNanos && `recorded for ${time(recordedNanos)}`]
      .filter(Boolean).join(", ")));
  const warnings = sentences(about.notes + [...new Set(about.views.map(({ notes }) => notes))].join(""));
  byId("health-tab").replaceChildren(
    make("h2", {}, "Recorded"), ...jvms, make("pre", {}, about.settings),
    make("h2", {}, "Warnings"), ...warnings.length ? warnings : [make("p", {}, "None")],
    make("h2", {}, "Health of the whole recording, whatever the filters"),
    about.healthText ? make("pre", {}, about.healthText) : make("p", {}, "Only sampler's agent records its health."),
    make("h2", { className: "quiet" }, `Made by sampler ${about.version}`));
}

/**
 * @param {Description} about
 * @param {import("viewer/data.js").View} view
 */
export function showNotes(about, view) {
  byId("notes").replaceChildren(...sentences(about.notes + view.notes));
}
