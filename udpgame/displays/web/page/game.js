// A game's page, live or from a replay: the world, and the text around it. game.css lays it out.

import { element, lineElement, panelElement } from "./text.js";
import { World } from "./world.js";

/** @import { Frame, Help, State } from "./state.js" */

export class GameView {
  world = new World();
  /** The space that the world may take. */
  stage = element("div", "stage");
  /** For the keys or the replay's controls, which are not this class's business. */
  controls = element("div", "controls");
  /** Called after the world has been fitted to its space. */
  onLayout = () => {};
  #headline = element("div", "headline");
  #title = element("div", "title");
  #status = element("div", "status");
  header = element("header", "", this.#headline, this.#title, this.#status);
  #banner = element("div", "box banner");
  #notices = element("div", "box notices");
  #gamePanels = element("div", "panel-list");
  #hudPanels = element("div", "panel-list");
  side = element("aside", "", this.#gamePanels, this.#hudPanels);
  help = element("div", "box help");
  root = element("main", "game", this.header, this.stage, this.side, this.controls, this.help);
  #mayScroll;

  /** @param {boolean} mayScroll If not, a large world is shown whole, however small that makes it. */
  constructor(mayScroll) {
    this.#mayScroll = mayScroll;
    this.stage.append(element("div", "frame", this.world.canvas), this.#banner, this.#notices);
    this.#notices.role = this.#banner.role = "status";
    this.world.canvas.role = "img";
    this.world.canvas.ariaLabel = "The game";
    const observer = new ResizeObserver(() => this.#layOut());
    observer.observe(this.stage);
    const draw = () => {
      if (!this.root.isConnected) return observer.disconnect();
      this.world.draw(performance.now() / 1000);
      requestAnimationFrame(draw);
    };
    requestAnimationFrame(draw);
  }

  /**
   * @param {State} state
   * @param {Frame} frame What has just changed in it.
   */
  update(state, { game = {}, scene = {}, hud = {} }) {
    if (!state.game.game) return;
    if ("has_panels" in game) this.root.classList.toggle("has-panels", game.has_panels);
    if ("seeks" in game) this.world.jump();
    this.world.show(state, performance.now() / 1000);
    if (scene.width || scene.height || scene.scale || "smooth" in scene) this.#layOut();

    if (scene.headline) this.#headline.replaceChildren(lineElement(scene.headline));
    if (scene.banner) this.#banner.replaceChildren(...scene.banner.map(lineElement));
    if (scene.panels) this.#gamePanels.replaceChildren(...scene.panels.map(panelElement));
    if (hud.panels) this.#hudPanels.replaceChildren(...hud.panels.map(panelElement));
    if (hud.title) this.#title.replaceChildren(lineElement(hud.title));
    if (hud.status) this.#status.replaceChildren(lineElement(hud.status));
    if (hud.notices) this.#notices.replaceChildren(...hud.notices.map(lineElement));
    if ("help" in hud) this.help.replaceChildren(...(hud.help ? helpElements(hud.help) : []));
    // Notices go at the bottom of the world, unless they would hide the player there.
    const { focus, height } = state.scene;
    this.#notices.classList.toggle("above", !this.world.scrolls && focus !== null && focus[1] > height / 2);
  }

  #layOut() {
    const { clientWidth, clientHeight } = this.stage;
    this.world.fit(clientWidth, clientHeight, this.#mayScroll);
    this.world.draw(performance.now() / 1000); // Resizing has cleared the canvas.
    this.root.style.setProperty("--spare-x", `${(clientWidth - this.world.canvas.clientWidth) / 2}px`);
    this.root.style.setProperty("--spare-y", `${(clientHeight - this.world.canvas.clientHeight) / 2}px`);
    this.onLayout();
  }
}

/** @param {Help} help */
function helpElements({ title, summary, keys, notes }) {
  const rows = keys.flatMap(([key, meaning]) => [
    element("dt", "", element("kbd", "", key)),
    element("dd", "", meaning),
  ]);
  const list = element("dl", "", ...rows);
  return [element("h2", "", title), element("p", "", summary), list, ...notes.map(lineElement)];
}
