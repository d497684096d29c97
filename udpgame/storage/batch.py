"""The results and changes to rooms that are stored in one transaction."""

from collections.abc import Sequence
from typing import NamedTuple


class Entry(NamedTuple):
    game: str
    name: str
    score: float
    challenge: str
    time: str
    """ISO 8601, in UTC."""


class RoomRow(NamedTuple):
    """A row of the table `rooms`. Times are Unix time."""

    port: int
    key: str
    room: str = ""
    """JSON. If it is empty, the row is to be deleted."""
    used: float = 0
    expires: float = 0


class Batch(NamedTuple):
    """The database records each run's last batch, so a batch that is offered twice is stored once."""

    run: str
    """Identifies one server process, from its start to its end."""
    number: int
    """Counts that run's batches from 1."""
    results: Sequence[Entry] = ()
    rooms: Sequence[RoomRow] = ()
