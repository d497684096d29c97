"""Each player's label and live standing: the tally, plus the points of the life in progress."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import count

from udpgame.games import Result
from udpgame.protocol.handshake import Request
from udpgame.protocol.labels import BOT_MARK, Labels, person_label
from udpgame.protocol.messages import add_scores
from udpgame.server.tally import Key, Tally, Total, fingerprint
from udpgame.simulation.bots import NAMES


@dataclass(slots=True)
class _Member:
    key: Key
    discount: float = 0
    """Points of the life in progress that were earned before the standings were reset."""


def key_of(request: Request) -> Key:
    return request.name, fingerprint(request.identity or request.token)


class Standings:
    """In a named room, a label belongs to its player for as long as they have a standing."""

    def __init__(self, tally: Tally, named: bool) -> None:
        self.tally = tally
        self._named = named
        self._members: dict[int, _Member] = {}

    def free_key(self, key: Key) -> Key:
        """Two connections at once are two players, even with one name and one identity."""
        name, identity = key
        keys = ((name, f"{identity}/{number}") if number > 1 else key for number in count(1))
        return next(each for each in keys if each not in self.tally.present)

    def label_for(self, key: Key, spectators: Iterable[str]) -> str:
        """`spectators` are the labels of other people who are watching."""
        totals = self.tally.totals
        others = (each for each in (totals if self._named else self.tally.present) if each != key)
        # A person is not shown under a bot's name, even without its mark.
        labels = Labels([*NAMES, *spectators, *(totals[each].label for each in others)])
        kept = totals[key].label if self._named and key in totals else ""
        return kept or labels.take(person_label(key[0]))

    def add(self, player: int, key: Key, label: str) -> None:
        self._members[player] = _Member(key)
        self.tally.enter(key, label, player)

    def remove(self, player: int, expected_back: bool = False) -> None:
        self.tally.leave(self._members.pop(player).key, keep_label=expected_back and self._named)

    def set_bots(self, labels: dict[int, str]) -> None:
        """In a match the server's bots have standings too. They get new ids for each round."""
        for player in [id for id, member in self._members.items() if member.key[1] == BOT_MARK]:
            self.remove(player)
        for player, label in labels.items():
            self.add(player, (label, BOT_MARK), label)

    def add_result(self, result: Result) -> bool:
        """Returns whether that player has a standing."""
        if not (member := self._members.get(result.player)):
            return False
        name, identity = member.key
        if result.challenge:  # A team of clients with one name earns it once, as the first of them.
            first = identity.partition("/")[0]
            self.tally.add(name, result, first if (name, first) in self.tally.totals else identity)
        else:
            self.tally.add(name, replace(result, score=add_scores(result.score, -member.discount)), identity)
            member.discount = 0
        return True

    def add_win(self, player: int) -> None:
        key, totals = self._members[player].key, self.tally.totals
        totals[key] = totals[key]._replace(wins=totals[key].wins + 1)

    @property
    def most_wins(self) -> int:
        return max((total.wins for total in self.tally.totals.values()), default=0)

    def clear_wins(self) -> None:
        self.tally.totals = {key: total._replace(wins=0) for key, total in self.tally.totals.items()}

    def reset(self, pending_score: Callable[[int], float]) -> None:
        self.tally.totals = {key: Total(label=self.tally.totals[key].label) for key in self.tally.present}
        for player, member in self._members.items():
            member.discount = pending_score(player)

    def clear_discounts(self) -> None:
        """Call this when new rules take over, since every life then starts again."""
        for member in self._members.values():
            member.discount = 0

    def live(self, pending_score: Callable[[int], float]) -> Tally:
        """A copy of the tally, with the points that no result holds yet."""
        live = Tally(self.tally.totals)
        live.present = self.tally.present
        for player, member in self._members.items():
            if points := add_scores(pending_score(player), -member.discount):
                total = live.totals[member.key]
                live.totals[member.key] = total._replace(score=add_scores(total.score, points))
        return live
