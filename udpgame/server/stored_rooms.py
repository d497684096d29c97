"""What is kept of each named room, so that it can open again after a break or a restart."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from itertools import count

from udpgame.server.events import Event, RoomForgotten, RoomRecord, RoomStored
from udpgame.server.settings import Settings

LISTED = 32
"""The lobby lists only this many closed rooms, the last used, because it fetches the list every second."""


class StoredRooms:
    """Every change is also an event, from which the driver keeps a copy on disk."""

    def __init__(
        self, settings: Settings, events: list[Event], records: Iterable[RoomRecord], now: float
    ) -> None:
        self._settings = settings
        self._events = events
        self._records: dict[str, RoomRecord] = {}
        self._closed: dict[str, int] = {}
        """The rooms that are not open, in the order in which they closed, each with a rising number."""
        self._numbers = count(1)
        self._interrupted: set[str] = set()
        for record in sorted(records, key=lambda record: (record.occupied, record.used_at)):
            key = record.name.casefold()
            self._records[key], self._closed[key] = record, next(self._numbers)
            if record.occupied:
                self._interrupted.add(key)
                self._store(replace(record, occupied=False, used_at=now))
        self._trim(now)

    def get(self, name: str, now: float) -> RoomRecord | None:
        self._forget_expired(now)
        return self._records.get(name.casefold())

    def was_interrupted(self, name: str) -> bool:
        """Whether people were in it when the server last stopped, and it has not opened since."""
        return name.casefold() in self._interrupted

    def update(self, record: RoomRecord) -> None:
        """Store the present state of a room that is open."""
        key = record.name.casefold()
        self._closed.pop(key, None)
        self._interrupted.discard(key)
        self._store(record)
        self._trim(record.used_at)

    def close(self, name: str) -> None:
        """From here on the room may expire, or make way for another."""
        if (key := name.casefold()) in self._records:
            self._closed.setdefault(key, next(self._numbers))

    def strike(self, name: str, game: str) -> None:
        """Remove that player's totals from the rooms of one game, or of all."""
        for record in list(self._records.values()):
            totals = {player: total for player, total in record.totals.items() if player[0] != name}
            if game in ("", record.game) and len(totals) < len(record.totals):
                self._store(replace(record, totals=totals))

    def listed(self, now: float) -> list[tuple[int, RoomRecord]]:
        self._forget_expired(now)
        return [(self._closed[key], self._records[key]) for key in list(self._closed)[-LISTED:]]

    def _store(self, record: RoomRecord) -> None:
        self._records[record.name.casefold()] = record
        self._events.append(RoomStored(record))

    def _forget_expired(self, now: float) -> None:
        oldest = now - self._settings.keep_rooms_seconds
        while self._closed and self._records[key := next(iter(self._closed))].used_at <= oldest:
            self._forget(key)

    def _trim(self, now: float) -> None:
        """The address with the most closed rooms loses its oldest, so none can crowd the others out."""
        self._forget_expired(now)
        surplus = min(len(self._records) - self._settings.limits.stored_rooms, len(self._closed))
        if surplus <= 0:
            return
        held: dict[str | None, deque[str]] = {}
        for key in self._closed:
            held.setdefault(self._records[key].opener, deque()).append(key)
        for _ in range(surplus):
            self._forget(max(held.values(), key=len).popleft())

    def _forget(self, key: str) -> None:
        del self._closed[key]
        self._interrupted.discard(key)
        self._events.append(RoomForgotten(self._records.pop(key).name))
