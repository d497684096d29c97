"""The bodies of signed datagrams, apart from those in snapshots.py and requests.py.

    client to server                              server to client
    COMMAND        number u32, actions            RECEIPT         highest command received u32
    HEARTBEAT      tells seen u32, and perhaps    HEARTBEAT       highest command received u32, and
                   counter u32, interval u16                      perhaps 1 u8: snapshots are being skipped
    LEAVE          four zeros                     WELCOME         JSON
    GOODBYE_ACK    four zeros                     GOODBYE         JSON
    PATH_RESPONSE  token 4                        PATH_CHALLENGE  token 4

A body that is too short raises struct.error, which both ends count as a malformed datagram.
"""

import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, NamedTuple, get_args

from udpgame.protocol.channel import MAX_BODY
from udpgame.protocol.serial import MASK
from udpgame.protocol.text import printable
from udpgame.protocol.wire import Rejected, decode_untrusted_json, encode_json, field

NUMBER = struct.Struct(">I")
_ACKNOWLEDGEMENT = struct.Struct(">IIH")
NOTHING = bytes(4)
PATH_TOKEN_SIZE = 4
_DETAIL_LENGTH = 200

Reason = Literal["left", "killed", "finished", "shutdown", "timeout"]
Row = Mapping[str, Any]
"""One line of a list that the server keeps: a room, a game, a high score, a line of a tally."""


def encode_command(number: int, actions: bytes) -> bytes:
    return NUMBER.pack(number & MASK) + actions


def decode_untrusted_command(body: bytes) -> tuple[int, bytes]:
    return NUMBER.unpack_from(body)[0], body[NUMBER.size :]


def encode_number(number: int) -> bytes:
    """The body of a RECEIPT."""
    return NUMBER.pack(number & MASK)


def decode_untrusted_number(body: bytes) -> int:
    return int(NUMBER.unpack_from(body)[0])


def encode_server_heartbeat(received: int, skipping: bool) -> bytes:
    return encode_number(received) + (b"\1" if skipping else b"")


def says_skipping(server_heartbeat: bytes) -> bool:
    return server_heartbeat[NUMBER.size : NUMBER.size + 1] == b"\1"


class Heartbeat(NamedTuple):
    """The client's. One that does not acknowledge datagrams sends only the first field."""

    tells_seen: int
    counter: int | None = None
    """The highest that it has received."""
    interval: float = 0.0
    """Seconds within which it will report again."""

    def encode(self) -> bytes:
        if self.counter is None:
            return encode_number(self.tells_seen)
        return _ACKNOWLEDGEMENT.pack(self.tells_seen, self.counter & MASK, round(self.interval * 1000))

    @classmethod
    def decode_untrusted(cls, body: bytes) -> "Heartbeat":
        if len(body) < _ACKNOWLEDGEMENT.size:
            return cls(decode_untrusted_number(body))
        tells_seen, counter, milliseconds = _ACKNOWLEDGEMENT.unpack_from(body)
        return cls(tells_seen, counter, milliseconds / 1000)


@dataclass(frozen=True)
class Welcome:
    id: int
    """This player's id in the room, or 0 for a connection that has no player."""
    game: str
    room: str
    period: float
    timeout: float
    codec: int
    info: Mapping[str, Any]
    """What the game tells a new player, such as grid's size and start cell."""

    def encode(self) -> bytes:
        body = encode_json(vars(self))
        if len(body) > MAX_BODY:
            raise ValueError(f"a welcome of {len(body)} bytes is over the limit of {MAX_BODY}")
        try:
            self.decode_untrusted(body)
        except Rejected:
            raise ValueError(f"no client would accept the welcome {body!r}") from None
        return body

    @classmethod
    def decode_untrusted(cls, body: bytes) -> "Welcome":
        message = decode_untrusted_json(body)
        period, timeout = field(message, "period", 0.0), field(message, "timeout", 0.0)
        id = field(message, "id", 0)
        if not (0 <= id < 1 << 32 and 0.001 <= period < 1e6 and 0.01 <= timeout < 1e6):
            raise Rejected("malformed")
        game, room = printable(field(message, "game", "")), printable(field(message, "room", ""))
        info: dict[str, Any] = field(message, "info", {})
        return cls(id, game, room, period, timeout, field(message, "codec", 0), info)


@dataclass(frozen=True)
class Goodbye:
    reason: Reason
    score: float
    detail: str = ""
    tally: tuple[Row, ...] = ()
    """The top of the room's tally: name, score and rounds."""
    link_lost: bool = False
    """The server was not heard to say this. The score is the last that the client saw."""

    def encode(self, final_tick: int) -> bytes:
        return GoodbyeMessage(self, final_tick).encode()

    @classmethod
    def decode_untrusted(cls, body: bytes) -> tuple["Goodbye", int]:
        message = GoodbyeMessage.decode_untrusted(body)
        return message.goodbye, message.final_tick


class GoodbyeMessage(NamedTuple):
    """A goodbye, and the tick, tell and reliable message that the client must have first. 0 is none."""

    goodbye: Goodbye
    final_tick: int = 0
    final_tell: int = 0
    final_message: int = 0

    def encode(self) -> bytes:
        goodbye = self.goodbye
        detail = printable(goodbye.detail)[:_DETAIL_LENGTH]
        message = {
            "reason": goodbye.reason,
            "score": goodbye.score,
            "detail": detail,
            "tick": self.final_tick,
        }
        message |= {"tell": self.final_tell} if self.final_tell else {}
        message |= {"message": self.final_message} if self.final_message else {}
        return encode_json({**message, "tally": rows_that_fit(goodbye.tally, len(encode_json(message)))})

    @classmethod
    def decode_untrusted(cls, body: bytes) -> "GoodbyeMessage":
        message = decode_untrusted_json(body)
        if (reason := message.get("reason")) not in get_args(Reason):
            raise Rejected("malformed")
        assert reason is not None
        score, detail = field(message, "score", 0.0), printable(field(message, "detail", ""))
        goodbye = Goodbye(reason, score, detail, untrusted_rows(message, "tally"))
        return cls(goodbye, *(field(message, key, 0) for key in ("tick", "tell", "message")))


KICKED_TEXT = "the operator has removed you from the server"
"""The detail of a shutdown after which a client does not return to the lobby either."""
SHUTTING_DOWN_TEXT = "the server is shutting down"
"""How a server refuses a join between being told to stop and exiting."""


def forbids_rejoining(goodbye: Goodbye) -> bool:
    """A shutdown with a detail is for this client alone: it was removed, or its room's game failed."""
    return goodbye.reason == "shutdown" and bool(goodbye.detail)


def rows_that_fit(rows: Iterable[Row], used: int = 0) -> list[Row]:
    """The first rows: as many as leave room in a datagram for `used` bytes and a few keys."""
    space = MAX_BODY - used - 64
    fitting = []
    for row in rows:
        if (space := space - len(encode_json(row)) - 1) < 0:
            break
        fitting.append(row)
    return fitting


def untrusted_rows(message: Mapping[str, Any], key: str) -> tuple[Row, ...]:
    rows: list[Any] = field(message, key, [])
    if not all(isinstance(row, dict) for row in rows):
        raise Rejected("malformed")
    return tuple({k: printable(v) if isinstance(v, str) else v for k, v in row.items()} for row in rows)


def add_scores(first: float, second: float) -> float:
    """Their sum as people write it: 0.3 for 0.1 and 0.2, which in binary add up to 0.30000000000000004."""
    total = first + second
    return total if isinstance(total, int) else float(Decimal(str(first)) + Decimal(str(second)))
