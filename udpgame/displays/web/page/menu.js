// A menu, such as the lobby. The server keeps the selection, and the arrow keys go to it as in a terminal.

import { ChatView } from "./chat.js";
import { loadGame } from "./games.js";
import { hintElement } from "./hints.js";
import { iconOf } from "./sprites.js";
import { element, lineElement, panelElement, spanElement } from "./text.js";

/**
 * @import { Context } from "./main.js"
 * @import { Frame, MenuItem, State } from "./state.js"
 */

export class MenuView {
  #user = element("div", "user");
  #message = element("div", "message");
  #list = element("div", "list");
  #panels = element("div", "panel-list");
  side = element("aside", "", this.#panels);
  #hints = element("nav", "hints");
  #header = element("header", "", element("h1", "", "udpgame"), this.#user);
  root = element("main", "menu", this.#header, this.#message, this.#list, this.side, this.#hints);
  #context;
  #chat;

  /** @param {Context} context */
  constructor(context) {
    this.#context = context;
    this.#chat = new ChatView(context);
    this.side.append(this.#chat.root);
    this.#header.append(context.share.button);
    this.#message.role = "status";
    Object.assign(this.#list, { role: "listbox", tabIndex: 0, ariaLabel: "Choices" });
  }

  /**
   * @param {State} state
   * @param {Frame} frame
   */
  update({ menu }, { menu: changed = {}, start }) {
    if (changed.user) this.#user.replaceChildren(lineElement(menu.user));
    if (changed.message) this.#message.replaceChildren(...menu.message.map(spanElement));
    if (changed.panels) this.#panels.replaceChildren(...menu.panels.map(panelElement));
    if (changed.hints) {
      this.#hints.replaceChildren(...menu.hints.map((hint) => hintElement(hint, this.#context.keys)));
      this.#chat.takeKeyFrom(menu.hints);
    }
    if (changed.sections) {
      const sections = menu.sections.map(({ title, items }) => {
        const section = element("section", "", element("h2", "", title), ...items.map((i) => this.#item(i)));
        return Object.assign(section, { role: "group", ariaLabel: title });
      });
      this.#list.replaceChildren(...sections);
    }
    if (changed.sections || "selected" in changed) this.#select(menu.selected, !changed.sections);
    if (start) this.#list.focus();
    if ("chat" in changed) this.#chat.update(menu.chat);
  }

  /** @param {MenuItem} item */
  #item({ cells, game, number }) {
    const icon = element("span", "icon");
    if (game) loadGame(game).then(({ sprites }) => icon.append(iconOf(sprites)));
    const row = element("div", "item", icon, element("div", "cells", ...cells.map(spanElement)));
    row.addEventListener("click", () => this.#context.send("select", number));
    return Object.assign(row, { id: `item-${number}`, role: "option" });
  }

  /**
   * @param {number} number
   * @param {boolean} scroll Not when the list has only been refreshed, or it would jump as the user reads.
   */
  #select(number, scroll) {
    const id = `item-${number}`;
    this.#list.setAttribute("aria-activedescendant", id);
    for (const row of this.#list.querySelectorAll(".item")) {
      row.ariaSelected = String(row.id === id);
      if (scroll && row.id === id) row.scrollIntoView({ block: "nearest" });
    }
  }
}
