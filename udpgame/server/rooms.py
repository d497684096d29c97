"""All the rooms: finding one for a newcomer, opening and closing them, and keeping a failure to one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import cast

from udpgame.games import Refusal, Setup
from udpgame.games.game import AnyGame
from udpgame.protocol.handshake import MAIN_ROOM, MAX_BOTS, Request
from udpgame.protocol.messages import Reason
from udpgame.server.connection import Connection
from udpgame.server.events import Counters, Event, RoomFailed, RoomSlept, RoomWoke
from udpgame.server.hosts import HostPace
from udpgame.server.room import Room
from udpgame.server.schedule import Schedule
from udpgame.server.settings import Settings

MAIN = MAIN_ROOM
MAX_BOTS_ASKED = MAX_BOTS
LINGER_SECONDS = 60
"""An empty room that somebody named is kept this long, with its tally, for the rematch."""
TOO_MANY_OPENINGS = "your address is opening rooms too fast; wait a few seconds"


def pace_of_openings(rooms_per_address: int) -> HostPace:
    """A new name is a new seed, from which a game may build a world while every other room waits."""
    return HostPace(per_second=rooms_per_address / 4, burst=4 * rooms_per_address)


class Rooms:
    def __init__(
        self,
        settings: Settings,
        find_game: Callable[[str], AnyGame],
        events: list[Event],
        counters: Counters,
        now: float,
    ) -> None:
        self.find_game = find_game
        self.schedule = Schedule(counters, now)
        self.numbers: dict[Room, int] = {}
        """Every room, oldest first, with a number that is never reused."""
        self._settings = settings
        self._events = events
        self._by_name: dict[str, Room] = {}
        self._openers: dict[Room, str] = {}
        self._lingering: dict[Room, float] = {}
        self._openings = pace_of_openings(settings.limits.rooms_per_address)
        self._counter = count(1)
        self._create(MAIN, find_game(settings.game), settings.bots, named=False)

    def get(self, name: str) -> Room | None:
        return self._by_name.get(name.casefold())

    def place(self, connection: Connection, request: Request, now: float) -> None:
        """Seat a newcomer where they asked, or raise Refusal; or ValueError, if no other room would do."""
        game = self.find_game(request.game) if request.game else None
        if request.room or not game:
            name = request.room or MAIN
            if game and request.role == "play":
                self._give_way_to(game, name)
            room = self.get(name) or self._open(name, game, connection, request, now)
            if game and game is not room.game:
                raise Refusal(f"the room {room.name} plays {room.game.name}, not {game.name}")
            try:
                return self._admit(room, connection, request, now)
            except Refusal as refusal:
                if request.room or not refusal.try_elsewhere:
                    raise
                game = room.game

        watch = request.role == "watch"
        candidates = [room for room in self.numbers if room.game is game and not room.setup.named]
        refused = Refusal(f"nobody is playing {game.name} just now")
        # A spectator wants the liveliest room; a player fills the oldest first.
        for room in sorted(candidates, key=lambda room: -len(room.players)) if watch else candidates:
            try:
                return self._admit(room, connection, request, now)
            except Refusal as refusal:
                refused = refusal
        if watch:
            raise refused
        name = next(name for n in count(1) if not self.get(name := f"{game.name[:18]}-{n}"))
        return self._admit(self._open(name, game, connection, request, now), connection, request, now)

    def tick_due(self, now: float) -> list[float]:
        deadlines = []
        for room, deadline in self.schedule.due(now):
            deadlines.append(deadline)
            with self.contained(room, now):
                room.tick(now)
        return deadlines

    def remove(self, room: Room, connection: Connection, reason: Reason, now: float, detail: str) -> None:
        with self.contained(room, now):
            room.remove(connection, reason, now, detail)

    def close_expired(self, now: float) -> None:
        while self._lingering and self._lingering[room := next(iter(self._lingering))] <= now:
            self._close(room)

    @property
    def any_lingering(self) -> bool:
        return bool(self._lingering)

    @contextmanager
    def contained(self, room: Room, now: float) -> Iterator[None]:
        """Every call into a game goes through here, so that its exception closes one room and no more."""
        try:
            yield
            if room.empty and room in self.schedule:
                room.dismiss_fillers(now)
                self._put_to_sleep(room, now)
        except Exception as error:
            self._events.append(RoomFailed(room.name, error))
            room.abandon(now)
            if room in self.schedule:
                self._put_to_sleep(room, now)
            self._close(room)

    def _admit(self, room: Room, connection: Connection, request: Request, now: float) -> None:
        # Not a Refusal, or a newcomer who breaks the game would be taken on to break its other rooms.
        refusal: Exception = ValueError(f"the game in the room {room.name} failed; see the server's log")
        with self.contained(room, now):
            try:
                room.admit(connection, request.token, watch=request.role == "watch")
            except Refusal as raised:
                refusal = raised
            else:
                if room not in self.schedule:
                    self._wake(room, now)
                return
        if room.empty and room.name != MAIN and room not in self._lingering:
            self._close(room)
        raise refusal

    def _open(
        self, name: str, game: AnyGame | None, connection: Connection, request: Request, now: float
    ) -> Room:
        settings = self._settings
        if name.casefold() == MAIN:  # Only after it has failed.
            return self._create_or_refuse(MAIN, self.find_game(settings.game), settings.bots, named=False)
        if request.role == "watch":
            raise Refusal(f"there is no room called {name}")
        if request.room and not self._openings.admits(connection.host, now):
            raise Refusal(TOO_MANY_OPENINGS)
        opened = [room for room, host in self._openers.items() if host == connection.host]
        if len(opened) >= (limit := settings.limits.rooms_per_address):
            self._make_space(opened, f"your address has reached its limit of {limit} open rooms")
        if len(self.numbers) >= (limit := settings.limits.rooms):
            self._make_space(list(self._lingering), f"the server is at its limit of {limit} rooms")
        bots = settings.bots if request.bots < 0 else request.bots
        room = self._create_or_refuse(name, game or self.find_game(settings.game), bots, bool(request.room))
        if connection.host is not None:
            self._openers[room] = connection.host
        return room

    def _give_way_to(self, game: AnyGame, name: str) -> None:
        """An empty room that is kept for a rematch must not stop friends from playing something else."""
        if (room := self.get(name)) and room in self._lingering and room.game is not game:
            self._close(room)

    def _make_space(self, rooms: list[Room], otherwise: str) -> None:
        unused = next((room for room in rooms if room.empty), None)
        if unused is None:
            raise Refusal(f"{otherwise}; join one that exists")
        self._close(unused)

    def _create_or_refuse(self, name: str, game: AnyGame, bots: int, named: bool) -> Room:
        try:
            return self._create(name, game, bots, named)
        except Exception as error:
            self._events.append(RoomFailed(name, error))
            raise Refusal(f"{game.name} failed to start; see the server's log") from error

    def _create(self, name: str, game: AnyGame, bots: int, named: bool) -> Room:
        options = self._settings.options.get(game.name, {})
        period = cast(float, options.get("period", game.period))
        setup = Setup(f"{self._settings.seed}/{name.casefold()}", period, options, named)
        room = self._by_name[name.casefold()] = Room(name, game, setup, bots, self._settings, self._events)
        self.numbers[room] = next(self._counter)
        return room

    def _wake(self, room: Room, now: float) -> None:
        self._lingering.pop(room, None)
        self.schedule.start(room, now)
        self._events.append(RoomWoke(room.name, room.game.name, room.game.codec.version, room.setup.period))

    def _put_to_sleep(self, room: Room, now: float) -> None:
        self.schedule.stop(room)
        self._events.append(RoomSlept(room.name))
        if room.setup.named:
            self._lingering[room] = now + LINGER_SECONDS
        elif room.name != MAIN:
            self._close(room)

    def _close(self, room: Room) -> None:
        with suppress(KeyError):  # A failed room may be closed on two counts.
            del self.numbers[room]
            del self._by_name[room.name.casefold()]
        self._openers.pop(room, None)
        self._lingering.pop(room, None)
