"""The random choices that a link makes for each datagram.

Each impairment has its own generator, and draws for every datagram, even one that another drops. So adding
an impairment never changes what the others choose for the nth datagram.
"""

from collections.abc import Iterator
from itertools import repeat
from random import Random

from netsim.link.distributions import correlated, delays
from netsim.link.spec import LinkSpec

Impairments = tuple[bool, float, bool, float | None]
"""Whether it is lost, its delay, whether it is reordered, and which bit to flip (from 0 to 1), if any."""


def impairments(spec: LinkSpec, name: str) -> Iterator[Impairments]:
    return zip(
        spec.loss.decisions(Random(f"{name}/loss").random) if spec.loss else repeat(False),
        _delays(spec, Random(f"{name}/delay")) if spec.jitter else repeat(spec.delay),
        _reorderings(spec, Random(f"{name}/reorder")) if spec.reorder else repeat(False),
        _corruptions(spec, Random(f"{name}/corrupt")) if spec.corrupt else repeat(None),
        strict=False,
    )


def duplications(spec: LinkSpec, name: str) -> Iterator[bool]:
    draw = correlated(Random(f"{name}/duplicate").random, spec.duplicate_correlation)
    while True:
        yield draw() < spec.duplicate


def _delays(spec: LinkSpec, generator: Random) -> Iterator[float]:
    return delays(spec.delay, spec.jitter, spec.distribution, spec.delay_correlation, generator)


def _reorderings(spec: LinkSpec, generator: Random) -> Iterator[bool]:
    draw = correlated(generator.random, spec.reorder_correlation)
    while True:
        for _ in range(spec.gap - 1):
            generator.random()
            yield False
        while draw() >= spec.reorder:
            yield False
        yield True


def _corruptions(spec: LinkSpec, generator: Random) -> Iterator[float | None]:
    draw = correlated(generator.random, spec.corrupt_correlation)
    while True:
        sample, position = draw(), generator.random()
        yield position if sample < spec.corrupt else None
