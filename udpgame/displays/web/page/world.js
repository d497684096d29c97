// A scene's world on a canvas: the zoom, the camera and the entities. It knows no game.

import { Track } from "./interpolation.js";
import { FLOOR, newContext } from "./sprites.js";
import { colorOf } from "./text.js";

/**
 * @import { Sprite } from "./sprites.js"
 * @import { Look, Scene, State } from "./state.js"
 */

// A "column" is the width of a terminal's character, by which games give their scale. These are CSS pixels.
const SMALLEST_COLUMN = 3.5;
const LARGEST_COLUMN = 48;
const SCROLLING_COLUMN = 12;
const SMALLEST_TEXT = 11;
const FLOOR_PIXELS_PER_COLUMN = 8;
/** From this zoom up a unit is a whole number of pixels, so that tiles meet without seams. */
const WHOLE_ZOOM = 8;
/** The share of the world's longer side that something can cross in one scene, and still be interpolated. */
const MAX_MOVE_SHARE = 0.2;
const CAMERA_SECONDS = 0.15;
/** More pixels than this are hard to see, and slow to fill. */
const MAX_PIXEL_RATIO = 2;

export class World {
  #context = newContext(1, 1, false);
  canvas = this.#context.canvas;
  /** @type {Map<string, Sprite>} */
  sprites = new Map();
  /** Whether the world is too large to show whole. */
  scrolls = false;
  /** @type {Map<number, Track>} */
  #tracks = new Map();
  /** @type {Scene | undefined} */
  #scene;
  /** The canvas's pixels for one unit of the world, and for one CSS pixel. */
  #zoom = 1;
  #ratio = 1;
  /** @type {{x: number, y: number} | undefined} The pixel of the canvas at the world's top left corner. */
  #corner;
  #drawnAt = 0;
  /** @type {{key: string, canvas: HTMLCanvasElement} | undefined} */
  #floor;

  /**
   * @param {State} state
   * @param {number} now
   */
  show({ scene, entities, game }, now) {
    const maxDistance = scene.smooth ? MAX_MOVE_SHARE * Math.max(scene.width, scene.height) : 0;
    const old = this.#tracks;
    this.#scene = scene;
    this.#tracks = new Map();
    for (const [number, entity] of entities) {
      const track = old.get(number) ?? new Track(entity, now);
      track.update(entity, now, game.period, maxDistance);
      this.#tracks.set(number, track);
    }
  }

  /** Call this before showing a scene that does not follow on from the last. */
  jump() {
    this.#tracks.clear();
    this.#corner = undefined;
  }

  /**
   * Choose the zoom and the canvas's size, for this many CSS pixels of room.
   * @param {number} width
   * @param {number} height
   * @param {boolean} mayScroll
   */
  fit(width, height, mayScroll) {
    if (!this.#scene) return;
    const scene = this.#scene;
    const ratio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    let unit = Math.min(width / scene.width, height / scene.height, LARGEST_COLUMN * scene.scale[0]);
    this.scrolls = mayScroll && unit < SMALLEST_COLUMN * scene.scale[0];
    if (this.scrolls) unit = SCROLLING_COLUMN * scene.scale[0];
    this.#ratio = ratio;
    this.#zoom = unit * ratio >= WHOLE_ZOOM && !scene.smooth ? Math.floor(unit * ratio) : unit * ratio;
    this.canvas.width = Math.max(Math.round(Math.min(width * ratio, scene.width * this.#zoom)), 1);
    this.canvas.height = Math.max(Math.round(Math.min(height * ratio, scene.height * this.#zoom)), 1);
    this.canvas.style.width = `${this.canvas.width / ratio}px`;
    this.canvas.style.height = `${this.canvas.height / ratio}px`;
  }

  /**
   * The point of the world at this CSS pixel of the canvas. Coordinates name the centres of cells.
   * @param {number} left
   * @param {number} top
   * @returns {[number, number]}
   */
  pointAt(left, top) {
    const { x, y } = this.#corner ?? { x: 0, y: 0 };
    return [(left * this.#ratio - x) / this.#zoom - 0.5, (top * this.#ratio - y) / this.#zoom - 0.5];
  }

  /** @param {number} now */
  draw(now) {
    if (!this.#scene) return;
    const context = this.#context;
    const corner = this.#aim(this.#scene, now);
    const column = this.#zoom / this.#scene.scale[0];
    context.imageSmoothingEnabled = false;
    this.#drawFloor(corner, column);
    for (const track of this.#tracks.values()) {
      const position = track.position(now);
      const x = corner.x + (position.x + 0.5) * this.#zoom;
      const y = corner.y + (position.y + 0.5) * this.#zoom;
      const [picture, classes] = track.entity.look;
      if (typeof picture === "string") {
        this.#drawSprite(picture, track.entity.look, x, y, now - track.animationStart);
      } else {
        this.#drawText(picture, classes, x, y, column);
      }
    }
  }

  /**
   * Ease the camera towards the focus, without showing anything beyond the world.
   * @param {Scene} scene
   * @param {number} now
   */
  #aim(scene, now) {
    const [x, y] = scene.focus ?? [scene.width / 2, scene.height / 2];
    const lag = Math.exp(-Math.max(now - this.#drawnAt, 0) / CAMERA_SECONDS);
    /** @type {(focus: number, units: number, pixels: number, old?: number) => number} */
    const ease = (focus, units, pixels, old) => {
      const least = Math.min(pixels - units * this.#zoom, 0);
      const target = Math.min(Math.max(pixels / 2 - (focus + 0.5) * this.#zoom, least), 0);
      return Math.max(target + ((old ?? target) - target) * lag, least);
    };
    this.#drawnAt = now;
    this.#corner = {
      x: ease(x, scene.width, this.canvas.width, this.#corner?.x),
      y: ease(y, scene.height, this.canvas.height, this.#corner?.y),
    };
    return { x: Math.round(this.#corner.x), y: Math.round(this.#corner.y) };
  }

  /**
   * @param {{x: number, y: number}} corner
   * @param {number} column
   */
  #drawFloor(corner, column) {
    const sprite = this.sprites.get(FLOOR);
    const { width, height } = this.canvas;
    if (!sprite) {
      this.#context.fillStyle = colorOf("world");
      this.#context.fillRect(0, 0, width, height);
      return;
    }
    const across = Math.max(Math.round((sprite.width * column) / FLOOR_PIXELS_PER_COLUMN), 2);
    const down = Math.max(Math.round((sprite.height * column) / FLOOR_PIXELS_PER_COLUMN), 2);
    const key = [width, height, across, down].join();
    if (this.#floor?.key !== key) {
      const tile = newContext(across, down);
      tile.imageSmoothingEnabled = across < sprite.width;
      sprite.draw(tile, "", 0, [0, 0, across, down]);
      // One tile more each way, so that it can scroll.
      const floor = newContext(width + across, height + down, false);
      floor.fillStyle = floor.createPattern(tile.canvas, "repeat") ?? "";
      floor.fillRect(0, 0, width + across, height + down);
      this.#floor = { key, canvas: floor.canvas };
    }
    this.#context.drawImage(this.#floor.canvas, corner.x % across, corner.y % down);
  }

  /**
   * @param {string} name
   * @param {Look} look
   * @param {number} x
   * @param {number} y
   * @param {number} seconds
   */
  #drawSprite(name, [, classes, unitsWide, unitsHigh, rotation], x, y, seconds) {
    const context = this.#context;
    const width = Math.max(Math.round(unitsWide * this.#zoom), 1);
    const height = Math.max(Math.round(unitsHigh * this.#zoom), 1);
    context.translate(Math.round(x - width / 2) + width / 2, Math.round(y - height / 2) + height / 2);
    context.rotate((rotation * Math.PI) / 180);
    this.sprites.get(name)?.draw(context, classes, seconds, [-width / 2, -height / 2, width, height]);
    context.resetTransform();
  }

  /**
   * @param {string[]} rows
   * @param {string} classes
   * @param {number} x
   * @param {number} y
   * @param {number} column
   */
  #drawText(rows, classes, x, y, column) {
    const context = this.#context;
    // A monospaced character is 0.6 of the font's size wide. One row is probably a label, which must be read.
    const size = Math.max(column / 0.6, rows.length === 1 ? SMALLEST_TEXT * this.#ratio : 0);
    context.font = `bold ${size}px ui-monospace, Menlo, Consolas, monospace`;
    context.textAlign = "center";
    context.textBaseline = "middle";
    context.lineJoin = "round";
    context.lineWidth = size / 5;
    context.strokeStyle = colorOf("world");
    context.fillStyle = colorOf(`${classes} bold`);
    rows.forEach((row, index) => {
      const top = y + (index - (rows.length - 1) / 2) * 2 * column;
      context.strokeText(row, x, top);
      context.fillText(row, x, top);
    });
  }
}
