"""Keeps Agones's record of this server up to date, and decides when an allocated server has emptied."""

from collections.abc import Set
from typing import NamedTuple

from udpgame.daemon.agones.sidecar import Counter, GameServer, Sidecar

PLAYERS, ROOMS = "players", "rooms"
"""The names of the two counters. The second is also the list's name."""
WITHDRAW_SECONDS = 3.0
"""An idle server reports itself full for this long before it stops. An allocation that was made just before
Agones learned of that is then still noticed: the sidecar passes changes on about once a second."""


class Occupancy(NamedTuple):
    """The server at one instant."""

    connections: int = 0
    joins: int = 0
    """In all, so that a visit between two updates is noticed."""
    players: int = 0
    public_rooms: int = 0
    named_rooms: frozenset[str] = frozenset()
    """Case-folded, as the server compares them."""
    busy: bool = False
    draining: bool = False


class Lifecycle:
    """Each update reads Agones's record and corrects it, so the next one makes up for any that fails."""

    def __init__(self, sidecar: Sidecar, idle_seconds: float) -> None:
        self.state = ""
        """Agones's name for it, such as Ready or Allocated."""
        self._sidecar = sidecar
        self._idle_seconds = idle_seconds
        self._said_ready = False
        self._activity: object = None
        self._active_at = 0.0
        self._capacities: dict[str, int] = {}
        """As first seen, which is what the Fleet gave."""
        self._opened: Set[str] = frozenset()
        self._reserved_at: dict[str, float] = {}
        """Names that an allocation has put in the list, for rooms that nobody has opened yet."""

    def update(self, occupancy: Occupancy, now: float) -> bool:
        """Returns whether it is time to shut down. Raises SidecarError."""
        record = self._sidecar.game_server()
        self.state = record.state
        # Ready would undo an allocation, which may have come after an earlier call whose answer was lost.
        if not self._said_ready and record.state not in ("Allocated", "Reserved"):
            self._sidecar.ready()
        self._said_ready = True

        idle = self._seconds_idle(record, occupancy, now)
        if idle >= self._idle_seconds + WITHDRAW_SECONDS:
            return True
        closing = occupancy.draining or idle >= self._idle_seconds
        names = frozenset() if closing else occupancy.named_rooms
        if ROOMS in record.lists:
            self._update_list(names, closing, now)
        rooms = occupancy.public_rooms + len(occupancy.named_rooms) + len(self._reserved_at)
        for name, used in ((PLAYERS, occupancy.players), (ROOMS, rooms)):
            if name in record.counters:
                self._update_counter(name, record.counters[name], used, closing or occupancy.busy)
        return False

    def _seconds_idle(self, record: GameServer, occupancy: Occupancy, now: float) -> float:
        activity = record.state, record.last_allocated, occupancy.joins, occupancy.connections
        if record.state != "Allocated" or occupancy.connections or activity != self._activity:
            self._activity, self._active_at = activity, now
        return now - self._active_at

    def _update_counter(self, name: str, recorded: Counter, used: int, full: bool) -> None:
        """Agones rejects a count above the capacity, and allocates by the difference between the two."""
        capacity = self._capacities.setdefault(name, recorded.capacity)
        if (wanted := Counter(used, used if full else max(used, capacity))) != recorded:
            self._sidecar.set_counter(name, wanted)

    def _update_list(self, names: Set[str], closing: bool, now: float) -> None:
        """One name at a time: replacing the list would lose a name that an allocation has just added."""
        listed, capacity = self._sidecar.get_list(ROOMS)
        first_seen = {name: self._reserved_at.get(name, now) for name in listed - names - self._opened}
        self._reserved_at = {
            name: at for name, at in first_seen.items() if not closing and now < at + self._idle_seconds
        }
        stale = listed - names - self._reserved_at.keys()
        self._opened = {*names, *stale}  # So that a name whose removal fails does not pass for reserved.
        for name in stale:
            self._sidecar.remove_from_list(ROOMS, name)
        self._opened = names
        for name in sorted(names - listed)[: max(0, capacity - len(listed - stale))]:
            self._sidecar.add_to_list(ROOMS, name)
