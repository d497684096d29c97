// An exported replay. ../export.py puts the recording in the page, and this plays it with no server.

import { GameView } from "./game.js";
import { Recording } from "./recording.js";
import { decodeSprites } from "./sprites.js";
import { State } from "./state.js";
import { button, element } from "./text.js";

/** @import { RecordingData } from "./recording.js" */

const SPEEDS = [0.125, 0.25, 0.5, 1, 2, 4, 8, 16];
/** A tab that was hidden carries on from where it was. */
const LONGEST_STEP_SECONDS = 0.25;

/** @type {RecordingData} */
const data = JSON.parse(document.getElementById("recording")?.textContent ?? "");
const recording = new Recording(data);
const state = new State();
const view = new GameView(false);
const play = button("hint", togglePause);
const progress = Object.assign(element("input", "progress"), { type: "range", step: "any" });
const clock = element("span", "hint clock");
const speed = element("select", "", ...SPEEDS.map((factor) => new Option(`${factor}x`, String(factor))));
const rounds = element("select", "", ...data.rounds.map(([title]) => new Option(title)));

let position = 0;
let paused = false;
let jumped = true;

/** @param {number} seconds */
function seek(seconds) {
  position = Math.min(Math.max(seconds, 0), data.seconds);
  jumped = true;
}

function togglePause() {
  const ended = position >= data.seconds;
  paused = !(paused || ended);
  if (ended) seek(0);
}

/** @param {number} ticks */
function stepBy(ticks) {
  paused = true;
  seek((Math.round(position / data.period) + ticks) * data.period);
}

/** @param {number} steps */
function changeSpeed(steps) {
  speed.selectedIndex = Math.min(Math.max(speed.selectedIndex + steps, 0), SPEEDS.length - 1);
}

/** @param {number} index */
function seekRound(index) {
  const round = data.rounds[index];
  if (round) seek(round[1]);
}

/** @type {Record<string, () => void>} The same keys as in gameclient379 --replay. */
const KEYS = {
  " ": togglePause,
  ArrowLeft: () => seek(position - 5),
  ArrowRight: () => seek(position + 5),
  PageUp: () => seek(position - 60),
  PageDown: () => seek(position + 60),
  ArrowUp: () => changeSpeed(1),
  ArrowDown: () => changeSpeed(-1),
  Home: () => seek(0),
  End: () => seek(data.seconds),
  ",": () => stepBy(-1),
  ".": () => stepBy(1),
  "[": () => seekRound(rounds.selectedIndex - 1),
  "]": () => seekRound(rounds.selectedIndex + 1),
};
const ALIASES = { Enter: " ", "+": "ArrowUp", "=": "ArrowUp", "-": "ArrowDown", n: "]", p: "[" };
for (const [alias, key] of Object.entries(ALIASES)) KEYS[alias] = () => KEYS[key]?.();

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = event.target instanceof Element ? event.target : document.body;
  const isForControl = target.matches([" ", "Enter"].includes(event.key) ? "button, select" : "select");
  if (event.ctrlKey || event.altKey || event.metaKey || isForControl) return;
  const tenth = /^\d$/.test(event.key) ? () => seek((Number(event.key) / 10) * data.seconds) : undefined;
  const action = KEYS[event.key] ?? tenth;
  if (action) event.preventDefault();
  action?.();
}

/** @param {number} seconds */
function timeText(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

/**
 * Writing the same text again would cancel a click that is in progress on it.
 * @param {HTMLElement} target
 * @param {string} text
 */
function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

async function showPosition() {
  const [seconds, isJump] = [position, jumped];
  jumped = false;
  for (const frame of await recording.framesUntil(seconds)) {
    state.apply(frame);
    state.game.period = data.period / Number(speed.value);
    view.update(state, frame);
  }
  if (isJump) {
    view.world.jump();
    view.world.show(state, performance.now() / 1000);
  }
  setText(play, seconds >= data.seconds ? "Watch again" : paused ? "Play" : "Pause");
  setText(clock, `${timeText(seconds)} / ${timeText(data.seconds)}`);
  if (!jumped) progress.valueAsNumber = seconds;
  const round = data.rounds.findLastIndex(([, start]) => start <= seconds);
  if (document.activeElement !== rounds) rounds.selectedIndex = Math.max(round, 0);
}

Object.assign(progress, { max: data.seconds, ariaLabel: "Position" });
Object.assign(speed, { value: "1", ariaLabel: "Speed" });
Object.assign(rounds, { hidden: !data.rounds.length, ariaLabel: "Round" });
progress.addEventListener("input", () => seek(progress.valueAsNumber));
rounds.addEventListener("change", () => {
  seekRound(rounds.selectedIndex);
  rounds.blur();
});
addEventListener("keydown", onKey);
view.controls.append(progress, element("nav", "hints", play, speed, rounds, clock));
document.querySelector("main")?.replaceWith(view.root);
view.world.sprites = await decodeSprites(data.assets);

for (let before = performance.now(); ; ) {
  await showPosition();
  await new Promise(requestAnimationFrame);
  const now = performance.now();
  const step = Math.min((now - before) / 1000, LONGEST_STEP_SECONDS) * Number(speed.value);
  if (!(paused || jumped || progress.matches(":active"))) position = Math.min(position + step, data.seconds);
  before = now;
}
