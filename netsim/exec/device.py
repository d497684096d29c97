"""A network device whose IPv4 packets netsim reads and writes.

It is one end of a veth pair. The other end is in a namespace that only netsim uses, where a packet socket
(`man 7 packet`) takes every frame. A TUN device would be simpler, but it does not say when a packet was
sent, takes a system call for each one, and needs access to /dev/net/tun.
"""

import ctypes
import fcntl
import mmap
import socket
import struct

from netsim.exec import netlink
from netsim.exec.kernel import NetworkNamespace
from netsim.realtime.mmsg import MessageBuffers
from netsim.realtime.scheduler import BATCH, Received, wall_clock_to_monotonic
from netsim.realtime.sockets import send_batch

# From <linux/if_packet.h>, <linux/if_ether.h>, <linux/sockios.h> and <linux/ethtool.h>.
_SOL_PACKET = 263
_PACKET_RX_RING, _PACKET_STATISTICS, _PACKET_VERSION, _PACKET_QDISC_BYPASS = 5, 6, 10, 20
_TPACKET_V2, _TP_STATUS_USER, _TP_STATUS_KERNEL = 1, 1, 0
_ETH_P_IP = 0x0800
_SIOCETHTOOL, _ETHTOOL_STXCSUM = 0x8946, 0x17

_MAC = bytes.fromhex("020000000001")  # a locally administered address
_ETHERNET_HEADER = _MAC + bytes.fromhex("020000000002") + _ETH_P_IP.to_bytes(2)

# The kernel writes packets into a ring of slots in shared memory. Unlike a socket's buffer, the ring needs no
# privilege to be large. A slot starts with: status, length, length saved, offsets of the Ethernet and IP
# headers, seconds, nanoseconds.
_SLOT_HEADER = struct.Struct("IIIHHII")
_SLOT_BYTES = 2048  # the header and a frame of 1,514 bytes
_BLOCK_BYTES = 65_536
_RING_BYTES = 8192 * _SLOT_BYTES


def create_device(name: str, peer: str, peer_namespace: NetworkNamespace) -> None:
    """In the calling thread's namespace. Raises FileExistsError if the name is taken."""
    netlink.create_veth(name, _MAC, peer, peer_namespace.descriptor)
    peer_namespace.call(lambda: netlink.bring_up(peer))
    _turn_off_offloads(name)
    netlink.bring_up(name)


def _turn_off_offloads(name: str) -> None:
    """Otherwise packets leave with no checksum, and TCP's are up to 64 KB long. Real links have neither."""
    setting = ctypes.create_string_buffer(struct.pack("II", _ETHTOOL_STXCSUM, 0))
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as control:
        fcntl.ioctl(control, _SIOCETHTOOL, struct.pack("16sP16x", name.encode(), ctypes.addressof(setting)))


class PacketSocket:
    """netsim's end of a device. Make it inside the peer's namespace."""

    def __init__(self, peer: str) -> None:
        self._socket = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, 0)
        ring = struct.pack(
            "4I", _BLOCK_BYTES, _RING_BYTES // _BLOCK_BYTES, _SLOT_BYTES, _RING_BYTES // _SLOT_BYTES
        )
        self._socket.setsockopt(_SOL_PACKET, _PACKET_VERSION, _TPACKET_V2)
        self._socket.setsockopt(_SOL_PACKET, _PACKET_RX_RING, ring)
        self._socket.setsockopt(_SOL_PACKET, _PACKET_QDISC_BYPASS, 1)  # a new device's queue is slow to start
        # Only IPv4: the kernel's own IPv6 packets would use up the link's random numbers, unrepeatably.
        self._socket.bind((peer, _ETH_P_IP))
        self._socket.setblocking(False)
        self._ring = mmap.mmap(self._socket.fileno(), _RING_BYTES)
        self._words = memoryview(self._ring).cast("I")
        self._next_slot = 0
        self._buffers = MessageBuffers()

    def fileno(self) -> int:
        return self._socket.fileno()

    def read(self) -> list[Received]:
        ring, words, slot, to_monotonic = self._ring, self._words, self._next_slot, wall_clock_to_monotonic()
        received: list[Received] = []
        for _ in range(BATCH):
            if not words[slot // 4] & _TP_STATUS_USER:
                break
            _, _, length, frame, packet, seconds, nanoseconds = _SLOT_HEADER.unpack_from(ring, slot)
            data = ring[slot + packet : slot + frame + length]
            received.append((data, to_monotonic + seconds + nanoseconds * 1e-9, None))
            words[slot // 4] = _TP_STATUS_KERNEL
            slot = (slot + _SLOT_BYTES) % _RING_BYTES
        self._next_slot = slot
        return received

    def write(self, packets: list[bytes]) -> dict[int, OSError]:
        """Returns the errors, by position."""
        return send_batch(self._socket, self._buffers, [_ETHERNET_HEADER + packet for packet in packets])

    def take_drops(self) -> int:
        _, drops = struct.unpack("II", self._socket.getsockopt(_SOL_PACKET, _PACKET_STATISTICS, 8))
        return int(drops)

    def close(self) -> None:
        self._words.release()
        self._ring.close()
        self._socket.close()
