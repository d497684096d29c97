"""Who plays whom, and in which seat."""

import math
import random
from typing import NamedTuple


class Heat(NamedTuple):
    """One game. A round has several if the bots do not all fit in one."""

    round: int
    number: int
    bots: tuple[int, ...]
    """The index of the bot in each seat."""
    counted: int
    """Any bots after this many only fill seats. Their score for this round comes from another heat."""


def heats_of(round: int, bots: int, seats: int, seed: int) -> list[Heat]:
    """Rounds count from 1. Every `bots` rounds form a random Latin square: each bot has each place once."""
    square, row = divmod(round - 1, bots)
    generator = random.Random(f"{seed}/seats {square}")
    order, offsets = generator.sample(range(bots), bots), generator.sample(range(bots), bots)
    places = [order[(offset + row) % bots] for offset in offsets]
    # Scores depend on the number of opponents, so all heats have the same size.
    size = math.ceil(bots / math.ceil(bots / seats))
    return [
        Heat(round, number, tuple((places * 2)[first : first + size]), min(size, bots - first))
        for number, first in enumerate(range(0, bots, size), 1)
    ]
