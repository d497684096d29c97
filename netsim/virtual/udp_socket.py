"""A UDP socket on a simulated host. asyncio's own transports run on top of it."""

import errno
import socket
from collections import deque
from itertools import count
from typing import Any

from netsim.link.memory import BOOKKEEPING_BYTES
from netsim.virtual.host import ANY, ANY_IPV4, ANY_IPV6, Address, is_loopback, os_error
from netsim.virtual.router import Router

FIRST_DESCRIPTOR = 2**30  # far above any real file descriptor
MAX_PAYLOAD = 65_507
RECEIVE_BUFFER_BYTES = 16_000_000
"""Far more than a kernel's, because a simulated program sends any number of datagrams in no time."""
NOT_UDP = "only UDP is simulated, not TCP, Unix or raw sockets, and the real network is not used"

_MULTICAST_OPTIONS = (
    (socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP),
    (socket.IPPROTO_IPV6, socket.IPV6_JOIN_GROUP),
)
_PEEK = int(socket.MSG_PEEK)  # Arithmetic on an enum is slow.
_descriptors = count(FIRST_DESCRIPTOR)


class UdpSocket(socket.socket):
    """The base class is never initialised, so there is no real socket for an inherited method to use."""

    router: Router
    readable: dict[int, None]
    """The descriptors of the simulation's sockets that have a datagram waiting, as an ordered set."""

    def __init__(self, family: int = -1, type: int = -1, proto: int = -1, fileno: int | None = None) -> None:
        self._descriptor = -1
        self._family = socket.AF_INET if family == -1 else socket.AddressFamily(family)
        if self._family not in (socket.AF_INET, socket.AF_INET6) or type & 0xF != socket.SOCK_DGRAM or fileno:
            self.router.refuse(NOT_UDP)
        self._descriptor = next(_descriptors)
        self._host = self.router.current_host.get()
        self._local: Address | None = None
        self._peer: Address | None = None
        self._timeout: float | None = 0.0 if type & getattr(socket, "SOCK_NONBLOCK", 0) else None
        self._options: dict[tuple[int, int], Any] = {}
        self._received: deque[tuple[bytes, Address]] = deque()
        self._received_bytes = 0

    @property
    def family(self) -> socket.AddressFamily:
        return self._family

    @property
    def type(self) -> socket.SocketKind:
        return socket.SOCK_DGRAM

    def __repr__(self) -> str:
        return f"<simulated UDP socket {self._descriptor - FIRST_DESCRIPTOR}>"

    def fileno(self) -> int:
        return self._descriptor

    def close(self) -> None:
        if self._descriptor != -1:
            if self._local:
                self._host.unbind(*self._local)
            self.readable.pop(self._descriptor, None)
            self._received.clear()
            self._descriptor = -1

    def __exit__(self, *_: object) -> None:
        self.close()

    def settimeout(self, value: float | None) -> None:
        self._timeout = value

    def gettimeout(self) -> float | None:
        return self._timeout

    def setblocking(self, flag: bool) -> None:
        self._timeout = None if flag else 0.0

    def getblocking(self) -> bool:
        return self._timeout != 0

    def setsockopt(self, level: int, option: int, value: Any, *_: Any) -> None:
        """Only IPV6_V6ONLY has an effect."""
        if (level, option) in _MULTICAST_OPTIONS:
            self.router.refuse("cannot join a group: multicast is not simulated")
        self._options[level, option] = value

    def getsockopt(self, level: int, option: int, *_: Any) -> Any:
        return self._options.get((level, option), 0)

    def bind(self, address: Any) -> None:
        if self._local:
            raise os_error(errno.EINVAL)
        ip, port = self._parse(address)
        if ip == ANY_IPV6 and not self.getsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY):
            ip = ANY
        self._local = ip, self._host.bind(ip, port, self._receive)

    def connect(self, address: Any) -> None:
        self._peer = self._parse_destination(address)
        self._source_for(self._peer[0])

    def getsockname(self) -> Any:
        if self._peer:
            return self._format(self._source_for(self._peer[0]))
        return self._format(self._local or (ANY_IPV4 if self._family == socket.AF_INET else ANY, 0))

    def getpeername(self) -> Any:
        if not self._peer:
            raise os_error(errno.ENOTCONN)
        return self._format(self._peer)

    def send(self, data: Any, flags: int = 0) -> int:
        if not self._peer:
            raise os_error(errno.EDESTADDRREQ)
        return self._send(data, self._peer)

    def sendall(self, data: Any, flags: int = 0) -> None:
        self.send(data)

    def sendto(self, data: Any, *flags_and_address: Any) -> int:
        return self._send(data, self._parse_destination(flags_and_address[-1]))

    def recvfrom(self, size: int, flags: int = 0) -> tuple[bytes, Any]:
        if not self._received:
            if self._descriptor == -1:
                raise os_error(errno.EBADF)
            if self._timeout != 0 and not flags & socket.MSG_DONTWAIT:
                self.router.refuse(
                    "a blocking receive would stop every simulated host; "
                    "call setblocking(False), and await loop.sock_recvfrom()"
                )
            raise os_error(errno.EAGAIN)
        data, source = self._received[0]
        if not flags & _PEEK:
            self._received.popleft()
            self._received_bytes -= len(data) + BOOKKEEPING_BYTES
            if not self._received:
                del self.readable[self._descriptor]
        return data[:size], self._format(source)

    def recv(self, size: int, flags: int = 0) -> bytes:
        return self.recvfrom(size, flags)[0]

    def recvfrom_into(self, buffer: Any, nbytes: int = 0, flags: int = 0) -> tuple[int, Any]:
        view = memoryview(buffer).cast("B")
        data, source = self.recvfrom(nbytes or len(view), flags)
        view[: len(data)] = data
        return len(data), source

    def recv_into(self, buffer: Any, nbytes: int = 0, flags: int = 0) -> int:
        return self.recvfrom_into(buffer, nbytes, flags)[0]

    def _refuse_method(self, *_: Any, **__: Any) -> Any:
        self.router.refuse("a simulated socket has no sendmsg, recvmsg, dup or detach")

    sendmsg = recvmsg = recvmsg_into = dup = detach = _refuse_method

    def _send(self, data: Any, destination: Address) -> int:
        if self._descriptor == -1:
            raise os_error(errno.EBADF)
        if len(payload := bytes(memoryview(data))) > MAX_PAYLOAD:
            raise os_error(errno.EMSGSIZE)
        self.router.send(self._host, self._source_for(destination[0]), destination, payload)
        return len(payload)

    def _receive(self, data: bytes, source: Address) -> bool:
        if self._peer and source != self._peer:
            return True
        if self._received_bytes > RECEIVE_BUFFER_BYTES:
            return False
        self._received.append((data, source))
        self._received_bytes += len(data) + BOOKKEEPING_BYTES
        self.readable[self._descriptor] = None
        return True

    def _source_for(self, destination: str) -> Address:
        if not self._local:
            self.bind(("", 0))
        assert self._local
        ip, port = self._local
        if ip in (ANY, ANY_IPV4, ANY_IPV6):
            if not is_loopback(destination):
                return self._host.ip, port
            return "::1" if destination == "::1" else "127.0.0.1", port
        if is_loopback(ip) and not is_loopback(destination) and destination != self._host.ip:
            raise OSError(errno.EINVAL, f"a socket that is bound to {ip} cannot send to another host")
        return ip, port

    def _parse(self, address: Any) -> Address:
        name, port = address[:2]
        if not 0 <= port <= 65_535:
            raise OverflowError("port must be 0-65535")
        if name == "<broadcast>":
            name = "255.255.255.255"
        ipv4 = self._family == socket.AF_INET
        if ipv4 and ":" in name:
            raise socket.gaierror(socket.EAI_FAMILY, f"an IPv4 socket cannot use the address {name}")
        return self.router.resolve(name or (ANY_IPV4 if ipv4 else ANY_IPV6), self._family), port

    def _parse_destination(self, address: Any) -> Address:
        """As in Linux, to send to the wildcard address is to send to this host."""
        ip, port = self._parse(address)
        return "127.0.0.1" if ip == ANY_IPV4 else "::1" if ip == ANY_IPV6 else ip, port

    def _format(self, address: Address) -> Any:
        return socket_address(*address, self._family)


def socket_address(ip: str, port: int, family: int) -> tuple[Any, ...]:
    """An address as the socket module returns it."""
    if family == socket.AF_INET:
        return ip, port
    return ANY_IPV6 if ip == ANY else ip if ":" in ip else f"::ffff:{ip}", port, 0, 0
