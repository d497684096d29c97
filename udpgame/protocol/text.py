"""Text that one player chooses and others see: it must never steer a terminal or a log."""

import re
import unicodedata

MAX_NAME = 25

# Control characters, direction marks and overrides, line separators, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def clean_name(text: str, what: str = "name") -> str:
    """A player's or a room's name in its one spelling. ValueError says why it cannot be one."""
    name = unicodedata.normalize("NFC", text.strip())
    if unsafe := _UNSAFE.search(name):
        raise ValueError(f"a {what} cannot hold the control character U+{ord(unsafe[0]):04X}")
    if not 1 <= len(name) <= MAX_NAME:
        raise ValueError(f"a {what} has 1 to {MAX_NAME} characters, not {len(name)}")
    return name


def printable(text: str) -> str:
    """Text from a peer, or from a file, made safe to show."""
    return _UNSAFE.sub("?", text)
