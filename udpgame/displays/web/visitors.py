"""Every visitor's session: starting one within the limits, or giving it back to a page that has reloaded."""

import asyncio
import math
from contextlib import ExitStack
from itertools import count

from udpgame.app.replay_library import ReplayLibrary
from udpgame.displays.web.hello import Hello
from udpgame.displays.web.session import Timeouts, WebSession
from udpgame.protocol.hosts import host_of
from udpgame.server.addresses import HostBuckets
from udpgame.tcp.connection import Disconnect
from udpgame.tcp.peer import ForwardedPeer
from udpgame.tcp.pending import PendingLimit
from udpgame.tcp.server import ServiceConfig

MAX_SESSIONS = 128
"""One core makes the scenes for all of them, so this is far below the game server's limit on connections."""
SOCKETS_PER_SECOND = 2
"""From one address, after a burst in which everybody there can connect twice."""


class Visitors:
    def __init__(self, config: ServiceConfig, timeouts: Timeouts) -> None:
        self._forwarder = config.forwarder
        self._timeouts = timeouts
        self._replays = ReplayLibrary(config.replay_folder) if config.replay_folder else None
        self._sessions: dict[str, WebSession] = {}
        """By their tabs' tokens."""
        self._running: dict[asyncio.Task[None], WebSession] = {}
        self._guest_numbers = count(1)
        self._arrivals = HostBuckets(SOCKETS_PER_SECOND, burst=max(2 * config.pending_per_address, 16))
        # Halved, because by default one address's 64 joined and 64 pending visitors would take every session.
        self._pending = PendingLimit(math.ceil(config.pending_per_address / 2))

    async def session_for(self, ip: str, hello: Hello) -> tuple[WebSession, bool]:
        """Returns a session and whether it was resumed, or raises Disconnect."""
        if not self._arrivals.take(host_of(ip), asyncio.get_running_loop().time()):
            raise Disconnect("your address is connecting too often; wait a few seconds")
        while old := self._sessions.get(hello.session):
            # A visitor whose address has changed joins again, so that limits and bans apply to the new one.
            if hello.resume and host_of(old.peer.ip) == host_of(ip) and not old.browser.interrupted:
                return old, True
            old.close_socket(["This game has moved to another tab."])
            old.stop()
            await old.ended.wait()
        return self._start(ip, hello), False

    async def stop_all(self, seconds: float) -> None:
        """Give the players this long to leave with their scores. Their pages will try to reconnect."""
        for session in self._running.values():
            session.close_socket(None)
            session.stop()
        if self._running:
            await asyncio.wait(self._running, timeout=seconds)
        for task in self._running:
            task.cancel()

    def _start(self, ip: str, hello: Hello) -> WebSession:
        if len(self._running) >= MAX_SESSIONS:
            raise Disconnect(f"the server is at its limit of {MAX_SESSIONS} browsers; try again later")
        peer, admission = ForwardedPeer(ip, self._forwarder), ExitStack()
        admission.enter_context(self._pending.admit(peer))
        # Default names differ, because a game may refuse two players of the same name in one room.
        session = WebSession(peer, hello, f"guest{next(self._guest_numbers)}", self._timeouts, self._replays)

        async def run() -> None:
            try:
                with admission:
                    await session.run()
            except Exception as error:  # A bug, perhaps in a game. It must end only this session.
                task.get_loop().call_exception_handler(
                    {"message": "a web session failed", "exception": error}
                )
            finally:
                del self._sessions[hello.session], self._running[task]

        task = asyncio.create_task(run())
        self._sessions[hello.session] = self._running[task] = session
        return session
