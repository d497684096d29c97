"""One direction of a link. It does no I/O and reads no clock: told of a datagram, it foretells its fate.

duplicate -> loss -> mtu -> outage -> queue (rate or trace, limit) -> corrupt -> delay (unless reordered)
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import repeat
from random import Random
from typing import Literal, NamedTuple

from netsim.link.bottleneck import Bottleneck, RateBottleneck, TraceBottleneck
from netsim.link.spec import LinkSpec

Cause = Literal["loss", "mtu", "outage", "queue"]
CAUSES: tuple[Cause, ...] = ("loss", "mtu", "outage", "queue")
DEFAULT_SEED = 1


class Fate(NamedTuple):
    """`data` arrives at `time`, unless `drop` says why it was dropped at `time`."""

    time: float
    data: bytes
    drop: Cause | None = None


@dataclass(slots=True)
class Counters:
    """sent + duplicated == delivered + all that were dropped. A datagram counts as soon as it is sent."""

    sent: int = 0
    sent_bytes: int = 0
    delivered: int = 0
    delivered_bytes: int = 0
    duplicated: int = 0
    corrupted: int = 0
    reordered: int = 0
    dropped: dict[Cause, int] = field(default_factory=lambda: dict.fromkeys(CAUSES, 0))

    @property
    def measured_loss(self) -> float:
        """The share that the `loss` word dropped, to set against LinkSpec.configured_loss."""
        return self.dropped["loss"] / (self.sent + self.duplicated) if self.sent else 0.0


class Link:
    """The same spec, seed, stream and traffic give the same fates, in any process.

    `stream` tells apart links that share a seed, as in "player 3 up". A `seed` word in the spec wins over
    `seed`. Outages and traces count from `start`. Links that are given the same `counters` add to them.
    """

    def __init__(
        self,
        spec: LinkSpec,
        seed: int = DEFAULT_SEED,
        stream: str = "",
        *,
        start: float = 0.0,
        counters: Counters | None = None,
    ) -> None:
        self.spec = spec
        self.counters = counters or Counters()
        self._start = start
        name = f"{seed if spec.seed is None else spec.seed}/{stream}"
        self._duplicates = _chances(spec.duplicate, f"{name}/duplicate")
        self._luck = _luck(spec, name)
        self._luck_of_copies = _luck(spec, f"{name}/copy") if spec.duplicate else self._luck
        self._latest_arrival = -math.inf
        self._bottleneck: Bottleneck | None = None
        if spec.rate:
            self._bottleneck = RateBottleneck(spec.limit, spec.rate, spec.overhead)
        elif spec.trace:
            self._bottleneck = TraceBottleneck(spec.limit, spec.trace, start)

    def send(self, data: bytes, now: float) -> list[Fate]:
        """One fate, or two if the datagram is duplicated. `now` must never decrease."""
        counters = self.counters
        counters.sent += 1
        counters.sent_bytes += len(data)
        fates = [self._carry(data, now, next(self._luck))]
        if next(self._duplicates):
            counters.duplicated += 1
            fates.append(self._carry(data, now, next(self._luck_of_copies)))
        return fates

    def _carry(self, data: bytes, now: float, luck: "_Luck") -> Fate:
        lost, delay, reordered, flaw = luck
        spec, counters = self.spec, self.counters
        if lost:
            return self._drop(data, now, "loss")
        if spec.mtu and len(data) > spec.mtu:
            return self._drop(data, now, "mtu")
        for outage in spec.outages:
            if outage.covers(now - self._start):
                return self._drop(data, now, "outage")

        departure = self._bottleneck.enqueue(len(data), now) if self._bottleneck else now
        if departure is None:
            return self._drop(data, now, "queue")
        if reordered:
            counters.reordered += 1
            arrival = departure
        elif self._bottleneck:
            # As in netem, jitter does not reorder what a rate has put in line.
            arrival = self._latest_arrival = max(self._latest_arrival, departure + delay)
        else:
            arrival = departure + delay

        if flaw is not None and data:
            counters.corrupted += 1
            data = _flip_bit(data, int(flaw * 8 * len(data)))
        counters.delivered += 1
        counters.delivered_bytes += len(data)
        return Fate(arrival, data)

    def _drop(self, data: bytes, now: float, cause: Cause) -> Fate:
        self.counters.dropped[cause] += 1
        return Fate(now, data, cause)


# Whether it is lost; its delay; whether it skips that delay; how far along it a bit flips, if one does.
_Luck = tuple[bool, float, bool, float | None]


def _luck(spec: LinkSpec, name: str) -> Iterator[_Luck]:
    """Each impairment has its own generator, and draws for every datagram, even one that another drops.

    So adding an impairment never changes what the others choose for the nth datagram.
    """
    return zip(
        spec.loss.decisions(Random(f"{name}/loss").random) if spec.loss else repeat(False),
        _delays(spec, Random(f"{name}/delay")) if spec.jitter else repeat(spec.delay),
        _reorderings(spec, f"{name}/reorder") if spec.reorder else repeat(False),
        _flaws(spec, Random(f"{name}/corrupt")) if spec.corrupt else repeat(None),
        strict=False,
    )


def _chances(chance: float, name: str) -> Iterator[bool]:
    if not chance:
        return repeat(False)
    return (luck < chance for luck in iter(Random(name).random, None))


def _delays(spec: LinkSpec, generator: Random) -> Iterator[float]:
    normal = spec.distribution == "normal"
    while True:
        swing = generator.gauss() if normal else 2 * generator.random() - 1
        yield max(0.0, spec.delay + swing * spec.jitter)


def _reorderings(spec: LinkSpec, name: str) -> Iterator[bool]:
    in_order = 0
    for lucky in _chances(spec.reorder, name):
        chosen = lucky and in_order >= spec.gap - 1
        in_order = 0 if chosen else in_order + 1
        yield chosen


def _flaws(spec: LinkSpec, generator: Random) -> Iterator[float | None]:
    while True:
        luck, place = generator.random(), generator.random()
        yield place if luck < spec.corrupt else None


def _flip_bit(data: bytes, bit: int) -> bytes:
    damaged = bytearray(data)
    damaged[bit // 8] ^= 1 << bit % 8
    return bytes(damaged)
