"""A player's tells, from the tick that makes each one until the client acknowledges it."""

from collections.abc import Iterator

from udpgame.protocol.channel import MAX_BODY
from udpgame.protocol.serial import MASK, ahead_by
from udpgame.protocol.snapshots import MAX_TELL_SIZE, MAX_TELLS, NumberedTell, tell_size

MAX_UNACKNOWLEDGED = 4096
"""This bounds a connection's memory. It allows 400 tells a second through an outage of 10 s."""
SNAPSHOT_BYTES = (2100, 16_000)
"""The room for tells in a snapshot: usually, and at most. In between it is a quarter of the backlog, so that
the client catches up with a game that makes many, however long the round trip."""


class TellQueue(list[NumberedTell]):
    """The unacknowledged tells, oldest first."""

    __slots__ = ("_bytes", "made")

    def __init__(self) -> None:
        self.made = self._bytes = 0

    def add(self, text: str) -> None:
        self.made = (self.made + 1) & MASK
        whole_characters = text.encode(errors="replace")[:MAX_TELL_SIZE].decode(errors="ignore")
        self.append((self.made, whole_characters.encode()))
        self._bytes += tell_size(self[-1])

    def acknowledge(self, seen: int) -> None:
        while self and ahead_by(self[0][0], seen) <= 0:
            self._bytes -= tell_size(self.pop(0))

    def for_snapshot(self, final: bool = False) -> list[NumberedTell]:
        usual, most = SNAPSHOT_BYTES
        return next(self._batches(most if final else min(max(usual, self._bytes // 4), most)), [])

    def for_datagrams(self) -> Iterator[list[NumberedTell]]:
        return self._batches(MAX_BODY - 1)

    def _batches(self, room: int) -> Iterator[list[NumberedTell]]:
        batch: list[NumberedTell] = []
        used = 0
        for tell in self:
            if len(batch) == MAX_TELLS or used + tell_size(tell) > room:
                yield batch
                batch, used = [], 0
            batch.append(tell)
            used += tell_size(tell)
        if batch:
            yield batch
