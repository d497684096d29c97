"""The Linux calls behind `netsim exec`. Each acts on the network namespace of the calling thread."""

import ctypes
import fcntl
import os
import socket
import struct

# From <linux/sched.h>, <linux/if_tun.h>, <linux/if.h> and <linux/sockios.h>.
_CLONE_NEWNET = 0x40000000
_TUNSETIFF = 0x400454CA
_IFF_TUN, _IFF_NO_PI = 0x0001, 0x1000
_IFF_UP = 0x0001
_SIOCSIFFLAGS, _SIOCSIFADDR, _SIOCSIFDSTADDR, _SIOCSIFTXQLEN = 0x8914, 0x8916, 0x8918, 0x8943
_IFREQ = struct.Struct("16s24s")  # a device's name, and one setting

_QUEUE_PACKETS = 10_000  # the default of 500 overflows in a burst, which would add unwanted loss
_TCP_CLOSING_STATES = ("04", "09", "0B")  # FIN_WAIT1, LAST_ACK, CLOSING: our FIN is not yet acknowledged


def enter_new_namespace() -> str:
    """Returns the namespace's name, as `processes_in` takes it."""
    if ctypes.CDLL(None, use_errno=True).unshare(_CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    _bring_up("lo")
    return os.readlink("/proc/thread-self/ns/net")


def create_device(name: str) -> tuple[int, str]:
    """A device whose IP packets are read from, and written to, the descriptor; it goes when that closes.

    The kernel replaces %d in the name with a free number. Returns the descriptor and the name.
    """
    descriptor = os.open("/dev/net/tun", os.O_RDWR | os.O_NONBLOCK)
    try:
        request = _IFREQ.pack(name.encode(), struct.pack("H", _IFF_TUN | _IFF_NO_PI))
        chosen, _ = _IFREQ.unpack(fcntl.ioctl(descriptor, _TUNSETIFF, request))
    except OSError:
        os.close(descriptor)
        raise
    return descriptor, chosen.rstrip(b"\0").decode()


def connect_device(name: str, address: str, peer: str) -> None:
    """Make it one end of a point-to-point line. The kernel adds the one route, to the peer."""
    for setting, host in (_SIOCSIFADDR, address), (_SIOCSIFDSTADDR, peer):
        _configure(name, setting, struct.pack("HH4s", socket.AF_INET, 0, socket.inet_aton(host)))
    _configure(name, _SIOCSIFTXQLEN, struct.pack("i", _QUEUE_PACKETS))
    _bring_up(name)


def tcp_is_closing() -> bool:
    """Whether the kernel still has something to deliver for a connection that its program has closed."""
    for table in "/proc/thread-self/net/tcp", "/proc/thread-self/net/tcp6":
        if os.path.exists(table):
            with open(table) as connections:
                if any(line.split()[3] in _TCP_CLOSING_STATES for line in connections):
                    return True
    return False


def processes_in(namespace: str) -> list[int]:
    def is_inside(pid: str) -> bool:
        try:
            return os.readlink(f"/proc/{pid}/ns/net") == namespace
        except OSError:  # it has just ended, or is not ours to see
            return False

    return [int(pid) for pid in os.listdir("/proc") if pid.isdecimal() and is_inside(pid)]


def _bring_up(name: str) -> None:
    _configure(name, _SIOCSIFFLAGS, struct.pack("H", _IFF_UP))


def _configure(name: str, setting: int, value: bytes) -> None:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as control:
        fcntl.ioctl(control, setting, _IFREQ.pack(name.encode(), value))
