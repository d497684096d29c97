"""A page's content as JSON for the browser. page/state.js decodes it.

A frame holds only what has changed since the frame before. That is safe here because TCP loses nothing, and
because a scene that a slow visitor skips is never encoded.

    start      "game", "menu" or "form": forget everything, and show a new page of this kind
    game, scene, hud, menu, form      the fields that changed, with the names that they have in Python
    order      the numbers of all the entities, from back to front
    entities   [number, x, y] for one that moved; with a `Look` added for one that is new or looks different
"""

import json
from collections.abc import Container
from dataclasses import fields, is_dataclass
from functools import cache
from itertools import count
from typing import Any

from udpgame.app.content import Content, GameContent, Menu
from udpgame.displays.web.assets import sprites_of
from udpgame.games import Entity, Span, Style

Frame = dict[str, Any]

DECIMALS = 2
"""A hundredth of a unit is less than a pixel."""


class FrameEncoder:
    """For one page, on one connection."""

    def __init__(self) -> None:
        self._kind = ""
        self._fields: dict[str, Frame] = {}
        self._entities: dict[int, tuple[Entity | None, list[Any]]] = {}
        """By id, with the last row of each. Rows have small numbers: an id may not fit in JavaScript."""
        self._unused_numbers = count()
        self._order: list[int] = []

    def restart(self) -> None:
        """Make the next frame whole. Entities keep their numbers, so they can be interpolated across it."""
        self._kind = ""

    def encode(self, content: Content) -> Frame:
        """Empty if nothing has changed."""
        frame: Frame = {}
        kind = "game" if isinstance(content, GameContent) else "menu" if isinstance(content, Menu) else "form"
        if kind != self._kind:
            frame["start"] = self._kind = kind
            self._fields, self._order = {}, []
            self._entities = {id: (None, row[:1]) for id, (_, row) in self._entities.items()}
        if isinstance(content, GameContent):
            self._add_fields(frame, "game", content, omit=("scene", "hud"))
            self._add_fields(frame, "scene", content.scene, omit=("entities", "expires"))
            self._add_fields(frame, "hud", content.hud)
            self._add_entities(frame, content.scene.entities, sprites_of(content.game))
        else:
            self._add_fields(frame, kind, content)
        return frame

    def _add_fields(self, frame: Frame, part: str, value: Any, omit: tuple[str, ...] = ()) -> None:
        sent = self._fields.setdefault(part, {})
        for name in _field_names(value.__class__):
            field = getattr(value, name)
            field = tuple(field) if isinstance(field, list) else field  # Its owner may change a list later.
            if name not in omit and (name not in sent or sent[name] != field):
                sent[name] = field
                frame.setdefault(part, {})[name] = to_json(field)

    def _add_entities(self, frame: Frame, entities: tuple[Entity, ...], sprites: Container[str]) -> None:
        known, self._entities, changed = self._entities, {}, []
        for entity in entities:
            old, row = known.get(entity.id) or (None, [next(self._unused_numbers)])
            if entity != old:
                sent, row = row, [row[0], _short(entity.x), _short(entity.y), _look(entity, sprites)]
                if row != sent:
                    changed.append(row[:3] if row[3:] == sent[3:] else row)
            self._entities[entity.id] = entity, row
        if changed:
            frame["entities"] = changed
        if (order := [row[0] for _, row in self._entities.values()]) != self._order:
            frame["order"] = self._order = order


def to_json(value: Any) -> Any:
    """A span becomes its text, or [text, CSS classes]. Other named tuples and dataclasses become objects."""
    if isinstance(value, Span):
        return [value.text, classes] if (classes := _classes(value.style)) else value.text
    if names := _field_names(value.__class__):
        return {name: to_json(getattr(value, name)) for name in names}
    if isinstance(value, tuple | list):
        return [to_json(item) for item in value]
    return value


def dumps(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def _look(entity: Entity, sprites: Container[str]) -> list[Any]:
    picture = entity.sprite if entity.sprite in sprites else entity.art
    width, height = _short(entity.width), _short(entity.height)
    return [picture, _classes(entity.style), width, height, entity.rotation]


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind)) if is_dataclass(kind) else getattr(kind, "_fields", ())


@cache
def _classes(style: Style) -> str:
    return " ".join(filter(None, (style.color, "bold" * style.bold, "dim" * style.dim)))


def _short(number: float) -> float:
    rounded = round(number, DECIMALS)
    return int(rounded) if rounded == int(rounded) else rounded
