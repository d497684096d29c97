"""`--log-rejections`: why the server dropped a datagram, in words for somebody who is writing a client."""

import struct
from contextlib import suppress

from udpgame.protocol.channel import MIN_SIGNED, WINDOW, connection_of, counter_of
from udpgame.protocol.handshake import HELLO, JOIN, MAGIC
from udpgame.protocol.token_bucket import TokenBucket
from udpgame.protocol.wire import MAX_DATAGRAM, TAG_SIZE, VERSION, Kind, Rejected, is_signed, kind_of
from udpgame.server.addresses import Address
from udpgame.server.events import DatagramRejected, Event

REPORTS_PER_SECOND, REPORT_BURST = 4, 10
BYTES_SHOWN = 32
_SMALLEST = {Kind.HELLO: HELLO.size + TAG_SIZE, Kind.JOIN: JOIN.size + 2 * TAG_SIZE}


class RejectionReporter:
    """Anybody can send bad datagrams, so it explains only a few a second, and counts the rest."""

    def __init__(self, events: list[Event]) -> None:
        self._events = events
        self._bucket = TokenBucket(REPORTS_PER_SECOND, REPORT_BURST)
        self._left_out = 0

    def report(self, datagram: bytes, address: Address, rejection: Rejected, now: float) -> None:
        if not self._bucket.take(now):
            self._left_out += 1
            return
        cause, *detail = rejection.args
        why = detail[0] if detail else _explain_untrusted(datagram, cause)
        start = datagram[:BYTES_SHOWN].hex() + ("..." if len(datagram) > BYTES_SHOWN else "")
        text = f"{_name_of(datagram)} of {len(datagram)} bytes ({cause}): {why} [{start}]"
        self._events.append(DatagramRejected(address, text, self._left_out))
        self._left_out = 0


def _name_of(datagram: bytes) -> str:
    with suppress(ValueError):
        return Kind(kind_of(datagram)).name
    return f"kind {datagram[0]}" if datagram else "a datagram"


def _explain_untrusted(datagram: bytes, cause: str) -> str:
    kind, signed = kind_of(datagram), is_signed(datagram)
    if len(datagram) > MAX_DATAGRAM:
        return f"the limit is {MAX_DATAGRAM} bytes"
    if not signed and kind not in _SMALLEST:
        return "a client begins with HELLO, whose first byte is 1, and then sends JOIN, whose first is 4"
    if len(datagram) < (smallest := MIN_SIGNED if signed else _SMALLEST[Kind(kind)]):
        return f"it needs at least {smallest} bytes"
    if cause == "rate":
        return "there are too many such requests, or the link has no room for the answer"
    return _explain_signed(datagram, cause) if signed else _explain_handshake(datagram, cause)


def _explain_handshake(datagram: bytes, cause: str) -> str:
    if cause == "tag":
        return "its last 8 bytes are not the BLAKE2s of the rest, with no key and a digest length of 8"
    if cause == "cookie":
        return "its cookie has expired, or was given to another address, port or nonce"
    if kind_of(datagram) == Kind.HELLO:
        return f"the kind must be followed by {MAGIC.decode()}"
    if (version := struct.unpack_from(">H", datagram, 1)[0]) != VERSION:
        return f"its version is {version}, and must be {VERSION}; numbers are big-endian"
    return "its request cannot be read"


def _explain_signed(datagram: bytes, cause: str) -> str:
    return {
        "stranger": f"there is no connection {connection_of(datagram):#010x}; it may have ended",
        "tag": "its last 8 bytes are not the 8-byte BLAKE2s of the rest, with the client key",
        "replay": f"counter {counter_of(datagram)} has been used, or is 0, or is {WINDOW} below the highest",
        "kind": "the server takes no such message from a client, or none from this client now",
    }.get(cause, "its body does not have the layout of that kind")
