"""Chat, in reliable messages. A client hears the room that it has joined, or else the lobby.

    client to server                         server to client
    CHAT_LISTEN   {"key", "after"}           CHAT_LINE   {"speaker", "number", "name", "text", "age"}
    CHAT_SAY      {"number", "text"}         CHAT_LINE   {"speaker", "number", "refusal"}, to its sender alone

A line's id is its speaker and its number. With ids, a line still appears once when a connection ends and
the client says it, or is sent it, again on the next.
"""

import re
import unicodedata
from collections.abc import Mapping
from hashlib import blake2s
from typing import Any, NamedTuple

from udpgame.protocol.reliable import Message, MessageKind
from udpgame.protocol.text import is_visible, printable, without_invisible
from udpgame.protocol.wire import Rejected, field

MAX_TEXT = 200
"""Characters. At four bytes each, a line still fits in one message."""
MAX_MARKS = 4
"""Combining marks on one character. A long stack of them would be drawn over the rows above."""
OPERATOR = ""
"""The speaker of `udpgame say`. No key gives it."""


def clean_text(text: str) -> str:
    """One line of plain text. ValueError says why it cannot be said."""
    spaced = re.sub(r"[\s\u2800]+", " ", text)
    text = _limit_marks(unicodedata.normalize("NFC", printable(without_invisible(spaced)))).strip()
    if len(text) > MAX_TEXT:
        raise ValueError(f"a message has at most {MAX_TEXT} characters, not {len(text)}")
    if not is_visible(text):
        raise ValueError("a message needs at least one character that can be seen")
    return text


def _limit_marks(text: str) -> str:
    kept, marks = [], 0
    for character in text:
        marks = marks + 1 if unicodedata.category(character) in ("Mn", "Me") else 0
        if marks <= MAX_MARKS:
            kept.append(character)
    return "".join(kept)


def speaker_of(key: str) -> str:
    """What everybody knows a client by, for muting. Only the holder of the key can speak as it."""
    return blake2s(key.encode(errors="replace"), digest_size=8, person=b"speaker").hexdigest()


def _untrusted_number(body: Mapping[str, Any]) -> int:
    if not 0 <= (number := field(body, "number", 0)) < 1 << 32:
        raise Rejected("malformed")
    return number


class Listen(NamedTuple):
    key: str
    after: str = ""
    """The id of the last line that the client has from this room. The later ones are sent at once."""

    def encode(self) -> Message:
        return Message(MessageKind.CHAT_LISTEN, self._asdict())

    @classmethod
    def decode_untrusted(cls, body: Mapping[str, Any]) -> "Listen":
        return cls(field(body, "key", ""), field(body, "after", ""))


class Say(NamedTuple):
    number: int
    """Random, so that it differs from those of this speaker's earlier clients."""
    text: str

    def encode(self) -> Message:
        return Message(MessageKind.CHAT_SAY, self._asdict())

    @classmethod
    def decode_untrusted(cls, body: Mapping[str, Any]) -> "Say":
        return cls(_untrusted_number(body), field(body, "text", ""))


class ChatLine(NamedTuple):
    speaker: str
    number: int
    name: str = ""
    text: str = ""
    age: int = 0
    """Seconds since it was said."""
    refusal: str = ""
    """Why it was not passed on."""

    @property
    def id(self) -> str:
        return f"{self.speaker}:{self.number}"

    def encode(self) -> Message:
        return Message(MessageKind.CHAT_LINE, {key: value for key, value in self._asdict().items() if value})

    @classmethod
    def decode_untrusted(cls, body: Mapping[str, Any]) -> "ChatLine":
        speaker, name, text, refusal = (
            printable(field(body, key, ""))[:MAX_TEXT] for key in ("speaker", "name", "text", "refusal")
        )
        return cls(speaker, _untrusted_number(body), name, text, field(body, "age", 0), refusal)
