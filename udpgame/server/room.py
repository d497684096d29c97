"""One running game and its connections. `Room.tick` is the heart of the server."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from udpgame.games import Ended, Input, Outcome, Player, Refusal, Result, Setup, Snapshot, Tell
from udpgame.games.game import AnyGame
from udpgame.protocol import snapshots
from udpgame.protocol.messages import MAX_STATIC, Goodbye, Reason, Welcome
from udpgame.server.connection import Connection
from udpgame.server.events import Departed, Event, Joined, Scored, Ticked
from udpgame.server.fillers import Fillers
from udpgame.server.roster import Roster
from udpgame.server.settings import Settings

MAX_SCORE = 2**53
"""Up to here a whole number is exact in JSON, whatever language reads it."""
TALLY_IN_GOODBYE = 16
TELLS_PER_SNAPSHOT = 8
TELLS_OWED = 200
"""A client that has acknowledged none of this many is not listening, and is ended."""


class Room:
    """Its methods let the game's exceptions through: `Rooms` catches them, and closes the room."""

    def __init__(
        self, name: str, game: AnyGame, setup: Setup, bots: int, settings: Settings, events: list[Event]
    ) -> None:
        self.name = name
        self.game = game
        self.setup = setup
        self.roster = Roster()
        self.fillers = Fillers(game, setup, bots)
        self.players: dict[int, Connection] = {}
        self.spectators: dict[int, Connection] = {}
        self.commanded: dict[int, Connection] = {}
        """The players whose highest command has yet to run."""
        self.ticks = 0
        self.deadline = float("inf")
        """When the next tick is due."""
        self._rules = game.rules(setup)
        self._settings = settings
        self._events = events
        self._static_version = 0
        self._static: dict[bool, bytes] = {}

    @property
    def empty(self) -> bool:
        return not (self.players or self.spectators)

    def admit(self, connection: Connection, token: str, watch: bool) -> None:
        """Seat the connection and write its welcome, or raise Refusal."""
        if watch:
            self._rules.admit_spectator()
            connection.welcome = self._welcome(0, {})
            self.spectators[connection.channel.connection] = connection
        else:
            if len(self.players) >= (limit := self._settings.limits.players_per_room):
                raise Refusal(f"the room {self.name} is at its limit of {limit} players")
            player = Player(self.roster.next_id, connection.name, token)
            connection.welcome = self._welcome(player.id, self._rules.admit(player) or {})
            self.roster.add(player.name)
            connection.player = player.id
            self.players[player.id] = connection
        connection.room = self
        self._events.append(Joined(self.name, connection.player, connection.name, connection.ip))

    def tick(self, now: float) -> None:
        """Run each player's highest command, step the game, and send everyone the whole state."""
        self._adjust_fillers(now)
        self.ticks += 1
        restated = self.game.input is Input.EVERY
        commands = dict(self.fillers.commands)
        for player, connection in self.commanded.items():
            if actions := connection.run_command(self.game.action_set, restated):
                commands[player] = actions
        self.commanded.clear()

        ended = self._settle(self._rules.step(self.ticks, commands))
        self._broadcast({outcome.player for outcome in ended}, now)
        self._end(ended, now)

    def remove(self, connection: Connection, reason: Reason, now: float, detail: str = "") -> None:
        """End a connection for a reason of the engine's: it left, it fell silent, or the server stops."""
        score: float = 0
        ended = []
        if player := connection.player:
            score = _checked_score(self._rules.score(player))
            ended = self._settle(self._rules.leave(player))
        self._dismiss(connection, reason, score, detail, now)
        self._end(ended, now)

    def dismiss_fillers(self, now: float, keep: int = 0) -> None:
        while len(self.fillers.players) > keep:
            newest = max(self.fillers.players)
            ended = self._settle(self._rules.leave(newest))
            self.fillers.remove(newest)
            self.roster.retire(newest)
            self._end(ended, now)

    def abandon(self, now: float) -> None:
        """Say goodbye to everyone, relying on the rules for nothing: they have just failed."""
        for connection in (*self.players.values(), *self.spectators.values()):
            score: float = 0
            with suppress(Exception):
                score = _checked_score(self._rules.score(connection.player))
            self._dismiss(connection, "shutdown", score, "the game failed; see the server's log", now)

    def static(self, version: int, spectator: bool) -> bytes | None:
        """The static data, if it is still in that version."""
        if not version or not version == self._static_version == self.game.codec.static_version(self._rules):
            return None
        if spectator not in self._static:
            if len(static := self.game.codec.encode_static(self._rules, spectator)) > MAX_STATIC:
                raise ValueError(f"static data of {len(static)} bytes is over the limit of {MAX_STATIC}")
            self._static[spectator] = static
        return self._static[spectator]

    def _welcome(self, player: int, info: Mapping[str, object]) -> bytes:
        game, period, timeout = self.game, self.setup.period, self._settings.timeout
        return Welcome(player, game.name, self.name, period, timeout, game.codec.version, info).encode()

    def _broadcast(self, ending: set[int], now: float) -> None:
        codec, rules, tick = self.game.codec, self._rules, self.ticks
        if (version := codec.static_version(rules)) != self._static_version:
            self._static_version, self._static = version, {}
        shared = codec.encode(rules)
        common = snapshots.split(tick, version, (), b"", shared)

        lockstep = self.game.input is Input.LOCKSTEP
        for player, connection in self.players.items():
            parts, private = common, codec.encode_private(rules, player)
            if lockstep and player not in ending and connection.has_just_had((version, shared, private), now):
                continue
            if private or connection.tells:
                tells = connection.tells[: TELLS_OWED if player in ending else TELLS_PER_SNAPSHOT]
                parts = snapshots.split(tick, version, tells, private, shared)
            redundancy = connection.redundancy
            connection.send_snapshot(parts, now, redundancy.copies if redundancy else 0)

        if self.spectators or self._settings.record:
            private = codec.encode_spectator(rules)
            parts = snapshots.split(tick, version, (), private, shared)
            for connection in self.spectators.values():
                redundancy = connection.redundancy
                connection.send_snapshot(parts, now, redundancy.copies if redundancy else 0)
            if self._settings.record:
                snapshot = Snapshot(tick, shared, private, self.static(version, True) or b"", spectator=True)
                self._events.append(Ticked(self.name, snapshot, self.roster.names))

        if self.fillers.players:
            static = self.static(version, False) or b""
            living = (player for player in self.fillers.players if player not in ending)
            views = {id: Snapshot(tick, shared, codec.encode_private(rules, id), static) for id in living}
            self.fillers.think(views, self.roster.names)

    def _settle(self, outcomes: Iterable[Outcome]) -> list[Ended]:
        """Act on results and tells. Endings are returned, to wait for the snapshot that explains them."""
        ended = []
        for outcome in outcomes:
            connection = self.players.get(outcome.player)
            if isinstance(outcome, Ended):
                if outcome.reason not in ("killed", "finished"):
                    raise ValueError(f"a game ends a player as killed or finished, not {outcome.reason!r}")
                ended.append(replace(outcome, score=_checked_score(outcome.score)))
            elif isinstance(outcome, Tell) and connection:
                connection.tell(outcome.text)
            elif isinstance(outcome, Result) and connection:
                name, score = connection.name, _checked_score(outcome.score)
                self.roster.add_to_tally(name, score)
                self._events.append(Scored(self.game.name, self.name, name, score, outcome.challenge))
        return ended

    def _end(self, ended: Iterable[Ended], now: float) -> None:
        for outcome in ended:
            if connection := self.players.get(outcome.player):
                self._dismiss(connection, outcome.reason, outcome.score, outcome.detail, now)
            elif outcome.player in self.fillers.players:
                self.fillers.remove(outcome.player, ended_in=self.ticks)
                self.roster.retire(outcome.player)

    def _dismiss(self, connection: Connection, reason: Reason, score: float, detail: str, now: float) -> None:
        tally = tuple(islice(self.roster.tally(), TALLY_IN_GOODBYE)) if self.setup.named else ()
        goodbye = Goodbye(reason, score, detail, tally)
        # The last snapshot shows a player how the game ended for them, and holds any tells still owed.
        connection.end(goodbye, now, with_snapshot=reason in ("killed", "finished") or bool(connection.tells))
        if connection.player:
            del self.players[connection.player]
            self.commanded.pop(connection.player, None)
            self.roster.retire(connection.player)
        else:
            del self.spectators[connection.channel.connection]
        self._events.append(Departed(self.name, connection.player, connection.name, goodbye))

    def _adjust_fillers(self, now: float) -> None:
        wanted = self._rules.fillers_wanted(self.fillers.asked)
        if not (wanted or self.fillers.players):
            return
        self.dismiss_fillers(now, keep=max(wanted, 0))
        with suppress(Refusal):
            for _ in range(self.fillers.missing(wanted, self.ticks)):
                player = self.fillers.candidate(self.roster.next_id)
                self._rules.admit(player)
                self.roster.add(player.name)
                self.fillers.add(player)


def _checked_score(score: object) -> float:
    """A score goes on into goodbyes, the tally and the database, where a bad one would do harm for good."""
    if not (isinstance(score, int | float) and abs(score) <= MAX_SCORE):
        raise ValueError(f"a score must be a number within 2**53 of zero, not {score!r:.40}")
    return score + 0  # True becomes 1.
