"""One visitor's run of the application. It outlives a WebSocket, so that a reload costs nothing."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

from udpgame.app.flow import App
from udpgame.app.replay_library import ReplayLibrary
from udpgame.app.text import sentence
from udpgame.client.connection import Connection
from udpgame.displays.web.display import Browser
from udpgame.displays.web.hello import Hello
from udpgame.displays.web.site import room_query
from udpgame.tcp.peer import ForwardedPeer

CHECKS_PER_TIMEOUT = 10


class Timeouts(NamedTuple):
    silence_seconds: float = 10
    """The longest time without a message from the page. It is the game server's own default timeout."""
    idle_seconds: float = 900
    """The longest time without input, except during a game."""


class Place(NamedTuple):
    """Where the visitor is. The page keeps it, to say in its hello if this session has ended by then."""

    hello: dict[str, Any]
    query: str
    """For the link to this room. Empty in the lobby."""


class WebSession:
    def __init__(
        self,
        peer: ForwardedPeer,
        hello: Hello,
        default_name: str,
        timeouts: Timeouts,
        replays: ReplayLibrary | None,
    ) -> None:
        self.peer = peer
        self.browser = Browser()
        self.place: Place | None = None
        self.ended = asyncio.Event()
        self.close_socket: Callable[[list[str] | None], None] = lambda last_lines: None
        """Closes the WebSocket that this session has at present."""
        self._now = asyncio.get_running_loop().time
        self.heard_at = self.active_at = self._now()
        self._hello = hello
        self._options = hello.join_options(default_name)
        self._timeouts = timeouts
        self._replays = replays
        self._stop_reason: str | None = ""
        self._has_joined = False

    async def run(self) -> None:
        # The key has to reach this process before it can change a scene, so prediction would hide nothing.
        app = App(self.browser, self._join, self._options, predict=False, replays=self._replays)
        app.projector = self._hello.projector
        knows_name = self._hello.resume and self._options.name == self._hello.name
        last_lines: list[str] | None = ["Something went wrong on the server. Its log has the details."]
        try:
            async with asyncio.TaskGroup() as group:
                checking = group.create_task(self._check_timeouts())
                summary = await app.welcome_guest(ask_name=not (knows_name or app.projector))
                checking.cancel()
            lines = [self._stop_reason, summary.failure and sentence(summary.failure), *summary.lines]
            last_lines = None if self._stop_reason is None else list(filter(None, lines))
        finally:
            self.ended.set()
            self.close_socket(last_lines)

    def stop(self, reason: str | None = None) -> None:
        """Leave any game properly, so that the score is stored. Without a reason, the page may come back."""
        self._stop_reason = reason
        self.browser.interrupt()

    @asynccontextmanager
    async def _join(self, **options: Any) -> AsyncIterator[Connection]:
        async with self.peer.join(**options) as connection:
            # The first connection only finds out whether the server has a secret.
            if self._has_joined:
                self._remember(options, connection)
            self._has_joined = True
            yield connection

    def _remember(self, options: dict[str, Any], connection: Connection) -> None:
        game, room = connection.welcome.game, connection.welcome.room
        hello = {
            "name": options["name"],
            "secret": options["secret"].decode(),
            "game": game,
            "room": options["room"],
            "watch": options["role"] == "watch",
        }
        self.place = Place(hello, room_query(room, game))

    async def _check_timeouts(self) -> None:
        silence_seconds, idle_seconds = self._timeouts
        while not self.browser.interrupted:
            await asyncio.sleep(min(self._timeouts) / CHECKS_PER_TIMEOUT)
            now = self._now()
            if self.browser.in_game:
                self.active_at = now
            if now - self.heard_at > silence_seconds:
                self.stop()
            elif now - self.active_at > idle_seconds:
                self.stop("You were away for a while, so your place was given up.")
