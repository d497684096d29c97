"""Scenes in, events out.

The events are made at the client, from whole snapshots, and never cross the network. Whichever
snapshots were lost, they lead from the last scene shown to the newest, so no stale entity remains.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from udpgame.displays.entities.events import Create, Dead, Event, Move
from udpgame.games import Entity, Scene
from udpgame.games.game import AnyGame
from udpgame.games.sprites import ASSETS, load_sprites

DECIMALS = 3
PLAIN = ASSETS / "plain" / "sprites.toml"
TEXT = "text"
"""The object type, in PLAIN, of an entity that has art but no sprite."""


class Differ:
    def __init__(self, game: AnyGame) -> None:
        """ValueError says what is wrong with the game's sprite file."""
        self._files = _files_by_type(game.sprites) if game.sprites else {}
        self._text = _files_by_type(PLAIN)[TEXT]
        self._shown: dict[int, Entity] = {}

    def events(self, scene: Scene) -> list[Event]:
        """What turns the previous scene into this one: the dead first, then the rest from back to front."""
        before, self._shown = self._shown, {entity.id: entity for entity in scene.entities}
        events: list[Event] = [Dead(id) for id in before if id not in self._shown]
        for id, entity in self._shown.items():
            old = before.get(id)
            if old == entity:
                continue
            if old is None or _appearance(old) != _appearance(entity):
                events.append(self._create(entity))
            elif old.x != entity.x or old.y != entity.y:
                events.append(Move(id, _rounded(entity.x), _rounded(entity.y)))
        return events

    def _create(self, entity: Entity) -> Create:
        path, config_path, object_type = self._files.get(entity.sprite, self._text)
        x, y, width, height = map(_rounded, (entity.x, entity.y, entity.width, entity.height))
        return Create(entity.id, x, y, path, entity.rotation, width, height, config_path, object_type)


def _appearance(entity: Entity) -> tuple[str, int, float, float]:
    return entity.sprite, entity.rotation, entity.width, entity.height


def _rounded(number: float) -> float:
    return round(float(number), DECIMALS) + 0.0  # The sum turns -0.0 into 0.0.


def _files_by_type(config: Path) -> Mapping[str, tuple[str, str, str]]:
    sprites = load_sprites(config)
    return {name: (_relative(sprite.image), _relative(config), name) for name, sprite in sprites.items()}


def _relative(path: Path) -> str:
    """Another package's game lies outside the asset folder, perhaps under a name with spaces."""
    return quote(os.path.relpath(path, ASSETS))
