"""From a simulation's step to each connection's snapshot, and the static data that snapshots refer to."""

import struct
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from udpgame.games import Ended, Input
from udpgame.protocol import snapshots
from udpgame.protocol.delivery import UNCHANGED_SECONDS
from udpgame.protocol.requests import MAX_STATIC
from udpgame.protocol.snapshots import Fragmented, NumberedTell
from udpgame.server.connection import Connection
from udpgame.simulation import GameError, Simulation, Step

STATIC_VERSIONS_KEPT = 256
STATIC_BYTES_KEPT = 2 * MAX_STATIC
"""A request comes a round trip after the snapshot that caused it, when the game may have a newer version."""


class _Offered(NamedTuple):
    """The last snapshot offered to a player of a lockstep game, apart from its tick."""

    state: object
    at: float


class Broadcaster:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._lockstep = simulation.game.input is Input.LOCKSTEP
        self._interval = max(simulation.setup.period, UNCHANGED_SECONDS if self._lockstep else 0)
        self.ticks_per_snapshot = 1
        """An overloaded server raises this. It still sends each snapshot that a player is waiting for."""
        self._offered: dict[int, _Offered] = {}
        self._static: dict[bool, dict[int, bytes]] = {False: {}, True: {}}
        """For players and for spectators, by version, oldest first."""

    def send_to_players(self, step: Step, players: Mapping[int, Connection], now: float) -> None:
        if step.static_version and players:
            self._keep_static(spectator=False)
        ending = {each.player for each in step.outcomes if isinstance(each, Ended)} if step.outcomes else ()
        common, interval, changed = _fragment(step, (), b""), self._interval, True
        offered, self._offered = self._offered, {}
        every = 1 if self._lockstep else self.ticks_per_snapshot
        for player, private in step.private.items():
            connection, snapshot = players[player], common
            if every > 1 and (step.tick + player) % every and not (connection.is_waiting or player in ending):
                continue
            if self._lockstep:
                state, last = _state(connection, step), offered.get(player)
                changed = last is None or state != last.state or player in ending
                if last and not changed and now < last.at + UNCHANGED_SECONDS:
                    self._offered[player] = last
                    continue
                self._offered[player] = _Offered(state, now)
            if private or connection.tells:
                snapshot = _fragment(step, connection.tells.for_snapshot(player in ending), private)
            connection.offer_snapshot(snapshot, interval, now, changed)

    def send_to_spectators(
        self, step: Step, private: bytes, spectators: Collection[Connection], now: float
    ) -> None:
        if step.tick % self.ticks_per_snapshot and not step.outcomes:
            return
        if step.static_version:
            self._keep_static(spectator=True)
        snapshot = _fragment(step, (), private)
        for connection in spectators:
            connection.offer_snapshot(snapshot, self._interval, now)

    def static(self, version: int, spectator: bool) -> bytes | None:
        """The static data in that version, unless it is too old."""
        return self._static[spectator].get(version)

    def _keep_static(self, spectator: bool) -> None:
        version, data = self._simulation.static(spectator)
        kept = self._static[spectator]
        if kept.get(version) is data:
            return
        if len(data) > MAX_STATIC:
            raise GameError from ValueError(
                f"static data of {len(data)} bytes is over the limit of {MAX_STATIC}"
            )
        kept.pop(version, None)
        kept[version] = data
        while len(kept) > STATIC_VERSIONS_KEPT or sum(map(len, kept.values())) > STATIC_BYTES_KEPT:
            del kept[next(iter(kept))]


def _state(connection: Connection, step: Step) -> object:
    tells, private = connection.tells, step.private[connection.player]
    return connection.ran, step.static_version, step.shared, private, tells.made, len(tells)


def _fragment(step: Step, tells: Sequence[NumberedTell], private: bytes) -> Fragmented:
    try:
        return snapshots.fragment(step.tick, step.static_version, tells, private, step.shared)
    except (ValueError, TypeError, OverflowError, struct.error) as error:
        raise GameError from error  # What its codec made does not fit the layout.
