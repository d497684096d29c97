"""Signed datagrams: everything after the handshake, in both directions.

    kind u8 | connection u32 | counter u64 | stamp u16 | transit u16 | loss u8 | body | tag 8

The tag is keyed BLAKE2s over all that precedes it. The counter is new for every datagram, so it
both exposes replays and, by its gaps, measures loss.

`stamp` is the sender's clock in milliseconds. The receiver's clock minus that is the datagram's
*transit*: its delay plus the unknown offset between the two clocks. Each side reports back the last
transit that it measured, and the loss that it sees. The offset cancels in the sum of the two
transits, which is the round trip, and in any change of one, which is a queue growing or draining.
"""

import struct
from hashlib import blake2s
from hmac import compare_digest

from udpgame.protocol.wire import MAX_DATAGRAM, TAG_SIZE, Rejected

HEADER = struct.Struct(">BIQHHB")
MAX_BODY = MAX_DATAGRAM - HEADER.size - TAG_SIZE
MIN_SIGNED = HEADER.size + 4 + TAG_SIZE
"""Every body has four bytes or more, so that no datagram is smaller than the path challenge it may cause."""

WINDOW = 256
"""How far behind the newest a datagram may be and still count, and the span over which loss is measured."""
_WINDOW_MASK = (1 << WINDOW) - 1
_IN_FLIGHT = 3
_REORDER_SECONDS = 0.05
"""A gap may be mere reordering until that many datagrams have overtaken it, or it is this old, as in QUIC."""
_NOTHING_HEARD = 255
"""In the loss field, which otherwise counts 256ths: `transit` means nothing yet."""

IP_AND_UDP_BYTES = 28
_TAG_AND_HEADERS = TAG_SIZE + IP_AND_UDP_BYTES

Sent = tuple[float, int]
"""When a datagram was sent, and its size with its IP and UDP headers."""


class Channel:
    """One end of a connection's signed traffic."""

    __slots__ = (
        "_gap_at",
        "_gaps",
        "_loss_seen",
        "_sent",
        "_signer",
        "_verifier",
        "connection",
        "highest",
        "in_order",
        "log",
        "loss_in",
        "loss_out",
        "stamp_in",
        "transit_in",
        "transit_out",
    )

    def __init__(self, connection: int, send_key: bytes, receive_key: bytes) -> None:
        self.connection = connection
        self._signer = blake2s(key=send_key, digest_size=TAG_SIZE)
        self._verifier = blake2s(key=receive_key, digest_size=TAG_SIZE)
        self._sent = 0
        self.highest = 0
        """The newest counter received."""
        self._gaps = 0  # Bit n is set while counter `highest - n` has not come.
        self._gap_at = 0.0
        self._loss_seen = _NOTHING_HEARD
        self.log: list[Sent] | None = None
        """If there is one, each datagram that is signed is added to it."""
        self.loss_in = 0.0
        """The share of the peer's recent datagrams that did not arrive."""
        self.loss_out = 0.0
        """The share of ours that did not, as the peer tells it."""
        self.in_order = False
        """Whether the datagram last verified was the newest so far."""
        self.stamp_in = self.transit_in = 0
        self.transit_out: int | None = None

    def sign(self, kind: int, body: bytes, now: float) -> bytes:
        self._sent = counter = self._sent + 1
        stamp = int(now * 1000) & 0xFFFF
        data = HEADER.pack(kind, self.connection, counter, stamp, self.transit_in, self._loss_seen) + body
        if self.log is not None:
            self.log.append((now, len(data) + _TAG_AND_HEADERS))
        tag = self._signer.copy()
        tag.update(data)
        return data + tag.digest()

    def verify_untrusted(self, datagram: bytes, now: float) -> tuple[int, bytes]:
        """The kind and body of a new, authentic datagram. Any other is Rejected, and changes nothing."""
        if not MIN_SIGNED <= len(datagram) <= MAX_DATAGRAM:
            raise Rejected("size")
        data = datagram[:-TAG_SIZE]
        tag = self._verifier.copy()
        tag.update(data)
        if not compare_digest(tag.digest(), datagram[-TAG_SIZE:]):
            raise Rejected("tag")
        kind, _, counter, stamp, transit, loss = HEADER.unpack_from(data)

        step = counter - self.highest
        if step > 0:
            self.highest = counter
            if step > 1:
                step, self._gap_at = min(step, WINDOW), now
                self._gaps = (self._gaps << step | (1 << step) - 2) & _WINDOW_MASK
            elif self._gaps:
                self._gaps = self._gaps << 1 & _WINDOW_MASK
            self.stamp_in, self.transit_in = stamp, (int(now * 1000) - stamp) & 0xFFFF
            if loss != _NOTHING_HEARD:
                self.transit_out, self.loss_out = transit, loss / 256
        elif -step < WINDOW and self._gaps >> -step & 1:
            self._gaps ^= 1 << -step
        else:
            raise Rejected("replay")
        self.in_order = step > 0
        self._loss_seen = self._measure_loss(now) if self._gaps else 0
        self.loss_in = self._loss_seen / 256
        return kind, data[HEADER.size :]

    def _measure_loss(self, now: float) -> int:
        in_doubt = _IN_FLIGHT if now - self._gap_at < _REORDER_SECONDS else 0
        lost = (self._gaps >> in_doubt).bit_count()
        return lost and min(lost * 256 // (min(self.highest, WINDOW) - in_doubt), _NOTHING_HEARD - 1)

    def reported_up_to(self, now: float) -> float:
        """The peer's last report is about the newest datagram that it had, which we sent by this time.

        Its stamp less the transit is that datagram's stamp, plus however long the peer waited to report.
        """
        return (
            now - (milliseconds_between(int(now * 1000), self.stamp_in - (self.transit_out or 0)) - 2) / 1000
        )

    @property
    def round_trip(self) -> float | None:
        if self.transit_out is None:
            return None
        return max(0, milliseconds_between(self.transit_in, -self.transit_out)) / 1000


def milliseconds_between(later: int, earlier: int) -> int:
    """The difference of two 16-bit readings, the short way round."""
    return ((later - earlier + 0x8000) & 0xFFFF) - 0x8000


def connection_of(datagram: bytes) -> int:
    """Whose keys to try. Nothing is authentic until those keys have verified it."""
    return int.from_bytes(datagram[1:5])


def counter_of(datagram: bytes) -> int:
    """Unverified, for an observer that has no keys."""
    return int(HEADER.unpack_from(datagram)[2])


def body_of(datagram: bytes) -> bytes:
    """Unverified, for an observer that has no keys."""
    return datagram[HEADER.size : -TAG_SIZE]
