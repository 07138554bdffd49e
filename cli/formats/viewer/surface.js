/** A canvas that fills a scrolling element, so that only what is in sight has to be drawn. */
import { byId, hideTip, make } from "viewer/dom.js";

export class Surface {
  width = 0;
  height = 0;
  canvas = make("canvas");
  spacer = make("div");
  context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
  /** @type {Map<string, string>} */
  colours = new Map();

  /**
   * @param {string} id
   * @param {() => void} draw Called after a scroll or a change of size.
   */
  constructor(id, draw) {
    this.element = byId(id);
    this.element.append(this.canvas, this.spacer);
    this.element.addEventListener("scroll", draw);
    this.canvas.addEventListener("mouseleave", hideTip);
    new ResizeObserver(() => {
      if (this.element.clientWidth !== this.width || this.element.clientHeight !== this.height) draw();
    }).observe(this.element);
  }

  get top() {
    return this.element.scrollTop;
  }

  /** Clears the canvas. Returns false if it is hidden. */
  begin() {
    const { canvas, element, context } = this;
    this.width = element.clientWidth;
    this.height = element.clientHeight;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    canvas.style.width = `${this.width}px`;
    canvas.style.height = `${this.height}px`;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "12px system-ui, sans-serif";
    context.textBaseline = "middle";
    this.colours.clear();
    return this.width > 0 && this.height > 0;
  }

  /** @param {number} height The height of the whole content, which can be scrolled. */
  extend(height) {
    this.spacer.style.height = `${Math.max(0, height - this.height)}px`;
  }

  /** @param {string} name The name of a colour in style.css. */
  use(name) {
    const colour = this.colours.get(name) ?? getComputedStyle(this.element).getPropertyValue(`--${name}`);
    this.colours.set(name, colour);
    this.context.fillStyle = this.context.strokeStyle = colour;
  }

  /**
   * @param {string} colour
   * @param {number[]} box Its left, top, width and height.
   * @param {number} opacity
   */
  fill(colour, [x, y, width, height], opacity = 1) {
    this.use(colour);
    this.context.globalAlpha = opacity;
    this.context.fillRect(x, y, width, height);
    this.context.globalAlpha = 1;
  }

  /** @param {string} text */
  measure(text) {
    return this.context.measureText(text).width;
  }

  /**
   * Writes as much of the text as fits.
   * @param {string} colour
   * @param {string} text
   * @param {number} x
   * @param {number} y
   * @param {number} room
   */
  write(colour, text, x, y, room = Infinity) {
    const width = this.measure(text);
    const kept = Math.floor(text.length * room / width) - 2;
    this.use(colour);
    if (width <= room) this.context.fillText(text, x, y);
    else if (kept > 1) this.context.fillText(`${text.slice(0, kept)}…`, x, y, room);
  }
}
