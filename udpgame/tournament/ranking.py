"""From each bot's scores to its rank, with a confidence interval for its mean."""

import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple

CONFIDENCE = 0.95
"""The chance that every interval holds its bot's true mean. Each one alone is more certain than this."""
DECIMALS = 4


class RankedBot(NamedTuple):
    rank: int
    bot: str
    mean: float
    low: float
    high: float
    forfeits: int


def rank(scores: Mapping[str, Sequence[float]], forfeits: Mapping[str, int]) -> list[RankedBot]:
    """Best first. A bot's rank is 1 plus the number of bots whose whole interval is above its own."""
    extremes = min(map(min, scores.values())), max(map(max, scores.values()))
    # The Bonferroni correction. Without it, two of thirty identical bots would usually seem to differ.
    error_rate = (1 - CONFIDENCE) / len(scores)
    standings = [
        RankedBot(0, bot, *_interval(own, extremes, error_rate), forfeits.get(bot, 0))
        for bot, own in scores.items()
    ]
    standings.sort(key=lambda each: (-each.mean, each.forfeits, each.bot))
    ranks = [1 + sum(other.low > each.high for other in standings) for each in standings]
    # Intervals differ in width, and a bot must not rank behind one that has a lower mean.
    return [each._replace(rank=min(ranks[index:])) for index, each in enumerate(standings)]


def _interval(
    scores: Sequence[float], extremes: tuple[float, float], error_rate: float
) -> tuple[float, float, float]:
    """The mean, and Student's t interval around it, cut to the range of all the scores.

    A few scores may all be equal by chance, which would give an interval of no width. So the standard
    deviation also counts the tournament's lowest and highest score, much as Agresti and Coull's does.
    """
    count, mean, margin = len(scores), fmean(scores), math.inf
    if count > 1:
        margin = _t_quantile(1 - error_rate / 2, count - 1) * stdev([*scores, *extremes]) / math.sqrt(count)
    low, high = max(mean - margin, extremes[0]), min(mean + margin, extremes[1])
    return round(mean, DECIMALS), round(float(low), DECIMALS), round(float(high), DECIMALS)


def _t_quantile(probability: float, degrees: int) -> float:
    """The first three terms of the Cornish-Fisher expansion around the normal distribution."""
    z = NormalDist().inv_cdf(probability)
    return z + (z**3 + z) / (4 * degrees) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * degrees**2)
