"""Reliable messages: the rare things, such as chat, that must arrive once and in order. Both ends use this.

    MESSAGES   acknowledged u32, and perhaps: first u32, then for each message: kind u8, length u16, JSON

Each direction numbers its messages from 1. `acknowledged` is the last that the sender has received, and
`first` is the number of the first in this datagram. A datagram holds the oldest unacknowledged messages
that fit, and is repeated until they are acknowledged. This is go-back-N.

Commands and snapshots never wait for a message, so a lost one delays only later messages.
"""

import math
import struct
from collections import deque
from collections.abc import Iterator, Mapping
from enum import IntEnum
from typing import Any, NamedTuple

from udpgame.protocol.channel import MAX_BODY
from udpgame.protocol.messages import NUMBER, encode_number
from udpgame.protocol.serial import ahead_by
from udpgame.protocol.wire import Rejected, decode_untrusted_json, encode_json, field

MESSAGES_REVISION = 2
"""The revision of the protocol that added them."""
_HEADER = struct.Struct(">BH")
_ROOM = MAX_BODY - 2 * NUMBER.size
MAX_MESSAGE = _ROOM - _HEADER.size
"""Bytes of JSON. A message is never split between datagrams."""
MAX_UNACKNOWLEDGED = 256
"""This bounds the sender's memory."""
GATHER_SECONDS = 0.05
"""A new message waits this long after the last datagram, so that a burst of them shares one."""
REPEAT_SECONDS = (0.15, 2.0)
"""The shortest and longest wait for an acknowledgement."""


class MessageKind(IntEnum):
    """A kind that the receiver does not know is acknowledged and ignored."""

    CHAT_LISTEN = 1
    CHAT_SAY = 2
    CHAT_LINE = 3
    ROOM_STATE = 4
    STANDINGS = 5
    READY = 6
    HOST_REQUEST = 7
    PAUSE = 8


class Message(NamedTuple):
    kind: int
    body: Mapping[str, Any]
    """A JSON object. From a peer it is untrusted: read it with `wire.field`."""

    def encode(self) -> bytes:
        body = encode_json(self.body)
        if len(body) > MAX_MESSAGE:
            raise ValueError(f"a message of {len(body)} bytes is over the limit of {MAX_MESSAGE}")
        return _HEADER.pack(self.kind, len(body)) + body


class ReliableChannel:
    """One end. Its owner sends `next_body` at `due_at`, or as soon after that as the link has room."""

    def __init__(self) -> None:
        self.received = 0
        """The number of the last message from the peer."""
        self.due_at = math.inf
        self.overflowed = False
        """A message was added while the queue was full. It and all later ones are dropped."""
        self._queue: deque[bytes] = deque()
        self._acknowledged = self._in_flight = 0
        self._sent_at = self._waiting_since = -math.inf

    @property
    def full(self) -> bool:
        return len(self._queue) >= MAX_UNACKNOWLEDGED

    @property
    def idle(self) -> bool:
        return not (self._queue or self.overflowed)

    @property
    def last_unacknowledged(self) -> int:
        """The number of the newest message, or 0 if the peer has them all."""
        return self._acknowledged + len(self._queue) if self._queue else 0

    def add(self, message: Message, now: float) -> None:
        if self.full or self.overflowed:
            self.overflowed = True
            return
        self._queue.append(message.encode())
        if len(self._queue) == 1:
            self._waiting_since = now
        if self._count_that_fit() > self._in_flight:
            self.due_at = min(self.due_at, max(now, self._sent_at + GATHER_SECONDS))

    def next_body(self, round_trip: float, now: float) -> bytes:
        """The oldest unacknowledged messages. The longer they go unanswered, the slower the repeats."""
        if not self._queue:
            return self.acknowledgement()
        shortest, longest = REPEAT_SECONDS
        wait = shortest + 1.25 * round_trip + (now - self._waiting_since) / 8
        self._in_flight, self._sent_at, self.due_at = self._count_that_fit(), now, now + min(wait, longest)
        messages = (self._queue[index] for index in range(self._in_flight))
        return self.acknowledgement() + encode_number(self._acknowledged + 1) + b"".join(messages)

    def acknowledgement(self) -> bytes:
        return encode_number(self.received)

    def receive_untrusted(self, body: bytes, now: float, most: float = math.inf) -> list[Message]:
        """The new messages, in order. Any beyond `most` stay unacknowledged, so the peer sends them again."""
        self._on_acknowledged(NUMBER.unpack_from(body)[0], now)
        if not holds_messages(body):
            return []
        repeated = ahead_by(self.received + 1, NUMBER.unpack_from(body, NUMBER.size)[0])
        if repeated < 0:
            raise Rejected("malformed")  # A sender starts from its oldest unacknowledged message.
        new = []
        for index, (kind, data) in enumerate(_split_untrusted(body)):
            if repeated <= index < repeated + most:
                new.append(Message(kind, decode_untrusted_json(data)))
        self.received += len(new)
        return new

    def _on_acknowledged(self, number: int, now: float) -> None:
        count = ahead_by(number, self._acknowledged)
        if not 0 < count <= self._in_flight:
            return
        for _ in range(count):
            self._queue.popleft()
        self._acknowledged += count
        self._in_flight -= count
        self._waiting_since = now
        if not self._in_flight:
            self.due_at = now if self._queue else math.inf

    def _count_that_fit(self) -> int:
        room = _ROOM
        for count, message in enumerate(self._queue):
            if (room := room - len(message)) < 0:
                return count
        return len(self._queue)


def holds_messages(body: bytes) -> bool:
    """If so, it must be acknowledged, even when they are all repeats."""
    return len(body) > NUMBER.size


def _split_untrusted(body: bytes) -> Iterator[tuple[int, bytes]]:
    at = 2 * NUMBER.size
    while at < len(body):
        kind, length = _HEADER.unpack_from(body, at)
        at += _HEADER.size + length
        if at > len(body):
            raise Rejected("malformed")
        yield kind, body[at - length : at]


def add_revision(welcome: bytes, revision: int) -> bytes:
    """The WELCOME with the server's revision, unless a game's own facts have filled it."""
    longer = encode_json({**decode_untrusted_json(welcome), "revision": revision})
    return longer if len(longer) <= MAX_BODY else welcome


def revision_in_untrusted(welcome: bytes) -> int:
    return field(decode_untrusted_json(welcome), "revision", 0)
