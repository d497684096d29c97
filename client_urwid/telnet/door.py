"""Letting peers in, and seeing all of them out when the door closes."""

import asyncio
import logging
import socket
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import count

from client_urwid.arcade import visit
from client_urwid.telnet.caller import Caller, Patience
from client_urwid.telnet.dialing import Dialer
from client_urwid.telnet.pacing import FrameQueue
from udpgame.gateways.tcp import Dismissal, Peer, serve_peers
from udpgame.protocol.hosts import host_of
from udpgame.server.settings import Limits

log = logging.getLogger(__name__)

MAX_PEERS = 128
"""One core draws for all of them, so the door stops far short of the server's own limit."""
CLOSING_SECONDS = 0.25
"""Leaving takes a round trip on loopback, and the daemon does not wait long for the door."""
SHUTTING_DOWN = "The server is shutting down."


async def serve(
    listeners: Sequence[socket.socket], server_port: int, limits: Limits, patience: Patience | None = None
) -> None:
    """Serve the arcade on these listening sockets, until cancelled."""
    frames, dialer = FrameQueue(), Dialer(server_port, limits.rooms_per_address)
    guest_numbers = count(1)
    callers: set[Caller] = set()

    async def attend(peer: Peer) -> None:
        ip = peer.transport.get_extra_info("peername")[0]
        log.info("a peer came from %s", ip)  # The server's own lines can only say 127.0.0.1.
        dial = partial(dialer.dial, host_of(ip))
        # Names differ, because a game may keep two players of one name out of the same room.
        stay = partial(visit, dial=dial, name=f"guest{next(guest_numbers)}")
        callers.add(caller := Caller(peer, frames, patience or Patience()))
        try:
            raise Dismissal(await caller.attend(stay))
        finally:
            callers.remove(caller)

    limits = replace(limits, connections=min(limits.connections, MAX_PEERS))
    drawing = asyncio.create_task(frames.serve())
    serving = asyncio.create_task(serve_peers(listeners, limits, attend, _as_lines))
    try:
        await asyncio.shield(serving)
    finally:
        # First ask, so that players leave with their scores. Cancelling restores terminals too.
        for caller in callers:
            caller.dismiss(SHUTTING_DOWN)
        deadline = asyncio.get_running_loop().time() + CLOSING_SECONDS
        while callers and asyncio.get_running_loop().time() < deadline:
            await asyncio.sleep(0.02)
        drawing.cancel()
        serving.cancel()
        await asyncio.wait([drawing, serving])


def _as_lines(text: str) -> bytes:
    return "".join(f"{line}\r\n" for line in text.splitlines()).encode()
