"""The ids and names of the players who are, or lately were, in a game."""

from collections import deque
from collections.abc import Mapping

DEPARTED_KEPT = 256
"""A client may ask who fired a shot after that player has gone."""


class Roster:
    def __init__(self) -> None:
        self.next_id = 1
        self._names: dict[int, str] = {}
        self._departed: deque[int] = deque()
        self._frozen: Mapping[int, str] | None = None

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
