// Fetching each game's assets from the server, once.

import { decodeSprites } from "./sprites.js";

/**
 * @import { GameAssets, Sprite } from "./sprites.js"
 * @typedef {{assets: GameAssets, sprites: Map<string, Sprite>}} LoadedGame
 */

const RETRY_MILLISECONDS = 2000;

/** @type {Map<string, Promise<LoadedGame>>} */
const games = new Map();

/** @param {string} name */
export function loadGame(name) {
  const game = games.get(name) ?? fetchGame(name);
  games.set(name, game);
  return game;
}

/**
 * @param {string} name
 * @returns {Promise<LoadedGame>}
 */
async function fetchGame(name) {
  for (;;) {
    const response = await fetch(`games/${encodeURIComponent(name)}.json`).catch(() => null);
    const none = { sprites: [], handlesReleases: false, keys: {} };
    /** @type {GameAssets | null} */
    const assets = response?.status === 404 ? none : await response?.json().catch(() => null);
    if (assets) return { assets, sprites: await decodeSprites(assets) };
    await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
  }
}
