"""Linux's recvmmsg and sendmmsg, which Python lacks. Each moves many datagrams in one system call.

Both take an array of `struct mmsghdr`, one for each datagram:

    address, its length; iovec array, its length; control data, its length; flags; bytes moved
"""

import ctypes
import mmap
import os
import socket
import struct
from array import array
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

from netsim.realtime.scheduler import BATCH, Received, wall_clock_to_monotonic

SO_TIMESTAMP = 29  # from <asm-generic/socket.h>
LARGEST_DATAGRAM = 65_536
_HEADER = struct.Struct("PIPNPNi0PI0P")
_LENGTH = struct.Struct(f"{struct.calcsize('PIPNPNi0P')}xI0P")  # a header, read for its last field alone
_IOVEC = struct.Struct("PN")
_ADDRESS_BYTES = 32  # a sockaddr_in6 takes 28
# Where the kernel writes a datagram's source, and then one control message that holds a struct timeval.
_METADATA = struct.Struct(f"{_ADDRESS_BYTES}s{struct.calcsize('Nii')}xll")

_libc = ctypes.CDLL(None, use_errno=True)


class MessageBuffers:
    """The memory for these calls. Any number of sockets may share it, on one thread."""

    def __init__(self) -> None:
        self._data = mmap.mmap(-1, BATCH * LARGEST_DATAGRAM)  # pages take memory only once they are used
        self._data_address = ctypes.addressof(ctypes.c_char.from_buffer(self._data))
        self._offsets = range(0, len(self._data), LARGEST_DATAGRAM)
        self._metadata = ctypes.create_string_buffer(BATCH * _METADATA.size)
        self._receive_iovecs = ctypes.create_string_buffer(
            b"".join(_IOVEC.pack(self._data_address + offset, LARGEST_DATAGRAM) for offset in self._offsets)
        )
        self._blank_headers = b"".join(map(self._receive_header, range(BATCH)))
        self._receive_headers = bytearray(self._blank_headers)
        self._receive_pointer = ctypes.byref(ctypes.c_char.from_buffer(self._receive_headers))
        self._send_iovecs = array("L", [0, 0] * BATCH)  # address, length, address, length, ...
        self._send_address = ctypes.create_string_buffer(_ADDRESS_BYTES)
        self._send_headers = {
            length: ctypes.create_string_buffer(b"".join(self._send_header(n, length) for n in range(BATCH)))
            for length in (0, 16, 28)  # no address, sockaddr_in, sockaddr_in6
        }

    def receive(self, sock: socket.socket) -> list[Received]:
        """What is waiting, up to BATCH. The socket needs SO_TIMESTAMP. Raises OSError as `recv` would."""
        count = _libc.recvmmsg(sock.fileno(), self._receive_pointer, BATCH, 0, None)
        if count < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        data, to_monotonic = self._data, wall_clock_to_monotonic()
        received = [
            (data[offset : offset + length], to_monotonic + seconds + microseconds * 1e-6, _decode(source))
            for offset, (length,), (source, seconds, microseconds) in zip(
                self._offsets[:count],
                _LENGTH.iter_unpack(self._receive_headers),
                _METADATA.iter_unpack(self._metadata),
                strict=False,
            )
        ]
        self._receive_headers[:] = self._blank_headers  # the kernel overwrites the lengths
        return received

    def send(self, sock: socket.socket, datagrams: Sequence[bytes], address: Any = None) -> int:
        """Send up to BATCH. Returns how many went before the first failure."""
        lengths = list(map(len, datagrams))
        joined = b"".join(datagrams)
        self._data[: len(joined)] = joined
        self._send_iovecs[: 2 * len(lengths) : 2] = array(
            "L", accumulate(lengths[:-1], initial=self._data_address)
        )
        self._send_iovecs[1 : 2 * len(lengths) : 2] = array("L", lengths)
        self._send_address.raw = encoded = _encode(address) if address else b""
        headers = self._send_headers[len(encoded)]
        return max(0, int(_libc.sendmmsg(sock.fileno(), headers, len(datagrams), 0)))

    def _receive_header(self, index: int) -> bytes:
        source = ctypes.addressof(self._metadata) + index * _METADATA.size
        iovec = ctypes.addressof(self._receive_iovecs) + index * _IOVEC.size
        control, control_bytes = source + _ADDRESS_BYTES, _METADATA.size - _ADDRESS_BYTES
        return _HEADER.pack(source, _ADDRESS_BYTES, iovec, 1, control, control_bytes, 0, 0)

    def _send_header(self, index: int, address_bytes: int) -> bytes:
        address = ctypes.addressof(self._send_address) if address_bytes else 0
        iovec = self._send_iovecs.buffer_info()[0] + index * _IOVEC.size
        return _HEADER.pack(address, address_bytes, iovec, 1, 0, 0, 0, 0)


# sockaddr_in:   family, port, address, 8 bytes of padding
# sockaddr_in6:  family, port, flow label, address, scope


@lru_cache(maxsize=4096)
def _decode(sockaddr: bytes) -> tuple[Any, ...]:
    port = int.from_bytes(sockaddr[2:4])
    if struct.unpack_from("H", sockaddr)[0] == socket.AF_INET:
        return socket.inet_ntoa(sockaddr[4:8]), port
    (scope,) = struct.unpack_from("I", sockaddr, 24)
    return socket.inet_ntop(socket.AF_INET6, sockaddr[8:24]), port, 0, scope


def _encode(address: tuple[Any, ...]) -> bytes:
    host, port = address[0], address[1].to_bytes(2)
    if len(address) == 2:
        return struct.pack("H2s4s8x", socket.AF_INET, port, socket.inet_aton(host))
    return struct.pack(
        "H2s4x16sI", socket.AF_INET6, port, socket.inet_pton(socket.AF_INET6, host), address[3]
    )
