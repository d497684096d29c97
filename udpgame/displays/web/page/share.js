// The link to where the visitor is, as text and as a QR code.

import { newContext } from "./sprites.js";
import { button, element } from "./text.js";

/** The QR standard asks for a light margin of this many modules. */
const QUIET_ZONE = 4;

export class Share {
  #link = "";
  /** @type {string[]} */
  #qr = [];
  #dialog = document.body.appendChild(element("dialog", "card share"));
  button = button("hint invite", () => this.#open(), "Invite");

  /** Empty until the visitor has been somewhere. */
  get link() {
    return this.#link;
  }

  /**
   * @param {string} link
   * @param {string[]} qr Rows of 0 and 1, where 1 is dark.
   */
  update(link, qr) {
    this.#link = link;
    this.#qr = qr;
  }

  /** A new element with the code, and the link under it. */
  figure() {
    const side = this.#qr.length + 2 * QUIET_ZONE;
    const context = newContext(side, side);
    context.fillStyle = "white";
    context.fillRect(0, 0, side, side);
    context.fillStyle = "black";
    for (const [y, row] of this.#qr.entries()) {
      for (const [x, module] of [...row].entries()) {
        if (module === "1") context.fillRect(x + QUIET_ZONE, y + QUIET_ZONE, 1, 1);
      }
    }
    Object.assign(context.canvas, { role: "img", ariaLabel: "A QR code of the link" });
    return element("figure", "qr", context.canvas, element("figcaption", "", this.#link));
  }

  #open() {
    const close = button("hint", () => this.#dialog.close(), "Close");
    const copy = button("hint", () => this.#copy(copy), "Copy the link");
    const actions = element("nav", "hints", copy, close);
    this.#dialog.replaceChildren(element("h1", "", "Invite friends"), this.figure(), actions);
    this.#dialog.showModal();
  }

  /** @param {HTMLElement} copy */
  #copy(copy) {
    // navigator.clipboard exists only over HTTPS, and a server on a home network has none.
    getSelection()?.selectAllChildren(this.#dialog.querySelector("figcaption") ?? copy);
    if (document.execCommand("copy")) copy.textContent = "Copied";
  }
}
