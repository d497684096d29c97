"""Points the standard library's clocks, sockets and name lookups at a simulation, and refuses the rest.

Only the thread that runs the simulation is affected.
"""

import random
import select
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import Any

from netsim.virtual.host import ANY_IPV4, ANY_IPV6
from netsim.virtual.loop import NO_THREADS
from netsim.virtual.router import Router
from netsim.virtual.udp_socket import NOT_UDP, UdpSocket, socket_address

_REAL_SOCKET = "a real socket cannot be used in a simulation; create the socket inside the coroutine"
_REAL_LOOKUP = "the real DNS is not used; socket.getaddrinfo() and loop.getaddrinfo() find simulated hosts"
_NO_SELECT = "select and poll would stop every simulated host; use loop.add_reader() or loop.sock_recvfrom()"
_NO_PROCESSES = "another process would use real time and the real network, so none can be started"
_REFUSED_AUDIT_EVENTS = {
    **{f"socket.{name}": _REAL_SOCKET for name in ("__new__", "bind", "connect", "sendto", "sendmsg")},
    **{f"socket.get{name}": _REAL_LOOKUP for name in ("addrinfo", "hostbyname", "hostbyaddr", "nameinfo")},
    **{f"os.{name}": _NO_PROCESSES for name in ("system", "fork", "forkpty", "posix_spawn", "exec")},
    "subprocess.Popen": _NO_PROCESSES,
}


class _ThisThread(threading.local):
    router: Router | None = None


this_thread = _ThisThread()
_one_at_a_time = threading.Lock()
_simulated: dict[tuple[object, str], Callable[..., Any]] = {}
"""The running simulation's version of each function that is replaced."""


@contextmanager
def intercept(router: Router, readable: dict[int, None], seed: int) -> Iterator[None]:
    _add_audit_hook()
    with _one_at_a_time, ExitStack() as stack:
        for name, function in _time_functions(router).items():
            stack.enter_context(_replaced(time, name, function))
        stack.enter_context(_replaced(socket, "getaddrinfo", partial(_getaddrinfo, router)))
        stack.enter_context(
            _replaced(socket, "gethostbyname", partial(router.resolve, family=socket.AF_INET))
        )
        stack.enter_context(_replaced(socket, "gethostname", lambda: router.current_host.get().name))
        stack.enter_context(_replaced(socket.socket, "__new__", partial(_new_socket, router, readable)))
        for name in "send", "sendall":  # These raise no audit event.
            stack.enter_context(_replaced(socket.socket, name, partial(_send_unless_real, router, name)))
        stack.enter_context(_replaced(threading.Thread, "start", lambda _: router.refuse(NO_THREADS)))
        for name in "select", "poll":
            stack.enter_context(_replaced(select, name, lambda *_: router.refuse(_NO_SELECT)))
        stack.callback(random.setstate, random.getstate())
        random.seed(seed)
        stack.callback(setattr, this_thread, "router", None)
        this_thread.router = router
        yield


@contextmanager
def _replaced(owner: object, name: str, simulated: Callable[..., Any]) -> Iterator[None]:
    real, inherited = getattr(owner, name), name not in vars(owner)
    _simulated[owner, name] = simulated

    # A module that is imported meanwhile may keep this function, so it must outlive the simulation.
    def choose(*arguments: Any, **options: Any) -> Any:
        return (_simulated[owner, name] if this_thread.router else real)(*arguments, **options)

    setattr(owner, name, choose)
    try:
        yield
    finally:
        del _simulated[owner, name]
        if inherited:
            delattr(owner, name)
        else:
            setattr(owner, name, real)


def _time_functions(router: Router) -> dict[str, Callable[..., Any]]:
    """The date starts as the real one, so that certificates are valid."""
    clock, start = router.clock, time.time()

    def sleep(seconds: float) -> None:
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        clock.advance_to(clock.now + seconds)

    return {
        "monotonic": clock.read,
        "monotonic_ns": lambda: round(clock.read() * 1e9),
        "perf_counter": clock.read,
        "perf_counter_ns": lambda: round(clock.read() * 1e9),
        "time": lambda: start + clock.read(),
        "time_ns": lambda: round(start * 1e9) + round(clock.read() * 1e9),
        "sleep": sleep,
    }


def _getaddrinfo(
    router: Router, host: Any, port: Any, family: int = 0, type: int = 0, proto: int = 0, flags: int = 0
) -> list[tuple[Any, ...]]:
    if not host:
        wildcard = ANY_IPV6 if family == socket.AF_INET6 else ANY_IPV4
        host = wildcard if flags & socket.AI_PASSIVE else "localhost"
    name = host.decode() if isinstance(host, bytes) else host
    try:
        ip = router.resolve(name, family)
    except socket.gaierror:
        if type == socket.SOCK_STREAM:  # Adding the host would not help.
            router.refuse(NOT_UDP)
        raise
    family = family or (socket.AF_INET6 if ":" in name else socket.AF_INET)
    if family == socket.AF_INET and ":" in ip:
        raise socket.gaierror(socket.EAI_FAMILY, f"{name} is not an IPv4 address")
    if isinstance(port, str) and not port.isdecimal():
        port = socket.getservbyname(port)
    address = socket_address(ip, int(port or 0), family)
    return [(socket.AddressFamily(family), socket.SocketKind(type or socket.SOCK_DGRAM), proto, "", address)]


def _new_socket(router: Router, readable: dict[int, None], kind: type, *_: Any, **__: Any) -> UdpSocket:
    if kind is not socket.socket:
        router.refuse(f"{kind.__name__} is a subclass of socket.socket, which cannot be simulated")
    simulated = socket.SocketType.__new__(UdpSocket)
    simulated.router, simulated.readable = router, readable
    return simulated


def _send_unless_real(router: Router, method: str, sender: socket.socket, *arguments: Any) -> Any:
    if sender.family != socket.AF_UNIX:  # The loop's own wakeup socket is one of those.
        router.refuse(_REAL_SOCKET)
    return getattr(socket.SocketType, method)(sender, *arguments)


@cache
def _add_audit_hook() -> None:
    """Once, because a hook cannot be removed."""

    def refuse_real_io(event: str, _: object) -> None:
        if event in _REFUSED_AUDIT_EVENTS and this_thread.router:
            this_thread.router.refuse(_REFUSED_AUDIT_EVENTS[event])

    sys.addaudithook(refuse_real_io)
