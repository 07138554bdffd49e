/** Builds elements. Text from a recording only ever becomes a text node. */

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id The id of an input or a select. */
export function field(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} text
 * @param {() => void} onclick
 */
export function link(text, onclick) {
  return make("button", { className: "link", onclick }, text);
}

/**
 * Makes a group of buttons of which one is pressed. Returns a function that sets the pressed one.
 * @param {string} id
 * @param {string[][]} choices Each has a value, a label and optionally a hint.
 * @param {(value: string) => void} choose
 */
export function makeSwitch(id, choices, choose) {
  const buttons = choices.map(([value, label, title = ""]) =>
    make("button", { value, title, onclick: () => choose(value) }, label));
  byId(id).replaceChildren(...buttons);
  return (/** @type {string} */ value) => {
    for (const button of buttons) button.ariaPressed = String(button.value === value);
  };
}

/**
 * @param {string} id
 * @param {string[][]} entries Each has the name of a colour in style.css, and a label.
 */
export function showLegend(id, entries) {
  byId(id).replaceChildren(...entries.map(([colour, label]) => {
    const swatch = make("i");
    swatch.style.background = `var(--${colour})`;
    return make("span", {}, swatch, label);
  }));
}

/**
 * @param {string} id
 * @param {string[][]} options Pairs of a value and a label.
 */
export function setOptions(id, options) {
  byId(id).replaceChildren(...options.map(([value, label]) => make("option", { value }, label)));
}

/**
 * Shows or hides a control together with the label around it.
 * @param {string} id
 * @param {boolean} isShown
 */
export function showLabelled(id, isShown) {
  /** @type {HTMLElement} */ (byId(id).closest("label")).hidden = !isShown;
}

export function hideTip() {
  byId("tip").hidden = true;
}

/**
 * @param {MouseEvent} event
 * @param {string} text Empty to hide the tooltip.
 */
export function showTip(event, text) {
  const tip = byId("tip");
  tip.hidden = !text;
  tip.textContent = text;
  tip.style.left = "0";
  const above = event.clientY + tip.offsetHeight + 24 > innerHeight;
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${above ? event.clientY - tip.offsetHeight - 8 : event.clientY + 18}px`;
}
