"""The people in a room: who each connection is, their label and standing, and which of them is the host."""

from collections.abc import Iterable

from udpgame.protocol.handshake import Request, Role
from udpgame.protocol.messages import Goodbye, forbids_rejoining
from udpgame.server.connection import Connection
from udpgame.server.events import RoomRecord
from udpgame.server.hosting import Hosting
from udpgame.server.standings import Standings, key_of
from udpgame.server.tally import Key, Tally

REPLACE_AFTER_SECONDS = 2.0
"""Four heartbeats in a row are missing by then."""


class Members:
    """Only a named room has a `record`, and so a host."""

    def __init__(self, room: str, record: RoomRecord | None) -> None:
        self.standings = Standings(Tally(record.totals if record else None), named=bool(record))
        self.hosting = Hosting(record) if record else None
        self.keys: dict[Connection, Key] = {}
        """In order of arrival."""
        self._room = room
        self._spectators: dict[Connection, Key] = {}

    def identify(self, request: Request) -> tuple[Key, str]:
        """A newcomer's key and label. Raises WrongPassword."""
        key = key_of(request) if request.role == Role.WATCH else self.standings.free_key(key_of(request))
        if self.hosting:
            self.hosting.check_password(key, request.password, self._room)
        watching = {other: connection.label for connection, other in self._spectators.items()}
        if key in watching and key not in self.standings.tally.totals:
            return key, watching[key]
        return key, self.standings.label_for(key, watching.values())

    def left_behind_by(self, request: Request, now: float) -> Connection | None:
        """The connection of this same person's earlier client, if that has been killed or has hung."""
        if not (self.hosting and request.room_state and request.identity and request.role == Role.PLAY):
            return None
        key = key_of(request)
        same = (each for each, other in self.keys.items() if other == key and each.player)
        return next((each for each in same if each.silence(now) > REPLACE_AFTER_SECONDS), None)

    def add(self, connection: Connection, key: Key, label: str, can_host: bool, now: float) -> None:
        if self.hosting:
            self.hosting.on_join(key, can_host and not self.keys, now)
        self.keys[connection], connection.label = key, label
        if connection.player:
            self.standings.add(connection.player, key, label)
        else:
            self._spectators[connection] = key

    def remove(self, connection: Connection, goodbye: Goodbye, now: float) -> None:
        key = self.keys.pop(connection)
        expected_back = goodbye.reason != "left" and not forbids_rejoining(goodbye)
        if connection.player:
            self.standings.remove(connection.player, expected_back)
        else:
            del self._spectators[connection]
        if self.hosting and key not in self.keys.values():
            self.hosting.on_departure(key, expected_back, now)

    def is_host(self, connection: Connection) -> bool:
        return bool(self.hosting and connection in self.keys and self.keys[connection] == self.hosting.host)

    def replace_missing_host(self, candidates: Iterable[Connection], now: float) -> bool:
        """If the host has gone, the first of these who is a player takes over. Returns whether one did."""
        successors = (self.keys[each] for each in candidates if each.player)
        return bool(self.hosting and self.hosting.pass_on_if_gone(self.keys.values(), successors, now))

    @property
    def host_label(self) -> str:
        key = self.hosting.host if self.hosting else None
        if total := key and self.standings.tally.totals.get(key):
            return total.label
        return next((connection.label for connection, other in self.keys.items() if other == key), "")

    def key_with_label(self, label: str) -> Key | None:
        """Of somebody who is here, or who has a standing."""
        here = (key for connection, key in self.keys.items() if connection.label == label)
        away = (key for key, total in self.standings.tally.ranked() if total.label == label)
        return next(here, None) or next(away, None)

    def forget(self, key: Key) -> None:
        """Delete the standing of somebody who is not here. To come back they need the password."""
        if key not in self.standings.tally.present:
            self.standings.tally.totals.pop(key, None)
        if self.hosting:
            self.hosting.forget(key)
