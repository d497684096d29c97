"""shooter's prediction: the player's ship flies and fires, and enemies, bullets and pickups fly straight on.

Nothing takes damage. Teammates are too erratic to predict, so they and their shots stay as the server
last showed them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from udpgame.games import Action, Moment, Player
from udpgame.games.shooter import combat
from udpgame.games.shooter.bosses import HOME_X
from udpgame.games.shooter.codec import ShipView, ShooterView, ThingView
from udpgame.games.shooter.control_state import restore_controls
from udpgame.games.shooter.controls import Controls
from udpgame.games.shooter.ship import BEST_GUN, RECHARGE_TICKS, Ship
from udpgame.games.shooter.velocities import Velocities, shot_ages
from udpgame.games.shooter.world import BOSS_ID, HEIGHT, PICKUPS, SHOTS, WIDTH, Enemy, Field, Thing, clamp

FIRST_PREDICTED_ID = 1 << 16
"""Above the server's ids."""
DRIFT_TICKS = 8
"""An explosion drifts on for this long. It is confirmed late, and must appear where its ship was drawn."""


def predict(
    history: Sequence[Moment[ShooterView]], commands: Sequence[Sequence[Action]]
) -> ShooterView | None:
    moment = history[-1]
    view, me = moment.view, moment.view.ship(moment.me)
    if not (me and view.controls):
        return None
    velocities = Velocities(history)
    ship, field = _ship(me, view.controls, moment.tick), _field(history, velocities)
    for tick, actions in enumerate(commands, moment.tick + 1):
        ship.step(actions, tick, field)
        combat.move(field, blast_ticks=0)
        field.shots = [shot for shot in field.shots if not combat.enemy_hit_by(shot, field)]
    me = _flown(me, ship) if me.health else _wreck(me, velocities, len(commands))
    return replace(
        view,
        ships=tuple(me if other.id == me.id else other for other in view.ships),
        things=(
            *_own_shots(field, me.id, moment.tick + len(commands)),
            *_other_things(moment, field, velocities, len(commands)),
        ),
    )


def _ship(me: ShipView, controls: bytes, tick: int) -> Ship:
    ship = Ship(Player(me.id, ""), me.y)
    ship.controls = Controls(me.x, me.y)
    ship.controls.locked = me.locked
    ship.facing = -1 if me.facing == "left" else 1
    ship.health, ship.gun, ship.shield = me.health, me.gun, me.recharge
    restore_controls(ship, controls, tick)
    return ship


def _field(history: Sequence[Moment[ShooterView]], velocities: Velocities) -> Field:
    field, ages = Field(), shot_ages(history)
    for thing in history[-1].view.things:
        if _is_predicted(thing, history[-1].me):
            velocity = velocities.of_thing(thing)
            motion = thing.id, thing.kind, thing.x, thing.y, velocity.real, velocity.imag
            if thing.kind in SHOTS:
                field.shots.append(Thing(*motion, age=ages[thing.id]))
            elif thing.kind == "bullet":
                field.bullets.append(Thing(*motion))
            elif thing.kind in PICKUPS:
                field.pickups.append(Thing(*motion))
            else:
                field.enemies.append(Enemy(*motion))
    return field


def _is_predicted(thing: ThingView, me: int) -> bool:
    return thing.by == me if thing.kind in SHOTS else thing.kind != "blast"


def _flown(me: ShipView, ship: Ship) -> ShipView:
    return me._replace(
        x=ship.x,
        y=ship.y,
        facing="left" if ship.facing < 0 else "right",
        locked=ship.controls.locked,
        shield=max(ship.shield - RECHARGE_TICKS, 0),
        recharge=ship.shield,
    )


def _wreck(me: ShipView, velocities: Velocities, ticks: int) -> ShipView:
    drift = velocities.before_wreck(me) * min(me.down + ticks, DRIFT_TICKS)
    return me._replace(x=clamp(me.x + drift.real, 0, WIDTH - 1), y=clamp(me.y + drift.imag, 0, HEIGHT - 1))


def _other_things(
    moment: Moment[ShooterView], field: Field, velocities: Velocities, ticks: int
) -> Iterator[ThingView]:
    moved = {thing.id: thing for thing in (*field.enemies, *field.bullets, *field.pickups)}
    for thing in moment.view.things:
        if thing.kind == "blast":
            drift = velocities.before_blast(thing) * min(thing.age + ticks, DRIFT_TICKS)
            yield thing._replace(x=thing.x + drift.real, y=thing.y + drift.imag)
        elif not _is_predicted(thing, moment.me):
            yield thing
        elif thing.kind not in SHOTS and (after := moved.get(thing.id)):
            # A boss stops at its place on either side.
            limits = min(thing.x, *HOME_X.values()), max(thing.x, *HOME_X.values())
            x = clamp(after.x, *limits) if thing.id == BOSS_ID else after.x
            yield ThingView(thing.id, thing.kind, x, after.y, *thing[4:])


def _own_shots(field: Field, me: int, tick: int) -> Iterator[ThingView]:
    """A shot's id comes from the tick that fired it, so a display can follow it when it is confirmed."""
    used = set()
    for shot in field.shots:
        barrel = 1 + (shot.dy > 0) - (shot.dy < 0)
        id = FIRST_PREDICTED_ID + BEST_GUN * (tick - shot.age + 1) + barrel
        while id in used:  # After skipped ticks, two volleys can seem to be the same age.
            id += 1
        used.add(id)
        yield ThingView(id, shot.kind, shot.x, shot.y, by=me)
