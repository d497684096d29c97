"""The kitty keyboard protocol, with which a terminal reports repeats, releases and a key's position.

It is specified at https://sw.kovidgoyal.net/kitty/keyboard-protocol/. CSI is the two bytes ESC [.

    CSI key : shifted key : base layout key ; modifiers + 1 : event ; text u     most keys
    CSI number ; modifiers + 1 : event ~                                         Delete, Page Up...
    CSI 1 ; modifiers + 1 : event letter                                         arrows, Home, End

Keys and text are code points in decimal, and any field may be empty. The base layout key is the one at
the same position on a US keyboard. urwid decodes these sequences too, but leaves out the event.
"""

import asyncio
import sys
from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from udpgame.app.keyboard import key_name

QUERY_FLAGS = b"\x1b[?u"
QUERY_ATTRIBUTES = b"\x1b[c"
"""Nearly every terminal answers this. Answers come in order, so this one shows that no other is to come."""
ENABLE = b"\x1b[>31u\x1b[?1004h"
"""Push all five flags on the terminal's stack, and have it report changes of focus."""
DISABLE = b"\x1b[?1004l\x1b[<u"
RELEASE_FLAGS = 0b1010
"""Report event types, and report all keys as sequences. Without the second, Enter has no release."""
ANSWER_SECONDS = 1.0

SHIFT, CTRL, CAPS_LOCK, NUM_LOCK = 1, 4, 64, 128
LETTER_KEYS = {"A": "up", "B": "down", "C": "right", "D": "left", "H": "home", "F": "end"}
TILDE_KEYS = {3: "delete", 5: "page up", 6: "page down", 7: "home", 8: "end"}
NAMED_KEYS = {9: "tab", 13: "enter", 27: "esc", 32: "space", 127: "backspace", 57414: "enter"}
NAMED_KEYS |= enumerate(("left", "right", "up", "down", "page up", "page down", "home", "end"), 57417)
NAMED_KEYS |= {57426: "delete"}
WITHOUT_NUM_LOCK = dict(
    enumerate((57425, 57424, 57420, 57422, 57417, 57427, 57418, 57423, 57419, 57421, 57426), 57399)
)
"""The keypad's digits and point have a second code each, and a key may come up with the other one."""


class EventType(IntEnum):
    PRESS = 1
    REPEAT = 2
    RELEASE = 3


class KeyEvent(NamedTuple):
    type: EventType
    code: int
    """The same for every event of one key, whatever the modifiers and the layout."""
    name: str
    """Empty for a key that the application has no use for, such as Shift."""
    text: str = ""


def decode_key_untrusted(parameters: str, final: str) -> KeyEvent | None:
    """`parameters` holds only digits, colons and semicolons. Returns None for an unknown type of event."""
    fields = [[int(number or 0) for number in field.split(":")] for field in f"{parameters};;".split(";")]
    key, shifted, base, *_ = *fields[0], 0, 0
    modifiers, event, *_ = *fields[1], 0
    if event > EventType.RELEASE:
        return None
    event_type, modifiers = EventType(event or 1), max(modifiers - 1, 0)
    if final != "u":
        name = TILDE_KEYS.get(key, "") if final == "~" else LETTER_KEYS.get(final, "")
        # Negative, so that these codes differ from every code point.
        return KeyEvent(event_type, -key if final == "~" else -ord(final), name)

    # After a dead key, kitty gives the accented capital as the key, and the plain one as the shifted key.
    character = _printable(key if _printable(key).isupper() else shifted or key)
    text = "".join(map(_printable, fields[2]))
    if not text and not modifiers & ~(SHIFT | CAPS_LOCK | NUM_LOCK):
        # kitty 0.26 leaves out any text that is not ASCII.
        is_capital = modifiers & (SHIFT | CAPS_LOCK) == CAPS_LOCK and len(character.upper()) == 1
        text = character.upper() if is_capital else character
    if key in NAMED_KEYS:
        name = "shift tab" if NAMED_KEYS[key] == "tab" and modifiers & SHIFT else NAMED_KEYS[key]
    elif key and (text or character):
        name = key_name(text or character, _printable(base), bool(modifiers & CTRL))
    else:
        name = ""
    return KeyEvent(event_type, WITHOUT_NUM_LOCK.get(key, base or key), name, text)


def _printable(code_point: int) -> str:
    """Keys that type nothing have code points in the Private Use Area, which is not printable."""
    return chr(code_point) if code_point <= sys.maxunicode and chr(code_point).isprintable() else ""


class KeyboardMode:
    """Turns the protocol on if the terminal answers the query, however late, and off again.

    The main and the alternate screen each have a stack of flags. So call `start` after switching to the
    alternate screen, and `stop` before switching back.
    """

    def __init__(self, write: Callable[[bytes], object]) -> None:
        self._write = write
        self._now = asyncio.get_running_loop().time
        self._started = self._enabled = False
        self._unanswered = 0
        self._asked_at = 0.0

    def start(self) -> None:
        self._started = True
        self._ask(QUERY_FLAGS)

    def stop(self) -> None:
        if self._enabled:
            self._ask(DISABLE)
        self._started = self._enabled = False

    def on_flags(self, flags: int) -> bool:
        """Handle an answer to the query. Returns whether releases are reported from here on."""
        if self._started and not self._enabled:
            self._enabled = True
            self._write(ENABLE + QUERY_FLAGS)  # A terminal may support only some of the flags.
        return self._enabled and flags & RELEASE_FLAGS == RELEASE_FLAGS

    def on_attributes(self) -> None:
        self._unanswered = max(self._unanswered - 1, 0)

    def seconds_to_drain(self) -> float:
        """After `stop`, how much longer to read input, so that no release or answer reaches the shell."""
        return max(self._asked_at + ANSWER_SECONDS - self._now(), 0) if self._unanswered else 0

    def _ask(self, request: bytes) -> None:
        self._unanswered += 1
        self._asked_at = self._now()
        self._write(request + QUERY_ATTRIBUTES)
