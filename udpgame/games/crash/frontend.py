"""What a driver sees in the arena, and what the keys do."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import ClassVar, NamedTuple

from udpgame.games import ARROW_KEYS, ROTATIONS, STEPS, Entity, Frontend, Moment, Scene, Style, Viewport
from udpgame.games.crash import hud
from udpgame.games.crash.car import FULL_HEALTH
from udpgame.games.crash.codec import CarView, CrashView
from udpgame.games.crash.geometry import COLUMNS_PER_ROW, Box
from udpgame.games.crash.themes import ASCII, BADGE, BLOCKS, EMOJI, Theme
from udpgame.games.crash.world import Event

SPARK_SECONDS = 0.25
LABEL_SECONDS = 0.9

HEART_ID, MARK_ID, FIRST_BOMB_ID = range(1 << 32, (1 << 32) + 3)
FIRST_EFFECT_ID = 1 << 33


class Effect(NamedTuple):
    id: int
    event: Event
    box: Box
    since: float


class CrashFrontend(Frontend[CrashView]):
    keys: ClassVar[Mapping[str, str]] = {
        **ARROW_KEYS,
        **dict(zip("wsad", STEPS, strict=True)),
        "space": "bomb",
        "enter": "ready",
    }
    help = (("arrows", "steer, brake"), ("space", "bomb"), ("enter", "ready"), ("e", "emoji"))

    def __init__(self) -> None:
        self._emoji = False
        self._seen_tick = 0
        self._effects: list[Effect] = []
        self._effect_ids = count(FIRST_EFFECT_ID, 2)

    def press(self, key: str, moment: Moment[CrashView], held: bool) -> str | None:
        if key == "e":
            self._emoji = not self._emoji
        return super().press(key, moment, held)

    def observe(self, moment: Moment[CrashView], now: float) -> None:
        self._effects = [effect for effect in self._effects if now < effect.since + LABEL_SECONDS]
        boxes = {car.number: car.box for car in moment.view.cars}
        # Each event is repeated in several snapshots, in case some are lost. Its tick shows if it is new.
        for event in moment.view.events:
            if event.tick > self._seen_tick and event.number in boxes:
                self._effects.append(Effect(next(self._effect_ids), event, boxes[event.number], now))
        self._seen_tick = moment.tick

    def scene(self, moment: Moment[CrashView], viewport: Viewport, now: float) -> Scene:
        view, me = moment.view, moment.view.car(moment.me)
        emoji = self._emoji and not viewport.pixels
        theme = ASCII if viewport.classic or not viewport.unicode else EMOJI if emoji else BLOCKS
        entities = [
            _entity(FIRST_BOMB_ID + (box.x << 8 | box.y), box, (theme.bomb,), Style("red", bold=True), "bomb")
            for box in view.bombs
        ]
        if view.heart:
            entities.append(_entity(HEART_ID, view.heart, (theme.heart,), Style("white", bold=True), "heart"))
        entities += [_car(car, moment, theme) for car in view.cars]
        entities += [entity for effect in self._effects for entity in _effect(effect, view.arena, theme, now)]
        if me and me.health:
            entities += _mark(me, moment, theme)
        followed = me if me and me.health else next((car for car in view.cars if car.health), None)
        endings = (effect.since + span for effect in self._effects for span in (SPARK_SECONDS, LABEL_SECONDS))
        return Scene(
            view.arena.width / COLUMNS_PER_ROW,
            view.arena.height,
            tuple(entities),
            focus=_in_world(followed.box) if followed else None,
            headline=hud.headline(moment),
            panels=hud.panels(moment, theme),
            banner=hud.banner(moment),
            smooth=True,
            zoom_step=0.5,
            expires=min((ending for ending in endings if ending > now), default=None),
        )


def _in_world(box: Box) -> tuple[float, float]:
    """The world's unit is a square, so that pixel displays keep the arena's shape."""
    x, y = box.centre
    return x / COLUMNS_PER_ROW - 0.5, y - 0.5


def _entity(id: int, box: Box, art: tuple[str, ...], style: Style, sprite: str = "") -> Entity:
    return Entity(id, *_in_world(box), art, style, sprite, box.width / COLUMNS_PER_ROW, box.height)


def _car(car: CarView, moment: Moment[CrashView], theme: Theme) -> Entity:
    rows = theme.cars[car.heading]
    if not car.health:
        rows = tuple("".join(cell if cell in BADGE else theme.rubble for cell in row) for row in rows)
        badge = theme.wreck_badge
    elif car.id == moment.me and not moment.spectator:
        badge = theme.faces[(car.health - 1) * len(theme.faces) // FULL_HEALTH] if theme.faces else "ME"
    else:
        badge = theme.rival_badges[car.human] if theme.rival_badges else f"{car.number:02}"
    art = tuple(row.replace(BADGE, badge) for row in rows)
    entity = _entity(car.id, car.box, art, hud.car_style(car, moment.me), "car" if car.health else "wreck")
    return entity._replace(width=2, height=3, rotation=ROTATIONS[car.heading])


def _effect(effect: Effect, arena: Box, theme: Theme, now: float) -> Iterator[Entity]:
    (_, _, kind, health), (x, y, width, height) = effect.event, effect.box
    if kind != "heart" and now < effect.since + SPARK_SECONDS:
        art = (theme.spark * (width // 2),) * height if kind == "wreck" else (theme.spark,)
        box = effect.box if kind == "wreck" else Box(x + width // 2 - 1, y + height // 2)
        yield _entity(effect.id, box, art, Style("red", bold=True), "explosion")
    if health and now < effect.since + LABEL_SECONDS:
        text = f"{health:+}"
        box = Box(x + 1, y - 1 if y > arena.y else y + height, len(text))
        yield _entity(effect.id + 1, box, (text,), Style("green" if health > 0 else "red", bold=True))


def _mark(me: CarView, moment: Moment[CrashView], theme: Theme) -> Iterator[Entity]:
    """Point out the player's car during the countdown, and later any turn that is not yet confirmed."""
    style, (x, y, width, height) = hud.car_style(me, me.id), me.box
    turns = [action.name for action in moment.pending if action.name in STEPS]
    if moment.view.phase == "countdown" and not moment.spectator:
        yield _entity(MARK_ID, Box(x + width + 1 if me.heading == "right" else x - 4, y, 3), ("YOU",), style)
    elif moment.view.phase == "driving" and turns and turns[-1] != me.heading:
        dx, dy = STEPS[turns[-1]]
        box = Box(x + (-1, width // 2, width)[dx + 1], y + (-1, height // 2, height)[dy + 1], 1)
        if moment.view.arena.contains(box):
            yield _entity(MARK_ID, box, (theme.arrows[turns[-1]],), style)
