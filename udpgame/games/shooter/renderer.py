"""Turning a view into entities, in drawing order: from the stars at the back to the bullets in front."""

import math
import random
from collections.abc import Iterator, Mapping
from pathlib import Path

from udpgame.games import Color, Entity, Moment, Sprite, Style, Viewport, load_sprites
from udpgame.games.shooter.codec import ShipView, ShooterView, ThingView
from udpgame.games.shooter.levels import BACKDROPS
from udpgame.games.shooter.world import ASSETS, HEIGHT, KINDS, ROW, SECOND, SHOTS, WIDTH

SIZES: dict[str, tuple[float, float]] = {
    **{name: (kind.width, kind.height) for name, kind in KINDS.items()},
    **dict.fromkeys(BACKDROPS, (20, 12)),
    "shot": (3, 1),
    "beam": (4, 2),
    "bullet": (5 / 3, 5 / 3),
    "power": (3, 3),
    "repair": (3, 3),
    "ship": (5, 4),
    "flame": (2, 2),
    "shield": (9, 9),
    "spark": (3, 3),
    "alert": (3, 3),
    "cargo": (2, 2),
    "dust": (1 / 3, 1 / 3),
    "star": (1, 1),
}
COLORS: dict[str, Color] = {
    "power": "green",
    "repair": "green",
    "dart": "yellow",
    "weaver": "magenta",
    "zigzag": "blue",
    "hunter": "red",
    "mine": "red",
    "warden": "magenta",
    "leviathan": "red",
}
TEAMMATE_COLORS: tuple[Color, ...] = ("white", "blue", "green", "magenta")
MIRROR = str.maketrans("<>()[]{}/\\◄►▌▐▖▗▘▝▙▟▛▜▚▞╭╮╰╯«»╞╡", "><)(][}{\\/►◄▐▌▗▖▝▘▟▙▜▛▞▚╮╭╯╰»«╡╞")
STAR_COUNT = 26
BLAST_TICKS = SECOND // 2

# An entity's id combines its layer with its number in that layer, so ids from different layers never clash.
LAYERS = 11
SHIP, FLAME, SHIELD, WRECK, THING, SPARK, ALERT, CARGO, STAR, BACKDROP, LABEL = range(LAYERS)


def load_art(path: Path) -> Mapping[str, Sprite]:
    sprites = load_sprites(path)
    for name in SIZES:
        if name not in sprites or not sprites[name].art:
            raise ValueError(f"{path}: {name}.art: missing; shooter draws this object type")
    return sprites


SPRITE_FILE = ASSETS / "sprites.toml"
SPRITES = load_art(SPRITE_FILE)
_star_random = random.Random("stars")
STARS = [(_star_random.uniform(0, WIDTH), 0.5 + ROW * (7 * index % 20)) for index in range(STAR_COUNT)]


def ship_style(moment: Moment[ShooterView], player: int) -> Style:
    if player == moment.me:
        return Style("cyan", bold=True)
    teammates = [ship.id for ship in moment.view.ships if ship.id != moment.me]
    return Style(TEAMMATE_COLORS[teammates.index(player) % len(TEAMMATE_COLORS)])


class Renderer:
    """The entities depend only on the view and its tick, so a lost snapshot has no lasting effect."""

    def __init__(self, moment: Moment[ShooterView], viewport: Viewport) -> None:
        self._moment = moment
        self._viewport = viewport
        self._blink = moment.tick // 4 % 2 == 0

    def entities(self) -> Iterator[Entity]:
        view = self._moment.view
        if not self._viewport.classic:
            yield from self._background()
        yield from self._teammate_labels()
        for thing in view.things:
            if thing.kind != "bullet":
                yield from self._thing(thing)
        for ship in sorted(view.ships, key=lambda ship: ship.id == self._moment.me):
            yield from self._ship(ship)
        for thing in view.things:
            if thing.kind == "bullet":
                yield self._draw(THING, thing.id, "bullet", thing.x, thing.y, Style("red", bold=True))

    def _background(self) -> Iterator[Entity]:
        # A star that wraps round gets a new id, or a display would interpolate it across the screen.
        tick = self._moment.tick
        for index, (start, y) in enumerate(STARS):
            sprite, speed = ("star", 0.4) if index % 4 == 0 else ("dust", 0.08 + 0.04 * (index % 3))
            lap, travelled = divmod(start + tick * speed, WIDTH)
            style = Style("gray", dim=sprite == "dust")
            yield self._draw(STAR, int(lap) * STAR_COUNT + index, sprite, WIDTH - 0.5 - travelled, y, style)
        lap, travelled = divmod(30 + tick * 0.03, WIDTH + 20)
        x, y = WIDTH + 10 - travelled, (31.5, 7.5)[int(lap) % 2]
        yield self._draw(BACKDROP, int(lap), self._moment.view.backdrop, x, y, Style("gray", dim=True))

    def _teammate_labels(self) -> Iterator[Entity]:
        """The others' names and health, along the bottom row and behind the fight."""
        teammates = [ship for ship in self._moment.view.ships if ship.id != self._moment.me]
        for index, ship in enumerate(teammates):
            text = f"{self._moment.name(ship.id)[:8]} {ship.health or 'down'}"
            x, style = WIDTH * (index + 0.5) / len(teammates), ship_style(self._moment, ship.id)
            yield Entity(ship.id * LAYERS + LABEL, x, HEIGHT - 1.5, (text,), style, "", len(text), ROW)

    def _thing(self, thing: ThingView) -> Iterator[Entity]:
        id, kind, x, y = thing[:4]
        if kind in SHOTS:
            yield self._draw(THING, id, kind, x, y, ship_style(self._moment, thing.by))
        elif kind == "blast":
            yield self._draw(THING, id, kind, x, y, Style("yellow", bold=thing.age < 6), age=thing.age)
        elif x < -2 and thing.facing == "right":
            yield self._draw(ALERT, id, "alert", 1, y, Style("red", bold=True))
        else:
            color: Color = "green" if thing.laden else COLORS[kind]
            if thing.charging:
                x += 0.5 * math.sin(self._moment.tick * 2)
                color = "yellow" if self._blink else "red"
            style = Style(color, bold=thing.hit or thing.charging or not KINDS[kind].points)
            yield self._draw(THING, id, kind, x, y, style, left=thing.facing == "left")
            if thing.laden and self._viewport.pixels:
                yield self._draw(CARGO, id, "cargo", x, y, style)
            if thing.hit:
                nose = x + KINDS[kind].width / (-2 if thing.facing == "left" else 2)
                yield self._draw(SPARK, id, "spark", nose, y, Style("white", bold=True))

    def _ship(self, ship: ShipView) -> Iterator[Entity]:
        id, x, y = ship[:3]
        if not ship.health:
            if ship.down < BLAST_TICKS:
                yield self._draw(WRECK, id, "blast", x, y, Style("red", bold=True), age=ship.down)
            return
        left, style = ship.facing == "left", ship_style(self._moment, id)
        # The shield flickers through its last second.
        if ship.shield > SECOND or (ship.shield and self._blink):
            yield self._draw(SHIELD, id, "shield", x, y, style)
        yield self._draw(FLAME, id, "flame", x + (3.5 if left else -3.5), y, Style("yellow"), left=left)
        if ship.immune and self._blink:
            style = Style("red" if ship.health < 100 else "white", bold=True)
        yield self._draw(SHIP, id, "ship", x, y, style, left=left)

    def _draw(
        self,
        layer: int,
        number: int,
        sprite: str,
        x: float,
        y: float,
        style: Style,
        *,
        left: bool = False,
        age: int | None = None,
    ) -> Entity:
        ticks = self._moment.tick + 3 * number if age is None else age
        art = SPRITES[sprite].art_at(ticks / SECOND, self._viewport.unicode and not self._viewport.classic)
        if left:
            art = tuple(row[::-1].translate(MIRROR) for row in art)
        return Entity(number * LAYERS + layer, x, y, art, style, sprite, *SIZES[sprite], 180 * left)
