"""Which keys are down, and what they are called, for every display that is told when a key comes up."""

import unicodedata
from typing import Any, NamedTuple

from udpgame.app.interface import Display, Page

MOST_KEYS_DOWN = 32
"""More than a player can hold. A telnet peer that sends only presses must not fill our memory."""


def key_name(character: str, us_character: str, ctrl: bool) -> str:
    """The name of a key that types `character`, and would type `us_character` on a US keyboard.

    A Latin layout such as Dvorak keeps its own letters. In any other script, the key's position names it.
    """
    if us_character and not (character.isascii() or unicodedata.name(character[0], "").startswith("LATIN")):
        character = us_character
    return f"ctrl {character.lower()}" if ctrl else character.lower()


class _HeldKey(NamedTuple):
    name: str
    page: Page[Any] | None


class Keyboard:
    """Passes presses, repeats and releases to the page. A `code` is any number that identifies one key.

    A key belongs to the page on which it went down. So the Enter that closes one page does not act on
    the next as it repeats, and a page gets no release without a press.
    """

    def __init__(self, display: Display) -> None:
        self._display = display
        self._held: dict[int, _HeldKey] = {}

    def is_down(self, code: int) -> bool:
        return code in self._held

    def press(self, code: int, name: str, typed: str = "") -> None:
        """If the key is already down, this is a repeat. It keeps its name even if Shift has changed.

        `typed` is its character in the player's layout, which is used if the page has a use for it.
        """
        if self._display.page and self._display.page.binds(typed.lower()):
            name = typed.lower()
        repeat = code in self._held
        if not repeat and len(self._held) == MOST_KEYS_DOWN:
            self.release(next(iter(self._held)))
        key = self._held.setdefault(code, _HeldKey(name, self._display.page))
        if key.page is self._display.page:
            self._display.dispatch(lambda page: page.press(key.name, repeat))

    def type(self, text: str, code: int | None = None) -> None:
        """`code` is the key that typed the text, if that is known."""
        if code is None or code not in self._held or self._held[code].page is self._display.page:
            self._display.dispatch(lambda page: page.type(text))

    def release(self, code: int) -> None:
        if (key := self._held.pop(code, None)) and key.page is self._display.page:
            self._display.dispatch(lambda page: page.release(key.name))

    def release_all(self) -> None:
        """Call this when releases can no longer arrive, as when the focus is lost."""
        for code in list(self._held):
            self.release(code)
