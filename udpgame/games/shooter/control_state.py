"""The private part of a snapshot: what a client needs, besides the view, to fly its own ship on.

    x axis  target u8, flags u8
    y axis  target u8, flags u8
    gun     ticks until it is reloaded (top 3 bits), ticks left of a burst or TRIGGER_HELD (5 bits)

An axis's target is its steering in 127ths, plus 127, or else its goal in half units, or else AT_REST.
The low three bits of its flags are the ticks since the last press, up to REPEAT_TICKS + 1.
"""

import struct

from udpgame.games.shooter.controls import BURST_TICKS, REPEAT_TICKS, Axis
from udpgame.games.shooter.ship import Ship

LAYOUT = struct.Struct(">5B")
AGE_MASK = 7
STEERING, COASTING, REPEATING, FORWARDS = (1 << bit for bit in range(3, 7))
AT_REST = 255
FULL_STEERING = 127
RELOAD_SHIFT = 5
TRIGGER_HELD = BURST_MASK = (1 << RELOAD_SHIFT) - 1


def pack_controls(ship: Ship, tick: int) -> bytes:
    controls = ship.controls
    burst = TRIGGER_HELD if controls.trigger_held else max(controls.fired_at + BURST_TICKS - tick, 0)
    gun = ship.reload << RELOAD_SHIFT | burst
    return LAYOUT.pack(*_pack_axis(controls.x, tick), *_pack_axis(controls.y, tick), gun)


def restore_controls(ship: Ship, data: bytes, tick: int) -> None:
    """The ship must already be at its position."""
    controls = ship.controls
    x_target, x_flags, y_target, y_flags, gun = LAYOUT.unpack_from(data)
    _restore_axis(controls.x, x_target, x_flags, tick)
    _restore_axis(controls.y, y_target, y_flags, tick)
    ship.reload, burst = gun >> RELOAD_SHIFT, gun & BURST_MASK
    if burst == TRIGGER_HELD:
        controls.trigger_held = True
    else:
        controls.fired_at = tick + burst - BURST_TICKS


def _pack_axis(axis: Axis, tick: int) -> tuple[int, int]:
    if axis.steering:
        target = round((axis.steering + 1) * FULL_STEERING)
    else:
        target = AT_REST if axis.goal == axis.at else round(2 * axis.goal)
    flags = STEERING * bool(axis.steering) | COASTING * bool(axis.coast)
    flags |= REPEATING * axis.repeating | FORWARDS * (axis.direction > 0)
    return target, flags | min(tick - axis.pressed_at, REPEAT_TICKS + 1)


def _restore_axis(axis: Axis, target: int, flags: int, tick: int) -> None:
    if flags & STEERING:
        axis.steering = target / FULL_STEERING - 1
    elif target != AT_REST:
        axis.goal = target / 2
    axis.coast = axis.step / 2 if flags & COASTING else 0
    axis.repeating = bool(flags & REPEATING)
    axis.direction = 1 if flags & FORWARDS else -1
    axis.pressed_at = tick - (flags & AGE_MASK)
