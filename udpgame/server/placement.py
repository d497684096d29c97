"""Choosing a room for a newcomer: the one that they named, the one that they were in, or any with space."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import count

from udpgame.games import Refusal, RoomFull
from udpgame.games.game import AnyGame
from udpgame.protocol.handshake import MAIN_ROOM, Request, Role
from udpgame.protocol.messages import Welcome
from udpgame.server.addresses import Host, HostBuckets
from udpgame.server.connection import Connection
from udpgame.server.events import RoomRecord
from udpgame.server.overload import OverloadControl
from udpgame.server.room import Room
from udpgame.server.rooms import Rooms
from udpgame.server.settings import Settings


class Placement:
    def __init__(self, settings: Settings, rooms: Rooms, overload: OverloadControl) -> None:
        self._settings = settings
        self._rooms = rooms
        self._overload = overload
        # A new name is a new seed, from which a game may build a world while every other room waits.
        most = settings.limits.rooms_per_address
        self._openings = HostBuckets(rate=most / 4, burst=4 * most)

    def place(self, connection: Connection, request: Request, now: float) -> None:
        """Put a newcomer where they asked, or raise Refusal or ValueError with the reason."""
        rooms, host = self._rooms, connection.host
        if request.role == Role.BROWSE:
            return connection.accept(Welcome(0, "", "", 1.0, self._settings.timeout, 0, {}).encode())
        game = rooms.find_game(request.game) if request.game else None
        if not request.room and (not game or game.name == self._settings.game):
            request = replace(request, room=self._settings.default_room)
        if game and request.previous_room and not request.room:
            with suppress(Refusal):
                return rooms.admit(self._previous_room(game, host, request, now), connection, request, now)
        if request.room or not game:
            room = self._named_room(request.room or MAIN_ROOM, game, host, request, now)
            try:
                return rooms.admit(room, connection, request, now)
            except Refusal as refusal:
                if request.room or not refusal.try_elsewhere:
                    raise
                game = room.game
        return self._place_in_any_room(game, connection, request, now)

    def _named_room(self, name: str, game: AnyGame | None, host: Host, request: Request, now: float) -> Room:
        room = self._rooms.get(name)
        # An empty room that is kept for a rematch must not stop friends from playing something else.
        if room and room.named and room.empty and request.role == Role.PLAY and game not in (None, room.game):
            self._rooms.close(room)
        room = self._rooms.get(name) or self._open_named(name, game, host, request, now)
        if game and game is not room.game:
            raise Refusal(f"the room {room.name} plays {room.game.name}, not {game.name}")
        return room

    def _open_named(self, name: str, game: AnyGame | None, host: Host, request: Request, now: float) -> Room:
        rooms = self._rooms
        if name.casefold() == MAIN_ROOM:  # Only after it has failed.
            return rooms.reopen_main()
        record = rooms.stored.get(name, now)
        is_default = name == self._settings.default_room  # Its game is the one that the server was given.
        if record and game and game.name != record.game:
            if (request.role == Role.WATCH or record.password) and not is_default:
                raise Refusal(f"the room {record.name} plays {record.game}, not {game.name}")
            record = None
        if not record and request.role == Role.WATCH and not is_default:
            raise Refusal(f"there is no room called {name}")
        # Whoever happens to return first after a restart must not be charged for everybody's rooms.
        if record and rooms.stored.was_interrupted(name):
            return rooms.open_named(record, record.opener, limited=False)
        self._check_load()
        if not self._openings.take(host, now):
            raise Refusal("your address is opening rooms too fast; wait a few seconds")
        game_name = game.name if game else self._settings.game
        return rooms.open_named(
            record or RoomRecord(name, game_name, request.bots, host, {}, True, now), host
        )

    def _previous_room(self, game: AnyGame, host: Host, request: Request, now: float) -> Room:
        """A public room is not stored, but those who were in it meet again under its name."""
        name = request.previous_room
        room = self._rooms.get(name)
        if room and room.game is game and not room.named:
            return room
        is_public = re.fullmatch(re.escape(_public_prefix(game)) + "[0-9]{1,6}", name)
        if not (is_public and self._is_free(name, now) and self._openings.take(host, now)):
            raise Refusal("that room has gone")
        self._overload.check_new_room()  # By the present load alone: after a restart, every room is new.
        return self._rooms.open_public(name, game, host, request.bots)

    def _place_in_any_room(self, game: AnyGame, connection: Connection, request: Request, now: float) -> None:
        rooms, watch = self._rooms, request.role == Role.WATCH
        candidates = [room for room in rooms.numbers if room.game is game and not room.named]
        refused = Refusal(f"nobody is playing {game.name} just now")
        # A spectator wants the busiest room; a player fills the oldest first.
        for room in sorted(candidates, key=lambda room: -len(room.players)) if watch else candidates:
            try:
                return rooms.admit(room, connection, request, now)
            except Refusal as refusal:
                if not (refusal.try_elsewhere or isinstance(refusal, RoomFull)):
                    raise
                refused = refusal
        if watch:
            raise refused
        self._check_load()
        name = next(name for n in count(1) if self._is_free(name := f"{_public_prefix(game)}{n}", now))
        room = rooms.open_public(name, game, connection.host, request.bots)
        return rooms.admit(room, connection, request, now)

    def _check_load(self) -> None:
        self._overload.check_new_room(room.simulation for room in self._rooms.numbers if not room.empty)

    def _is_free(self, name: str, now: float) -> bool:
        return not (self._rooms.get(name) or self._rooms.stored.get(name, now))


def _public_prefix(game: AnyGame) -> str:
    return f"{game.name[:18]}-"
