"""A scene is what a game gives a display to draw: entities in a world, and text around it.

World coordinates count from the top left, and name the centres of cells: a world 16 wide runs
from -0.5 to 15.5. A terminal draws an entity's `art`, and a window draws its `sprite`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

Color = Literal["", "red", "green", "yellow", "blue", "magenta", "cyan", "white", "gray"]


class Style(NamedTuple):
    color: Color = ""
    bold: bool = False
    dim: bool = False


def player_style(
    player: int, me: int, rivals: Sequence[Color] = ("red", "cyan", "magenta", "yellow", "blue")
) -> Style:
    """Bold green for the local player. Each other player keeps one of the `rivals` colours."""
    return Style("green", bold=True) if player == me else Style(rivals[player % len(rivals)])


class Span(NamedTuple):
    text: str
    style: Style = Style()


Line = tuple[Span, ...]


class Entity(NamedTuple):
    id: int
    """Unique within a scene. An object keeps its id from one scene to the next.

    Players' ids are below 1 << 32, so a game can use those for players, and higher ids for the rest.
    """
    x: float
    y: float
    """Its centre."""
    art: tuple[str, ...]
    """Rows of characters, centred on x and y. Spaces are transparent."""
    style: Style = Style()
    sprite: str = ""
    """Its object type in the game's sprite file. Without one, pixel displays draw the art."""
    width: float = 1
    height: float = 1
    """Its size in the world, before it is rotated."""
    rotation: int = 0
    """Degrees clockwise, for the sprite."""


@dataclass(frozen=True)
class Panel:
    title: str
    lines: tuple[Line, ...]
    """Most important first: a display cuts what does not fit."""


@dataclass(frozen=True)
class Viewport:
    """How much space a display has for the world, and what it is able to draw."""

    columns: int = 54
    rows: int = 20
    unicode: bool = True
    """If false, art and text must be ASCII, except for players' names."""
    classic: bool = False
    """The player asked for the plainest look."""
    pixels: bool = False
    """Sprites are drawn instead of art, so `columns` and `rows` do not limit the detail."""
    reports_releases: bool = False
    """The display reports when a key comes up, so `Frontend.press` is called with `held` true."""


@dataclass(frozen=True)
class Scene:
    width: float
    height: float
    entities: tuple[Entity, ...]
    """Later ones are drawn over earlier ones."""
    scale: tuple[float, float] = (2, 1)
    """Terminal columns and rows for one unit of the world. The default looks square."""
    focus: tuple[float, float] | None = None
    """The point to keep on screen when the world is larger than the display."""
    headline: Line = ()
    panels: tuple[Panel, ...] = ()
    banner: tuple[Line, ...] = ()
    """Drawn over the middle of the world: a countdown, a winner."""
    smooth: bool = False
    """Entities move continuously, so a display may interpolate between scenes."""
    expires: float | None = None
    """When to draw again even if no snapshot has come."""
    zoom_step: float = 0
    """Lets a large terminal enlarge the world by a multiple of this, such as 1 or 0.5. The art of an entity
    with a sprite is enlarged too. Any other art is taken to be text, and keeps its size."""
