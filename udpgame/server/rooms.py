"""All the rooms: opening, storing and closing them, and keeping a failure to one."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import cast

from udpgame.games import Refusal, Setup
from udpgame.games.game import AnyGame
from udpgame.protocol.handshake import MAIN_ROOM, Request
from udpgame.protocol.messages import Goodbye, Reason
from udpgame.server.addresses import Host
from udpgame.server.connection import Connection
from udpgame.server.events import Counters, Event, RoomFailed, RoomRecord, RoomStarted, RoomStopped
from udpgame.server.room import Room
from udpgame.server.schedule import Schedule, Ticker
from udpgame.server.settings import Settings
from udpgame.server.stored_rooms import StoredRooms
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
        self._settings = settings
        self._events = events
        self._by_name: dict[str, Room] = {}
        self._by_connection: dict[Connection, Room] = {}
        self._running: dict[Ticker, Room] = {}
        self._lingering: dict[Room, float] = {}
        self._openers: dict[Room, str] = {}
        self._counter = count(1)
        self._create(MAIN_ROOM, find_game(settings.game), settings.bots, record=None)

    def get(self, name: str) -> Room | None:
        return self._by_name.get(name.casefold())

    def room_of(self, connection: Connection) -> Room | None:
        """The room that it joined. While it is closing, it may still ask about that room's last snapshot."""
        return self._by_connection.get(connection)

    def remove(self, connection: Connection, reason: Reason, now: float, detail: str = "") -> None:
        if room := self.room_of(connection):
            with self.contained(room, now):
                room.remove(connection, reason, now, detail)
        else:
            connection.close(Goodbye(reason, 0, detail), now)

    def strike(self, name: str, game: str) -> None:
        """Remove that name from the tallies of one game's rooms, or of all."""
        self.stored.strike(name, game)
        for room in self.numbers:
            if game in ("", room.game.name):
                room.tally.strike(name)
                room.mark_changed()

    def release(self, connection: Connection) -> None:
        self._by_connection.pop(connection, None)

    def tick_due(self, now: float) -> list[float]:
        deadlines = []
        for ticker, deadline in self.schedule.due(now):
            deadlines.append(deadline)
            room = self._running[ticker]
            try:  # As `contained` does, but a context manager would cost a twentieth of the tick.
                room.tick(now)
                self._after_change(room, now)
            except Exception as error:
                self._fail(room, error, now)
        return deadlines

    def close_expired(self, now: float) -> None:
        while self._lingering and self._lingering[room := next(iter(self._lingering))] <= now:
            self.close(room)

    @property
    def any_lingering(self) -> bool:
        return bool(self._lingering)

    def admit(self, room: Room, connection: Connection, request: Request, now: float) -> None:
        refusal = Refusal(f"the game in the room {room.name} failed; see the server's log")
        with self.contained(room, now):
            try:
                room.admit(connection, request, now)
            except Refusal as raised:
                refusal = raised
            else:
                self._by_connection[connection] = room
                return self._start(room, now)
        if room.empty and room.name != MAIN_ROOM and room not in self._lingering:
            self.close(room)
        raise refusal

    @contextmanager
    def contained(self, room: Room, now: float) -> Iterator[None]:
        """An exception closes this room and no other."""
        try:
            yield
            self._after_change(room, now)
        except Exception as error:
            self._fail(room, error, now)

    def _after_change(self, room: Room, now: float) -> None:
        if room.empty and room.ticker in self._running:
            room.simulation.remove_bots()
            self._stop(room, now)
        elif room.unstored:
            self._store(room, now)

    def _fail(self, room: Room, error: Exception, now: float) -> None:
        self._events.append(failure := _failure(room.name, error))
        room.abandon(f"the {failure.culprit} failed; see the server's log", now)
        if room.ticker in self._running:
            self._stop(room, now)
        self.close(room)

    def reopen_main(self) -> Room:
        settings = self._settings
        return self._create_or_refuse(MAIN_ROOM, self.find_game(settings.game), settings.bots, record=None)

    def open_public(self, name: str, game: AnyGame, host: Host, bots: int) -> Room:
        return self._open(name, game, host, bots, record=None, limited=True)

    def open_named(self, record: RoomRecord, host: Host, limited: bool = True) -> Room:
        """The room counts toward the limit of `host`. If not `limited`, it may exceed that limit."""
        return self._open(record.name, self.find_game(record.game), host, record.bots, record, limited)

    def _open(
        self, name: str, game: AnyGame, host: Host, bots: int, record: RoomRecord | None, limited: bool
    ) -> Room:
        settings = self._settings
        opened = [room for room, opener in self._openers.items() if opener == host]
        if limited and len(opened) >= (limit := settings.limits.rooms_per_address):
            self._make_space(opened, f"your address has reached its limit of {limit} open rooms")
        if len(self.numbers) >= (limit := settings.limits.rooms):
            self._make_space(list(self._lingering), f"the server is at its limit of {limit} rooms")
        room = self._create_or_refuse(name, game, settings.bots if bots < 0 else bots, record)
        if host is not None:
            self._openers[room] = host
        return room

    def _make_space(self, rooms: list[Room], otherwise: str) -> None:
        unused = next((room for room in rooms if room.empty), None)
        if unused is None:
            raise Refusal(f"{otherwise}; join one that exists")
        self.close(unused)

    def _create_or_refuse(self, name: str, game: AnyGame, bots: int, record: RoomRecord | None) -> Room:
        try:
            return self._create(name, game, bots, record)
        except GameError as error:
            self._events.append(_failure(name, error))
            raise Refusal(f"{game.name} failed to start; see the server's log") from error

    def _create(self, name: str, game: AnyGame, bots: int, record: RoomRecord | None) -> Room:
        options = self._settings.options.get(game.name, {})
        period = cast(float, options.get("period", game.period))
        exact_bots = bool(record and record.bots >= 0)
        setup = Setup(
            f"{self._settings.seed}/{name.casefold()}", period, options, bool(record), exact_bots=exact_bots
        )
        room = Room(name, Simulation(game, setup, bots), record, self._settings, self._events)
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
            self.close(room)

    def _store(self, room: Room, now: float) -> None:
        room.unstored = False
        if record := room.record(self.stopping or not room.empty, now):
            self.stored.update(record)

    def close(self, room: Room) -> None:
        if self.numbers.pop(room, None):  # A room that has failed may be closed twice.
            del self._by_name[room.name.casefold()]
            self.stored.close(room.name)
        self._openers.pop(room, None)
        self._lingering.pop(room, None)


def _failure(room: str, error: Exception) -> RoomFailed:
    if isinstance(error, GameError) and isinstance(error.__cause__, Exception):
        return RoomFailed(room, error.__cause__, "game")
    return RoomFailed(room, error, "server")
