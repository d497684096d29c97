"""Three looks for the same things. Every picture is exactly as large as the outline that it stands for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from udpgame.games import Color

CAR_COLORS: tuple[Color, ...] = ("green", "cyan", "magenta", "yellow", "blue")
"""By number, so that a car has the same colour on every screen. Red is kept for danger."""
BADGE = "@@"
"""In a car's picture, the two columns that say whose it is."""


@dataclass(frozen=True)
class Theme:
    cars: Mapping[str, tuple[str, ...]]
    arrows: Mapping[str, str]
    rubble: str
    """One character, which fills a wreck."""
    gauge: tuple[str, str]
    """A full step and an empty one."""
    bomb: str = "()"
    heart: str = "<3"
    spark: str = "**"
    wreck_badge: str = "xx"
    faces: str = ""
    """If given, the badge of one's own car, from the most battered to the healthiest."""
    rival_badges: str = ""
    """If given, a bot's badge and a human's, in place of their numbers."""


ASCII = Theme(
    cars={
        "up": ("/^^\\", "O@@O", "O==O"),
        "down": ("O==O", "O@@O", "\\vv/"),
        "left": ("/O@@=O", "\\O===O"),
        "right": ("O=@@O\\", "O===O/"),
    },
    arrows={"up": "^", "down": "v", "left": "<", "right": ">"},
    rubble="#",
    gauge=("#", "."),
)
BLOCKS = Theme(
    cars={
        "up": ("▄██▄", "█@@█", "█▀▀█"),
        "down": ("█▄▄█", "█@@█", "▀██▀"),
        "left": ("▄█@@█▀", "▀████▄"),
        "right": ("▀█@@█▄", "▄████▀"),
    },
    arrows={"up": "↑", "down": "↓", "left": "←", "right": "→"},
    rubble="▒",
    gauge=("■", "·"),
)
# One code point each, and two columns wide in every terminal: joined emoji are neither.
EMOJI = replace(
    BLOCKS, bomb="💣", heart="💖", spark="💥", wreck_badge="🔥", faces="😱😬🙂😎", rival_badges="🤖🚗"
)
