"""netem's three loss models. Each gives its long-run loss rate, and decides which datagrams are lost."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from operator import lt

from netsim.link.distributions import Draw, correlated, real_chance
from netsim.link.units import format_chance, format_percent


@dataclass(frozen=True, slots=True)
class RandomLoss:
    """Each datagram is lost with the same probability. netem's correlation changes that probability."""

    chance: float
    correlation: float = 0.0

    @property
    def long_run(self) -> float:
        return real_chance(self.chance, self.correlation)

    def decisions(self, draw: Draw) -> Iterator[bool]:
        return map(lt, iter(correlated(draw, self.correlation), None), repeat(self.chance))

    def __str__(self) -> str:
        return f"loss {format_chance(self.chance, self.correlation)}"


@dataclass(frozen=True, slots=True)
class GilbertElliottLoss:
    """A link that is either good or bad, so that losses come in bursts."""

    to_bad: float
    to_good: float
    loss_when_bad: float
    loss_when_good: float

    @property
    def long_run(self) -> float:
        share_bad = self.to_bad / (self.to_bad + self.to_good) if self.to_bad else 0.0
        return share_bad * self.loss_when_bad + (1 - share_bad) * self.loss_when_good

    def decisions(self, draw: Draw) -> Iterator[bool]:
        bad = False
        while True:
            yield draw() < (self.loss_when_bad if bad else self.loss_when_good)
            if draw() < (self.to_good if bad else self.to_bad):
                bad = not bad

    def __str__(self) -> str:
        chances = self.to_bad, self.to_good, self.loss_when_bad, self.loss_when_good
        return "loss gemodel " + " ".join(map(format_percent, chances))


@dataclass(frozen=True, slots=True)
class FourStateLoss:
    """A Markov chain in which `pij` is the chance of going from state i to state j.

    1: delivered, between bursts    3: lost, within a burst
    2: delivered, within a burst    4: lost, alone; always followed by 1
    """

    p13: float
    p31: float
    p32: float
    p23: float
    p14: float

    @property
    def long_run(self) -> float:
        if not self.p13:
            return self.p14 / (1 + self.p14)
        # In the long run each edge is crossed as often one way as the other, which fixes these ratios.
        p23 = self.p23 if self.p32 else 1.0
        in_1, in_2, in_3 = self.p31 * p23, self.p13 * self.p32, self.p13 * p23
        in_4 = in_1 * self.p14
        return (in_3 + in_4) / (in_1 + in_2 + in_3 + in_4)

    def decisions(self, draw: Draw) -> Iterator[bool]:
        state = 1
        while True:
            sample = draw()
            if state == 1:
                state = 4 if sample < self.p14 else 3 if sample < self.p14 + self.p13 else 1
            elif state == 2:
                state = 3 if sample < self.p23 else 2
            elif state == 3:
                state = 2 if sample < self.p32 else 1 if sample < self.p32 + self.p31 else 3
            else:
                state = 1
            yield state >= 3

    def __str__(self) -> str:
        chances = self.p13, self.p31, self.p32, self.p23, self.p14
        return "loss state " + " ".join(map(format_percent, chances))


Loss = RandomLoss | GilbertElliottLoss | FourStateLoss
