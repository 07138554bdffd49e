/** A text field with a list of choices under it, which typing narrows. It suits lists that are too long for a select. */
import { field, make } from "viewer/dom.js";
import { count } from "viewer/humanize.js";

/** @typedef {{label: string, note: string, choose: () => void}} Choice */

const MOST_SHOWN = 100;

export class Picker {
  /** @type {Choice[]} */
  choices = [];
  active = 0;
  /** What the field shows while the list is closed. */
  value = "";

  /**
   * @param {string} id The id of the field.
   * @param {string} noun What a choice is.
   * @param {(text: string) => Choice[]} find The choices for what has been typed, best first.
   */
  constructor(id, noun, find) {
    this.noun = noun;
    this.find = find;
    const input = this.input = field(id);
    this.list = make("div", { id: `${id}-choices`, className: "choices", role: "listbox", tabIndex: -1, hidden: true });
    input.after(this.list);
    Object.assign(input, { role: "combobox", ariaExpanded: "false", autocomplete: "off", spellcheck: false });
    input.setAttribute("aria-controls", this.list.id);
    input.onclick = () => this.list.hidden && this.open();
    input.oninput = () => this.narrow(input.value);
    input.onblur = () => this.close();
    input.onkeydown = (event) => this.onKey(event);
    this.list.onmousedown = (event) => event.preventDefault(); // The field keeps the focus.
    this.list.onclick = (event) => event.preventDefault(); // The label around both would open the list again.
  }

  /** @param {string} value */
  show(value) {
    this.value = value;
    this.input.title = value;
    this.input.classList.toggle("set", value !== "");
    if (this.list.hidden) this.input.value = value;
  }

  open() {
    this.input.select();
    this.narrow("");
  }

  close() {
    this.list.hidden = true;
    this.input.ariaExpanded = "false";
    this.input.removeAttribute("aria-activedescendant");
    this.input.value = this.value;
  }

  /** @param {string} text */
  narrow(text) {
    const all = this.find(text.trim());
    this.choices = all.slice(0, MOST_SHOWN);
    const rest = all.length === 0 ? `No ${this.noun} matches “${text}”`
      : all.length > MOST_SHOWN ? `${count(all.length - MOST_SHOWN)} more; type a part of a name to find them` : "";
    this.list.replaceChildren(...this.choices.map((choice, index) =>
      make("div", { id: `${this.list.id}-${index}`, role: "option", onclick: () => this.choose(choice) },
        make("span", {}, choice.label), make("span", { className: "quiet" }, choice.note))),
    make("p", { className: "quiet", hidden: !rest }, rest));
    this.list.hidden = false;
    this.input.ariaExpanded = "true";
    this.activate(0);
  }

  /** @param {number} index */
  activate(index) {
    this.active = Math.max(Math.min(index, this.choices.length - 1), 0);
    const options = this.list.querySelectorAll("[role=option]");
    options.forEach((option, i) => option.ariaSelected = String(i === this.active));
    options[this.active]?.scrollIntoView({ block: "nearest" });
    this.input.setAttribute("aria-activedescendant", options[this.active]?.id ?? "");
  }

  /** @param {Choice} choice */
  choose(choice) {
    this.close();
    choice.choose();
    this.input.select();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { key } = event;
    const isOpen = !this.list.hidden;
    if (!isOpen && ["ArrowDown", "Enter"].includes(key)) this.open();
    else if (isOpen && ["ArrowDown", "ArrowUp"].includes(key)) this.activate(this.active + (key === "ArrowUp" ? -1 : 1));
    else if (isOpen && key === "Enter" && this.choices.length) this.choose(this.choices[this.active]);
    else if (isOpen && key === "Escape") this.close();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }
}
