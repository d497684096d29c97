"""A simulation and its connections. `Room.tick` is the centre of the server."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from udpgame.games import Action, Ended, Outcome, Refusal, Result, RoomFull, Tell
from udpgame.protocol.handshake import MAIN_ROOM, Request, Role
from udpgame.protocol.messages import Goodbye, Reason, Row, Welcome
from udpgame.server.broadcaster import Broadcaster
from udpgame.server.connection import Connection
from udpgame.server.events import Departed, Event, Joined, RoomRecord, Scored, Ticked
from udpgame.server.match import Match
from udpgame.server.members import Members
from udpgame.server.resumption import REPLACED
from udpgame.server.room_updates import RoomUpdates
from udpgame.server.schedule import Ticker
from udpgame.server.settings import Settings
from udpgame.simulation import GameError, Simulation, Step

TALLY_IN_GOODBYE = 16


class Room:
    """Its methods may raise GameError, which `Rooms` catches."""

    def __init__(
        self,
        name: str,
        simulation: Simulation,
        record: RoomRecord | None,
        settings: Settings,
        events: list[Event],
    ) -> None:
        self.name = name
        self.simulation = simulation
        self.game = simulation.game
        self.named = simulation.setup.named
        self.ticker = Ticker(simulation.setup.period)
        self.broadcaster = Broadcaster(simulation)
        self.members = Members(name, record)
        self.standings = self.members.standings
        self.tally = self.standings.tally
        self.unstored = False
        """Whether its `record` has changed since `Rooms` last stored it."""
        self.players: dict[int, Connection] = {}
        self.spectators: dict[int, Connection] = {}
        self.match: Match | None = None
        self.paused = False
        """By its only player. It ends when anybody comes or goes."""
        if record and record.wins_needed and self.game.rounds:
            progress = record.wins_needed, record.rounds_played, record.last_winner
            self.match = Match(simulation, self.standings, self.game.rounds, *progress)
        self._record = record
        self._updates = RoomUpdates(simulation, self.members)
        self._settings = settings
        self._events = events

    @property
    def empty(self) -> bool:
        return not (self.players or self.spectators)

    @property
    def headcount(self) -> int:
        return len(self.players) + len(self.spectators)

    def admit(self, connection: Connection, request: Request, now: float) -> None:
        """Add the connection as a player or a spectator, or raise Refusal."""
        if left_behind := self.members.left_behind_by(request, now):
            self.remove(left_behind, "timeout", now, REPLACED)
        key, label = self.members.identify(request)
        if request.role == Role.WATCH:
            self.simulation.admit_spectator()
            connection.accept(self._welcome(0, {}))
            self.spectators[connection.id] = connection
        else:
            if len(self.players) >= (limit := self._settings.limits.players_per_room):
                raise RoomFull(f"the room {self.name} is at its limit of {limit} players")
            player, info = self.simulation.join(request.name, request.token, label)
            connection.accept(self._welcome(player, info), player, (self.game, self.ticker))
            self.players[player] = connection
            if self.match:
                self.match.add(player, always_ready=not request.room_state)
        self.paused = False
        self.members.add(connection, key, label, request.room_state, now)
        self.mark_changed()
        if request.room_state and not (self.name == MAIN_ROOM and connection.player):
            self._updates.subscribers[connection], self._updates.due_at = None, 0
        self._events.append(Joined(self.name, connection.player, connection.name, connection.ip))

    def tick(self, now: float) -> None:
        """Run each player's highest command, and send everyone the whole state."""
        if self.paused:
            return
        commands = {
            player: connection.take_command(self.game)
            for player, connection in self.players.items()
            if connection.received != connection.ran
        }
        step = self._step_match(self.match, commands) if self.match else self.simulation.step(commands)
        self._apply_results_and_tells(step.outcomes)
        self.broadcaster.send_to_players(step, self.players, now)
        if self.spectators or self._settings.record:
            snapshot = self.simulation.snapshot(step)
            self.broadcaster.send_to_spectators(step, snapshot.private, self.spectators.values(), now)
            if self._settings.record:
                round = self.match.round if self.match else self.simulation.round_in_play()
                names = self.simulation.roster.names
                self._events.append(Ticked(self.name, snapshot, names, round, self._is_public()))
        # Last, so that a player gets the snapshot that shows their ending before the goodbye.
        self._apply_endings(step.outcomes, now)
        if self._updates.subscribers and now >= self._updates.due_at:
            if self.members.replace_missing_host(self._updates.subscribers, now):
                self.mark_changed()
            self._updates.send(self.match, self._pending_score, now)

    def mark_changed(self) -> None:
        """Its people, standings or settings have changed, so it must be stored and its clients told."""
        self.unstored, self._updates.stale = self.named, True

    def remove(self, connection: Connection, reason: Reason, now: float, detail: str = "") -> None:
        """End a connection for a reason of the engine's: it left, it fell silent, or the server stops."""
        player = connection.player
        score = self.simulation.score(player) if player else 0
        outcomes = (self.match or self.simulation).leave(player) if player else []
        self._apply_results_and_tells(outcomes)
        if self.match and player:
            score = self.tally.totals[self.members.keys[connection]].score
        self._close(connection, reason, score, detail, now)
        self._apply_endings(outcomes, now)
        if self.match and self.empty:
            self.match.abandon_round()

    def set_wins_needed(self, wins: int, now: float) -> None:
        """Begin a match, change its length, or with 0 go back to the game's own way of playing."""
        if wins and self.match:
            self.match.set_wins_needed(wins)
        elif wins and self.game.rounds:
            self._record_lives_in_progress()
            self.match = Match(self.simulation, self.standings, self.game.rounds, wins)
            for player, connection in self.players.items():
                self.match.add(player, always_ready=connection not in self._updates.subscribers)
        elif self.match:
            self._record_lives_in_progress()
            self.match = None
            self.standings.set_bots({})
            self.simulation.restart(self.players, in_match=False)
            for player in list(self.simulation.waiting):
                self.remove(self.players[player], "finished", now, "the match is over, and the room is full")

    def reset_standings(self) -> None:
        if self.match:
            self.match.start_again()
        self.standings.reset(self._pending_score)

    def tally_rows(self) -> Iterator[Row]:
        """The live standings, or just the tally if the game has failed."""
        try:
            return self.standings.live(self._pending_score).rows()
        except GameError:
            return self.tally.rows()

    def record(self, occupied: bool, now: float) -> RoomRecord | None:
        """What is needed to open it again, if it is a named room."""
        if not (self._record and (hosting := self.members.hosting)):
            return None
        match = self.match
        return replace(
            self._record,
            bots=self.simulation.bots.asked if self.simulation.setup.exact_bots else -1,
            totals=dict(self.tally.totals),
            occupied=occupied,
            used_at=now,
            host=hosting.host,
            password=hosting.password,
            admitted=tuple(hosting.admitted),
            wins_needed=match.wins_needed if match else 0,
            rounds_played=match.rounds_played if match else 0,
            last_winner=match.winner if match else "",
        )

    def abandon(self, detail: str, now: float) -> None:
        """Say goodbye to everyone after a failure, with whatever scores the rules can still give."""
        for connection in (*self.players.values(), *self.spectators.values()):
            score: float = 0
            with suppress(GameError):
                score = self.simulation.score(connection.player)
            self._close(connection, "shutdown", score, detail, now)

    def _step_match(self, match: Match, commands: Mapping[int, Sequence[Action]]) -> Step:
        before = match.phase
        step = match.step(commands)
        if match.phase is not before:
            self.mark_changed()
            self._updates.due_at = 0
        return step

    def _pending_score(self, player: int) -> float:
        return (self.match or self.simulation).pending_score(player)

    def _record_lives_in_progress(self) -> None:
        """Before the rules are replaced, as a match begins or is called off."""
        pending = {player: self._pending_score(player) for player in self.players}
        self._apply_results_and_tells(Result(player, score) for player, score in pending.items() if score)
        self.standings.clear_discounts()
        self.standings.clear_wins()

    def _is_public(self) -> bool:
        try:
            self.simulation.admit_spectator()
        except Refusal:
            return False
        return not (self.members.hosting and self.members.hosting.password)

    def _welcome(self, player: int, info: Mapping[str, object]) -> bytes:
        game, period, timeout = self.game, self.ticker.period, self._settings.timeout
        try:
            return Welcome(player, game.name, self.name, period, timeout, game.codec.version, info).encode()
        except (TypeError, ValueError, RecursionError) as error:
            raise GameError from error  # Its `info` is too long, or is not JSON.

    def _apply_results_and_tells(self, outcomes: Iterable[Outcome]) -> None:
        for outcome in outcomes:
            connection = self.players.get(outcome.player)  # The server's bots have none.
            if connection and isinstance(outcome, Tell):
                connection.tells.add(outcome.text)
            elif isinstance(outcome, Result):
                if self.standings.add_result(outcome):
                    self.mark_changed()
                if connection:
                    name, score = connection.name, outcome.score
                    self._events.append(Scored(self.game.name, self.name, name, score, outcome.challenge))

    def _apply_endings(self, outcomes: Iterable[Outcome], now: float) -> None:
        for outcome in outcomes:
            if isinstance(outcome, Ended) and (connection := self.players.get(outcome.player)):
                self._close(connection, outcome.reason, outcome.score, outcome.detail, now)

    def _close(self, connection: Connection, reason: Reason, score: float, detail: str, now: float) -> None:
        tally = tuple(islice(self.tally_rows(), TALLY_IN_GOODBYE)) if self.named else ()
        goodbye = Goodbye(reason, score, detail, tally)
        connection.close(goodbye, now)
        if connection.player:
            del self.players[connection.player]
        else:
            del self.spectators[connection.id]
        self.paused = False
        self.members.remove(connection, goodbye, now)
        self._updates.subscribers.pop(connection, None)
        self.mark_changed()
        self._events.append(Departed(self.name, connection.player, connection.name, goodbye))
