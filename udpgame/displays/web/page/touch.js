// Touch controls, made from a game's keys and hints: a direction pad on the left, and buttons on the right.

import { keysOf } from "./hints.js";
import { capitalized, element } from "./text.js";

/**
 * @import { Keys } from "./keys.js"
 * @import { GameAssets } from "./sprites.js"
 * @import { Hint } from "./state.js"
 */

const DIRECTIONS = ["up", "right", "down", "left"];
/** A thumb this near the pad's centre, as a share of its radius, presses nothing. */
const DEAD_ZONE = 0.2;
/** A thumb presses a direction if it is within about 67 degrees of it, which makes eight equal sectors. */
const DIAGONAL_SHARE = Math.tan(Math.PI / 8);
const REPEAT_DELAY_MILLISECONDS = 250;
const REPEAT_MILLISECONDS = 50;

/**
 * @param {Hint[]} hints
 * @param {GameAssets} game
 * @param {Keys} keys
 * @returns {{pad: HTMLElement[], buttons: HTMLElement[], covered: Hint[]}} `covered` need no other button.
 */
export function touchControls(hints, game, keys) {
  const moves = hints.filter(([text]) => /arrows|ijkl/.test(text));
  /** @type {Map<string, string>} */
  const meanings = new Map();
  const covered = hints.filter((hint) => {
    const own = keysOf(hint).filter((key) => key in game.keys || key === "space" || key === "enter");
    for (const key of own) if (!meanings.has(key)) meanings.set(key, hint[1]);
    return own.length > 0;
  });
  return {
    pad: moves.length ? [pad(keys, game.handlesReleases)] : [],
    buttons: [...meanings].map(([key, meaning]) => actionButton(keys, key, meaning)),
    covered: [...moves, ...covered],
  };
}

/**
 * @param {Keys} keys
 * @param {boolean} diagonals Only a game that tracks held keys can use two at once.
 */
function pad(keys, diagonals) {
  const arrows = DIRECTIONS.map((direction) => element("span", direction));
  const area = element("div", "pad", ...arrows);
  holdKeys(area, keys, (event) => {
    const { left, top, width, height } = area.getBoundingClientRect();
    const x = (2 * (event.clientX - left)) / width - 1;
    const y = (2 * (event.clientY - top)) / height - 1;
    if (Math.hypot(x, y) < DEAD_ZONE) return [];
    const share = diagonals ? DIAGONAL_SHARE : 1;
    const across = Math.abs(x) >= share * Math.abs(y) ? [x < 0 ? "left" : "right"] : [];
    return Math.abs(y) > share * Math.abs(x) ? [...across, y < 0 ? "up" : "down"] : across;
  });
  return area;
}

/**
 * @param {Keys} keys
 * @param {string} key
 * @param {string} meaning
 */
function actionButton(keys, key, meaning) {
  // With the key's name too, because a game's own text says things such as "press space".
  const area = element("button", "action", capitalized(meaning), element("small", "", key));
  holdKeys(area, keys, () => [key]);
  return area;
}

/**
 * Hold the keys that `keysAt` gives for as long as a finger is on `area`, and repeat them as a keyboard does.
 * @param {HTMLElement} area
 * @param {Keys} keys
 * @param {(event: PointerEvent) => string[]} keysAt
 */
function holdKeys(area, keys, keysAt) {
  /** @type {string[]} */
  let held = [];
  let timer = 0;
  const repeat = () => {
    if (!area.isConnected) return hold([]);
    for (const key of held) keys.press(`touch ${key}`, key);
    timer = setTimeout(repeat, REPEAT_MILLISECONDS);
  };
  /** @param {string[]} wanted */
  const hold = (wanted) => {
    if (wanted.join() === held.join()) return;
    for (const key of held) if (!wanted.includes(key)) keys.release(`touch ${key}`);
    for (const key of wanted) if (!held.includes(key)) keys.press(`touch ${key}`, key);
    held = wanted;
    area.dataset.held = held.join(" ");
    clearTimeout(timer);
    if (held.length) timer = setTimeout(repeat, REPEAT_DELAY_MILLISECONDS);
  };
  area.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    area.setPointerCapture(event.pointerId);
    hold(keysAt(event));
  });
  area.addEventListener("pointermove", (event) => {
    if (area.hasPointerCapture(event.pointerId)) hold(keysAt(event));
  });
  area.addEventListener("lostpointercapture", () => hold([]));
  area.addEventListener("contextmenu", (event) => event.preventDefault());
}
