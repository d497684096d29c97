"""Who is, or lately was, in a room: names by id, and the tally by name."""

from collections import deque
from collections.abc import Iterator, Mapping

from udpgame.protocol.messages import Row

DEPARTED_KEPT = 256
"""A client may ask who fired a shot after the shooter has gone."""
TALLY_KEPT = 256


class Roster:
    def __init__(self) -> None:
        self.next_id = 1
        self._names: dict[int, str] = {}
        self._departed: deque[int] = deque()
        self._frozen: Mapping[int, str] | None = None
        self._tally: dict[str, tuple[float, int]] = {}

    def add(self, name: str) -> None:
        self._names[self.next_id] = name
        self.next_id += 1
        self._frozen = None

    def retire(self, player: int) -> None:
        self._departed.append(player)
        if len(self._departed) > DEPARTED_KEPT:
            del self._names[self._departed.popleft()]

    def name(self, player: int) -> str:
        return self._names.get(player, "")

    @property
    def names(self) -> Mapping[int, str]:
        """A copy that never changes, and so is safe to hand to another thread."""
        if self._frozen is None:
            self._frozen = dict(self._names)
        return self._frozen

    def add_to_tally(self, name: str, score: float) -> None:
        total, rounds = self._tally.pop(name, (0, 0))
        if len(self._tally) == TALLY_KEPT:
            # The lowest, and not the oldest: anyone can come and go under that many names.
            del self._tally[min(self._tally, key=self._tally.__getitem__)]
        self._tally[name] = (total + score, rounds + 1)

    def tally(self) -> Iterator[Row]:
        ranking = sorted(self._tally.items(), key=lambda item: -item[1][0])
        return ({"name": name, "score": score, "rounds": rounds} for name, (score, rounds) in ranking)
