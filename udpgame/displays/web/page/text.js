// Making elements. Text from the server only ever becomes a text node, so a name cannot become markup.

/** @import { Line, Panel, Span } from "./state.js" */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {(Node | string)[]} children
 */
export function element(tag, classes = "", ...children) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  made.append(...children);
  return made;
}

/**
 * @param {string} classes
 * @param {() => void} onClick
 * @param {(Node | string)[]} children
 */
export function button(classes, onClick, ...children) {
  const made = element("button", classes, ...children);
  made.type = "button";
  made.addEventListener("click", onClick);
  // If a click left the focus here, the space bar would press this button and not the game's key.
  made.addEventListener("mousedown", (event) => event.preventDefault());
  return made;
}

/** `bdi` keeps a name that is written from right to left from reordering its neighbours. @param {Span} span */
export function spanElement(span) {
  return typeof span === "string" ? element("bdi", "", span) : element("bdi", span[1], span[0]);
}

/** @param {Line} line */
export function lineElement(line) {
  return element("div", "line", ...line.map(spanElement));
}

/** @param {Panel} panel */
export function panelElement(panel) {
  const title = panel.title ? [element("h2", "", panel.title)] : [];
  return element("section", "panel", ...title, ...panel.lines.map(lineElement));
}

/** @param {string} text */
export function capitalized(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @type {Map<string, string>} */
const colors = new Map();

/** The colour that the style sheet gives to these classes, for drawing on a canvas. @param {string} classes */
export function colorOf(classes) {
  let color = colors.get(classes);
  if (!color) {
    const sample = document.body.appendChild(element("span", classes));
    color = getComputedStyle(sample).color;
    colors.set(classes, color);
    sample.remove();
  }
  return color;
}
