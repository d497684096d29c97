"""Bytes from a terminal, as urwid's names for keys and its mouse events."""

import re
from typing import NamedTuple

from urwid.display.escape import decode_input

MODIFIERS = re.compile(r"^((shift|meta|ctrl) )+(?=(up|down|left|right)$)")
ESC = 0x1B
LONGEST_SEQUENCE = 64


class Click(NamedTuple):
    button: int
    """1 is the left one; 4 and 5 are the wheel."""
    x: int
    y: int


class KeyDecoder:
    """The Esc key is ignored, so no timer is needed: the rest of an arrow key may take any time to arrive."""

    def __init__(self) -> None:
        self._unfinished: list[int] = []
        self._after_return = False

    def feed(self, data: bytes) -> list[str | Click]:
        codes = self._unfinished
        for code in data:
            if codes[-1:] == [ESC] and code not in b"[O":
                codes.pop()  # It began no sequence, and must not swallow the keys that follow.
            # Enter comes as CR, LF, CR NUL or CR LF, and the two bytes may come apart.
            if not (self._after_return and code in b"\0\n"):
                codes.append(code)
            self._after_return = code == ord("\r")
        events, used = decode_input(codes, more_available=True)
        self._unfinished = codes[used:] if len(codes) - used < LONGEST_SEQUENCE else []
        keys: list[str | Click] = []
        for event in events:
            match event:
                case str(key):
                    keys.append(MODIFIERS.sub("", key))
                case ("mouse press", int(button), int(x), int(y)):
                    keys.append(Click(button, x, y))
        return keys
