"""Binding, and the few socket options that differ between systems."""

import errno
import socket
import sys
from contextlib import ExitStack, suppress
from time import monotonic, sleep

from udpgame.daemon.config import StartError

LOOPBACK = "127.0.0.1"
EVERYWHERE = "::"
"""Every address of both families."""
BUFFER_BYTES = 4 << 20
"""A few thousand datagrams. Linux grants no more than net.core.rmem_max and wmem_max."""
ANCILLARY_BYTES = socket.CMSG_SPACE(20)
_IP_PKTINFO = 8  # Linux's number, which Python names only from 3.12.

Ancillary = tuple[int, int, bytes]


def bind_udp(host: str, port: int, advice: str, also_loopback: bool) -> list[socket.socket]:
    """`advice` goes into the error if the port is in use."""
    addresses = _resolve(host)
    if also_loopback and not {LOOPBACK, "0.0.0.0"} & {address for _, address in addresses}:
        addresses.append((socket.AF_INET, LOOPBACK))
    return _bind_all(addresses, port, socket.SOCK_DGRAM, advice, timeout=0)


def listen_tcp(host: str, port: int, advice: str, timeout: float) -> list[socket.socket]:
    """`timeout` is how long to wait for a port that is in use."""
    return _bind_all(_resolve(host), port, socket.SOCK_STREAM, advice, timeout)


def reply_source(received: Ancillary) -> Ancillary:
    """The ancillary data that makes `sendmsg` reply from the address at which a datagram arrived.

    Otherwise the kernel might pick another of the host's addresses, and a NAT would drop the reply.
    The interface's index is zeroed, so that the routing table still chooses the interface.
    """
    level, kind, info = received
    return (
        level,
        kind,
        bytes(4) + info[4:8] + bytes(4) if level == socket.IPPROTO_IP else info[:16] + bytes(4),
    )


def _resolve(host: str) -> list[tuple[socket.AddressFamily, str]]:
    if host == EVERYWHERE:
        return [(socket.AF_INET, "0.0.0.0"), (socket.AF_INET6, "::")]
    if host.lower() == "localhost":  # Many hosts files list only one of the two.
        return [(socket.AF_INET, LOOPBACK), (socket.AF_INET6, "::1")]
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_DGRAM)
    except (OSError, UnicodeError):
        raise StartError(f"cannot find the address {host!r}; give one of this host's, and no port") from None
    numeric = socket.NI_NUMERICHOST | socket.NI_NUMERICSERV  # This keeps a link-local address's %interface.
    return list(dict.fromkeys((family, socket.getnameinfo(to, numeric)[0]) for family, *_, to in found))


def _bind_all(
    addresses: list[tuple[socket.AddressFamily, str]],
    port: int,
    kind: socket.SocketKind,
    advice: str,
    timeout: float,
) -> list[socket.socket]:
    until = monotonic() + (timeout if port else 1)  # A free port of one family may be taken in the other.
    while True:
        try:
            return _bind_each(addresses, port, kind)
        except OSError as error:
            if error.errno != errno.EADDRINUSE or monotonic() >= until:
                raise StartError(_explain(error, addresses[0][1], port, kind, advice)) from None
        sleep(0.02)


def _explain(failure: OSError, host: str, port: int, kind: socket.SocketKind, advice: str) -> str:
    what = f"{'UDP' if kind == socket.SOCK_DGRAM else 'TCP'} port {port}"
    if failure.errno == errno.EADDRINUSE:
        return f"{what} is already in use; {advice}"
    if failure.errno == errno.EADDRNOTAVAIL:
        return f"{host} is not an address of this host; bind to one that is"
    if failure.errno == errno.EACCES:
        return f"{what} is reserved for root; choose one from 1024 up"
    return f"cannot listen on {what} of {host}: {failure.strerror}"


def _bind_each(
    addresses: list[tuple[socket.AddressFamily, str]], port: int, kind: socket.SocketKind
) -> list[socket.socket]:
    bound: list[socket.socket] = []
    with ExitStack() as undo:
        for family, host in addresses:
            try:
                sock = undo.enter_context(socket.socket(family, kind))
                _configure(sock, everywhere=host in ("0.0.0.0", "::"))
                sock.bind(socket.getaddrinfo(host, port, family, kind)[0][4])
            except OSError as error:
                if bound and error.errno in (errno.EAFNOSUPPORT, errno.EADDRNOTAVAIL):
                    continue  # This host has no IPv6.
                raise
            if kind == socket.SOCK_STREAM:
                sock.listen(socket.SOMAXCONN)
            port = sock.getsockname()[1]
            bound.append(sock)
        undo.pop_all()
    return bound


def _configure(sock: socket.socket, everywhere: bool) -> None:
    if sock.family == socket.AF_INET6:
        sock.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
    if sock.type == socket.SOCK_STREAM:
        # On TCP this only skips the wait after a restart. On UDP it would let a second server take the port.
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        return
    sock.setblocking(False)
    for buffer in (socket.SO_RCVBUF, socket.SO_SNDBUF):
        with suppress(OSError):  # Linux grants what it can, but the BSDs refuse too large a request.
            sock.setsockopt(socket.SOL_SOCKET, buffer, BUFFER_BYTES)
    # A socket bound to one address always replies from it, so it needs no ancillary data.
    if sys.platform == "linux" and everywhere:
        if sock.family == socket.AF_INET:
            sock.setsockopt(socket.IPPROTO_IP, _IP_PKTINFO, 1)
        else:
            sock.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_RECVPKTINFO, 1)
