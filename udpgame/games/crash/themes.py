"""Three sets of text art: ASCII, block characters and emoji. Each picture exactly fills its bounding box."""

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
    bar_characters: tuple[str, str]
    """The characters for the full and the empty part of the health bar."""
    bomb: str = "()"
    heart: str = "<3"
    spark: str = "**"
    wreck_badge: str = "xx"
    faces: str = ""
    """If given, the badges for the player's own car, from the lowest health to the highest."""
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
    bar_characters=("#", "."),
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
    bar_characters=("■", "·"),
)
# Each is one code point, and two columns wide in every terminal. Emoji sequences vary in width.
EMOJI = replace(
    BLOCKS, bomb="💣", heart="💖", spark="💥", wreck_badge="🔥", faces="😱😬🙂😎", rival_badges="🤖🚗"
)
