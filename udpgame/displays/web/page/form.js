// A form. The browser edits its fields, so a phone's keyboard and pasting work, and typing has no delay.

import { hintElement, keysOf } from "./hints.js";
import { button, capitalized, element, spanElement } from "./text.js";

/**
 * @import { Context } from "./main.js"
 * @import { Field, Frame, State } from "./state.js"
 */

const LONGEST_TEXT = 256;

export class FormView {
  #title = element("h1");
  #prompt = element("p");
  #fields = element("div", "fields");
  #error = element("p", "error red");
  #actions = element("nav", "hints");
  #form = element("form", "card", this.#title, this.#prompt, this.#fields, this.#error, this.#actions);
  root = element("main", "centered", this.#form);
  #context;

  /** @param {Context} context */
  constructor(context) {
    this.#context = context;
    this.#error.role = "alert";
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      context.keys.tap("enter");
    });
    this.#form.addEventListener("keydown", (event) => {
      // The Enter that opened this form may still be held. In a list of choices it would not submit.
      const inField = event.target instanceof Element && event.target.matches("input, select");
      if (!inField || event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      if (!event.repeat) context.keys.tap(event.key === "Enter" ? "enter" : "esc");
    });
  }

  /**
   * @param {State} state
   * @param {Frame} frame
   */
  update({ form }, { form: changed = {}, start }) {
    const { keys, share } = this.#context;
    this.#title.textContent = form.title;
    this.#error.textContent = capitalized(form.error);
    if (changed.prompt) this.#prompt.replaceChildren(...form.prompt.map(spanElement));
    if (changed.hints) {
      // "create (no name: back)" is for a terminal. Here there is a button for going back.
      const hints = form.hints
        .filter((hint) => keysOf(hint).length)
        .map(([key, meaning]) => hintElement([key, meaning.replace(/ \(.*back\)$/, "")], keys));
      // Before the visitor has been anywhere, there is nowhere to go back to.
      const hasBack = share.link && form.fields.length && !form.hints.some(([key]) => key === "esc");
      const back = button("hint", () => keys.tap("esc"), element("kbd", "", "esc"), "Back");
      this.#actions.replaceChildren(...hints, ...(hasBack ? [back] : []));
    }
    if (start) {
      this.#fields.replaceChildren(...form.fields.map((field, index) => this.#field(field, index)));
      const first = this.#fields.querySelector("input, select");
      if (first instanceof HTMLElement) first.focus();
      if (first instanceof HTMLInputElement) first.select();
    }
  }

  /**
   * @param {Field} field
   * @param {number} index
   */
  #field({ label, text, choices, secret }, index) {
    const input = choices.length
      ? element("select", "", ...choices.map((choice) => new Option(choice, choice)))
      : Object.assign(element("input"), {
          type: secret ? "password" : "text",
          maxLength: LONGEST_TEXT,
          autocomplete: "off",
          autocapitalize: "off",
          spellcheck: false,
        });
    input.value = text;
    input.addEventListener("input", () => this.#context.send("fill", index, input.value));
    return element("label", "", element("span", "", label), input);
  }
}
