/** The findings, in a panel beside the rest. They are of the whole recording, whatever is chosen. */
import { byId, link, make } from "viewer/dom.js";
import { NO_FILTERS } from "viewer/filters.js";

/** @typedef {import("viewer/data.js").Finding} Finding */

export class Findings {
  /**
   * @param {import("viewer/data.js").Data} data
   * @param {import("viewer/state.js").Store} store
   * @param {import("viewer/sites.js").Sites} sites
   */
  constructor(data, store, sites) {
    this.data = data;
    this.store = store;
    this.sites = sites;
    const { findings, findingsObstacle } = data.about;
    this.all = findings ?? [];
    this.items = this.all.map((finding, index) => this.item(finding, index));
    byId("findings").append(make("h2", {}, "Findings ", make("span", { className: "quiet" }, "in the whole recording")),
      make("ol", {}, ...this.items));
    Object.assign(byId("show-findings"), {
      hidden: !findings,
      onclick: () => store.set({ findings: store.state.findings ? "" : "hide" }),
    }, this.all.length ? { textContent: `Findings (${this.all.length})` }
      : { textContent: "No findings", disabled: true, title: findingsObstacle ?? "Nothing in these samples stands out" });
  }

  /**
   * The view to show the finding in: its own if that was recorded, or else the first that has its site.
   * @param {Finding} finding
   */
  viewOf({ view: name, siteNumber }) {
    const { about: { views }, rows } = this.data;
    const own = views.filter((view) => view.name === name);
    const activities = rows.site.reduce((mask, site, row) => site === siteNumber ? mask | 1 << rows.activity[row] : mask, 0);
    return siteNumber < 0 ? own[0] : [...own, ...views].find((view) => view.activities & activities);
  }

  /**
   * @param {Finding} finding
   * @param {string} view
   */
  linkTo({ siteNumber }, view) {
    const changes = { ...NO_FILTERS, window: "", reverse: "", by: "", view };
    return siteNumber < 0
      ? link(`Show the ${view} view`, () => this.store.set({ ...changes, query: "", zoom: "", tab: "flame" }))
      : link("Show it in the flame graph", () => this.sites.reveal(siteNumber, changes));
  }

  /**
   * @param {Finding} finding
   * @param {number} index
   */
  item(finding, index) {
    const view = this.viewOf(finding);
    // Each word is a box, so that no line breaks after the dashes of a flag.
    const words = finding.command.split(/( )/).map((word) => word === " " ? word : make("span", {}, word));
    return make("li", {},
      make("p", {}, make("strong", {}, `${index + 1}. `), finding.text),
      ...finding.path.length > 1 ? [make("p", { className: "quiet" }, `via ${finding.pathText}`)] : [],
      make("code", {}, ...words),
      ...view ? [this.linkTo(finding, view.name)] : []);
  }

  show() {
    const { findings, site } = this.store.state;
    byId("findings").hidden = findings !== "" || this.all.length === 0;
    byId("show-findings").ariaPressed = String(!byId("findings").hidden);
    this.all.forEach(({ siteNumber }, i) => this.items[i].ariaCurrent = String(this.data.sites[siteNumber]?.label === site));
  }
}
