"""A room's running totals, by name."""

from collections.abc import Iterator
from typing import NamedTuple

from udpgame.games import Result
from udpgame.protocol.messages import Row, add_scores

TALLY_KEPT = 256


class _Total(NamedTuple):
    score: float = 0
    rounds: int = 0
    challenges: frozenset[str] = frozenset()


class Tally:
    def __init__(self) -> None:
        self._totals: dict[str, _Total] = {}

    def add(self, name: str, result: Result) -> None:
        """Each name earns a challenge's credit only once."""
        score, rounds, challenges = self._totals.get(name, _Total())
        if result.challenge in challenges:
            return
        if result.challenge:
            challenges |= {result.challenge}
        self._totals.pop(name, None)
        if len(self._totals) == TALLY_KEPT:
            # The lowest goes, and not the oldest: anyone can come and go under that many names.
            del self._totals[min(self._totals, key=lambda name: self._totals[name][:2])]
        self._totals[name] = _Total(add_scores(score, result.score), rounds + 1, challenges)

    def rows(self) -> Iterator[Row]:
        ranking = sorted(self._totals.items(), key=lambda item: -item[1].score)
        return ({"name": name, "score": total.score, "rounds": total.rounds} for name, total in ranking)
