"""The client's core on a socket and a clock. connect.py has the function that opens one."""

import asyncio
import logging
import math
import socket
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import replace
from functools import partial
from typing import Any, Literal, TypeVar

from udpgame.client import clock, reconnector
from udpgame.client.core import Client, State
from udpgame.client.events import Answer, ConnectError, LinkReport, Named, Reconnecting, Reconnection, Told
from udpgame.client.messages import Messages
from udpgame.client.reconnector import Reconnector
from udpgame.client.sockets import READS_AT_ONCE, Sockets
from udpgame.games import Moment
from udpgame.games.errors import GameError, format_traceback
from udpgame.games.game import AnyGame
from udpgame.protocol.messages import Goodbye, Row, Welcome
from udpgame.protocol.reliable import Message
from udpgame.protocol.trace import Direction, Trace

C = TypeVar("C", bound="Connection")
Update = Moment[Any] | Told | Named | Goodbye | Reconnection

BACKLOG = 64
"""Past this many unread events each view displaces the oldest: a slow reader skips, and stays connected."""
CLOSE_SECONDS = 2.0
LATE_SECONDS = 0.5
"""A timer this late means that the process was not running, and that datagrams waited in the socket."""


class Connection:
    """`async for moment in connection` gives the newest view each time, until the goodbye."""

    def __init__(self, core: Client | Reconnector, sockets: Sockets, trace: Trace | None) -> None:
        self._core = core
        self._trace = trace
        self._loop = asyncio.get_running_loop()
        self._started = self._ran_at = clock.now()
        self._sockets = sockets
        self._timer: asyncio.TimerHandle | None = None
        self._timer_at = math.inf
        self._changed = asyncio.Event()
        self._updates: deque[Update] = deque()
        self._answers: dict[int, tuple[Row, ...]] = {}
        self._failure: ConnectError | None = None
        self._codec_error: Exception | None = None
        self._codec_is_broken = False
        self.messages = Messages(self._send_message, self._until)
        """Internal: the reliable messages that carry chat and the like."""

    @property
    def _client(self) -> Client:
        return self._core.client if isinstance(self._core, Reconnector) else self._core

    @property
    def welcome(self) -> Welcome:
        return self._client.welcome

    @property
    def game(self) -> AnyGame:
        if self._client.game is None:
            raise ValueError("a browsing connection is in no game")
        return self._client.game

    @property
    def moment(self) -> Moment[Any] | None:
        """The newest view, with the actions that are pending now. None until the first has come."""
        return self._client.moment

    @property
    def link(self) -> LinkReport:
        link = self._client.link(clock.now())
        return replace(link, stalled=True) if self._client.goodbye and not self.goodbye else link

    @property
    def goodbye(self) -> Goodbye | None:
        return self._core.goodbye

    @property
    def paused(self) -> bool:
        return isinstance(self._core, Reconnector) and self._core.state is reconnector.State.PAUSED

    def pause(self) -> None:
        """Leave the game with the score, until `resume`. It needs `reconnect=True`."""
        self._reconnector().pause(clock.now())
        self._flush()

    def resume(self) -> None:
        """Join again after a `Paused` event."""
        self._reconnector().resume(clock.now())
        self._flush()

    def _reconnector(self) -> Reconnector:
        if not isinstance(self._core, Reconnector):
            raise ValueError("only a connection with reconnect=True can pause and resume")
        return self._core

    def send(self, action: str) -> int:
        """Put an action, such as "fire", on the wire before returning. Returns its number.

        ValueError says what is wrong with the words. After the goodbye, or between two connections,
        it does nothing.
        """
        number = self._core.act(self.game.action_set.parse(action), clock.now())
        self._flush()
        return number

    def _send_message(self, message: Message) -> bool:
        accepted = self._core.send_message(message, clock.now())
        self._flush()
        return accepted

    async def drain(self) -> None:
        """Wait until no action is held back for earlier ones, as in lockstep, or until the goodbye."""
        await self._until(lambda: self._client.all_sent)

    async def acknowledged(self) -> None:
        """Wait until the last action sent has run, or until the goodbye."""
        await self._until(lambda: self._client.all_acknowledged)

    async def leave(self, patience: float | None = None) -> Goodbye:
        """Ask for the score. After `patience` seconds, or the timeout, settle for the last one seen."""
        self._core.leave(clock.now())
        self._flush()
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                await self._until(lambda: self.goodbye is not None)
        self._core.give_up()
        self._flush()
        assert self._core.goodbye
        return self._core.goodbye

    async def fetch(
        self, name: Literal["rooms", "people", "games", "scores", "tally", "replays"], of: str = ""
    ) -> tuple[Row, ...]:
        """One of the server's lists, whole: the scores `of` a game, or the tally `of` a room."""
        id = self._core.ask(name, of, clock.now())
        self._flush()
        try:
            await self._until(lambda: id in self._answers)
        finally:
            self._core.cancel(id)
        if id not in self._answers:
            raise ConnectError("the connection ended before the server had answered", "silence")
        return self._answers.pop(id)

    async def events(self) -> AsyncIterator[Update]:
        """Every view, tell and arrival of names, in order, and last the goodbye. For one reader."""
        while self._updates or not self.goodbye:
            await self._until(lambda: bool(self._updates))
            if self._updates:
                yield self._updates.popleft()

    async def __aiter__(self) -> AsyncIterator[Moment[Any]]:
        async for event in self.events():
            if isinstance(event, Moment) and (newest := self.moment) and newest.tick == event.tick:
                yield newest

    async def _wait_for_welcome(self, server: str) -> None:
        self._sockets.listen(self._receive)
        self._flush()
        await self._until(lambda: self._client.state is not State.CONNECTING)
        if self._failure and self._failure.code == "silence":
            advice = "is the server running, and is that UDP port open?"
            raise ConnectError(f"no answer from {server}; {advice}", "silence")
        if self._failure:
            raise self._failure

    async def _close(self) -> None:
        try:
            if self._client.welcomed:
                await self.leave(CLOSE_SECONDS)
        finally:
            self._core.give_up()  # If the leave was cancelled, other tasks still need an end.
            self._flush()
            if self._timer:
                self._timer.cancel()
        if self._codec_is_broken:
            raise GameError(f"{self.game.name} cannot decode its snapshots") from self._codec_error
        if self._codec_error:
            logging.getLogger(__name__).warning(
                "%sA snapshot of %s was dropped, because its codec raised that exception.",
                format_traceback(self._codec_error),
                self.game.name,
            )

    async def _until(self, condition: Callable[[], bool]) -> None:
        """The goodbye ends every wait. Any number of tasks may wait at once."""
        while not (condition() or self.goodbye):
            self._changed.clear()
            await self._changed.wait()

    def _receive(self, datagram: bytes, sock: socket.socket) -> None:
        self._pass_to_core(datagram, sock, self._seconds_asleep())
        self._flush()

    def _pass_to_core(self, datagram: bytes, sock: socket.socket, waited: float) -> None:
        self._record("down", datagram)
        challenged = self._client.handshake.challenged
        self._core.receive(datagram, clock.now(), waited)
        if self._client.handshake.challenged and not challenged:
            self._sockets.close(keep=sock)

    def _seconds_asleep(self) -> float:
        """For how long this process has not run, if it has just been woken. Otherwise 0."""
        now = clock.now()
        return now - self._ran_at if now > self._timer_at + LATE_SECONDS else 0

    def _wake(self) -> None:
        self._timer = None
        self._flush()

    def _flush(self) -> None:
        """Do what is due, send what the core has made, pass on its events, and set the timer."""
        if waited := self._seconds_asleep():
            self._sockets.drain(partial(self._pass_to_core, waited=waited))
        core = self._core
        self._ran_at = now = clock.now()
        if (views := self._client.views) and views.codec_error and not self._codec_is_broken:
            self._codec_error, self._codec_is_broken = views.codec_error, views.codec_is_broken
            if self._codec_is_broken:
                core.leave(now)  # `_close` raises the error.
        if core.deadline <= now:
            core.advance(now)
        for datagram in core.outbox:
            self._sockets.send(datagram)
            self._record("up", datagram)
        core.outbox.clear()

        for event in core.events:
            if isinstance(event, ConnectError):
                self._failure = event
            elif isinstance(event, Answer):
                self._answers[event.query] = event.rows
            elif isinstance(event, Message):
                self.messages.add(event)
            elif not isinstance(event, Welcome):
                self._add_update(event)
            self._changed.set()
        core.events.clear()

        # A timer that is merely early is left to fire: most deadlines only ever move later.
        if (deadline := core.deadline) < self._timer_at or waited or not self._timer:
            if self._timer:
                self._timer.cancel()
            self._timer_at = deadline
            self._timer = self._loop.call_later(deadline - now, self._wake) if deadline < math.inf else None

    def _add_update(self, event: Update) -> None:
        if len(self._updates) >= BACKLOG and isinstance(event, Moment):
            stale = next((i for i, old in enumerate(self._updates) if isinstance(old, Moment)), None)
            if stale is not None:
                del self._updates[stale]
        repeated = isinstance(event, Reconnecting) and self._updates and self._updates[-1] == event
        if not (repeated or (isinstance(event, Named) and event in self._updates)):
            self._updates.append(event)

    def _record(self, direction: Direction, datagram: bytes) -> None:
        if self._trace:
            self._trace.add(clock.now() - self._started, direction, datagram)


@asynccontextmanager
async def run_connection(
    host: str, port: int, make_connection: Callable[[Sockets], C], reads_at_once: int = READS_AT_ONCE
) -> AsyncIterator[C]:
    """Open the sockets and wait for the welcome. At the end, leave the game and close them."""
    if not 0 < port < 65536:
        raise ConnectError(f"a port is from 1 to 65535, not {port}", "host")
    with closing(Sockets(reads_at_once)) as sockets:
        await sockets.open(host, port)
        connection = make_connection(sockets)
        try:
            await connection._wait_for_welcome(f"{host} port {port}")
            yield connection
        finally:
            await connection._close()
