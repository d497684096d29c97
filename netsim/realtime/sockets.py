"""Reads and writes datagrams in batches, because system calls are most of netsim's work."""

import errno
import resource
import socket
import struct
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from netsim.realtime.mmsg import LARGEST_DATAGRAM, SO_TIMESTAMP, MessageBuffers
from netsim.realtime.scheduler import BATCH, Received

LINUX = sys.platform == "linux"
"""Other systems do not say when a socket received a datagram, or how many it dropped."""
NO_ROOM = (errno.EAGAIN, errno.ENOBUFS)
"""A send that fails with one of these is overload."""

_RECEIVE_BUFFER_BYTES = 4 << 20  # Linux caps this at net.core.rmem_max
_SPARE_FILES = 1024  # for the rest of the process, which may be somebody's test suite
_SO_MEMINFO = 55  # from <asm-generic/socket.h>
_MEMINFO_DROPS = struct.Struct("32xI")
_UDP_SEGMENT = 103  # from <linux/udp.h>
_SEGMENTED_BYTES = 65_000  # the segments together must fit in one UDP datagram
_SMALLEST_BATCH = 8  # for fewer datagrams, preparing a batch costs more than it saves


def udp_socket(family: socket.AddressFamily) -> socket.socket:
    udp = socket.socket(family, socket.SOCK_DGRAM)
    udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _RECEIVE_BUFFER_BYTES)
    if LINUX:
        udp.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMP, 1)
    udp.setblocking(False)
    return udp


def allow_sockets(wanted: int) -> int:
    """Raise the process's limit on open files, often just 1,024. Returns how many sockets now fit."""
    soft, hard = (
        wanted + _SPARE_FILES if limit == resource.RLIM_INFINITY else min(limit, wanted + _SPARE_FILES)
        for limit in resource.getrlimit(resource.RLIMIT_NOFILE)
    )
    if soft < hard:
        with suppress(ValueError, OSError):  # macOS has a further limit of its own
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
            soft = hard
    return min(wanted, max(soft - _SPARE_FILES, soft * 3 // 4))


class UdpSource:
    """A socket from `udp_socket`, as the scheduler reads it."""

    def __init__(self, udp: socket.socket, buffers: MessageBuffers) -> None:
        self._socket, self._buffers = udp, buffers
        self._drops = 0

    def fileno(self) -> int:
        return self._socket.fileno()

    def read(self) -> list[Received]:
        received: list[Received] = []
        with suppress(BlockingIOError):
            if LINUX:
                return self._buffers.receive(self._socket)
            while len(received) < BATCH:
                data, source = self._socket.recvfrom(LARGEST_DATAGRAM)
                received.append((data, time.monotonic(), source))
        return received

    def take_drops(self) -> int:
        before = self._drops
        if LINUX:
            meminfo = self._socket.getsockopt(socket.SOL_SOCKET, _SO_MEMINFO, _MEMINFO_DROPS.size)
            (self._drops,) = _MEMINFO_DROPS.unpack(meminfo)
        return (self._drops - before) % 2**32


def send_batch(
    sock: socket.socket, buffers: MessageBuffers, datagrams: Sequence[bytes], address: Any = None
) -> dict[int, OSError]:
    """Send up to BATCH datagrams, in order. Returns the errors, by position."""
    sent = 0
    if LINUX and len(datagrams) >= _SMALLEST_BATCH:
        sent = _send_segmented(sock, datagrams, address) if sock.type == socket.SOCK_DGRAM else 0
        if len(datagrams) - sent >= _SMALLEST_BATCH:
            sent += buffers.send(sock, datagrams[sent:], address)
    errors = {}
    # A batch stops at its first failure, so the rest go one at a time, each with its own result.
    for datagram in datagrams[sent:]:
        try:
            if address:
                sock.sendto(datagram, address)
            else:
                sock.send(datagram)
        except OSError as error:
            errors[sent] = error
        sent += 1
    return errors


def _send_segmented(udp: socket.socket, datagrams: Sequence[bytes], address: Any) -> int:
    """Segmentation offload: datagrams of one size cross the kernel as one, and are split at the far end."""
    size, sent = len(datagrams[0]), 0
    if 0 < size <= _SEGMENTED_BYTES and set(map(len, datagrams)) == {size}:
        control = [(socket.IPPROTO_UDP, _UDP_SEGMENT, struct.pack("H", size))]
        with suppress(OSError):  # refused if a segment exceeds the path's MTU, for example
            while part := datagrams[sent : sent + _SEGMENTED_BYTES // size]:
                udp.sendmsg(part, control, 0, address)
                sent += len(part)
    return sent
