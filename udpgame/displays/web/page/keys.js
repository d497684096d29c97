// The keyboard, and the names by which the application knows keys. On-screen buttons press the same keys.

/** @typedef {(...message: (string | number | boolean)[]) => void} Send */

/** @type {Record<string, string>} */
const KEY_NAMES = {
  ArrowUp: "up",
  ArrowDown: "down",
  ArrowLeft: "left",
  ArrowRight: "right",
  " ": "space",
  Enter: "enter",
  Tab: "tab",
  Escape: "esc",
  Backspace: "backspace",
  PageUp: "page up",
  PageDown: "page down",
  Home: "home",
  End: "end",
};

/** Whether this word of a hint is one key, and not a description such as "arrows". @param {string} word */
export function isKey(word) {
  return [...word].length === 1 || Object.values(KEY_NAMES).includes(word);
}

export class Keys {
  /** Otherwise Tab moves the focus, as on any page. Shift-Tab always does. */
  usesTab = false;
  /** @type {{key: string, action: () => void} | undefined} A key that the page handles itself. */
  shortcut;
  /** @type {Set<string>} */
  #held = new Set();
  #send;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
    addEventListener("keydown", (event) => this.#keyDown(event));
    addEventListener("keyup", (event) => this.release(event.code));
    addEventListener("blur", () => this.releaseAll());
  }

  /**
   * @param {string} code Identifies the key or the button. A second press with the same code is a repeat.
   * @param {string} key
   * @param {string} usKey What it types on a US keyboard, for players whose script is not Latin.
   */
  press(code, key, usKey = "") {
    if (key.toLowerCase() === this.shortcut?.key) return this.shortcut.action();
    this.#held.add(code);
    this.#send("down", code, key, usKey);
  }

  /** @param {string} code */
  release(code) {
    if (this.#held.delete(code)) this.#send("up", code);
  }

  /** @param {string} key */
  tap(key) {
    this.press("tap", key);
    this.release("tap");
  }

  releaseAll() {
    for (const code of this.#held) this.release(code);
  }

  /** @param {KeyboardEvent} event */
  #keyDown(event) {
    // macOS reports no releases while Command is down.
    if (event.metaKey) this.releaseAll();
    const key = KEY_NAMES[event.key] ?? event.key;
    if (!isKey(key) || this.#isForBrowser(event, key)) return;
    event.preventDefault();
    if (event.repeat && !this.#held.has(event.code)) return;
    this.press(event.code, key, /^(?:Key|Digit)(.)$/.exec(event.code)?.[1] ?? "");
  }

  /**
   * @param {KeyboardEvent} event
   * @param {string} key
   */
  #isForBrowser(event, key) {
    const shortcut = (event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState("AltGraph");
    const target = event.target instanceof Element ? event.target : document.body;
    if (shortcut || event.defaultPrevented || target.closest("input, select, dialog")) return true;
    if (key === "tab") return event.shiftKey || !this.usesTab || target !== document.body;
    return (key === "enter" || key === "space") && target.matches("button, a");
  }
}
