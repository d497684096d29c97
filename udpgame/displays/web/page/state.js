// What the server's page shows at present, rebuilt from frames. ../frames.py encodes them.
// The types mirror the classes in udpgame/app/content.py and udpgame/games/scene.py.

/**
 * @typedef {string | [text: string, classes: string]} Span
 * @typedef {Span[]} Line
 * @typedef {[keys: string, meaning: string]} Hint
 * @typedef {{title: string, lines: Line[]}} Panel
 * @typedef {{lines: Line[], field: Field | null, hints: Hint[]}} Chat
 * @typedef {{title: string, summary: string, keys: Hint[], notes: Line[]}} Help
 *
 * @typedef {[picture: string | string[], classes: string, width: number, height: number,
 *   rotation: number]} Look The picture is the name of a sprite, or rows of text.
 * @typedef {{x: number, y: number, look: Look}} Entity
 * @typedef {{game: string, has_panels: boolean, period: number, seeks: number}} Game
 * @typedef {{width: number, height: number, scale: [number, number], focus: [number, number] | null,
 *   headline: Line, panels: Panel[], banner: Line[], smooth: boolean}} Scene
 * @typedef {{title: Line, notices: Line[], footnotes: Line[], panels: Panel[], hints: Hint[], status: Line,
 *   progress: number | null, help: Help | null, chat: Chat | null, projector: boolean}} Hud
 *
 * @typedef {{cells: Span[], game: string, number: number}} MenuItem
 * @typedef {{server: string, user: Line, sections: {title: string, items: MenuItem[]}[], selected: number,
 *   panels: Panel[], game_keys: Panel | null, message: Line, hints: Hint[], chat: Chat | null}} Menu
 * @typedef {{label: string, text: string, suggested: boolean, choices: string[], secret: boolean}} Field
 * @typedef {{title: string, prompt: Line, hints: Hint[], fields: Field[], error: string}} Form
 *
 * @typedef {object} Frame Only what has changed.
 * @property {"game" | "menu" | "form"} [start]
 * @property {Partial<Game>} [game]
 * @property {Partial<Scene>} [scene]
 * @property {Partial<Hud>} [hud]
 * @property {Partial<Menu>} [menu]
 * @property {Partial<Form>} [form]
 * @property {[number: number, x: number, y: number, look?: Look][]} [entities]
 * @property {number[]} [order]
 */

/** The first frame of a page has every field of the parts that its kind uses. */
export class State {
  game = /** @type {Game} */ ({});
  scene = /** @type {Scene} */ ({});
  hud = /** @type {Hud} */ ({});
  menu = /** @type {Menu} */ ({});
  form = /** @type {Form} */ ({});
  /** @type {Map<number, Entity>} From back to front. */
  entities = new Map();

  /** @param {Frame} frame */
  apply(frame) {
    if (frame.start) this.entities.clear();
    Object.assign(this.game, frame.game);
    Object.assign(this.scene, frame.scene);
    Object.assign(this.hud, frame.hud);
    Object.assign(this.menu, frame.menu);
    Object.assign(this.form, frame.form);
    for (const [number, x, y, newLook] of frame.entities ?? []) {
      const look = newLook ?? this.entities.get(number)?.look;
      if (look) this.entities.set(number, { x, y, look });
    }
    if (frame.order) {
      const known = this.entities;
      this.entities = new Map();
      for (const number of frame.order) {
        const entity = known.get(number);
        if (entity) this.entities.set(number, entity);
      }
    }
  }
}
