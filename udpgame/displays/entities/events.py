"""The three events. `str` writes one as a line, and `parse_untrusted` reads it back.

ecreate ID X Y PATH ROTATION SCALE_X SCALE_Y CONFIG_PATH OBJECT_TYPE
emove ID X Y
dead ID
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

LONGEST_LINE = 4096


@dataclass(frozen=True, slots=True)
class Create:
    """An entity has appeared or, if its id is known, has changed its appearance."""

    id: int
    x: float
    y: float
    path: str
    rotation: int = 0
    scale_x: float = 1.0
    scale_y: float = 1.0
    """The size in the world of one frame of the image, before it is rotated."""
    config_path: str = ""
    object_type: str = ""

    def __str__(self) -> str:
        picture = f"{self.path} {self.rotation} {self.scale_x} {self.scale_y}"
        return f"ecreate {self.id} {self.x} {self.y} {picture} {self.config_path} {self.object_type}".rstrip()


@dataclass(frozen=True, slots=True)
class Move:
    id: int
    x: float
    y: float

    def __str__(self) -> str:
        return f"emove {self.id} {self.x} {self.y}"


@dataclass(frozen=True, slots=True)
class Dead:
    id: int

    def __str__(self) -> str:
        return f"dead {self.id}"


Event = Create | Move | Dead


def apply(event: Event, entities: dict[int, Create]) -> None:
    """Bring a map of entities up to date. An id that was never created is ignored."""
    if isinstance(event, Create):
        entities[event.id] = event
    elif isinstance(event, Dead):
        entities.pop(event.id, None)
    elif event.id in entities:
        entities[event.id] = replace(entities[event.id], x=event.x, y=event.y)


def _integer(text: str) -> int:
    if not re.fullmatch(r"[-+]?[0-9]{1,20}", text):
        raise ValueError("a whole number")
    return int(text)


def _number(text: str) -> float:
    decimal = re.fullmatch(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?", text)
    if not (decimal and math.isfinite(float(text))):
        raise ValueError("a number, such as 1.5")
    return float(text)


_PLACE: dict[str, Callable[[str], Any]] = {"ID": _integer, "X": _number, "Y": _number}
_APPEARANCE: dict[str, Callable[[str], Any]] = {
    "PATH": str,
    "ROTATION": _integer,
    "SCALE_X": _number,
    "SCALE_Y": _number,
    "CONFIG_PATH": str,
    "OBJECT_TYPE": str,
}
# For each verb: its event, its fields, and how many of those a line must have.
_GRAMMAR: dict[str, tuple[Callable[..., Event], dict[str, Callable[[str], Any]], int]] = {
    "ecreate": (Create, _PLACE | _APPEARANCE, 4),
    "emove": (Move, _PLACE, 3),
    "dead": (Dead, {"ID": _integer}, 1),
}


def parse_untrusted(line: str) -> Event | None:
    """The event on one line, or None for a blank one. ValueError names the field at fault."""
    if len(line) > LONGEST_LINE:
        raise ValueError(f"an entity line has at most {LONGEST_LINE} characters")
    if not (words := line.removeprefix("\ufeff").split()):
        return None
    verb, texts = words[0].lower(), words[1:]
    if verb not in _GRAMMAR:
        raise ValueError(f"unknown event {verb[:40]!r}; the events are: {', '.join(_GRAMMAR)}")
    event, fields, required = _GRAMMAR[verb]
    if not required <= len(texts) <= len(fields):
        raise ValueError(f"{verb} has {len(texts)} fields; write: {verb} {' '.join(fields)}")
    values = []
    for (name, read), text in zip(fields.items(), texts, strict=False):
        try:
            values.append(read(text))
        except ValueError as error:
            raise ValueError(f"{verb}: {name} is {text[:40]!r}; expected {error}") from None
    return event(*values)
