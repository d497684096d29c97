"""A simulation and its connections. `Room.tick` is the centre of the server."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import islice

from udpgame.games import Ended, Outcome, Result, RoomFull, Tell
from udpgame.protocol.handshake import Request, Role
from udpgame.protocol.messages import Goodbye, Reason, Welcome
from udpgame.server.broadcaster import Broadcaster
from udpgame.server.connection import Connection
from udpgame.server.events import Departed, Event, Joined, Scored, Ticked
from udpgame.server.schedule import Ticker
from udpgame.server.settings import Settings
from udpgame.server.tally import Tally, fingerprint
from udpgame.simulation import GameError, Simulation

TALLY_IN_GOODBYE = 16


class Room:
    """Its methods may raise GameError, which `Rooms` catches."""

    def __init__(self, name: str, simulation: Simulation, settings: Settings, events: list[Event]) -> None:
        self.name = name
        self.simulation = simulation
        self.game = simulation.game
        self.named = simulation.setup.named
        self.ticker = Ticker(simulation.setup.period)
        self.broadcaster = Broadcaster(simulation)
        self.tally = Tally()
        self.unstored = False
        """Whether the tally has changed since `Rooms` last stored it."""
        self.players: dict[int, Connection] = {}
        self.spectators: dict[int, Connection] = {}
        self._fingerprints: dict[int, str] = {}
        self._settings = settings
        self._events = events

    @property
    def empty(self) -> bool:
        return not (self.players or self.spectators)

    def admit(self, connection: Connection, request: Request) -> None:
        """Add the connection as a player or a spectator, or raise Refusal."""
        if request.role == Role.WATCH:
            self.simulation.admit_spectator()
            connection.accept(self._welcome(0, {}))
            self.spectators[connection.id] = connection
        else:
            if len(self.players) >= (limit := self._settings.limits.players_per_room):
                raise RoomFull(f"the room {self.name} is at its limit of {limit} players")
            player, info = self.simulation.join(request.name, request.token)
            connection.accept(self._welcome(player, info), player, (self.game, self.ticker))
            self.players[player] = connection
            self._fingerprints[player] = fingerprint(request.identity)
        self._events.append(Joined(self.name, connection.player, connection.name, connection.ip))

    def tick(self, now: float) -> None:
        """Run each player's highest command, and send everyone the whole state."""
        commands = {
            player: connection.take_command(self.game)
            for player, connection in self.players.items()
            if connection.received != connection.ran
        }
        step = self.simulation.step(commands)
        self._apply_results_and_tells(step.outcomes)
        self.broadcaster.send_to_players(step, self.players, now)
        if self.spectators or self._settings.record:
            snapshot = self.simulation.snapshot(step)
            self.broadcaster.send_to_spectators(step, snapshot.private, self.spectators.values(), now)
            if self._settings.record:
                self._events.append(Ticked(self.name, snapshot, self.simulation.roster.names))
        # Last, so that a player gets the snapshot that shows their ending before the goodbye.
        self._apply_endings(step.outcomes, now)

    def remove(self, connection: Connection, reason: Reason, now: float, detail: str = "") -> None:
        """End a connection for a reason of the engine's: it left, it fell silent, or the server stops."""
        player = connection.player
        score = self.simulation.score(player) if player else 0
        outcomes = self.simulation.leave(player) if player else []
        self._apply_results_and_tells(outcomes)
        self._close(connection, reason, score, detail, now)
        self._apply_endings(outcomes, now)

    def abandon(self, detail: str, now: float) -> None:
        """Say goodbye to everyone after a failure, with whatever scores the rules can still give."""
        for connection in (*self.players.values(), *self.spectators.values()):
            score: float = 0
            with suppress(GameError):
                score = self.simulation.score(connection.player)
            self._close(connection, "shutdown", score, detail, now)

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
            elif connection and isinstance(outcome, Result):
                name = connection.name
                self.tally.add(name, outcome, self._fingerprints[outcome.player])
                self.unstored = True
                self._events.append(Scored(self.game.name, self.name, name, outcome.score, outcome.challenge))

    def _apply_endings(self, outcomes: Iterable[Outcome], now: float) -> None:
        for outcome in outcomes:
            if isinstance(outcome, Ended) and (connection := self.players.get(outcome.player)):
                self._close(connection, outcome.reason, outcome.score, outcome.detail, now)

    def _close(self, connection: Connection, reason: Reason, score: float, detail: str, now: float) -> None:
        tally = tuple(islice(self.tally.rows(), TALLY_IN_GOODBYE)) if self.named else ()
        goodbye = Goodbye(reason, score, detail, tally)
        connection.close(goodbye, now)
        if connection.player:
            del self.players[connection.player], self._fingerprints[connection.player]
        else:
            del self.spectators[connection.id]
        self._events.append(Departed(self.name, connection.player, connection.name, goodbye))
