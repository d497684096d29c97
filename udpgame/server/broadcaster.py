"""From a simulation's step to each connection's snapshot, and the static data that snapshots refer to."""

import struct
from collections.abc import Collection, Mapping, Sequence

from udpgame.games import Ended, Input
from udpgame.protocol import snapshots
from udpgame.protocol.requests import MAX_STATIC
from udpgame.protocol.server_delivery import UNCHANGED_SECONDS
from udpgame.protocol.snapshots import Fragmented, NumberedTell
from udpgame.server.connection import Connection
from udpgame.simulation import GameError, Simulation, Step

STATIC_VERSIONS_KEPT = 256
STATIC_BYTES_KEPT = 2 * MAX_STATIC
"""A request comes a round trip after the snapshot that caused it, when the game may have a newer version."""


class Broadcaster:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._lockstep = simulation.game.input is Input.LOCKSTEP
        self._interval = max(simulation.setup.period, UNCHANGED_SECONDS if self._lockstep else 0)
        self._static: dict[bool, dict[int, bytes]] = {False: {}, True: {}}
        """For players and for spectators, by version, oldest first."""

    def send_to_players(self, step: Step, players: Mapping[int, Connection], now: float) -> None:
        if step.static_version and players:
            self._keep_static(spectator=False)
        ending = {outcome.player for outcome in step.outcomes if isinstance(outcome, Ended)}
        common = _fragment(step, (), b"")
        for player, private in step.private.items():
            connection = players[player]
            changed = not self._lockstep or player in ending or _has_changed(connection, step)
            if not changed and connection.delivery.skips_unchanged(now):
                continue
            snapshot = common
            if private or connection.tells:
                snapshot = _fragment(step, connection.tells.for_snapshot(player in ending), private)
            connection.offer_snapshot(snapshot, self._interval, now, changed)

    def send_to_spectators(
        self, step: Step, private: bytes, spectators: Collection[Connection], now: float
    ) -> None:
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


def _has_changed(connection: Connection, step: Step) -> bool:
    tells, private = connection.tells, step.private[connection.player]
    state = connection.ran, step.static_version, step.shared, private, tells.made, len(tells)
    previous, connection.lockstep_state = connection.lockstep_state, state
    return state != previous


def _fragment(step: Step, tells: Sequence[NumberedTell], private: bytes) -> Fragmented:
    try:
        return snapshots.fragment(step.tick, step.static_version, tells, private, step.shared)
    except (ValueError, TypeError, OverflowError, struct.error) as error:
        raise GameError from error  # What its codec made does not fit the layout.
