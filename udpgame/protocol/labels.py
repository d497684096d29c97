"""A player's label: the name as the others see it. No two labels in a room look the same.

ada         the first player of that name
ada (2)     another, whose name differs only in case, spacing, compatibility forms or invisible characters
#Cog-bot    one of the server's bots. No person's label holds a #, or a character that resembles one
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from udpgame.protocol.text import without_invisible

BOT_MARK = "#"
_RESEMBLES_BOT_MARK = re.compile("[#\u2317\u22d5\u266f\u29e3\u2d4c\ufe5f\uff03\U0001d130]")
_NUMBER = re.compile(r" \([0-9]+\)$")


@lru_cache(maxsize=4096)
def skeleton(name: str) -> str:
    """Equal for names that look the same. Letters of different alphabets are never equal."""
    folded = unicodedata.normalize("NFKC", without_invisible(name)).casefold()
    return unicodedata.normalize("NFKC", "".join(folded.split()))


def without_marks(label: str) -> str:
    """For a protocol that tells players apart in a way of its own."""
    return _NUMBER.sub("", label.removeprefix(BOT_MARK))


def person_label(name: str) -> str:
    """The label that a person gets if nobody else has it."""
    return _RESEMBLES_BOT_MARK.sub("?", name)


class Labels:
    """The labels that are in use."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(map(skeleton, taken))
        self._last_numbers: dict[str, int] = {}

    def take(self, wanted: str) -> str:
        """That label, or else it with the lowest number that is free."""
        label, stem = wanted, skeleton(wanted)
        while skeleton(label) in self._taken:
            number = self._last_numbers[stem] = self._last_numbers.get(stem, 1) + 1
            label = f"{wanted} ({number})"
        self._taken.add(skeleton(label))
        return label
