"""Many players, each with a socket of its own, in one plain loop: asyncio would cost more than the server."""

import random
import selectors
import socket
from collections import Counter, deque
from collections.abc import Sequence
from itertools import cycle
from time import monotonic, process_time, sleep
from typing import Any, Self

from udpgame.load.measures import Measures, RoomClock, percentiles
from udpgame.load.player import LoadPlayer
from udpgame.protocol.delivery import heartbeat_seconds
from udpgame.protocol.handshake import Request

SLEEP_SECONDS = 0.0005
"""Between polls. A process that waits on its sockets instead makes the server pay to wake it."""
JOINING_AT_ONCE = 32
JOIN_SECONDS = 10.0
LEAVING_AT_ONCE = 256
MOVES_AT_ONCE = 4096
"""A generator that cannot keep up must still read its sockets, and look at the time."""
UPKEEP_SECONDS = 0.02
CATCH_UP_SECONDS = 0.1
"""Snapshots that were waiting before a measurement began must not count towards it."""
LEAVE_SECONDS = 3.0


class LoadGenerator:
    """No method waits for the server beyond a stated time, however slow the server is."""

    def __init__(self, family: int, address: tuple[Any, ...], secret: bytes) -> None:
        self.players: list[LoadPlayer] = []
        """Those that the server let in. Only they are measured."""
        self.refused = Counter[str]()
        """By the server's message."""
        self.unanswered = self.not_tried = 0
        self._family, self._address, self._secret = family, address, secret
        self._selector = selectors.DefaultSelector()
        self._clocks: dict[str, RoomClock] = {}
        self._measures = Measures()
        self._upkeep_at = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        everyone: list[LoadPlayer] = [key.data for key in self._selector.get_map().values()]
        staying, give_up = deque(player for player in everyone if player.welcome), monotonic() + LEAVE_SECONDS
        while staying and monotonic() < give_up:
            for _ in range(min(len(staying), LEAVING_AT_ONCE)):
                if not (player := staying.popleft()).ended:
                    player.leave(monotonic())
                    staying.append(player)
            sleep(0.01)
            self._poll()
        for player in everyone:
            player.socket.close()
        self._selector.close()

    def join(
        self,
        requests: Sequence[Request],
        seconds: float = JOIN_SECONDS,
        moves: Sequence[bytes] = (),
        rate: float = 0,
    ) -> None:
        """Join as many as the server lets in within `seconds`, and count the others.

        Those who are in make `rate` moves a second meanwhile, so that the server sees its true load.
        ConnectError means that nobody could ever join, and OSError that there are not enough sockets.
        """
        waiting, joining = deque(requests), list[LoadPlayer]()
        generator, moves_due, last = random.Random(0), 0.0, monotonic()
        give_up = last + seconds
        while (waiting or joining) and (now := monotonic()) < give_up:
            while waiting and len(joining) < JOINING_AT_ONCE:
                joining.append(self._open(waiting.popleft()))
            for player in joining:
                player.retry_handshake(monotonic())
            moves_due, last = min(moves_due + (now - last) * rate * len(self.players), MOVES_AT_ONCE), now
            while moves_due >= 1:
                generator.choice(self.players).move(generator.choice(moves), self._measures, now)
                moves_due -= 1
            self._poll()
            joining = [player for player in joining if not self._count_result(player)]
        for player in joining:
            player.abandoned = True
        self.unanswered += len(joining)
        self.not_tried += len(waiting)

    def play(self, moves: Sequence[bytes], rate: float, seconds: float) -> dict[str, Any]:
        """Have each player send `rate` moves a second, evenly spread, and report on that time."""
        generator = random.Random(0)
        turns = cycle(generator.sample(self.players, len(self.players)))
        actions = cycle(generator.choices(moves, k=1009))
        caught_up = monotonic() + CATCH_UP_SECONDS
        while monotonic() < caught_up:
            self._poll()
        measures = self._measures = Measures()
        start, cpu = monotonic(), process_time()
        while (now := monotonic()) < start + seconds:
            moves_due = int((now - start) * rate * len(self.players)) - measures.commands_sent
            for _ in range(min(moves_due, MOVES_AT_ONCE)):
                next(turns).move(next(actions), measures, now)
            self._poll()
        elapsed, cpu = monotonic() - start, process_time() - cpu
        self._measures = Measures()
        welcomes = [player.welcome for player in self.players if player.welcome]
        return {
            "players": len(self.players),
            "players_refused": dict(self.refused.most_common()),
            "players_unanswered": self.unanswered,
            "players_not_tried": self.not_tried,
            "rooms": len({welcome.room for welcome in welcomes}),
            "seconds": round(elapsed, 3),
            "snapshots_received": measures.snapshots,
            "snapshots_expected": round(sum(elapsed / welcome.period for welcome in welcomes)),
            "commands_sent": measures.commands_sent,
            "commands_confirmed": len(measures.confirmations),
            "players_ended": sum(player.ended for player in self.players),
            "tick_lateness_ms": percentiles(measures.lateness),
            "confirmation_ms": percentiles(measures.confirmations),
            "own_cpu_share": round(cpu / elapsed, 2),
        }

    def _open(self, request: Request) -> LoadPlayer:
        sock = socket.socket(self._family, socket.SOCK_DGRAM)
        clock = self._clocks.setdefault(request.room, RoomClock())
        player = LoadPlayer(sock, request, self._secret, clock, monotonic())
        self._selector.register(sock, selectors.EVENT_READ, player)
        sock.setblocking(False)
        sock.connect(self._address)
        return player

    def _count_result(self, player: LoadPlayer) -> bool:
        """Whether this player's handshake is over."""
        failure = player.failure
        if player.welcome:
            self.players.append(player)
        elif failure is None:
            return False
        elif failure.code in ("secret", "version"):
            raise failure
        elif failure.code == "silence":
            if not (self.players or self.refused or player.challenged):
                raise failure  # Nothing shows that there is a server.
            self.unanswered += 1
            player.abandoned = True
        else:
            self.refused[str(failure)] += 1
            self._selector.unregister(player.socket)
            player.socket.close()
        return True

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
        if self.players and (welcome := self.players[0].welcome):
            quiet_since = now - heartbeat_seconds(welcome.timeout)
            for player in self.players:
                if player.heartbeat_at <= quiet_since:
                    player.send_heartbeat(now)
