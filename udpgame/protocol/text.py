"""Text that one player chooses and others see: it must never steer a terminal or a log."""

import re
import unicodedata

MAX_NAME = 25

# Control characters, direction marks and overrides, line separators, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# Unicode's default ignorable code points, the blank Braille pattern, and the null notehead.
_INVISIBLE = re.compile(
    "[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u2800"
    "\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d159\U0001d173-\U0001d17a"
    "\U000e0000-\U000e0fff]"
)
_SKIN_TONES = range(0x1F3FB, 0x1F400)


def clean_name(text: str, what: str = "name") -> str:
    """A new name for a player or a room, in its one spelling. ValueError says why it cannot be one."""
    if not is_visible(name := clean_stored_name(text, what)):
        raise ValueError(f"a {what} needs at least one character that can be seen")
    return name


def check_typed_name(text: str) -> None:
    """A player may type `name#secret`. ValueError says what is wrong with the name."""
    if text.lstrip().startswith("#"):
        raise ValueError("a name cannot start with #, which marks the server's bots")
    clean_name(text.partition("#")[0])


def clean_stored_name(text: str, what: str = "name") -> str:
    """As `clean_name`, but it may be invisible, because earlier versions accepted such names."""
    name = unicodedata.normalize("NFC", text.strip())
    if unsafe := _UNSAFE.search(name):
        raise ValueError(f"a {what} cannot hold the control character U+{ord(unsafe[0]):04X}")
    if not 1 <= len(name) <= MAX_NAME:
        raise ValueError(f"a {what} has 1 to {MAX_NAME} characters, not {len(name)}")
    return name


def printable(text: str) -> str:
    """Text from a peer, or from a file, made safe to show."""
    return _UNSAFE.sub("?", text)


def without_invisible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def is_visible(text: str) -> bool:
    """Spaces are not. Neither are combining marks or skin tones, which need another character to modify."""
    return any(
        unicodedata.category(character) not in ("Zs", "Cf", "Mn", "Me") and ord(character) not in _SKIN_TONES
        for character in without_invisible(text)
    )
