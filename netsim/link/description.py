"""A link as text for people: what was understood, and what it does that they may not expect."""

from collections.abc import Iterator
from dataclasses import replace

from netsim.link.distributions import real_chance
from netsim.link.loss import RandomLoss
from netsim.link.spec import (
    DEFAULT_LIMIT,
    DIRECTION_TITLES,
    LinksByDirection,
    LinkSpec,
    TwoWaySpec,
    has_queue,
    links_of,
)
from netsim.link.units import format_percent, format_time

_CHANGES_SHOWN = 4
_NOTES_SHOWN = 5


def describe(link: TwoWaySpec) -> str:
    return describe_directions({"up": link.up, "down": link.down})


def describe_directions(links: LinksByDirection) -> str:
    lines = [f"{DIRECTION_TITLES[direction]}: {brief(spec)}" for direction, spec in links.items()]
    return "\n".join([*lines, *(f"note: {note}" for note in notes(*links.values()))])


def brief(spec: LinkSpec) -> str:
    """The link's text, without most of a long schedule."""
    if (hidden := len(spec.changes) - _CHANGES_SHOWN) < 2:
        return str(spec)
    shown = replace(spec, changes=spec.changes[:_CHANGES_SHOWN])
    return f"{shown}, and {hidden:,} more changes until {format_time(spec.changes[-1].time)}"


def configured_loss(spec: LinkSpec) -> float | None:
    """None if the schedule changes it."""
    return None if len({link.configured_loss for link in links_of(spec)}) > 1 else spec.configured_loss


def notes(*specs: LinkSpec) -> list[str]:
    found = (note for spec in specs for link in links_of(spec) for note in _notes(link))
    return list(dict.fromkeys(found))[:_NOTES_SHOWN]


def _notes(spec: LinkSpec) -> Iterator[str]:
    if isinstance(spec.loss, RandomLoss) and spec.loss.correlation:
        note = _correlation_note("loss", "loses", spec.loss.chance, spec.loss.correlation)
        yield f"{note}; for bursts of loss, use 'loss gemodel'"
    for word, verb, chance, correlation in (
        ("duplicate", "duplicates", spec.duplicate, spec.duplicate_correlation),
        ("corrupt", "corrupts", spec.corrupt, spec.corrupt_correlation),
        ("reorder", "reorders", spec.reorder, spec.reorder_correlation),
    ):
        if chance and correlation:
            if word == "reorder" and spec.gap > 1:
                verb += ", outside the gap,"
            yield _correlation_note(word, verb, chance, correlation)
    if spec.jitter and 0 < spec.delay_correlation < 0.9 and spec.jitter <= 0.1:
        yield "as in netem, the correlation after the jitter has almost no effect"
    if spec.jitter and spec.slot and not (spec.rate or spec.trace):
        yield "unlike netem's, 'slot' keeps datagrams in order, so jitter adds delay and does not reorder"
    if spec.ecn:
        yield "'ecn' marks nothing: netsim drops, as netem does when a packet is not ECN-capable"
    if not spec.limit:
        yield "as in netem, 'limit 0' drops every datagram"
    elif spec.limit < DEFAULT_LIMIT and not has_queue(spec):
        yield "'limit' does nothing without 'rate': unlike netem's, it does not count delayed datagrams"


def _correlation_note(word: str, verb: str, chance: float, correlation: float) -> str:
    share = real_chance(chance, correlation)
    amount = f"{format_percent(float(f'{share:.2g}' if share < 0.1 else f'{share:.3g}'))}"
    if correlation == 1:
        amount = "all or none"
    elif chance and not share:
        amount = "under 0.001%"
    phrase = f"{word} {format_percent(chance)} {format_percent(correlation)}"
    return f"as in netem, '{phrase}' {verb} {amount} of datagrams"
