"""Names on the board, for the projector. Where a name does not fit, the player's letter stands for it.

It works for any game whose players' entities have the players' ids.
"""

import math
import string
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from udpgame.app.standings import shorten_label
from udpgame.app.text import length
from udpgame.games import Entity, Scene, Span

FIRST_TAG_ID = 1 << 62
LONGEST_TAG = 10
LETTERS = string.ascii_uppercase + "23456789abdefghjmnqrt@$%&"
"""Without those that look like a capital, or like a player or a shot in grid."""


class _Box(NamedTuple):
    """In a terminal's columns and rows."""

    left: int
    top: int
    width: int
    height: int = 1

    def cells(self, across: int = 0, down: int = 0) -> set[tuple[int, int]]:
        """With a margin of that many columns and rows."""
        columns = range(self.left - across, self.left + self.width + across)
        return {(x, y) for x in columns for y in range(self.top - down, self.top + self.height + down)}


class Letters:
    """One for each label, which it keeps while it is in the room: its initial, if that is free."""

    def __init__(self) -> None:
        self._given: dict[str, str] = {}

    def assign(self, labels: Mapping[int, str]) -> dict[int, str]:
        given = self._given = {label: self._given[label] for label in labels.values() if label in self._given}
        for candidates in (lambda label: label.upper()[:1], str.upper, lambda label: LETTERS):
            for label in labels.values():
                free = (each for each in candidates(label) if each in LETTERS and each not in given.values())
                if label not in given and (letter := next(free, "")):
                    given[label] = letter
        return {player: given.get(label, "?") for player, label in labels.items()}


def name_tags(scene: Scene, labels: Mapping[int, str], letters: Mapping[int, str]) -> Iterator[Entity]:
    """No tag covers a player or another tag, and no name touches a player other than its own."""
    players = {entity: _box(scene, entity) for entity in scene.entities if entity.id in labels}
    world = _Box(0, 0, math.ceil(scene.width * scene.scale[0]), math.ceil(scene.height * scene.scale[1]))
    taken: set[tuple[int, int]] = set()
    for entity, box in players.items():
        near_others = set().union(
            *(
                other._replace(width=other.width + 1).cells(down=1) | other.cells(across=1)
                for other in players.values()
                if other is not box
            )
        )
        text = shorten_label(labels[entity.id], LONGEST_TAG)
        width = length((Span(text),))
        left = min(max(box.left + (box.width - width + 1) // 2, 0), world.width - width)
        rows = [top for top in (box.top - 1, box.top + box.height) if 0 <= top < world.height and left >= 0]
        blocked = taken | near_others
        place = next(
            (each for top in rows if (each := _Box(left, top, width)).cells().isdisjoint(blocked)), None
        )
        if place:
            taken |= place.cells(across=1)
        else:
            place = _Box(min(box.left + box.width, world.width - 1), box.top, 1)
            text = letters[entity.id]
        x = (place.left + place.width / 2) / scene.scale[0] - 0.5
        y = (place.top + 0.5) / scene.scale[1] - 0.5
        style = entity.style._replace(bold=True)
        yield Entity(FIRST_TAG_ID + entity.id, x, y, (text,), style, width=place.width / scene.scale[0])


def _box(scene: Scene, entity: Entity) -> _Box:
    width, height = max((length((Span(row),)) for row in entity.art), default=1), len(entity.art)
    left = math.ceil((entity.x + 0.5) * scene.scale[0] - width / 2 - 0.5)
    return _Box(left, math.ceil((entity.y + 0.5) * scene.scale[1] - height / 2 - 0.5), width, height)
