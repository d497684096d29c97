"""A room's standings: each player's running total."""

from collections.abc import Iterator, Mapping
from hashlib import blake2s
from typing import NamedTuple

from udpgame.games import Result
from udpgame.protocol.messages import Row, add_scores

TALLY_KEPT = 256


class Total(NamedTuple):
    score: float = 0
    rounds: int = 0
    challenges: frozenset[str] = frozenset()


Totals = Mapping[tuple[str, str], Total]
"""By a player's name and `fingerprint`."""


def fingerprint(identity: str) -> str:
    """What is kept of a client's secret identity: enough to recognise it, and not to present it.

    All clients that send no identity have the same fingerprint, so only their names tell them apart.
    """
    return identity and blake2s(identity.encode(errors="replace"), digest_size=16).hexdigest()


class Tally:
    def __init__(self, totals: Totals | None = None) -> None:
        self.totals = dict(totals or {})

    def add(self, name: str, result: Result, fingerprint: str = "") -> None:
        """Each player earns a challenge's credit only once."""
        totals, player = self.totals, (name, fingerprint)
        score, rounds, challenges = totals.get(player, Total())
        if result.challenge in challenges:
            return
        if result.challenge:
            challenges |= {result.challenge}
        totals.pop(player, None)
        if len(totals) >= TALLY_KEPT:
            # The lowest goes, and not the oldest: anyone can come and go under that many names.
            del totals[min(totals, key=lambda player: totals[player][:2])]
        totals[player] = Total(add_scores(score, result.score), rounds + 1, challenges)

    def rows(self) -> Iterator[Row]:
        ranking = sorted(self.totals.items(), key=lambda item: -item[1].score)
        return ({"name": name, "score": total.score, "rounds": total.rounds} for (name, _), total in ranking)
