"""Level files: which enemy enters when and where, and which boss follows."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from udpgame.games import TomlTable, read_toml
from udpgame.games.shooter.bosses import BOSSES
from udpgame.games.shooter.enemies import SCRIPTS
from udpgame.games.shooter.world import PICKUPS, ROW, SECOND

VERSION = 1
MAX_LEVELS = 16
MAX_WAVES = 500
MAX_NAME = 24
LAST_ROW = 18
BACKDROPS = ("planet", "moon")


class Spawn(NamedTuple):
    tick: int
    kind: str
    y: float
    facing: int
    drop: str


@dataclass(frozen=True)
class Level:
    name: str
    backdrop: str
    spawns: tuple[Spawn, ...]
    """Earliest first."""
    boss: str
    boss_health: int


def load_levels(place: str | Path) -> tuple[Level, ...]:
    """Load one level file, or all in a folder in order of name. ValueError names the file and the key."""
    if not place:
        raise ValueError("expected a level file, or a folder of them")
    path = Path(os.path.expanduser(place))
    try:
        files = [file for file in path.iterdir() if file.suffix.lower() == ".toml" and file.name[0] != "."]
    except OSError:
        return (_level(path),)
    if not 1 <= len(files) <= MAX_LEVELS:
        raise ValueError(f"{str(path)!r}: expected 1 to {MAX_LEVELS} .toml files in it, not {len(files)}")
    # Numbers are padded, so that 10.toml comes after 9.toml.
    files.sort(key=lambda file: re.sub(r"\d+", lambda number: number[0].zfill(9), file.name.lower()))
    return tuple(map(_level, files))


def _level(path: Path) -> Level:
    file = read_toml(path, VERSION)
    file.allow_only("version", "name", "backdrop", "waves", "boss")
    boss = file.table("boss")
    boss.allow_only("kind", "health")
    spawns = [spawn for wave in file.tables("waves", MAX_WAVES) for spawn in _wave(wave)]
    return Level(
        name=file.text("name", MAX_NAME),
        backdrop=file.choice("backdrop", BACKDROPS, BACKDROPS[0]),
        spawns=tuple(sorted(spawns)),
        boss=boss.choice("kind", BOSSES),
        boss_health=boss.whole("health", 1, 10_000),
    )


def _wave(wave: TomlTable) -> list[Spawn]:
    wave.allow_only("at", "enemy", "row", "count", "every", "step", "from", "drop")
    at, every = wave.real("at", 0, 1800), wave.real("every", 0, 60, 0.4)
    kind, count = wave.choice("enemy", SCRIPTS), wave.whole("count", 1, 20, 1)
    row, step = wave.whole("row", 0, LAST_ROW), wave.whole("step", -LAST_ROW, LAST_ROW, 0)
    if not 0 <= (last := row + step * (count - 1)) <= LAST_ROW:
        wave.refuse("step", f"puts the last enemy on row {last}; rows go from 0 to {LAST_ROW}")
    facing = 1 if wave.choice("from", ("right", "left"), "right") == "left" else -1
    drops = [""] * (count - 1) + [wave.choice("drop", (*PICKUPS, "none"), "none").removeprefix("none")]
    return [
        Spawn(round((at + every * n) * SECOND), kind, ROW * (row + step * n) + 1.5, facing, drop)
        for n, drop in enumerate(drops)
    ]
