"""Bytes from a terminal, as keys, clicks and answers to queries."""

import re
from enum import Enum, auto
from typing import NamedTuple

from urwid.display.escape import decode_input

from client_urwid.screen.kitty import KeyEvent, decode_key_untrusted

MODIFIERS = re.compile(r"^((shift|meta|ctrl) )+(?=(up|down|left|right)$)")
ESC = 0x1B
LONGEST_SEQUENCE = 64
KITTY_SEQUENCE = re.compile(rb"\x1b\[(?:\?(?P<flags>\d{1,3})u|([\d:;]{0,61})([A-FHPQRSu~]))")


class Click(NamedTuple):
    button: int
    """1 is the left one; 4 and 5 are the wheel."""
    x: int
    y: int


class KeyboardFlags(NamedTuple):
    """The answer of a terminal that knows the kitty keyboard protocol: the flags that are on."""

    flags: int


class Report(Enum):
    FOCUS_LOST = auto()
    DEVICE_ATTRIBUTES = auto()


Event = str | KeyEvent | Click | KeyboardFlags | Report
"""A string is urwid's name for a key whose release will not be reported."""


class KeyDecoder:
    """A lone ESC byte is ignored, so no timer is needed: the rest of a sequence may take any time."""

    def __init__(self) -> None:
        self._unfinished = b""
        self._after_return = False
        self._is_kitty = False
        """Whether the terminal last said that some flag is on."""

    def feed(self, data: bytes) -> list[Event]:
        codes = bytearray(self._unfinished)
        for code in data:
            if codes and codes[-1] == ESC and code not in b"[O":
                codes.pop()  # It began no sequence, and must not swallow the keys that follow.
            # Enter comes as CR, LF, CR NUL or CR LF, and the two bytes may come apart.
            if not (self._after_return and code in b"\0\n"):
                codes.append(code)
            self._after_return = code == ord("\r")
        events: list[Event] = []
        start = 0
        for match in KITTY_SEQUENCE.finditer(codes):
            if match["flags"] or self._is_kitty:
                events += _decode_legacy(codes[start : match.start()], more_available=False)[0]
                start = match.end()
                if match["flags"]:
                    self._is_kitty = bool(flags := int(match["flags"]))
                    events.append(KeyboardFlags(flags))
                elif key := decode_key_untrusted(match[2].decode(), match[3].decode()):
                    events.append(key)
        rest, used = _decode_legacy(codes[start:], more_available=True)
        unfinished = bytes(codes[start + used :])
        self._unfinished = unfinished if len(unfinished) < LONGEST_SEQUENCE else b""
        return events + rest


def _decode_legacy(codes: bytearray, more_available: bool) -> tuple[list[Event], int]:
    """Returns the events, and the number of bytes that they took."""
    decoded, used = decode_input(list(codes), more_available=more_available)
    events: list[Event] = []
    for event in decoded:
        match event:
            case "focus in":
                pass
            case "focus out":
                events.append(Report.FOCUS_LOST)
            case ("device attributes", _):
                events.append(Report.DEVICE_ATTRIBUTES)
            case str(key):
                events.append(MODIFIERS.sub("", key))
            case ("mouse press", int(button), int(x), int(y)):
                events.append(Click(button, x, y))
    return events, used
