"""asyncio's usual event loop, with a selector that moves the clock forward in place of waiting."""

import asyncio
import math
import selectors
import socket
from collections.abc import Callable
from typing import Any, NoReturn, TypeVarTuple

from netsim.virtual.errors import SimulationError
from netsim.virtual.router import Router
from netsim.virtual.udp_socket import FIRST_DESCRIPTOR

NO_THREADS = "threads run in real time, so they are not simulated; call the function directly"
_TASKS_SHOWN = 10
_Arguments = TypeVarTuple("_Arguments")


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self, router: Router, max_seconds: float) -> None:
        self._router, self._clock = router, router.clock
        self.selector = _Selector(router, max_seconds)
        super().__init__(self.selector)

    def time(self) -> float:
        return self._clock.read()

    async def getaddrinfo(self, host: Any, port: Any, **options: int) -> Any:
        """With no thread. During a simulation, the socket module looks up the simulated hosts."""
        return socket.getaddrinfo(host, port, **options)

    async def getnameinfo(self, sockaddr: Any, flags: int = 0) -> tuple[str, str]:
        """With no thread, so that the refusal is about the lookup."""
        return socket.getnameinfo(sockaddr, flags)

    def run_in_executor(
        self, executor: Any, func: Callable[[*_Arguments], Any], *args: *_Arguments
    ) -> NoReturn:
        self._router.refuse(NO_THREADS)

    def add_signal_handler(
        self, sig: int, callback: Callable[[*_Arguments], Any], *args: *_Arguments
    ) -> None:
        """A simulated host gets no signals. So Ctrl-C still stops the simulation."""


class _Selector(selectors.SelectSelector):
    def __init__(self, router: Router, max_seconds: float) -> None:
        super().__init__()
        self.readable: dict[int, None] = {}
        self._router, self._clock = router, router.clock
        self._max_seconds = self._deadline = max_seconds
        self._keys: dict[int, selectors.SelectorKey] = {}
        self._writing: dict[int, None] = {}

    def register(self, fileobj: Any, events: int, data: Any = None) -> selectors.SelectorKey:
        descriptor = fileobj if isinstance(fileobj, int) else fileobj.fileno()
        if 0 <= descriptor < FIRST_DESCRIPTOR and self._keys:  # The first is the loop's own wakeup socket.
            self._router.refuse("cannot wait for a real socket, pipe or terminal in virtual time")
        self._keys[descriptor] = key = super().register(fileobj, events, data)
        if events & selectors.EVENT_WRITE:
            self._writing[descriptor] = None
        return key

    def unregister(self, fileobj: Any) -> selectors.SelectorKey:
        key = super().unregister(fileobj)
        del self._keys[key.fd]
        self._writing.pop(key.fd, None)
        return key

    def modify(self, fileobj: Any, events: int, data: Any = None) -> selectors.SelectorKey:
        self.unregister(fileobj)
        return self.register(fileobj, events, data)

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        clock, router = self._clock, self._router
        if refusal := router.refusal:
            router.refusal = None  # The loop runs again, to cancel the tasks.
            raise refusal
        time = clock.now
        if timeout != 0 and not self._events():
            time = min(clock.next_arrival, math.inf if timeout is None else time + timeout)
        if time > self._deadline or time == math.inf:
            self._give_up(time)
        clock.advance_to(time)
        return self._events()

    def _events(self) -> list[tuple[selectors.SelectorKey, int]]:
        if not (self.readable or self._writing):
            return []
        keys = self._keys
        return [
            *((keys[fd], selectors.EVENT_READ) for fd in self.readable if self._is_reading(fd)),
            *((keys[fd], selectors.EVENT_WRITE) for fd in self._writing),
        ]

    def _is_reading(self, descriptor: int) -> bool:
        return descriptor in self._keys and bool(self._keys[descriptor].events & selectors.EVENT_READ)

    def _give_up(self, next_event: float) -> NoReturn:
        self._deadline += self._max_seconds  # Tasks may take time to clean up when they are cancelled.
        if next_event == math.inf:
            dropped = sum(self._router.up.dropped.values()) + sum(self._router.down.dropped.values())
            reason = (
                f"deadlock at {self._clock.now:.3f} s: every task is waiting, and no timer or datagram is "
                f"due (datagrams dropped so far: {dropped:,})"
            )
        else:
            reason = f"the program would not finish within max_seconds={self._max_seconds:g}"
        places = sorted(set(map(_waiting_at, asyncio.all_tasks())))
        raise SimulationError("\n  ".join([reason, *places[:_TASKS_SHOWN]]))


def _waiting_at(task: "asyncio.Task[Any]") -> str:
    """Its chain of awaits, without asyncio's own."""
    coroutine: object = task.get_coro()
    places = []
    while frame := getattr(coroutine, "cr_frame", None):
        if not frame.f_globals.get("__name__", "").startswith("asyncio."):
            places.append(f"{frame.f_code.co_qualname} ({frame.f_code.co_filename}:{frame.f_lineno})")
        coroutine = getattr(coroutine, "cr_await", None)
    return "waiting in " + " > ".join(places or [task.get_name()])
