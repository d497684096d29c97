"""Sprite files: how each object type looks, and how it is animated. docs/sprites.md has the format."""

import re
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import MappingProxyType

from udpgame.games.datafile import TomlTable, read_toml

ASSETS = Path(__file__).parents[1] / "assets"
VERSION = 1
MAX_FRAMES = 64
MAX_IMAGE_PIXELS = 4096
PNG_START = struct.Struct(">16sII")
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"

Art = tuple[str, ...]


@dataclass(frozen=True)
class Sprite:
    image: Path
    """A PNG strip: the frames side by side, all of one size."""
    frame_size: tuple[int, int]
    frames: int
    frame_time: float
    loop: bool
    """If false, the animation plays once and stays on its last frame."""
    tint: bool
    """A display multiplies the image by the entity's colour."""
    art: tuple[Art, ...]
    """Text art for terminals: one picture for each frame, one for all the frames, or none."""
    ascii: tuple[Art, ...]

    def frame_at(self, seconds: float) -> int:
        """The frame to show this long after the entity appeared."""
        frame = int(max(seconds, 0) / self.frame_time)
        return frame % self.frames if self.loop else min(frame, self.frames - 1)

    def art_at(self, seconds: float, unicode: bool = True) -> Art:
        pictures = self.art if unicode else self.ascii
        return pictures[self.frame_at(seconds) % len(pictures)] if pictures else ()


@cache
def load_sprites(path: Path) -> Mapping[str, Sprite]:
    """Return the file's sprites by name. The result is cached. ValueError names the file and the bad key."""
    file = read_toml(path, VERSION)
    sprites = {}
    for name in file:
        # Names and images go into lines of the entity stream, whose fields are split at spaces.
        if not re.fullmatch(r"[a-z0-9_-]+", name):
            file.refuse(name, "name an object type with letters, digits, - and _ only")
        if name != "version":
            sprites[name] = _sprite(file.table(name), path.parent)
    return MappingProxyType(sprites)


def _sprite(table: TomlTable, folder: Path) -> Sprite:
    table.allow_only("image", "frames", "frame_time", "loop", "tint", "art", "ascii")
    name = table.text("image", 100)
    if not re.fullmatch(r"[\w.-]+", name):
        table.refuse("image", "expected the name of a file in the same folder, without spaces")
    width, height = _image_size(table, folder / name)
    frames = table.whole("frames", 1, MAX_FRAMES, 1)
    if width % frames:
        table.refuse("frames", f"{name} is {width} pixels wide, which does not divide into {frames} frames")
    art = _pictures(table, "art", frames)
    plain = _pictures(table, "ascii", frames) or art
    if not all(row.isascii() for picture in plain for row in picture):
        table.refuse("ascii", "give pictures in ASCII, for terminals that cannot show the art")
    return Sprite(
        image=folder / name,
        frame_size=(width // frames, height),
        frames=frames,
        frame_time=table.real("frame_time", 0.01, 60, 0.1),
        loop=table.switch("loop", True),
        tint=table.switch("tint", False),
        art=art or plain,
        ascii=plain,
    )


def _image_size(table: TomlTable, image: Path) -> tuple[int, int]:
    try:
        with image.open("rb") as file:
            start = file.read(PNG_START.size)
    except OSError as error:
        table.refuse("image", f"cannot read {image.name}: {error.strerror}")
    signature, width, height = PNG_START.unpack(start.ljust(PNG_START.size, b"\0"))
    if signature != PNG_SIGNATURE or not (0 < width <= MAX_IMAGE_PIXELS and 0 < height <= MAX_IMAGE_PIXELS):
        table.refuse("image", f"{image.name} is not a PNG of at most {MAX_IMAGE_PIXELS} pixels a side")
    return width, height


def _pictures(table: TomlTable, key: str, frames: int) -> tuple[Art, ...]:
    expected = "a list of pictures, each a list of rows of printable text"
    pictures = table.get(key, (list,), expected, [])
    for rows in pictures:
        if not (rows and isinstance(rows, list) and all(type(r) is str and r.isprintable() for r in rows)):
            table.refuse(key, f"expected {expected}")
    if len(pictures) not in (0, 1, frames):
        table.refuse(key, f"has {len(pictures)} pictures, but frames is {frames}; give one, or one a frame")
    return tuple(tuple(row.ljust(max(map(len, rows))) for row in rows) for rows in pictures)
