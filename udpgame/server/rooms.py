"""All the rooms: finding one for a newcomer, opening and closing them, and keeping a failure to one."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from typing import cast

from udpgame.games import Refusal, RoomFull, Setup
from udpgame.games.game import AnyGame
from udpgame.protocol.handshake import MAIN_ROOM, Request, Role
from udpgame.protocol.messages import Goodbye, Reason, Welcome
from udpgame.server.addresses import Host, HostBuckets
from udpgame.server.connection import Connection
from udpgame.server.events import Counters, Event, RoomFailed, RoomRecord, RoomStarted, RoomStopped
from udpgame.server.room import Room
from udpgame.server.schedule import Schedule, Ticker
from udpgame.server.settings import Settings
from udpgame.server.stored_rooms import StoredRooms
from udpgame.server.tally import Tally
from udpgame.simulation import GameError, Simulation

LINGER_SECONDS = 60
"""An empty room that somebody named stays open this long, for the rematch. Then only its record is kept."""


class Rooms:
    def __init__(
        self,
        settings: Settings,
        find_game: Callable[[str], AnyGame],
        events: list[Event],
        counters: Counters,
        records: Iterable[RoomRecord],
        now: float,
    ) -> None:
        self.find_game = find_game
        self.schedule = Schedule(counters, now)
        self.numbers: dict[Room, int] = {}
        """Every room, oldest first, with a number that is never reused."""
        self.stored = StoredRooms(settings, events, records, now)
        self.stopping = False
        """While the server stops, rooms that empty are stored as occupied: their players will be back."""
        self._records: dict[Room, RoomRecord] = {}
        self._settings = settings
        self._events = events
        self._by_name: dict[str, Room] = {}
        self._by_connection: dict[Connection, Room] = {}
        self._running: dict[Ticker, Room] = {}
        self._lingering: dict[Room, float] = {}
        self._openers: dict[Room, str] = {}
        # A new name is a new seed, from which a game may build a world while every other room waits.
        most = settings.limits.rooms_per_address
        self._openings = HostBuckets(rate=most / 4, burst=4 * most)
        self._counter = count(1)
        self._create(MAIN_ROOM, find_game(settings.game), settings.bots, named=False)

    def get(self, name: str) -> Room | None:
        return self._by_name.get(name.casefold())

    def room_of(self, connection: Connection) -> Room | None:
        """The room that it joined. While it is closing, it may still ask about that room's last snapshot."""
        return self._by_connection.get(connection)

    def place(self, connection: Connection, request: Request, now: float) -> None:
        """Put a newcomer where they asked, or raise Refusal or ValueError with the reason."""
        if request.role == Role.BROWSE:
            return connection.accept(Welcome(0, "", "", 1.0, self._settings.timeout, 0, {}).encode())
        game = self.find_game(request.game) if request.game else None
        if game and request.previous_room and not request.room:
            with suppress(Refusal):
                room = self._previous_public_room(game, connection.host, request, now)
                return self._admit(room, connection, request, now)
        if request.room or not game:
            room = self._find_or_open(request.room or MAIN_ROOM, game, connection.host, request, now)
            try:
                return self._admit(room, connection, request, now)
            except Refusal as refusal:
                if request.room or not refusal.try_elsewhere:
                    raise
                game = room.game
        return self._place_in_any_room(game, connection, request, now)

    def remove(self, connection: Connection, reason: Reason, now: float, detail: str = "") -> None:
        if room := self.room_of(connection):
            with self._contained(room, now):
                room.remove(connection, reason, now, detail)
        else:
            connection.close(Goodbye(reason, 0, detail), now)

    def release(self, connection: Connection) -> None:
        self._by_connection.pop(connection, None)

    def tick_due(self, now: float) -> list[float]:
        deadlines = []
        for ticker, deadline in self.schedule.due(now):
            deadlines.append(deadline)
            with self._contained(room := self._running[ticker], now):
                room.tick(now)
        return deadlines

    def close_expired(self, now: float) -> None:
        while self._lingering and self._lingering[room := next(iter(self._lingering))] <= now:
            self._close(room)

    @property
    def any_lingering(self) -> bool:
        return bool(self._lingering)

    def _find_or_open(
        self, name: str, game: AnyGame | None, host: Host, request: Request, now: float
    ) -> Room:
        room = self.get(name)
        # An empty room that is kept for a rematch must not stop friends from playing something else.
        if room and room in self._lingering and request.role == Role.PLAY and game and game is not room.game:
            self._close(room)
        room = self.get(name) or self._open_named(name, game, host, request, now)
        if game and game is not room.game:
            raise Refusal(f"the room {room.name} plays {room.game.name}, not {game.name}")
        return room

    def _previous_public_room(self, game: AnyGame, host: Host, request: Request, now: float) -> Room:
        """A public room is not stored, but those who were in it meet again under its name."""
        name = request.previous_room
        room = self.get(name)
        if room and room.game is game and not room.named:
            return room
        is_public = re.fullmatch(rf"{re.escape(game.name[:18])}-[0-9]{{1,6}}", name)
        if room or not is_public or self.stored.get(name, now) or not self._openings.take(host, now):
            raise Refusal("that room has gone")
        return self._open(name, game, host, request.bots, named=False)

    def _place_in_any_room(self, game: AnyGame, connection: Connection, request: Request, now: float) -> None:
        watch = request.role == Role.WATCH
        candidates = [room for room in self.numbers if room.game is game and not room.named]
        refused = Refusal(f"nobody is playing {game.name} just now")
        # A spectator wants the busiest room; a player fills the oldest first.
        for room in sorted(candidates, key=lambda room: -len(room.players)) if watch else candidates:
            try:
                return self._admit(room, connection, request, now)
            except Refusal as refusal:
                if not (refusal.try_elsewhere or isinstance(refusal, RoomFull)):
                    raise
                refused = refusal
        if watch:
            raise refused
        names = (f"{game.name[:18]}-{n}" for n in count(1))
        name = next(name for name in names if not (self.get(name) or self.stored.get(name, now)))
        room = self._open(name, game, connection.host, request.bots, named=False)
        return self._admit(room, connection, request, now)

    def _admit(self, room: Room, connection: Connection, request: Request, now: float) -> None:
        refusal = Refusal(f"the game in the room {room.name} failed; see the server's log")
        with self._contained(room, now):
            try:
                room.admit(connection, request)
            except Refusal as raised:
                refusal = raised
            else:
                self._by_connection[connection] = room
                return self._start(room, now)
        if room.empty and room.name != MAIN_ROOM and room not in self._lingering:
            self._close(room)
        raise refusal

    @contextmanager
    def _contained(self, room: Room, now: float) -> Iterator[None]:
        """An exception closes this room and no other. A room that is left empty stops ticking."""
        try:
            yield
            if room.empty and room.ticker in self._running:
                room.simulation.remove_bots()
                self._stop(room, now)
            elif room.unstored:
                self._store(room, now)
        except Exception as error:
            self._events.append(failure := _failure(room.name, error))
            room.abandon(f"the {failure.culprit} failed; see the server's log", now)
            if room.ticker in self._running:
                self._stop(room, now)
            self._close(room)

    def _open_named(self, name: str, game: AnyGame | None, host: Host, request: Request, now: float) -> Room:
        settings = self._settings
        if name.casefold() == MAIN_ROOM:  # Only after it has failed.
            return self._create_or_refuse(
                MAIN_ROOM, self.find_game(settings.game), settings.bots, named=False
            )
        record = self.stored.get(name, now)
        if record and request.role == Role.PLAY and game and game.name != record.game:
            record = None
        if record and game and game.name != record.game:
            raise Refusal(f"the room {record.name} plays {record.game}, not {game.name}")
        if not record and request.role == Role.WATCH:
            raise Refusal(f"there is no room called {name}")
        # Whoever happens to return first after a restart must not be charged for everybody's rooms.
        returning = record and self.stored.was_interrupted(name)
        if not (returning or self._openings.take(host, now)):
            raise Refusal("your address is opening rooms too fast; wait a few seconds")
        game = game or self.find_game(record.game if record else settings.game)
        record = record or RoomRecord(name, game.name, request.bots, host, {}, True, now)
        room = self._open(record.name, game, None if returning else host, record.bots, named=True)
        if returning and record.opener is not None:
            self._openers[room] = record.opener
        room.tally, self._records[room] = Tally(record.totals), record
        return room

    def _open(self, name: str, game: AnyGame, host: Host, bots: int, named: bool) -> Room:
        settings = self._settings
        opened = [room for room, opener in self._openers.items() if opener == host]
        if len(opened) >= (limit := settings.limits.rooms_per_address):
            self._make_space(opened, f"your address has reached its limit of {limit} open rooms")
        if len(self.numbers) >= (limit := settings.limits.rooms):
            self._make_space(list(self._lingering), f"the server is at its limit of {limit} rooms")
        room = self._create_or_refuse(name, game, settings.bots if bots < 0 else bots, named)
        if host is not None:
            self._openers[room] = host
        return room

    def _make_space(self, rooms: list[Room], otherwise: str) -> None:
        unused = next((room for room in rooms if room.empty), None)
        if unused is None:
            raise Refusal(f"{otherwise}; join one that exists")
        self._close(unused)

    def _create_or_refuse(self, name: str, game: AnyGame, bots: int, named: bool) -> Room:
        try:
            return self._create(name, game, bots, named)
        except GameError as error:
            self._events.append(_failure(name, error))
            raise Refusal(f"{game.name} failed to start; see the server's log") from error

    def _create(self, name: str, game: AnyGame, bots: int, named: bool) -> Room:
        options = self._settings.options.get(game.name, {})
        period = cast(float, options.get("period", game.period))
        setup = Setup(f"{self._settings.seed}/{name.casefold()}", period, options, named)
        room = Room(name, Simulation(game, setup, bots), self._settings, self._events)
        self._by_name[name.casefold()] = room
        self.numbers[room] = next(self._counter)
        return room

    def _start(self, room: Room, now: float) -> None:
        if room.ticker not in self._running:
            self._lingering.pop(room, None)
            self._running[room.ticker] = room
            self._store(room, now)
            self.schedule.start(room.ticker, now)
            game = room.game
            self._events.append(RoomStarted(room.name, game.name, game.codec.version, room.ticker.period))

    def _stop(self, room: Room, now: float) -> None:
        del self._running[room.ticker]
        self.schedule.stop(room.ticker)
        self._events.append(RoomStopped(room.name))
        if room.named:
            self._store(room, now)
            self._lingering[room] = now + LINGER_SECONDS
        elif room.name != MAIN_ROOM:
            self._close(room)

    def _store(self, room: Room, now: float) -> None:
        room.unstored = False
        if record := self._records.get(room):
            occupied = self.stopping or not room.empty
            self.stored.update(
                replace(record, totals=dict(room.tally.totals), occupied=occupied, used_at=now)
            )

    def _close(self, room: Room) -> None:
        if self.numbers.pop(room, None):  # A room that has failed may be closed twice.
            del self._by_name[room.name.casefold()]
        if self._records.pop(room, None):
            self.stored.close(room.name)
        self._openers.pop(room, None)
        self._lingering.pop(room, None)


def _failure(room: str, error: Exception) -> RoomFailed:
    if isinstance(error, GameError) and isinstance(error.__cause__, Exception):
        return RoomFailed(room, error.__cause__, "game")
    return RoomFailed(room, error, "server")
