"""IP packets as a classic pcap file.

file:    magic, version 2.4, two unused words, longest packet, link type
packet:  seconds, microseconds, length saved, length seen; then the packet, from its IP header on
"""

import os
import socket
import struct
import time
from ipaddress import ip_address

from netsim.files import create_binary

FLUSH_SECONDS = 1.0
_MAGIC = 0xA1B2C3D4
_LINKTYPE_RAW = 101  # each packet starts at its IP header, of either version
_LONGEST_PACKET = 262_144
_HOP_LIMIT = 64


class Capture:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._file = create_binary(path, "the capture")
        self._file.write(struct.pack("<IHHIIII", _MAGIC, 2, 4, 0, 0, _LONGEST_PACKET, _LINKTYPE_RAW))

    def record(self, packet: bytes) -> None:
        seconds, microseconds = divmod(time.time_ns() // 1000, 10**6)
        self._file.write(struct.pack("<IIII", seconds, microseconds, len(packet), len(packet)) + packet)

    def record_udp(self, source: tuple[str, int], destination: tuple[str, int], payload: bytes) -> None:
        """A socket gives only the payload, so the IP and UDP headers are rebuilt."""
        self.record(_ip_packet(source, destination, payload))

    def flush(self) -> None:
        self._file.flush()

    def close(self) -> None:
        self._file.close()


def _ip_packet(source: tuple[str, int], destination: tuple[str, int], payload: bytes) -> bytes:
    hosts = ip_address(source[0]).packed + ip_address(destination[0]).packed
    length = 8 + len(payload)
    udp = struct.pack("!HHH", source[1], destination[1], length)
    udp += _checksum(hosts + struct.pack("!HH", socket.IPPROTO_UDP, length) + udp + payload) + payload
    if len(hosts) == 32:
        return struct.pack("!IHBB", 6 << 28, length, socket.IPPROTO_UDP, _HOP_LIMIT) + hosts + udp
    header = struct.pack("!BBHIBB", 0x45, 0, 20 + length, 0, _HOP_LIMIT, socket.IPPROTO_UDP)
    return header + _checksum(header + hosts) + hosts + udp


def _checksum(data: bytes) -> bytes:
    """RFC 1071. Adding 16-bit words with end-around carry is taking the remainder by 0xFFFF."""
    return (0xFFFF - int.from_bytes(data + bytes(len(data) % 2)) % 0xFFFF).to_bytes(2)
