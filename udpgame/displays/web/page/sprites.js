// A game's sprites, as ../assets.py describes them. Each tint of an image is made once.

import { colorOf, element } from "./text.js";

/**
 * @typedef {{name: string, image: string, frames: number, frameTime: number, loop: boolean,
 *   tint: boolean}} SpriteData
 * @typedef {{sprites: SpriteData[], handlesReleases: boolean, keys: Record<string, string>}} GameAssets
 */

/** If a game has this sprite, it is tiled under the world. */
export const FLOOR = "floor";

export class Sprite {
  /** @type {Map<string, HTMLCanvasElement>} */
  #tinted = new Map();

  /**
   * @param {SpriteData} data
   * @param {HTMLImageElement} image The frames, side by side.
   */
  constructor(data, image) {
    this.data = data;
    this.image = image;
    this.width = image.naturalWidth / data.frames;
    this.height = image.naturalHeight;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {string} classes
   * @param {number} seconds Since the animation began.
   * @param {[left: number, top: number, width: number, height: number]} area
   */
  draw(context, classes, seconds, area) {
    const { frames, frameTime, loop, tint } = this.data;
    const step = Math.floor(Math.max(seconds, 0) / frameTime);
    const frame = loop ? step % frames : Math.min(step, frames - 1);
    const strip = tint ? this.#tint(classes) : this.image;
    context.drawImage(strip, frame * this.width, 0, this.width, this.height, ...area);
  }

  /** @param {string} classes */
  #tint(classes) {
    let canvas = this.#tinted.get(classes);
    if (!canvas) {
      const context = newContext(this.image.naturalWidth, this.height);
      canvas = context.canvas;
      context.drawImage(this.image, 0, 0);
      context.globalCompositeOperation = "multiply";
      context.fillStyle = colorOf(classes);
      context.fillRect(0, 0, canvas.width, canvas.height);
      // Multiplying has also filled the transparent pixels.
      context.globalCompositeOperation = "destination-in";
      context.drawImage(this.image, 0, 0);
      this.#tinted.set(classes, canvas);
    }
    return canvas;
  }
}

/** @param {GameAssets} assets */
export async function decodeSprites(assets) {
  const decoding = assets.sprites.map(async (data) => {
    const image = new Image();
    image.src = data.image;
    await image.decode();
    return /** @type {const} */ ([data.name, new Sprite(data, image)]);
  });
  return new Map(await Promise.all(decoding));
}

/** The game's first sprite, to stand for it in a list. @param {Map<string, Sprite>} sprites */
export function iconOf(sprites) {
  const sprite = [...sprites.values()].find(({ data }) => data.name !== FLOOR);
  const context = newContext(sprite?.width ?? 1, sprite?.height ?? 1);
  sprite?.draw(context, "green", 0, [0, 0, sprite.width, sprite.height]);
  return context.canvas;
}

/**
 * @param {number} width
 * @param {number} height
 */
export function newContext(width, height, alpha = true) {
  const context = Object.assign(element("canvas"), { width, height }).getContext("2d", { alpha });
  if (!context) throw new Error("this browser cannot draw on a canvas");
  return context;
}
