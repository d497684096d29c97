"""The window's colours."""

from functools import cache

from udpgame.games import Color, Style

Rgb = tuple[int, int, int]

BACKGROUND: Rgb = (22, 24, 36)
WORLD: Rgb = (9, 10, 18)
CARD: Rgb = (32, 35, 52)
RAISED: Rgb = (50, 55, 80)
EDGE: Rgb = (72, 79, 112)
ACCENT: Rgb = (96, 220, 236)

_TEXT_COLORS: dict[Color, Rgb] = {
    "": (216, 220, 232),
    "red": (255, 98, 98),
    "green": (98, 226, 122),
    "yellow": (250, 214, 82),
    "blue": (104, 144, 255),
    "magenta": (236, 122, 236),
    "cyan": ACCENT,
    "white": (244, 244, 250),
    "gray": (144, 148, 166),
}


@cache
def color_of(style: Style) -> Rgb:
    if style.dim:
        return _mix(_TEXT_COLORS[style.color], BACKGROUND, 0.38)
    return _mix(_TEXT_COLORS[style.color], (255, 255, 255), 0.15 * style.bold)


def _mix(first: Rgb, second: Rgb, share: float) -> Rgb:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(first, second, strict=True))
    return red, green, blue
