"""Text as every display writes it: its emphasis, its width, a score and a length of time."""

import unicodedata

from udpgame.games import Style

BOLD = Style(bold=True)
DIM = Style(dim=True)
ACCENT = Style("cyan", bold=True)
WARNING = Style("yellow", bold=True)
ALARM = Style("red", bold=True)


def columns(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!", "?")) else ".")


def score_text(score: object) -> str:
    """A row from a server can hold anything in place of a number."""
    return f"{score:.10g}" if isinstance(score, int | float) else "?"


def duration_text(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"
