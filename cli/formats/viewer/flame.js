/** The flame graph, with the root at the top. */
import { compare, describeChange } from "viewer/change.js";
import { KINDS } from "viewer/data.js";
import { byId, hideTip, showLegend, showTip } from "viewer/dom.js";
import { quantity, share } from "viewer/humanize.js";
import { shortMethod } from "viewer/names.js";
import { isMatch } from "viewer/search.js";
import { IDLE } from "viewer/selection.js";
import { memoize } from "viewer/state.js";
import { Surface } from "viewer/surface.js";

/**
 * @typedef {import("viewer/tree.js").Branch} Branch
 * @typedef {{branch: Branch, x: number, width: number}} Box
 * @typedef {{root: Branch, selection: import("viewer/selection.js").Selection,
 *   matches: import("viewer/search.js").Matches}} Scene
 */

const ROW = 18;
/** Rows that are laid out below those in sight, so that there is something to scroll to. */
const ROWS_AHEAD = 12;
/** When the graph scrolls to the frame that is zoomed in on, this many of its callers stay in sight. */
const CALLERS_SHOWN = 3;
const MIN_WIDTH = 0.7;
/** In a diff, a change of this many points has the full colour. */
const LARGE_CHANGE = 20;

export class Flame {
  /** @type {Box[][]} */
  rows = [];
  /** @type {Scene | undefined} */
  scene;
  /** @type {Branch | undefined} The branch that is selected with the keyboard. */
  cursor;
  /** @type {import("viewer/state.js").Memo<void>} */
  whenSubjectChanges = memoize();
  /** @type {Branch | undefined} The branch that the user has just zoomed in on, and so has in sight. */
  picked;

  /**
   * @param {import("viewer/data.js").Data} data
   * @param {import("viewer/state.js").Store} store
   */
  constructor(data, store) {
    this.store = store;
    this.isDiff = data.about.diff !== undefined;
    this.surface = new Surface("flame", () => this.draw());
    const { canvas, element } = this.surface;
    canvas.addEventListener("mousemove", (event) => showTip(event, this.describe(this.boxAt(event)?.branch).join("\n")));
    canvas.addEventListener("click", (event) => this.zoom(this.boxAt(event)?.branch));
    canvas.addEventListener("contextmenu", (event) => {
      if (this.inspect(this.boxAt(event)?.branch)) event.preventDefault();
      hideTip();
    });
    element.addEventListener("keyup", (event) => {
      if (event.key !== "Tab") return;
      this.cursor ??= this.scene?.root.follow(store.state.zoom); // Shows where the focus has gone.
      this.draw();
    });
    element.addEventListener("keydown", (event) => this.onKey(event));
    const present = new Set(data.frames.kind);
    showLegend("kinds", this.isDiff
      ? [["grew", "Grew, or new"], ["same", "Within sampling error"], ["shrank", "Shrank, or gone"]]
      : KINDS.filter((_, kind) => present.has(kind)));
  }

  /** @param {Scene} scene */
  show(scene) {
    const { by, reverse, lines, zoom } = this.store.state;
    if (scene.root !== this.scene?.root) this.cursor = undefined;
    this.scene = scene;
    this.draw();
    this.whenSubjectChanges([scene.selection.filtered, by, reverse, lines, zoom], () => this.scrollTo(scene.root.follow(zoom)));
  }

  /** @param {Branch} top The branch that is zoomed in on. */
  scrollTo(top) {
    const { surface } = this;
    const rowsBelow = (surface.top + surface.height) / ROW - top.depth - 1;
    const staysPut = top === this.picked && top.parent && rowsBelow > CALLERS_SHOWN;
    this.picked = undefined;
    this.cursor = top.parent && top;
    if (!staysPut) surface.element.scrollTop = Math.max(top.depth - CALLERS_SHOWN, 0) * ROW;
    this.draw();
  }

  /** @param {Branch} branch */
  size({ before, after }) {
    const { width } = this.store.state;
    return width === "before" && this.isDiff ? before : width === "after" ? after : before + after;
  }

  /** @param {Branch} top */
  layOut(top) {
    const { width, height } = this.surface;
    const deepest = Math.max((this.surface.top + height) / ROW, top.depth) + ROWS_AHEAD;
    const scale = width / this.size(top);
    this.rows = [];
    for (let branch = /** @type {Branch | undefined} */ (top); branch; branch = branch.parent) {
      this.rows[branch.depth] = [{ branch, x: 0, width }];
    }
    for (let row = this.rows[top.depth]; row.length && this.rows.length <= deepest;) {
      row = row.flatMap((box) => {
        let x = box.x;
        return box.branch.children.flatMap((branch) => {
          const child = { branch, x, width: this.size(branch) * scale };
          x += child.width;
          return child.width >= MIN_WIDTH ? child : [];
        });
      });
      if (row.length) this.rows.push(row);
    }
  }

  /**
   * @param {Box} box
   * @param {Scene} scene
   * @param {boolean} isAbove The box is a caller of the frame that is zoomed in on.
   */
  paint({ branch, x, width }, { selection, matches }, isAbove) {
    const { surface } = this;
    const y = branch.depth * ROW - surface.top;
    const box = [x, y, Math.max(width - 1, MIN_WIDTH), ROW - 1];
    const opacity = isAbove || matches.isOn ? 0.45 : 1;
    if (isMatch(matches, branch)) {
      surface.fill("match", box);
    } else if (this.isDiff) {
      const { points, isSignificant } = compare(selection, branch.before, branch.after);
      const depth = Math.min(0.15 + 0.85 * Math.sqrt(Math.abs(points) / LARGE_CHANGE), 1);
      surface.fill("same", box, opacity);
      if (isSignificant) surface.fill(points > 0 ? "grew" : "shrank", box, opacity * depth);
    } else {
      surface.fill(KINDS[branch.kinds.indexOf(Math.max(...branch.kinds))][0], box, opacity);
    }
    if (width > 24) {
      const fits = surface.measure(branch.label) <= width - 8;
      const text = fits || branch.method < 0 ? branch.label : shortMethod(branch.label);
      surface.write("on-frame", text, x + 4, y + ROW / 2, width - 8);
    }
    if (branch === this.cursor) {
      surface.use("ink");
      surface.context.lineWidth = 2;
      surface.context.strokeRect(x + 1, y + 1, Math.max(width - 3, 1), ROW - 3);
    }
  }

  draw() {
    const { scene, surface } = this;
    if (!scene || !surface.begin()) return;
    byId("status").textContent = this.describe(this.cursor).join(" · ");
    const top = scene.root.follow(this.store.state.zoom);
    if (!this.size(top)) {
      this.rows = [];
      surface.extend(0);
      const isIdle = scene.selection.filtered.missed.some((bits, row) => bits === IDLE && scene.selection.inRange[row] > 0);
      const remedy = isIdle ? "These threads were idle; tick “Show idle” to see them."
        : "Clear a filter, widen the range or choose another view.";
      surface.write("quiet", `No samples match. ${remedy}`, 0, ROW);
      return;
    }
    this.layOut(top);
    surface.extend(Math.max(this.rows.length * ROW, (top.depth - CALLERS_SHOWN) * ROW + surface.height));
    const first = Math.floor(surface.top / ROW);
    for (const row of this.rows.slice(first, first + Math.ceil(surface.height / ROW) + 1)) {
      for (const box of row) this.paint(box, scene, box.branch.depth < top.depth);
    }
  }

  /** @param {MouseEvent} event */
  boxAt({ offsetX, offsetY }) {
    return this.rows[Math.floor((offsetY + this.surface.top) / ROW)]
      ?.find(({ x, width }) => offsetX >= x && offsetX < x + width);
  }

  /** @param {Branch | undefined} branch */
  describe(branch) {
    if (!branch || !this.scene) return [];
    const { view, totals, scale } = this.scene.selection;
    if (this.isDiff) {
      return [branch.label, describeChange(this.scene.selection, branch.before, branch.after),
        `Before: ${quantity(view, branch.before / scale)}, ${share(branch.before, totals.before)}`,
        `After: ${quantity(view, branch.after)}, ${share(branch.after, totals.after)}`];
    }
    const lines = [branch.label, `${quantity(view, branch.after)}, ${share(branch.after, totals.after)}`];
    if (branch.method < 0) return lines;
    const self = branch.after - branch.children.reduce((sum, child) => sum + child.after, 0);
    if (self > branch.after * 1e-9 && !this.store.state.reverse) {
      lines.push(`Self: ${quantity(view, self)}, ${share(self, totals.after)}`);
    }
    const kinds = KINDS.flatMap(([, name], kind) =>
      branch.kinds[kind] ? [[name, share(branch.kinds[kind], branch.after)]] : []);
    return [...lines, kinds.length > 1 ? kinds.map((pair) => pair.join(" ")).join(", ") : kinds[0][0]];
  }

  /** @param {Branch | undefined} branch */
  zoom(branch) {
    if (!branch) return;
    this.cursor = this.picked = branch;
    this.store.set({ zoom: branch.path });
  }

  /**
   * Returns whether the branch is a method.
   * @param {Branch | undefined} branch
   */
  inspect(branch) {
    if (!branch || branch.method < 0) return false;
    this.store.set({ tab: "methods", method: String(branch.method) });
    return true;
  }

  /**
   * @param {Branch} from
   * @param {string} key
   */
  neighbour(from, key) {
    const row = this.rows[from.depth] ?? [];
    const index = row.findIndex(({ branch }) => branch === from);
    if (key === "ArrowUp") return from.parent;
    if (key !== "ArrowDown") return row[index + (key === "ArrowLeft" ? -1 : 1)]?.branch;
    return this.rows[from.depth + 1]?.filter(({ branch }) => branch.parent === from)
      .sort((a, b) => b.width - a.width)[0]?.branch;
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { key } = event;
    if (!this.scene || event.altKey || event.ctrlKey || event.metaKey) return;
    const from = this.cursor ?? this.scene.root.follow(this.store.state.zoom);
    if (key === "Enter") this.zoom(from);
    else if (key === "m") this.inspect(from);
    if (!key.startsWith("Arrow")) return;
    event.preventDefault();
    this.cursor = this.neighbour(from, key) ?? from;
    const { element, height, top } = this.surface;
    const y = this.cursor.depth * ROW;
    element.scrollTop = Math.max(Math.min(top, y - ROW), y + 2 * ROW - height);
    this.draw();
  }
}
