"""Many players, each with a socket of its own, in one plain loop: asyncio would cost more than the server."""

import random
import selectors
import socket
from collections.abc import Sequence
from contextlib import suppress
from itertools import cycle
from time import monotonic, process_time, sleep
from typing import Any, Self

from udpgame.client.events import ConnectError
from udpgame.load.measures import Measures, RoomClock, percentiles
from udpgame.load.player import LoadPlayer
from udpgame.protocol.delivery import heartbeat_seconds
from udpgame.protocol.handshake import Request
from udpgame.protocol.messages import NOTHING
from udpgame.protocol.wire import Kind

SLEEP_SECONDS = 0.0005
"""Between polls. A process that waits on its sockets instead makes the server pay to wake it."""
JOINING_AT_ONCE = 32
UPKEEP_SECONDS = 0.02
CATCH_UP_SECONDS = 0.1
"""Snapshots that were waiting before a measurement began must not count towards it."""
LEAVE_SECONDS = 3.0


class LoadGenerator:
    def __init__(self, family: int, address: tuple[Any, ...], secret: bytes) -> None:
        self._family, self._address, self._secret = family, address, secret
        self._selector = selectors.DefaultSelector()
        self._players: list[LoadPlayer] = []
        self._clocks: dict[str, RoomClock] = {}
        self._measures = Measures()
        self._upkeep_at = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        give_up = monotonic() + LEAVE_SECONDS
        while monotonic() < give_up:
            sleep(0.01)
            with suppress(ConnectError):  # After one refusal, more may be waiting to be read.
                self._poll()
                if not (staying := [p for p in self._players if p.welcome and not p.ended]):
                    break
                for player in staying[: 8 * JOINING_AT_ONCE]:
                    player.send(Kind.LEAVE, NOTHING, monotonic())
        for player in self._players:
            player.socket.close()
        self._selector.close()

    def join(self, requests: Sequence[Request]) -> None:
        """Raises ConnectError if any is refused, and OSError if there are not enough sockets."""
        waiting, joining = list(reversed(requests)), list[LoadPlayer]()
        while waiting or joining:
            while waiting and len(joining) < JOINING_AT_ONCE:
                joining.append(self._add(waiting.pop()))
            for player in joining:
                player.retry_handshake(monotonic())
            self._poll()
            joining = [player for player in joining if not player.welcome]

    def play(self, moves: Sequence[bytes], rate: float, seconds: float) -> dict[str, Any]:
        """Have each player send `rate` moves a second, evenly spread, and report on that time."""
        generator = random.Random(0)
        turns = cycle(generator.sample(self._players, len(self._players)))
        actions = cycle(generator.choices(moves, k=1009))
        caught_up = monotonic() + CATCH_UP_SECONDS
        while monotonic() < caught_up:
            self._poll()
        measures = self._measures = Measures()
        start, cpu = monotonic(), process_time()
        while (now := monotonic()) < start + seconds:
            for _ in range(int((now - start) * rate * len(self._players)) - measures.commands_sent):
                next(turns).move(next(actions), measures, now)
            self._poll()
        elapsed, cpu = monotonic() - start, process_time() - cpu
        self._measures = Measures()
        return {
            "players": len(self._players),
            "rooms": len(self._clocks),
            "seconds": round(elapsed, 3),
            "snapshots_received": measures.snapshots,
            "snapshots_expected": round(sum(elapsed / p.welcome.period for p in self._players if p.welcome)),
            "commands_sent": measures.commands_sent,
            "commands_confirmed": len(measures.confirmations),
            "players_ended": sum(player.ended for player in self._players),
            "tick_lateness_ms": percentiles(measures.lateness),
            "confirmation_ms": percentiles(measures.confirmations),
            "own_cpu_share": round(cpu / elapsed, 2),
        }

    def _add(self, request: Request) -> LoadPlayer:
        sock = socket.socket(self._family, socket.SOCK_DGRAM)
        clock = self._clocks.setdefault(request.room, RoomClock())
        self._players.append(player := LoadPlayer(sock, request, self._secret, clock, monotonic()))
        sock.setblocking(False)
        sock.connect(self._address)
        self._selector.register(sock, selectors.EVENT_READ, player)
        return player

    def _poll(self) -> None:
        ready, measures = self._selector.select(0), self._measures
        now = monotonic()
        for key, _ in ready:
            key.data.read(measures, now)
        if now >= self._upkeep_at:
            self._upkeep_at = now + UPKEEP_SECONDS
            self._send_heartbeats(now)
        if len(ready) < JOINING_AT_ONCE:
            sleep(SLEEP_SECONDS)

    def _send_heartbeats(self, now: float) -> None:
        if self._players and (welcome := self._players[0].welcome):
            quiet_since = now - heartbeat_seconds(welcome.timeout)
            for player in self._players:
                if player.heartbeat_at <= quiet_since:
                    player.send_heartbeat(now)
