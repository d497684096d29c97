"""What a link does, as plain values: times in seconds, chances as fractions, rates in bit/s."""

import math
import shlex
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from netsim.link.capacity_trace import CapacityTrace
from netsim.link.loss import Loss
from netsim.link.units import format_chance, format_percent, format_rate, format_time

Direction = Literal["up", "down"]
DIRECTIONS: tuple[Direction, ...] = ("up", "down")
DIRECTION_TITLES = {"up": "up   (client to server)", "down": "down (server to client)"}
DEFAULT_LIMIT = 1000
HEADER_BYTES = 28  # IPv4 and UDP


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


class Slot(NamedTuple):
    """The time from one slot to the next, and the most that each carries (0 for any amount)."""

    delay: float
    jitter: float
    distribution: str
    packets: int = 0
    bytes: int = 0

    def __str__(self) -> str:
        if self.distribution == "uniform" and self.jitter <= self.delay:
            times = (round(self.delay + sign * self.jitter, 9) for sign in (-1, 1))
            text = "slot " + " ".join(map(format_time, times))
        else:
            text = (
                f"slot distribution {self.distribution} {format_time(self.delay)} {format_time(self.jitter)}"
            )
        limits = {"packets": self.packets, "bytes": self.bytes}
        return text + "".join(f" {word} {most}" for word, most in limits.items() if most)


class Change(NamedTuple):
    """From `time` on, `link` replaces the whole link."""

    time: float
    link: "LinkSpec"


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
    delay_correlation: float = 0.0
    duplicate_correlation: float = 0.0
    corrupt_correlation: float = 0.0
    reorder_correlation: float = 0.0
    headers: bool = False
    """Whether `overhead` stands for the IP and UDP headers, which a whole IP packet has already."""
    cell_size: int = 0
    cell_overhead: int = 0
    slot: Slot | None = None
    ecn: bool = False
    """It has no effect, except for a note that says so."""
    changes: tuple[Change, ...] = ()
    """The schedule, in order of time."""

    @property
    def configured_loss(self) -> float:
        """The share of datagrams that the `loss` word drops in the long run."""
        return self.loss.long_run if self.loss else 0.0

    def __str__(self) -> str:
        schedule = (f"at {format_time(time)} {link}" for time, link in self.changes)
        return " ".join([" ".join(self._phrases()) or "clean", *schedule])

    def _phrases(self) -> Iterator[str]:
        if self.delay or self.jitter:
            yield f"delay {format_time(self.delay)}"
        if self.jitter:
            yield format_time(self.jitter)
            if self.delay_correlation:
                yield format_percent(self.delay_correlation)
            if self.distribution != "uniform":
                yield f"distribution {self.distribution}"
        if self.loss:
            yield str(self.loss)
        if self.ecn:
            yield "ecn"
        for word, chance, correlation in (
            ("duplicate", self.duplicate, self.duplicate_correlation),
            ("corrupt", self.corrupt, self.corrupt_correlation),
            ("reorder", self.reorder, self.reorder_correlation),
        ):
            if chance:
                yield f"{word} {format_chance(chance, correlation)}"
        if self.reorder and self.gap != 1:
            yield f"gap {self.gap}"
        if self.rate:
            yield f"rate {format_rate(self.rate)}"
            if self.cell_size:
                yield f"{self.overhead} {self.cell_size} {self.cell_overhead}"
            elif self.overhead:
                yield "headers" if self.headers else str(self.overhead)
        yield from map(str, self.steps)
        if self.trace:
            yield f"trace {shlex.quote(self.trace.path)}"
        if self.slot:
            yield str(self.slot)
        if self.limit != DEFAULT_LIMIT:
            yield f"limit {self.limit}"
        if self.mtu:
            yield f"mtu {self.mtu}"
        yield from map(str, self.outages)
        if self.seed is not None:
            yield f"seed {self.seed}"


LinksByDirection = dict[Direction, LinkSpec]
"""New links for one direction or both."""


def links_of(spec: LinkSpec) -> list[LinkSpec]:
    """The link, and each that its schedule changes it to."""
    return [spec, *(change.link for change in spec.changes)]


def periods(spec: LinkSpec) -> Iterator[tuple[float, float, LinkSpec]]:
    """When each of those links starts and ends."""
    start, link = 0.0, spec
    for change in spec.changes:
        yield start, change.time, link
        start, link = change
    yield start, math.inf, link


def link_at(spec: LinkSpec, time: float) -> LinkSpec:
    made = bisect_right(spec.changes, time, key=lambda change: change.time)
    return spec.changes[made - 1].link if made else spec


def has_queue(spec: LinkSpec) -> bool:
    return bool(spec.rate or spec.trace or spec.slot or not spec.limit)


def for_ip_packets(spec: LinkSpec) -> LinkSpec:
    """The same link for traffic whose size includes its headers, so that they are not charged twice."""
    changes = tuple(Change(time, for_ip_packets(link)) for time, link in spec.changes)
    return replace(spec, overhead=0 if spec.headers else spec.overhead, headers=False, changes=changes)


class TwoWaySpec(NamedTuple):
    """Both directions: up is from client to server."""

    up: LinkSpec
    down: LinkSpec

    def __str__(self) -> str:
        return f"{DIRECTION_TITLES['up']}: {self.up}\n{DIRECTION_TITLES['down']}: {self.down}"
