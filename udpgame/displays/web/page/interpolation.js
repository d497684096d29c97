// Where an entity is drawn between two scenes. It follows udpgame/displays/window/interpolation.py.

/** @import { Entity } from "./state.js" */

/** A move is spread over this long. The extra half keeps things moving when a scene comes late. */
const MOVE_PERIODS = 1.5;
const LONGEST_MOVE_SECONDS = 0.3;

export class Track {
  #duration = 0;
  #start;
  #movedAt;

  /**
   * @param {Entity} entity
   * @param {number} now In seconds, as is every time here.
   */
  constructor(entity, now) {
    this.entity = entity;
    this.animationStart = now;
    this.#start = { x: entity.x, y: entity.y };
    this.#movedAt = now;
  }

  /**
   * @param {Entity} entity
   * @param {number} now
   * @param {number} period
   * @param {number} maxDistance A longer move, such as a respawn, is a jump.
   */
  update(entity, now, period, maxDistance) {
    const old = this.entity;
    if (entity.look[0] !== old.look[0]) this.animationStart = now;
    if (entity.x !== old.x || entity.y !== old.y) {
      // Something slow, or anything on a slow link, steps only every few ticks. Each step should take
      // that long, and nearly as long as the last, in case the gaps are uneven.
      const since = now - this.#movedAt;
      const gap = since < LONGEST_MOVE_SECONDS ? since : 0;
      const duration = Math.max(MOVE_PERIODS * period, gap, 0.9 * this.#duration);
      const jumps = Math.hypot(entity.x - old.x, entity.y - old.y) > maxDistance;
      this.#start = this.position(now);
      this.#duration = jumps ? 0 : Math.min(duration, LONGEST_MOVE_SECONDS);
      this.#movedAt = now;
    }
    this.entity = entity;
  }

  /**
   * @param {number} now
   * @returns {{x: number, y: number}}
   */
  position(now) {
    const [start, end] = [this.#start, this.entity];
    const share = this.#duration ? Math.max(now - this.#movedAt, 0) / this.#duration : 1;
    if (share >= 1) return end;
    return { x: start.x + (end.x - start.x) * share, y: start.y + (end.y - start.y) * share };
  }
}
