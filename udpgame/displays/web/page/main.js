// The live page: it shows whichever kind of page the server sends, and passes input back.

import { Connection } from "./connection.js";
import { FormView } from "./form.js";
import { Keys } from "./keys.js";
import { MenuView } from "./menu.js";
import { PlayView } from "./play.js";
import { Share } from "./share.js";
import { State } from "./state.js";
import { button, element } from "./text.js";
import { Visit } from "./visit.js";

/**
 * @import { Message } from "./connection.js"
 * @import { Send } from "./keys.js"
 * @typedef {{send: Send, keys: Keys, share: Share}} Context What every view may use.
 */

const VIEWS = { game: PlayView, menu: MenuView, form: FormView };
const NEWS_MILLISECONDS = 4000;

const visit = new Visit();
const state = new State();
const toast = document.body.appendChild(Object.assign(element("div", "toast"), { role: "status" }));
const connection = new Connection({
  hello: () => visit.hello(),
  onMessage,
  onSilence(seconds) {
    clearTimeout(toastTimer);
    wasSilent = true;
    toast.textContent = `Connection lost. Reconnecting (${Math.round(seconds)} s)`;
  },
  onAway: () => showEnding(["The connection was lost for a while."], "Reconnect"),
});
/** @type {Send} */
const send = (...message) => connection.send(...message);
/** @type {Context} */
const context = { send, keys: new Keys(send), share: new Share() };

/** @type {PlayView | MenuView | FormView | undefined} */
let view;
let wasSilent = false;
let toastTimer = 0;

/** @param {Message} message */
function onMessage(message) {
  if (message.end) {
    visit.end();
    showEnding(message.end.length ? message.end : ["Thanks for playing."], "Play again");
    return;
  }
  if (wasSilent) {
    const lost = message.session === "new" && view instanceof PlayView;
    wasSilent = false;
    toast.textContent = lost ? "Reconnected. The break ended the game that you were in." : "";
    toastTimer = setTimeout(() => toast.replaceChildren(), NEWS_MILLISECONDS);
  }
  if (message.place) {
    visit.moveTo(message.place);
    context.share.update(message.place.link, message.place.qr);
  }
  if (message.start) {
    view = new VIEWS[message.start](context);
    show(view.root);
  }
  state.apply(message);
  view?.update(state, message);
  if (message.start || message.hud) visit.setProjector(view instanceof PlayView && state.hud.projector);
}

/**
 * @param {string[]} lines
 * @param {string} action
 */
function showEnding(lines, action) {
  const again = button("hint", () => connection.open(), action);
  const text = lines.map((line) => element("p", "", line));
  const card = element("div", "card", element("h1", "", "udpgame"), ...text, element("nav", "hints", again));
  view = undefined;
  toast.replaceChildren();
  show(element("main", "centered", card));
  again.focus();
}

/** @param {HTMLElement} main */
function show(main) {
  document.title = "udpgame";
  context.keys.usesTab = false;
  context.keys.shortcut = undefined;
  document.querySelector("main")?.replaceWith(main);
}

// A laptop with a touch screen gets the touch controls when it is first touched.
document.body.classList.toggle("touch", matchMedia("(pointer: coarse)").matches);
addEventListener(
  "pointerup",
  (event) => event.pointerType === "touch" && document.body.classList.add("touch"),
);
connection.open();
