"""The bodies of sealed datagrams, but for snapshots, which have snapshots.py.

    client to server                              server to client
    COMMAND        number u32, actions            RECEIPT         highest command received u32
    HEARTBEAT      tells seen u32                 HEARTBEAT       highest command received u32
    LEAVE          four zeros                     WELCOME         JSON
    GOODBYE_ACK    four zeros                     GOODBYE         JSON
    ASK_NAMES      player ids, u32 each           NAMES           each: id u32, length u8, UTF-8
    ASK_STATIC     version u16, part u16          STATIC          version u16, part u16, parts u16, piece
    QUERY          JSON                           ANSWER          JSON
    PATH_RESPONSE  token 4                        PATH_CHALLENGE  token 4

A body that is too short raises struct.error, which both cores count as a malformed datagram.
"""

import struct
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from udpgame.protocol.channel import MAX_BODY
from udpgame.protocol.text import printable
from udpgame.protocol.wire import Rejected, decode_untrusted_json, encode_json, field

NUMBER = struct.Struct(">I")
NOTHING = bytes(4)
ASK_STATIC = struct.Struct(">HH")
STATIC = struct.Struct(">HHH")
STATIC_PIECE_SIZE = MAX_BODY - STATIC.size
MAX_STATIC_PARTS = 4096
MAX_STATIC = MAX_STATIC_PARTS * STATIC_PIECE_SIZE
MAX_NAMES_ASKED = 64
_NAME = struct.Struct(">IB")
_DETAIL_LENGTH = 200

Reason = Literal["left", "killed", "finished", "shutdown", "timeout"]
Row = Mapping[str, Any]
"""One line of a list that the server keeps: a room, a game, a high score, a line of a tally."""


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
        """A client that has yet to see `final_tick` waits for it. With 0 it waits for nothing."""
        detail = printable(self.detail)[:_DETAIL_LENGTH]
        message = {"reason": self.reason, "score": self.score, "detail": detail, "tick": final_tick}
        return encode_json({**message, "tally": rows_that_fit(self.tally, len(encode_json(message)))})

    @classmethod
    def decode_untrusted(cls, body: bytes) -> tuple["Goodbye", int]:
        message = decode_untrusted_json(body)
        if (reason := message.get("reason")) not in get_args(Reason):
            raise Rejected("malformed")
        assert reason is not None
        score, detail = field(message, "score", 0.0), printable(field(message, "detail", ""))
        return cls(reason, score, detail, untrusted_rows(message, "tally")), field(message, "tick", 0)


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


def encode_names(names: Iterable[tuple[int, str]]) -> bytes:
    """As many as fit. The client asks again for the rest."""
    body = b""
    for player, name in names:
        text = name.encode()
        if len(body) + _NAME.size + len(text) > MAX_BODY:
            break
        body += _NAME.pack(player, len(text)) + text
    return body


def decode_untrusted_names(body: bytes) -> Iterator[tuple[int, str]]:
    at = 0
    while at < len(body):
        player, length = _NAME.unpack_from(body, at)
        at += _NAME.size + length
        yield player, printable(body[at - length : at].decode(errors="replace"))
