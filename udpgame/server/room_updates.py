"""Keeping the clients that asked for it up to date with their room's standings, host and match."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain

from udpgame.protocol.room_state import MAX_STANDINGS, RoomState, Standing, Status
from udpgame.server.connection import Connection
from udpgame.server.match import Match
from udpgame.server.members import Members
from udpgame.simulation import Simulation

INTERVAL_SECONDS = 0.15
"""The state is worked out at most this often, unless the phase of a match changes."""
NO_MATCH_INTERVAL_SECONDS = 0.5
"""Without a match it is sent at most this often, since in some games the points change at every tick."""
AWAY_SHOWN = 24
"""Of those who are not in the room, only the best are listed."""


class RoomUpdates:
    def __init__(self, simulation: Simulation, members: Members) -> None:
        self.subscribers: dict[Connection, RoomState | None] = {}
        """In order of arrival, each with the state that it was last sent."""
        self.due_at = 0.0
        self.stale = True
        """Whether the state may have changed, other than by points scored."""
        self._simulation = simulation
        self._members = members
        self._points: dict[int, float] = {}

    def send(self, match: Match | None, pending_score: Callable[[int], float], now: float) -> None:
        """A client that has not acknowledged its last state is skipped, so states never queue up."""
        self.due_at = now + INTERVAL_SECONDS
        if not match:
            players = chain(self._simulation.players, self._simulation.bots.players)
            points = {player: pending_score(player) for player in players}
            if points == self._points and not self.stale:
                return
            self._points, self.due_at = points, now + NO_MATCH_INTERVAL_SECONDS
        shared, self.stale = self._describe(match, pending_score), False
        for connection, sent in self.subscribers.items():
            status = _status(match, connection.player) if connection.player else Status.WATCHING
            state = replace(shared, is_host=self._members.is_host(connection), status=status)
            if state != sent and connection.messages_acknowledged:
                self.subscribers[connection] = state
                connection.send_messages(state.encode(), now)
            elif state != sent:
                self.stale = True

    def _describe(self, match: Match | None, pending_score: Callable[[int], float]) -> RoomState:
        simulation, hosting = self._simulation, self._members.hosting
        state = RoomState(
            host=self._members.host_label,
            bots=simulation.bots.asked,
            exact_bots=simulation.setup.exact_bots,
            has_password=bool(hosting and hosting.password),
            has_rounds=bool(simulation.game.rounds),
            standings=tuple(sorted(self._standings(match, pending_score), key=_rank)[:MAX_STANDINGS]),
        )
        if not match:
            return state
        return replace(
            state,
            phase=match.phase,
            wins_needed=match.wins_needed,
            round=match.round or match.rounds_played,
            winner=match.winner,
            deadline=match.deadline,
        )

    def _standings(self, match: Match | None, pending_score: Callable[[int], float]) -> Iterator[Standing]:
        live, listed = self._members.standings.live(pending_score), set()
        for rank, (key, total) in enumerate(live.ranked()):
            player = live.present.get(key, 0)
            if player or (rank < AWAY_SHOWN and not total.is_empty):
                listed.add(total.label)
                status = _status(match, player) if player else Status.AWAY
                yield Standing(total.label, player, total.score, total.wins, status)
        if not match:  # The server's bots then have no standing, but only the points of this life.
            for id, bot in self._simulation.bots.players.items():
                yield Standing(bot.label, id, pending_score(id), 0, Status.PLAYING)
        for label in dict.fromkeys(each.label for each in self._members.keys if each.label not in listed):
            yield Standing(label, 0, 0, 0, Status.WATCHING)


def _rank(row: Standing) -> tuple[bool, int, float]:
    return row.status is Status.WATCHING, -row.wins, -row.score


def _status(match: Match | None, player: int) -> Status:
    return match.status(player) if match else Status.PLAYING
