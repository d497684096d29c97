"""netem's random numbers: its correlation, and its distributions of jitter."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from random import Random
from statistics import NormalDist

Draw = Callable[[], float]

_TABLE_SIZE = 4096  # entries in each of tc's tables of a distribution
_MAX_DEVIATION = 4.0  # the most that an entry can hold
_FOURIER_TERMS = 1000


def correlated(draw: Draw, correlation: float) -> Draw:
    """As in netem, each number is a weighted mean of a new one and the last.

    Such means crowd around one half, so far fewer than 10% of them are below 0.1.
    """
    if not correlation:
        return draw
    last = draw()

    def draw_correlated() -> float:
        nonlocal last
        last = correlation * last + (1 - correlation) * draw()
        return last

    return draw_correlated


@lru_cache
def real_chance(chance: float, correlation: float) -> float:
    """The share of `correlated` numbers that are below `chance` in the long run, to five decimal places.

    Such a number is a sum of independent uniform ones, so its distribution has a simple Fourier series.
    """
    if correlation in (0, 1) or chance in (0, 1):
        return chance
    share = chance
    for n in range(1, _FOURIER_TERMS):
        coefficient, angle = 1.0, math.pi * n * (1 - correlation)
        while angle > 0.1 and abs(coefficient) > 1e-12:
            coefficient *= math.sin(angle) / angle
            angle *= correlation
        coefficient *= math.exp(-(angle**2) / (6 * (1 - correlation**2)))  # all the remaining factors
        share += coefficient * math.sin(2 * math.pi * n * (chance - 0.5)) / (math.pi * n)
    return min(1.0, max(0.0, round(share, 5)))


def _normal(quantile: float) -> float:
    return NormalDist().inv_cdf(max(quantile, 0.5 / _TABLE_SIZE))


def _pareto(quantile: float) -> float:
    """Shape 3, moved and scaled as in tc's table."""
    return min(_MAX_DEVIATION, (math.pow(1 - quantile, -1 / 3) - 1.5) * 4 / 3)


DISTRIBUTIONS: dict[str, Callable[[float], float]] = {
    "uniform": lambda quantile: 2 * quantile - 1,
    "normal": _normal,
    "pareto": _pareto,
    "paretonormal": lambda quantile: (_normal(quantile) + 3 * _pareto(quantile)) / 4,
}
"""Each turns a number from 0 to 1 into a deviation from the delay, in units of the jitter."""


def delays(
    delay: float, jitter: float, distribution: str, correlation: float, generator: Random
) -> Iterator[float]:
    deviations: Iterator[float]
    if correlation and jitter:
        # netem takes the remainder of a correlated 32-bit number, which undoes most of the correlation.
        modulus = min(2 * jitter * 1e9, 2**32) if distribution == "uniform" else _TABLE_SIZE
        numbers = iter(correlated(generator.random, correlation), None)
        deviations = (DISTRIBUTIONS[distribution](number * 2**32 % modulus / modulus) for number in numbers)
    elif distribution == "normal":
        deviations = iter(generator.gauss, None)
    else:
        deviations = map(DISTRIBUTIONS[distribution], iter(generator.random, None))
    for deviation in deviations:
        seconds = delay + deviation * jitter
        yield seconds if seconds > 0 else 0.0
