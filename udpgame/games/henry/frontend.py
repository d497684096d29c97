"""What a henry player sees, and how the mouse, the arrows and the keyboard cursor set waypoints."""

from collections.abc import Container, Iterator
from itertools import pairwise

from udpgame.games import ARROW_KEYS, STEPS, Entity, Frontend, Moment, Scene, Style, Viewport
from udpgame.games.henry import hud
from udpgame.games.henry.codec import EaterView, HenryView
from udpgame.games.henry.disc import disc_art
from udpgame.games.henry.field import CUPCAKE_RADIUS, HEIGHT, MAX_WAYPOINTS, WIDTH, on_field
from udpgame.games.henry.hud import CUPCAKE, eater_style
from udpgame.games.henry.steering import Steering

CURSOR_STEP = 50
"""Less than a player's reach, so every cupcake can be eaten from somewhere that the cursor stops."""
ROUTE_DOT_SPACING = 40
LABEL_COLUMNS = 12

FIRST_LABEL_ID = 1 << 32
FIRST_CUPCAKE_ID = 2 << 32
CURSOR_ID = 3 << 32
FIRST_WAYPOINT_ID = 4 << 32
FIRST_DOT_ID = 5 << 32


class HenryFrontend(Frontend[HenryView]):
    help = (
        ("arrows", "steer"),
        ("click/space", "waypoint"),
        ("ijkl", "aim"),
        ("space", "between games: ready"),
    )
    handles_releases = False
    """Steering needs the repeats of a held key, and uses releases only to go diagonally."""
    draws_names = True

    def __init__(self) -> None:
        self._steering = Steering()
        self._cursor: complex | None = None
        """Hidden until a key moves it, and then it starts from the player."""

    def observe(self, moment: Moment[HenryView], now: float) -> None:
        if not moment.view.eaters:
            self._cursor = None

    def press(self, key: str, moment: Moment[HenryView], held: bool) -> str | None:
        confirms = key in ("space", "enter")
        if not moment.view.eaters:
            # Ignore keys for a second, or a space meant for the last cupcake would dismiss the score table.
            settled = not moment.view.table or moment.view.waited_ticks * moment.period >= 1
            return "ready" if confirms and settled else None
        if (me := moment.view.eater(moment.me)) and key in STEPS:
            self._cursor, waypoint = None, self._steering.press(key, held, moment, me)
            return None if waypoint is None else self.click(waypoint.real, waypoint.imag, moment)
        if me and key in ARROW_KEYS:
            step = CURSOR_STEP * complex(*STEPS[ARROW_KEYS[key]])
            point = (me.position if self._cursor is None else self._cursor) + step
            self._cursor = _clamp_to_field(point, CURSOR_STEP / 2)
        elif confirms and self._cursor is not None:
            return self.click(self._cursor.real, self._cursor.imag, moment)
        return None

    def release(self, key: str, moment: Moment[HenryView]) -> None:
        self._steering.release(key)

    def click(self, x: float, y: float, moment: Moment[HenryView]) -> str | None:
        point = complex(round(x), round(y))
        return f"goto {point.real} {point.imag}" if moment.view.eater(moment.me) and on_field(point) else None

    def scene(self, moment: Moment[HenryView], viewport: Viewport, now: float) -> Scene:
        view = moment.view
        scale = min(max(viewport.columns, 1) / (WIDTH + 1), 2 * max(viewport.rows, 1) / (HEIGHT + 1))
        me = view.eater(moment.me)
        # Draw small players over large ones, and the local player last, so that none is hidden.
        eaters = sorted(view.eaters, key=lambda eater: (eater is me, -eater.score))
        entities = [
            *(label for eater in eaters for label in _label(moment, eater, scale)),
            *(_body(moment, eater, scale, viewport) for eater in eaters),
            *(
                {part.id: part for part in _route(moment, me, self._steering.points, viewport)}.values()
                if me
                else ()
            ),
            *(_cupcake(cupcake, scale, viewport) for cupcake in dict.fromkeys(view.cupcakes)),
        ]
        if me and self._cursor is not None:
            x, y = self._cursor.real, self._cursor.imag
            entities.append(Entity(CURSOR_ID, x, y, ("[ ]",), Style("yellow", bold=True), "cursor", 40, 40))
        return Scene(
            WIDTH + 1,
            HEIGHT + 1,
            tuple(entities),
            scale=(scale, scale / 2),
            focus=(me.position.real, me.position.imag) if me else None,
            headline=hud.headline(moment, me),
            panels=hud.panels(moment),
            banner=() if view.eaters else hud.lobby(moment, viewport),
            smooth=viewport.pixels,
        )


def _clamp_to_field(point: complex, inset: float) -> complex:
    return complex(min(max(point.real, inset), WIDTH - inset), min(max(point.imag, inset), HEIGHT - inset))


def _body(moment: Moment[HenryView], eater: EaterView, scale: float, viewport: Viewport) -> Entity:
    x, y = eater.position.real, eater.position.imag
    diameter, style = 2 * eater.radius, eater_style(moment, eater.id)
    art = disc_art(eater.position, eater.radius, scale, viewport.unicode)
    return Entity(eater.id, x, y, art, style, "player", diameter, diameter)


def _label(moment: Moment[HenryView], eater: EaterView, scale: float) -> Iterator[Entity]:
    """The name, under the body unless that is off the field."""
    name = "you" if eater.id == moment.me and not moment.spectator else moment.name(eater.id)[:LABEL_COLUMNS]
    # Only ASCII is sure to take one column per character. Other players are identified by colour alone.
    if name.isascii():
        inset, drop = len(name) / 2 / scale, eater.radius + 1.5 / scale
        x = _clamp_to_field(eater.position, inset).real
        y = eater.position.imag + (drop if eater.position.imag + drop < HEIGHT else -drop)
        yield Entity(FIRST_LABEL_ID + eater.id, x, y, (name,), eater_style(moment, eater.id), "", 45, 22)


def _cupcake(point: complex, scale: float, viewport: Viewport) -> Entity:
    if CUPCAKE_RADIUS * scale >= 1.5:
        art = disc_art(point, CUPCAKE_RADIUS, scale, viewport.unicode)
    else:
        art = ("●" if viewport.unicode else "*",)
    id, diameter = _id_at(FIRST_CUPCAKE_ID, point), 2 * CUPCAKE_RADIUS
    return Entity(id, point.real, point.imag, art, CUPCAKE, "cupcake", diameter, diameter)


def _route(
    moment: Moment[HenryView], me: EaterView, steered: Container[complex], viewport: Viewport
) -> Iterator[Entity]:
    """The waypoints joined by dots. A click is drawn at once, and is dim until it is in the view."""
    clicked = [complex(*action.args) for action in moment.pending if action.name == "goto"]
    stops = [*me.waypoints, *filter(on_field, clicked)][:MAX_WAYPOINTS]
    dot = "·" if viewport.unicode else "."
    for start, end in pairwise([me.position, *stops]):
        # Measure back from the end, so that the dots stay still while the player moves.
        for distance in range(ROUTE_DOT_SPACING, int(abs(start - end)), ROUTE_DOT_SPACING):
            point = end + (start - end) * distance / abs(start - end)
            if abs(point - me.position) > me.radius + CUPCAKE_RADIUS:
                id = _id_at(FIRST_DOT_ID, point)
                yield Entity(id, point.real, point.imag, (dot,), Style("green"), "dot", 6, 6)
    for index, stop in enumerate(stops):
        if stop in steered:
            continue  # It is under the player, where a number would only flicker.
        style = Style("green", bold=index < len(me.waypoints), dim=index >= len(me.waypoints))
        art = (str(index + 1) if index < 9 else "+",)
        yield Entity(_id_at(FIRST_WAYPOINT_ID, stop), stop.real, stop.imag, art, style, "waypoint", 16, 16)


def _id_at(first: int, point: complex) -> int:
    """The id of a fixed object comes from its position, so a display never interpolates between two."""
    return first + (round(point.imag) << 16) + round(point.real)
