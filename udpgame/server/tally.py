"""Each player's running total in a room. standings.py adds the life in progress."""

from collections.abc import Iterator, Mapping
from hashlib import blake2s
from typing import NamedTuple

from udpgame.games import Result
from udpgame.protocol.labels import Labels, person_label
from udpgame.protocol.messages import Row, add_scores

TALLY_KEPT = 256


class Total(NamedTuple):
    score: float = 0
    rounds: int = 0
    challenges: frozenset[str] = frozenset()
    wins: int = 0
    """Rounds won in the present match."""
    label: str = ""

    @property
    def is_empty(self) -> bool:
        return not (self.score or self.rounds or self.wins)


Key = tuple[str, str]
"""Who a player is: their name and `fingerprint`."""
Totals = Mapping[Key, Total]


def fingerprint(identity: str) -> str:
    """What is kept of a client's secret identity: enough to recognise it, and not to present it."""
    return identity and blake2s(identity.encode(errors="replace"), digest_size=16).hexdigest()


class Tally:
    def __init__(self, totals: Totals | None = None) -> None:
        self.totals = dict(totals or {})
        self.present: dict[Key, int] = {}
        """The id of each player who is in the room. All of them have a total, to hold their label."""

    def enter(self, key: Key, label: str, player: int) -> None:
        self.present[key] = player
        self.totals[key] = self.totals.get(key, Total())._replace(label=label)

    def leave(self, key: Key, keep_label: bool = False) -> None:
        del self.present[key]
        if self.totals[key].is_empty and not keep_label:
            del self.totals[key]
        self._trim()

    def add(self, name: str, result: Result, fingerprint: str = "") -> None:
        """Each player earns a challenge's credit only once."""
        key = name, fingerprint
        total = self.totals.get(key, Total())
        if result.challenge in total.challenges:
            return
        challenges = total.challenges | {result.challenge} if result.challenge else total.challenges
        score = add_scores(total.score, result.score)
        self.totals.pop(key, None)  # Of equal totals, the one reached first ranks first.
        self.totals[key] = total._replace(score=score, rounds=total.rounds + 1, challenges=challenges)

    def strike(self, name: str) -> None:
        """Forget that name's totals. A player who is in the room starts again from nothing."""
        for key in [key for key in self.totals if key[0] == name]:
            label = self.totals.pop(key).label
            if key in self.present:
                self.totals[key] = Total(label=label)

    def ranked(self) -> list[tuple[Key, Total]]:
        """Best first. If two have the same label, the one who is not in the room is given a number."""
        labels, ranked = Labels(self.totals[key].label for key in self.present), []
        for key, total in self.totals.items():
            label = total.label if key in self.present else labels.take(total.label or person_label(key[0]))
            ranked.append((key, total if label == total.label else total._replace(label=label)))
        return sorted(ranked, key=lambda item: (-item[1].wins, -item[1].score))

    def rows(self) -> Iterator[Row]:
        for _, total in self.ranked():
            if not total.is_empty:
                row = {"name": total.label, "score": total.score, "rounds": total.rounds}
                yield row | {"wins": total.wins} if total.wins else row

    def _trim(self) -> None:
        """The lowest goes, and not the oldest: anyone can come and go under that many names."""
        totals = self.totals
        while len(totals) - len(self.present) > TALLY_KEPT:
            away = (key for key in totals if key not in self.present)
            del totals[min(away, key=lambda key: (totals[key].wins, totals[key].score, totals[key].rounds))]
