// The frames of an exported replay. They are compressed in chunks, each of which starts with a whole frame,
// so that seeking is quick and a long replay takes little memory.

/**
 * @import { GameAssets } from "./sprites.js"
 * @import { Frame } from "./state.js"
 *
 * @typedef {object} RecordingData
 * @property {number} seconds
 * @property {number} period
 * @property {GameAssets} assets
 * @property {[title: string, start: number][]} rounds
 * @property {[start: number, base64: string][]} chunks
 */

/** Times are rounded in the file. */
const TOLERANCE_SECONDS = 0.001;

export class Recording {
  #chunks;
  #index = -1;
  /** @type {[seconds: number, frame: Frame][]} The frames of that chunk. */
  #frames = [];
  #played = 0;

  /** @param {RecordingData} data */
  constructor(data) {
    this.#chunks = data.chunks;
  }

  /** The frames that lead from what was last asked for to this time. @param {number} seconds */
  async framesUntil(seconds) {
    const index = indexAt(this.#chunks, seconds);
    if (index !== this.#index) {
      this.#frames = await decompress(this.#chunks[index]?.[1] ?? "");
      this.#index = index;
      this.#played = 0;
    }
    const count = indexAt(this.#frames, seconds) + 1;
    const frames = this.#frames.slice(count < this.#played ? 0 : this.#played, count);
    this.#played = count;
    return frames.map(([, frame]) => frame);
  }
}

/**
 * The last item that has begun by this time, or else the first.
 * @param {[start: number, item: unknown][]} items
 * @param {number} seconds
 */
function indexAt(items, seconds) {
  const index = items.findLastIndex(([start]) => start <= seconds + TOLERANCE_SECONDS);
  return Math.max(index, 0);
}

/** @param {string} base64 */
function decompress(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}
