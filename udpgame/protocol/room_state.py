"""A room's standings, host and match, and what its players may ask of it. All are reliable messages.

client to server                                    server to client
READY          {}                                   STANDINGS    {"first": an index, "rows": [a `Standing`]}
HOST_REQUEST   {"action": ..., and its arguments}   ROOM_STATE   the other fields of `RoomState`

Like a snapshot, a state is whole. The STANDINGS before a ROOM_STATE hold its rows, in as many as it takes.
"""

import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from hashlib import blake2s
from typing import Any, NamedTuple

from udpgame.protocol.handshake import MAX_BOTS
from udpgame.protocol.messages import rows_that_fit
from udpgame.protocol.reliable import Message, MessageKind
from udpgame.protocol.text import printable
from udpgame.protocol.wire import Rejected, field

MAX_WINS = 9
MAX_STANDINGS = 100
WRONG_PASSWORD = "password"
"""The code of the refusal that means: this room needs its password."""


class Phase(StrEnum):
    NO_MATCH = "no match"
    WAITING = "waiting"
    """For players to be ready for the next round."""
    COUNTDOWN = "countdown"
    PLAYING = "playing"
    FINISHED = "finished"
    """The match has a winner, and waits for players to be ready for a rematch."""


class Status(StrEnum):
    AWAY = "away"
    """Not in the room."""
    WATCHING = "watching"
    """A spectator, who never plays."""
    WAITING = "waiting"
    READY = "ready"
    PLAYING = "playing"


class Standing(NamedTuple):
    label: str
    player: int
    """The id, or 0 for somebody who has none at present."""
    score: float
    wins: int
    status: Status


@dataclass(frozen=True)
class RoomState:
    phase: Phase = Phase.NO_MATCH
    wins_needed: int = 0
    round: int = 0
    """The number of the round that is being played, or else of the last one."""
    winner: str = ""
    """The label of whoever won the last round, which is empty after a draw."""
    deadline: int = 0
    """The tick at which this phase ends, or 0 if that is not known."""
    host: str = ""
    bots: int = 0
    exact_bots: bool = False
    """The host chose that number. Otherwise a game may add more."""
    has_password: bool = False
    has_rounds: bool = False
    """Whether the game can be played as a match."""
    is_host: bool = False
    status: Status = Status.WATCHING
    """This and `is_host` describe the receiver."""
    standings: tuple[Standing, ...] = ()
    """Best first. Spectators come last."""

    def encode(self) -> Iterator[Message]:
        rows: list[Any] = list(self.standings)
        first = 0
        while part := rows_that_fit(rows[first:]):
            yield Message(MessageKind.STANDINGS, {"first": first, "rows": part})
            first += len(part)
        yield Message(MessageKind.ROOM_STATE, {name: getattr(self, name) for name in _SIMPLE_FIELDS})


_SIMPLE_FIELDS = {each.name: each.default for each in fields(RoomState) if each.name != "standings"}


class RoomStateDecoder:
    KINDS = (MessageKind.STANDINGS, MessageKind.ROOM_STATE)

    def __init__(self) -> None:
        self._rows: list[Standing] = []

    def add_untrusted(self, message: Message) -> RoomState | None:
        """The state, if this message completes one."""
        if message.kind == MessageKind.STANDINGS:
            rows = map(_decode_standing, field(message.body, "rows", list[object]()))
            self._rows[field(message.body, "first", 0) :] = rows
            del self._rows[MAX_STANDINGS:]
            return None
        standings, self._rows = tuple(self._rows), []
        return replace(RoomState(**_decode_fields(message.body, _SIMPLE_FIELDS)), standings=standings)


def _decode_standing(row: object) -> Standing:
    if not isinstance(row, list):
        raise Rejected("malformed")
    values = dict(zip(Standing._fields, row, strict=False))
    return Standing(**_decode_fields(values, Standing("", 0, 0.0, 0, Status.AWAY)._asdict()))


def _decode_fields(body: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    values = {}
    for name, default in defaults.items():
        if not isinstance(default, str):
            values[name] = field(body, name, default)
            continue
        try:
            values[name] = type(default)(printable(field(body, name, str(default))))
        except ValueError:
            raise Rejected("malformed") from None
    return values


class HostAction(StrEnum):
    CONFIGURE = "configure"
    START = "start"
    RESET = "reset"
    REMOVE = "remove"


class HostRequest(NamedTuple):
    action: HostAction
    wins: int = -1
    """For CONFIGURE: the wins that take the match, or 0 for no match. Negative changes nothing."""
    bots: int = -1
    set_password: bool = False
    password: str = ""
    """A `password_digest`, or empty for none."""
    label: str = ""
    """For REMOVE."""

    def encode(self) -> Message:
        return Message(MessageKind.HOST_REQUEST, self._asdict())

    @classmethod
    def decode_untrusted(cls, body: Mapping[str, Any]) -> "HostRequest":
        request = cls(**_decode_fields(body, cls(HostAction.CONFIGURE)._asdict()))
        if request.wins > MAX_WINS or request.bots > MAX_BOTS:
            raise Rejected("malformed")
        return request


READY = Message(MessageKind.READY, {})


def password_digest(password: str) -> str:
    """What is sent in place of a room's password, which people may also use elsewhere."""
    text = unicodedata.normalize("NFC", password.strip()).encode(errors="replace")
    return blake2s(text, digest_size=16, person=b"password").hexdigest() if text else ""
