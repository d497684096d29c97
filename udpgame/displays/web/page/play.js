// A game that the server is running: the game's view, with input.

import { ChatView } from "./chat.js";
import { GameView } from "./game.js";
import { loadGame } from "./games.js";
import { hintElement } from "./hints.js";
import { element } from "./text.js";
import { touchControls } from "./touch.js";

/**
 * @import { Context } from "./main.js"
 * @import { GameAssets } from "./sprites.js"
 * @import { Frame, Hint, State } from "./state.js"
 */

/** A game that fills its viewport, as maze does, gets about this many terminal columns. */
const COLUMNS = 76;
const SMALLEST_COLUMN_PIXELS = 10;

export class PlayView {
  #view = new GameView(true);
  root = this.#view.root;
  #context;
  #chat;
  #pad = element("div", "touch-pad");
  #buttons = element("div", "touch-buttons");
  #invitation = element("div", "panel-list");
  #hints = element("nav", "hints");
  #progress = Object.assign(element("input", "progress"), { type: "range", max: "1", step: "any" });
  /** @type {GameAssets | undefined} */
  #assets;
  #reported = "";

  /** @param {Context} context */
  constructor(context) {
    const { world, controls, header, side, help } = this.#view;
    this.#context = context;
    this.#chat = new ChatView(context);
    this.root.append(this.#pad, this.#buttons);
    controls.append(this.#progress, this.#hints);
    side.prepend(this.#invitation);
    header.append(context.share.button);
    this.#view.onLayout = () => this.#reportSize();
    this.#progress.ariaLabel = "Position in the replay";
    this.#progress.addEventListener("input", () => context.send("seek", this.#progress.valueAsNumber));
    this.#progress.addEventListener("pointerup", () => this.#progress.blur());
    help.addEventListener("click", () => context.keys.tap("?"));
    world.canvas.addEventListener("pointerdown", (event) => {
      if (event.button === 0) context.send("click", ...world.pointAt(event.offsetX, event.offsetY));
    });
  }

  /**
   * @param {State} state
   * @param {Frame} frame
   */
  update(state, frame) {
    this.#view.update(state, frame);
    const { progress, hints } = state.hud;
    if (frame.game?.game) {
      document.title = `${frame.game.game} - udpgame`;
      loadGame(frame.game.game).then(({ assets, sprites }) => {
        this.#assets = assets;
        this.#view.world.sprites = sprites;
        if (this.root.isConnected) this.#showHints(state.hud.hints, state.hud.progress === null);
      });
    }
    if (frame.hud?.hints) this.#showHints(hints, progress === null);
    const chatParent = state.game.has_panels ? this.#view.side : this.#view.stage;
    if (this.#chat.root.parentNode !== chatParent) chatParent.append(this.#chat.root);
    if (frame.hud && "chat" in frame.hud) this.#chat.update(state.hud.chat);
    this.#showProjector(state.hud.projector);
    this.#progress.hidden = progress === null;
    if (progress !== null && !this.#progress.matches(":active")) this.#progress.valueAsNumber = progress;
  }

  /**
   * @param {Hint[]} hints
   * @param {boolean} isLive
   */
  #showHints(hints, isLive) {
    const { keys } = this.#context;
    const touch = this.#assets && isLive ? touchControls(hints, this.#assets, keys) : undefined;
    keys.usesTab = hints.some(([key]) => key === "tab");
    this.#chat.takeKeyFrom(hints);
    this.#pad.replaceChildren(...(touch?.pad ?? []));
    this.#buttons.replaceChildren(...(touch?.buttons ?? []));
    this.#hints.replaceChildren(
      ...hints.map((hint) => {
        const made = hintElement(hint, keys);
        made.classList.toggle("label", made.matches(".label") || Boolean(touch?.covered.includes(hint)));
        return made;
      }),
    );
  }

  /** @param {boolean} isOn */
  #showProjector(isOn) {
    const { share } = this.#context;
    if (!isOn) this.#invitation.replaceChildren();
    else if (this.#invitation.textContent !== share.link) this.#invitation.replaceChildren(share.figure());
    this.root.classList.toggle("projector", isOn);
  }

  #reportSize() {
    const { stage, world } = this.#view;
    const column = Math.max(stage.clientWidth / COLUMNS, SMALLEST_COLUMN_PIXELS);
    const size = [stage.clientWidth / column, stage.clientHeight / column / 2].map((n) => Math.floor(n) || 1);
    if (this.#reported === [...size, world.scrolls].join()) return;
    this.#reported = [...size, world.scrolls].join();
    this.#context.send("size", ...size);
    this.#context.send("scrolls", world.scrolls);
  }
}
