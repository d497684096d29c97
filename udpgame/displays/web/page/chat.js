// The chat. The browser edits the line, and the server is given it whole when Enter is pressed.

import { button, element, lineElement } from "./text.js";

/**
 * @import { Context } from "./main.js"
 * @import { Chat, Hint } from "./state.js"
 */

/** As MAX_TEXT in udpgame/protocol/chat.py. */
const LONGEST_TEXT = 200;

export class ChatView {
  #lines = Object.assign(element("div", "chat-lines"), { role: "log", ariaLabel: "Chat" });
  #input = Object.assign(element("input"), {
    maxLength: LONGEST_TEXT,
    placeholder: "Say something",
    ariaLabel: "Say something",
    autocomplete: "off",
    enterKeyHint: "send",
  });
  #close = button("hint", () => this.#input.blur(), "Close");
  #form = element("form", "", this.#input, this.#close);
  root = element("section", "chat", this.#lines, this.#form);
  #context;
  #wasOpen = false;

  /** @param {Context} context */
  constructor(context) {
    this.#context = context;
    this.#input.addEventListener("blur", () => {
      if (document.activeElement !== this.#input) this.#setOpen(false); // Otherwise the whole window lost it.
    });
    this.#input.addEventListener("keydown", (event) => {
      if (event.isComposing || !["Escape", "Tab"].includes(event.key)) return;
      event.preventDefault();
      if (!event.repeat) this.#input.blur();
    });
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit();
    });
    // Scrolling back through the lines must not take the focus, which would close the chat.
    this.#lines.addEventListener("mousedown", (event) => event.preventDefault());
  }

  /**
   * The chat opens without waiting for the server, so that no letter is lost, and because a phone shows
   * its keyboard only in answer to a tap.
   * @param {Hint[]} hints
   */
  takeKeyFrom(hints) {
    const key = hints.find(([, meaning]) => meaning === "chat")?.[0];
    this.#context.keys.shortcut = key ? { key, action: () => this.#setOpen(true) } : undefined;
  }

  /** @param {Chat | null} chat */
  update(chat) {
    const lines = this.#lines;
    const isAtEnd = lines.scrollHeight - lines.scrollTop - lines.clientHeight < lines.clientHeight / 2 + 1;
    const isOpen = Boolean(chat?.field);
    const toggled = isOpen !== this.#wasOpen;
    this.#wasOpen = isOpen;
    lines.replaceChildren(...(chat?.lines ?? []).map(lineElement));
    if (toggled) this.#showField(isOpen);
    if (isAtEnd || toggled) lines.scrollTop = lines.scrollHeight;
    // The server still has the text only if it refused it.
    if (chat?.field?.text) {
      this.#input.value ||= chat.field.text;
      this.#context.send("fill", 0, "");
    }
  }

  #submit() {
    const text = this.#input.value;
    this.#input.value = "";
    if (!text.trim()) return this.#input.blur();
    this.#context.send("chat", true);
    this.#context.send("fill", 0, text);
    this.#context.keys.tap("enter");
  }

  /** @param {boolean} isOpen */
  #setOpen(isOpen) {
    if (isOpen === this.root.matches(".open")) return;
    this.#context.send("chat", isOpen);
    this.#showField(isOpen);
  }

  /** @param {boolean} isOpen */
  #showField(isOpen) {
    this.root.classList.toggle("open", isOpen);
    if (isOpen) this.#input.focus();
    else this.#input.blur();
  }
}
