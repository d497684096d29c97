"""Runs a session for each telnet peer, and ends them all at shutdown."""

import asyncio
import math
from dataclasses import replace
from functools import partial
from ipaddress import ip_address
from itertools import count

from client_urwid.telnet.pacing import FrameQueue
from client_urwid.telnet.session import TelnetSession, Timeouts
from udpgame.app.flow import visit
from udpgame.app.replay_library import ReplayLibrary
from udpgame.protocol.handshake import MAIN_ROOM
from udpgame.tcp.connection import Disconnect, TcpConnection
from udpgame.tcp.server import ServiceConfig, TcpServer

MAX_SESSIONS = 128
"""One core draws for all of them, so this is far below the game server's limit on connections."""
CLOSING_SECONDS = 0.25
"""Leaving a game takes one round trip on loopback, and the daemon does not wait long for this process."""


async def serve(config: ServiceConfig, timeouts: Timeouts | None = None, own_address: str = "") -> None:
    """Runs until it is cancelled. `own_address` is where others reach this machine, if that is known."""
    frames, guest_numbers = FrameQueue(), count(1)
    sessions: set[TelnetSession] = set()
    replays = ReplayLibrary(config.replay_folder) if config.replay_folder else None

    async def handle(peer: TcpConnection) -> None:
        if len(sessions) >= MAX_SESSIONS:
            raise Disconnect(f"the server is at its limit of {MAX_SESSIONS} telnet sessions; try again later")
        # Default names differ, because a game may refuse two players of the same name in one room.
        name = f"guest{next(guest_numbers)}"
        sessions.add(session := TelnetSession(peer, frames, timeouts or Timeouts()))
        try:
            client = partial(
                visit,
                connector=peer.join,
                name=name,
                remind=session.set_reminder,
                replays=replays,
                address_of=partial(join_address, peer.transport.get_extra_info("sockname"), own_address),
            )
            last_lines = await session.run(client)
            peer.transport.write(_as_lines(last_lines))
            await session.drain()
        finally:
            sessions.remove(session)

    # Halved, because by default one address's 64 joined and 64 pending peers would take every session.
    config = replace(config, pending_per_address=math.ceil(config.pending_per_address / 2))
    async with asyncio.TaskGroup() as group:
        group.create_task(frames.serve())
        group.create_task(TcpServer(config, handle, _as_lines).serve())
        try:
            await asyncio.Future()
        finally:
            await _stop_all(sessions)


def join_address(reached: tuple[str, int], own_address: str, room: str) -> str:
    """What the projector shows. `reached` is the socket address to which its own telnet connected."""
    host, port = reached[:2]
    if own_address and ip_address(host).is_loopback:
        host = own_address
    return f"telnet {host} {port}" + ("" if room == MAIN_ROOM else f", room {room}")


async def _stop_all(sessions: set[TelnetSession]) -> None:
    """Give the players a moment to leave with their scores, before their tasks are cancelled."""
    for session in sessions:
        session.stop("The server is shutting down.")
    deadline = asyncio.get_running_loop().time() + CLOSING_SECONDS
    while sessions and asyncio.get_running_loop().time() < deadline:
        await asyncio.sleep(0.02)


def _as_lines(text: str) -> bytes:
    return "".join(f"{line}\r\n" for line in text.splitlines()).encode()
