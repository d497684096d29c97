"""One direction of a link. Given a datagram and the time, it returns when that arrives, or why it does not.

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
        """The share that the `loss` word dropped, to compare with LinkSpec.configured_loss."""
        return self.dropped["loss"] / (self.sent + self.duplicated) if self.sent else 0.0


class Link:
    """The same spec, seed, stream and traffic give the same fates, in any process.

    `stream` tells apart links that share a seed, as in "player 3 up". A `seed` word in the spec wins over
    `seed`. Outages, steps and traces count from `start`. Links that share `counters` add to them.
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
        self._impairments = _impairments(spec, name)
        self._impairments_of_copies = (
            _impairments(spec, f"{name}/copy") if spec.duplicate else self._impairments
        )
        self._latest_arrival = -math.inf
        self._bottleneck: Bottleneck | None = None
        if spec.rate:
            self._bottleneck = RateBottleneck(spec.limit, spec.rate, spec.steps, spec.overhead, start)
        elif spec.trace:
            self._bottleneck = TraceBottleneck(spec.limit, spec.trace, start)

    @property
    def queue_empty_at(self) -> float:
        """When everything sent so far will have left the queue. It is in the past if the queue is empty."""
        return self._bottleneck.empty_at if self._bottleneck else -math.inf

    def send(self, data: bytes, now: float) -> list[Fate]:
        """One fate, or two if the datagram is duplicated. `now` must never decrease."""
        counters = self.counters
        counters.sent += 1
        counters.sent_bytes += len(data)
        fates = [self._transmit(data, now, next(self._impairments))]
        if next(self._duplicates):
            counters.duplicated += 1
            fates.append(self._transmit(data, now, next(self._impairments_of_copies)))
        return fates

    def _transmit(self, data: bytes, now: float, impairments: "_Impairments") -> Fate:
        lost, delay, reordered, flip_at = impairments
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
            # As in netem, jitter does not reorder datagrams that have passed through a queue.
            arrival = self._latest_arrival = max(self._latest_arrival, departure + delay)
        else:
            arrival = departure + delay

        if flip_at is not None and data:
            counters.corrupted += 1
            data = _flip_bit(data, int(flip_at * 8 * len(data)))
        counters.delivered += 1
        counters.delivered_bytes += len(data)
        return Fate(arrival, data)

    def _drop(self, data: bytes, now: float, cause: Cause) -> Fate:
        self.counters.dropped[cause] += 1
        return Fate(now, data, cause)


# The random choices for one datagram: whether it is lost, its delay, whether it skips that delay, and
# the position (from 0 to 1) of the bit to flip, if any.
_Impairments = tuple[bool, float, bool, float | None]


def _impairments(spec: LinkSpec, name: str) -> Iterator[_Impairments]:
    """Each impairment has its own generator, and draws for every datagram, even one that another drops.

    So adding an impairment never changes what the others choose for the nth datagram.
    """
    return zip(
        spec.loss.decisions(Random(f"{name}/loss").random) if spec.loss else repeat(False),
        _delays(spec, Random(f"{name}/delay")) if spec.jitter else repeat(spec.delay),
        _reorderings(spec, f"{name}/reorder") if spec.reorder else repeat(False),
        _corruptions(spec, Random(f"{name}/corrupt")) if spec.corrupt else repeat(None),
        strict=False,
    )


def _chances(chance: float, name: str) -> Iterator[bool]:
    if not chance:
        return repeat(False)
    return (sample < chance for sample in iter(Random(name).random, None))


def _delays(spec: LinkSpec, generator: Random) -> Iterator[float]:
    normal = spec.distribution == "normal"
    while True:
        deviation = generator.gauss() if normal else 2 * generator.random() - 1
        yield max(0.0, spec.delay + deviation * spec.jitter)


def _reorderings(spec: LinkSpec, name: str) -> Iterator[bool]:
    in_order = 0
    for drawn in _chances(spec.reorder, name):
        chosen = drawn and in_order >= spec.gap - 1
        in_order = 0 if chosen else in_order + 1
        yield chosen


def _corruptions(spec: LinkSpec, generator: Random) -> Iterator[float | None]:
    while True:
        sample, position = generator.random(), generator.random()
        yield position if sample < spec.corrupt else None


def _flip_bit(data: bytes, bit: int) -> bytes:
    damaged = bytearray(data)
    damaged[bit // 8] ^= 1 << bit % 8
    return bytes(damaged)
