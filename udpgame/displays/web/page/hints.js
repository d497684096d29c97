// The application's hints, such as ["x", "leave"], as buttons that press their keys.

import { isKey } from "./keys.js";
import { button, capitalized, element } from "./text.js";

/**
 * @import { Keys } from "./keys.js"
 * @import { Hint } from "./state.js"
 */

/** @type {Record<string, string>} */
const ARROWS = { left: "←", right: "→", up: "↑", down: "↓" };

/** The keys that a hint names: none for "arrows", and two for "left/right". @param {Hint} hint */
export function keysOf([text]) {
  return isKey(text) ? [text] : text.split(/[/ ]/).filter(isKey);
}

/**
 * @param {Hint} hint
 * @param {Keys} keys
 */
export function hintElement(hint, keys) {
  const [first, ...others] = keysOf(hint);
  const meaning = element("span", "", capitalized(hint[1]));
  if (!first) return element("span", "hint label", element("kbd", "", hint[0]), meaning);
  if (!others.length) return button("hint", () => keys.tap(first), element("kbd", "", hint[0]), meaning);
  const buttons = [first, ...others].map((key) => button("key", () => keys.tap(key), ARROWS[key] ?? key));
  return element("span", "hint", ...buttons, meaning);
}
