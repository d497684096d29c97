"""The life of `udpgame bots`: each bot joins, plays and joins again, until all of them are stopped."""

import asyncio
import math
import random
import signal
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import Any, NamedTuple

from udpgame.cli.bot_scheduler import BotScheduler
from udpgame.cli.command import CommandError
from udpgame.cli.user_bot import report_bot_error
from udpgame.client.connection import CLOSE_SECONDS
from udpgame.client.events import ConnectError, Reconnected
from udpgame.client.identity import without_secret
from udpgame.client.lazy import LazyConnection
from udpgame.games import Bot, Input
from udpgame.protocol.handshake import BUSY_TEXT
from udpgame.protocol.messages import Goodbye
from udpgame.user_bots import BotError, MakeBot

REJOIN_SECONDS = 1.0
BUSY_SECONDS = (3.0, 7.0)
"""The extra wait after a busy server's refusal. It is random, so that a crowd does not return at once."""
JOINING_AT_ONCE = 128
"""As many as a server takes from one address in a burst."""

Connector = Callable[[str], AbstractAsyncContextManager[LazyConnection]]
"""Joins with the given name."""


class ServerStopped(Exception):
    """One bot has heard that the server is shutting down, so the others must not try to rejoin."""


class Entrant(NamedTuple):
    name: str
    make_bot: MakeBot
    subject: str
    """What an error message calls it."""


@dataclass
class Scores:
    lives: int = 0
    best: float = -math.inf
    total: float = 0


class BotRunner:
    def __init__(self, connector: Connector, reconnect: bool) -> None:
        self.scores: dict[str, Scores] = {}
        self._reconnect = reconnect
        self._connector = connector
        self._scheduler = BotScheduler()
        self._join_slots = asyncio.Semaphore(JOINING_AT_ONCE)
        self._joining: set[asyncio.Task[Any] | None] = set()
        self._stop_by: float | None = None

    async def play(self, entrants: list[Entrant]) -> None:
        """Play until a bot fails, the server stops or a signal comes. Then all leave with their scores."""
        this_task = asyncio.current_task()
        assert this_task
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, this_task.cancel)
        jobs = [self._scheduler.run(), *map(self._keep_playing, entrants)]
        tasks: list[asyncio.Task[Any]] = [asyncio.create_task(job) for job in jobs]
        try:
            await next(asyncio.as_completed(tasks))  # A task ends only by raising.
        finally:
            await self._stop(tasks)

    async def _stop(self, tasks: list[asyncio.Task[Any]]) -> None:
        """A handshake may finish first. Otherwise its player would stay in the game until the timeout."""
        self._stop_by = monotonic() + CLOSE_SECONDS
        ended = asyncio.gather(*tasks, return_exceptions=True)
        for task in set(tasks) - self._joining:
            task.cancel()
        await asyncio.wait([ended], timeout=CLOSE_SECONDS)
        for task in set(tasks) & self._joining:
            task.cancel()
        await ended

    async def _keep_playing(self, entrant: Entrant) -> None:
        played = False
        while not self._stop_by:
            try:
                if (await self._play_once(entrant)).reason == "shutdown":
                    raise ServerStopped
                played = True
            except ConnectError as error:
                if str(error).startswith(BUSY_TEXT) and not self._stop_by:
                    print(f"{without_secret(entrant.name)}: {BUSY_TEXT}; waiting", flush=True)
                    await asyncio.sleep(random.uniform(*BUSY_SECONDS))
                elif not (self._stop_by or self._is_worth_retrying(error, played)):
                    raise
            if not self._stop_by:
                await asyncio.sleep(REJOIN_SECONDS)

    def _is_worth_retrying(self, error: ConnectError, played: bool) -> bool:
        """A failure of a bot's first join is probably a mistake in the arguments."""
        return played and (
            error.code in ("refused", "limit") or (self._reconnect and error.code == "silence")
        )

    async def _play_once(self, entrant: Entrant) -> Goodbye:
        shown = without_secret(entrant.name)
        async with AsyncExitStack() as stack:
            async with self._join_slots:
                self._joining.add(asyncio.current_task())
                try:
                    connection = await stack.enter_async_context(self._connector(entrant.name))
                finally:
                    self._joining.remove(asyncio.current_task())
            try:
                while reconnected := await self._play_life(shown, entrant, connection):
                    self._record(shown, reconnected.previous)
            finally:
                patience = self._stop_by - monotonic() if self._stop_by else CLOSE_SECONDS
                self._record(shown, goodbye := await connection.leave(patience))
        return goodbye

    async def _play_life(self, name: str, entrant: Entrant, connection: LazyConnection) -> Reconnected | None:
        """A bot may remember what it has seen, so each life needs a new one."""
        print(f"{name}: joined {connection.welcome.room} ({connection.welcome.game})", flush=True)
        if self._stop_by:
            return None
        try:
            bot = entrant.make_bot(connection.game, random.Random())
        except BotError as error:
            raise report_bot_error(str(error), error.__cause__) from None
        turn = partial(_take_turn, bot, entrant.subject, connection)
        connection.on_snapshot = partial(self._scheduler.add, turn)
        self._scheduler.add(turn)  # The first snapshot may have come with the welcome.
        try:
            async for event in connection.events():
                if isinstance(event, Reconnected):
                    return event
            turn()  # The last view shows how the game ended.
            return None
        finally:
            connection.on_snapshot = None
            self._scheduler.remove(turn)

    def _record(self, name: str, goodbye: Goodbye) -> None:
        scores = self.scores.setdefault(name, Scores())
        scores.lives += 1
        scores.best = max(scores.best, goodbye.score)
        scores.total += goodbye.score
        how = "lost the link" if goodbye.link_lost else goodbye.reason
        detail = goodbye.detail and f" ({goodbye.detail})"
        print(f"{name}: {how}, score {goodbye.score:g}{detail}", flush=True)


def _take_turn(bot: Bot[Any], subject: str, connection: LazyConnection) -> None:
    if not (moment := connection.decode_newest()):
        return
    if connection.game.input is Input.LOCKSTEP and moment.pending:
        return  # An answer to this view would be queued, and run when the view is out of date.
    try:
        action: object = bot(moment)
    except Exception as error:
        raise report_bot_error(f"{subject} failed at tick {moment.tick}", error) from None
    if not isinstance(action, str | None):
        raise CommandError(f"{subject} returned {action!r:.40}; return an action as text, or None")
    try:
        if action:
            connection.send(action)
    except ValueError as error:
        raise CommandError(f"{subject} returned a wrong action at tick {moment.tick}: {error}") from None
