"""What a link does, as plain values: times in seconds, chances as fractions, rates in bit/s."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from netsim.link.capacity_trace import CapacityTrace
from netsim.link.loss import Loss
from netsim.link.units import format_percent, format_rate, format_time

Direction = Literal["up", "down"]
DIRECTION_TITLES = {"up": "up   (client to server)", "down": "down (server to client)"}
DEFAULT_LIMIT = 1000


@dataclass(frozen=True, slots=True)
class Outage:
    start: float
    length: float
    every: float | None = None

    def covers(self, time: float) -> bool:
        since = time - self.start
        return since >= 0 and (since % self.every if self.every else since) < self.length

    def __str__(self) -> str:
        repeat = f" every {format_time(self.every)}" if self.every else ""
        return f"outage {format_time(self.start)} {format_time(self.length)}{repeat}"


class RateStep(NamedTuple):
    """From `time` on, the link has this rate."""

    time: float
    rate: float

    def __str__(self) -> str:
        return f"step {format_time(self.time)} {format_rate(self.rate)}"


@dataclass(frozen=True, slots=True)
class LinkSpec:
    """One direction of a link. Its `str` is link text that means the same."""

    delay: float = 0.0
    jitter: float = 0.0
    distribution: str = "uniform"
    loss: Loss | None = None
    duplicate: float = 0.0
    corrupt: float = 0.0
    reorder: float = 0.0
    gap: int = 1
    rate: float | None = None
    overhead: int = 0
    trace: CapacityTrace | None = None
    limit: int = DEFAULT_LIMIT
    mtu: int | None = None
    outages: tuple[Outage, ...] = ()
    seed: int | None = None
    steps: tuple[RateStep, ...] = ()

    @property
    def configured_loss(self) -> float:
        """The share of datagrams that the `loss` word drops in the long run."""
        return self.loss.long_run if self.loss else 0.0

    def __str__(self) -> str:
        return " ".join(self._phrases()) or "clean"

    def _phrases(self) -> Iterator[str]:
        if self.delay or self.jitter:
            yield f"delay {format_time(self.delay)}"
        if self.jitter:
            yield format_time(self.jitter)
            if self.distribution != "uniform":
                yield f"distribution {self.distribution}"
        if self.loss:
            yield str(self.loss)
        for word, chance in (
            ("duplicate", self.duplicate),
            ("corrupt", self.corrupt),
            ("reorder", self.reorder),
        ):
            if chance:
                yield f"{word} {format_percent(chance)}"
        if self.reorder and self.gap != 1:
            yield f"gap {self.gap}"
        if self.rate:
            yield f"rate {format_rate(self.rate)}" + (f" {self.overhead}" if self.overhead else "")
        yield from map(str, self.steps)
        if self.trace:
            yield f"trace {shlex.quote(self.trace.path)}"
        if self.limit != DEFAULT_LIMIT:
            yield f"limit {self.limit}"
        if self.mtu:
            yield f"mtu {self.mtu}"
        yield from map(str, self.outages)
        if self.seed is not None:
            yield f"seed {self.seed}"


class TwoWaySpec(NamedTuple):
    """Both directions: up is from client to server."""

    up: LinkSpec
    down: LinkSpec

    def __str__(self) -> str:
        return f"{DIRECTION_TITLES['up']}: {self.up}\n{DIRECTION_TITLES['down']}: {self.down}"
