"""A named room's host, and the password that the host may set. Both belong to people, not connections.

A connection ends with each life in some games, and with each restart of the server. Its person is then
*away*: expected back, and still the host if they were.
"""

import secrets
from collections.abc import Collection, Iterable

from udpgame.games import Refusal
from udpgame.server.events import RoomRecord
from udpgame.server.tally import TALLY_KEPT, Key, fingerprint

AWAY_SECONDS = 60


class WrongPassword(Refusal):
    def __init__(self, room: str, was_given: bool) -> None:
        problem = "that is not the password of the room {}" if was_given else "the room {} needs a password"
        super().__init__(f"{problem.format(room)}; ask its host")
        self.room = room


class Hosting:
    def __init__(self, record: RoomRecord) -> None:
        self.host = record.host
        self.password = record.password
        """A `fingerprint` of what a client sends, or empty for none."""
        self.admitted = dict.fromkeys(record.admitted)
        """Those who may come in without the password, least recent first."""
        self._away = {record.host: record.used_at + AWAY_SECONDS} if record.host else {}

    def check_password(self, key: Key, password: str, room: str) -> None:
        if not self.password or key in self.admitted:
            return
        if not secrets.compare_digest(fingerprint(password).encode(), self.password.encode(errors="replace")):
            raise WrongPassword(room, was_given=bool(password))

    def set_password(self, password: str, present: Iterable[Key], now: float) -> None:
        self.password = fingerprint(password)
        away = [key for key in self._away if self._is_away(key, now)]
        self.admitted = dict.fromkeys([*away, *present] if password else ())

    def on_join(self, key: Key, opens_room: bool, now: float) -> None:
        if opens_room and not self._is_away(self.host, now):
            self.host = key
        if self.password:
            self.admitted.pop(key, None)
            self.admitted[key] = None
            if len(self.admitted) > 4 * TALLY_KEPT:
                del self.admitted[next(iter(self.admitted))]

    def on_departure(self, key: Key, expected_back: bool, now: float) -> None:
        """Call this when a person's last connection ends."""
        self._away.pop(key, None)
        if expected_back:
            self._away[key] = now + AWAY_SECONDS
        elif key == self.host:
            self.host = None
        while self._away and not self._is_away(oldest := next(iter(self._away)), now):
            del self._away[oldest]

    def forget(self, key: Key) -> None:
        self.admitted.pop(key, None)
        self._away.pop(key, None)

    def pass_on_if_gone(self, present: Collection[Key], successors: Iterable[Key], now: float) -> bool:
        """Returns whether the host has changed."""
        if self.host in present or self._is_away(self.host, now):
            return False
        before, self.host = self.host, next(iter(successors), None)
        return self.host != before

    def _is_away(self, key: Key | None, now: float) -> bool:
        return key is not None and self._away.get(key, now) > now
