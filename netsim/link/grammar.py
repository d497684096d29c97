"""Link text, in tc-netem's words, to a LinkSpec. docs/link-text.md has the grammar."""

import difflib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from netsim.link.capacity_trace import read_trace
from netsim.link.distributions import DISTRIBUTIONS
from netsim.link.loss import FourStateLoss, GilbertElliottLoss, RandomLoss
from netsim.link.presets import PRESETS
from netsim.link.spec import (
    DIRECTIONS,
    HEADER_BYTES,
    Change,
    Direction,
    LinksByDirection,
    LinkSpec,
    Outage,
    RateStep,
    Slot,
    TwoWaySpec,
)
from netsim.link.units import LinkError, format_time, is_unit, parse_rate, parse_size
from netsim.link.words import Words

__all__ = ["LinkError", "parse_changes", "parse_link", "parse_two_way"]

_Fields = dict[str, Any]
_TC_KEYWORDS = (
    "limit",
    "latency",
    "delay",
    "loss",
    "drop",
    "seed",
    "ecn",
    "reorder",
    "corrupt",
    "gap",
    "duplicate",
    "distribution",
    "rate",
    "slot",
)
"""tc reads an abbreviation as the first of these that starts with it."""
_SYNONYMS = {"latency": "delay", "drop": "loss"}
_MAX_OVERHEAD = 65_535


def parse_link(text: str, direction: Direction = "down") -> LinkSpec:
    """Read netem's words, or a preset's name and any words that amend it.

    Only presets differ by direction. Raises LinkError.
    """
    if not isinstance(text, str):
        raise TypeError(f"a link is text, such as 'delay 50ms', not a {type(text).__name__}")
    words = Words(text)
    spec = _read_link(words, direction)
    changes: list[Change] = []
    while words.accept("at"):
        time = words.time()
        if time <= (previous := changes[-1].time if changes else 0):
            raise LinkError(f"'at {format_time(time)}' is not later than {format_time(previous)}")
        if words.at_end():
            raise LinkError("at: a link must follow the time; for one that does nothing, type 'clean'")
        changes.append(Change(time, _read_link(words, direction)))
    return replace(spec, changes=tuple(changes))


def parse_two_way(link: str = "", *, up: str | None = None, down: str | None = None) -> TwoWaySpec:
    """`link` applies to each direction that has no text of its own."""
    return TwoWaySpec(
        parse_link(link if up is None else up, "up"), parse_link(link if down is None else down, "down")
    )


def parse_changes(link: str | None, up: str | None, down: str | None) -> LinksByDirection:
    """`link` applies to each direction that has no text of its own. A direction with neither is left out."""
    texts: dict[Direction, str | None] = {
        "up": link if up is None else up,
        "down": link if down is None else down,
    }
    return {direction: parse_link(text, direction) for direction, text in texts.items() if text is not None}


def _read_link(words: Words, direction: Direction) -> LinkSpec:
    """Up to the end of the text, or the next `at`."""
    words.skip_tc_command()
    spec = LinkSpec()
    if name := words.accept(*PRESETS):
        spec = parse_link(getattr(PRESETS[name], direction))
    seen: set[str] = set()
    while not words.at_end() and (words.peek() or "").lower() != "at":
        word = words.take("a word")
        keyword = _keyword(word)
        if keyword in seen and (keyword in ("mtu", "trace") or (keyword == "loss" and spec.configured_loss)):
            raise LinkError(f"{word!r} is given twice; keep one")
        if keyword == "delay" and keyword not in seen:
            spec = replace(spec, jitter=0.0)  # A preset's jitter goes with its delay.
        seen.add(keyword)
        try:
            spec = replace(spec, **_CLAUSES[keyword](words, spec))
        except LinkError as error:
            raise LinkError(f"{keyword}: {error}") from None
    _check_combination(spec, seen)
    return spec


def _keyword(word: str) -> str:
    lowered = word.lower()
    if lowered and not is_unit(lowered):
        lowered = next((full for full in _TC_KEYWORDS if full.startswith(lowered)), lowered)
    if (keyword := _SYNONYMS.get(lowered, lowered)) not in _CLAUSES:
        raise LinkError(_explain_unknown(word))
    return keyword


def _delay(words: Words, spec: LinkSpec) -> _Fields:
    return {
        "delay": words.time(),
        "jitter": words.time() if words.at_number() else spec.jitter,
        "delay_correlation": words.percent(spec.delay_correlation),
    }


def _distribution(words: Words) -> str:
    names = ", ".join(DISTRIBUTIONS)
    if (word := words.take(f"one of {names}")).lower() not in DISTRIBUTIONS:
        raise LinkError(f"{word!r} is not a distribution that netsim has; type one of {names}")
    return word.lower()


def _loss(words: Words, _: LinkSpec) -> _Fields:
    model = words.accept("random", "gemodel", "state")
    if model == "gemodel":
        p = words.percent(label="p")
        r, bad, good = words.percent(1 - p, "r"), words.percent(1.0, "1-h"), words.percent(0.0, "1-k")
        return {"loss": GilbertElliottLoss(p, r, bad, good)}
    if model == "state":
        p13 = words.percent(label="p13")
        p31, p32 = words.percent(1 - p13, "p31"), words.percent(0.0, "p32")
        p23, p14 = words.percent(1.0, "p23"), words.percent(0.0, "p14")
        return {"loss": FourStateLoss(_at_most_rest(p13, p14), _at_most_rest(p31, p32), p32, p23, p14)}
    return {"loss": RandomLoss(words.percent(), words.percent(0.0))}


def _at_most_rest(chance: float, first: float) -> float:
    """Of two ways out of a state, netem tries one first, and the other gets at most what is left."""
    return 1 - first if round(chance + first, 12) > 1 else chance


def _chance(field: str) -> Callable[[Words, LinkSpec], _Fields]:
    return lambda words, _: {field: words.percent(), f"{field}_correlation": words.percent(0.0)}


def _rate(words: Words, _: LinkSpec) -> _Fields:
    fields: _Fields = {"rate": parse_rate(words.take("a rate, such as 800kbit,")) or None}
    if words.accept("headers"):
        return fields | {"overhead": HEADER_BYTES, "headers": True, "cell_size": 0, "cell_overhead": 0}
    for field, label in (
        ("overhead", "packetoverhead"),
        ("cell_size", "cellsize"),
        ("cell_overhead", "celloverhead"),
    ):
        if words.accept(label) or words.at_number():
            least = {"overhead": -_MAX_OVERHEAD, "cell_size": 0}.get(field, -fields.get("cell_size", 0))
            fields |= {field: words.count(least), "headers": False}
            if fields[field] > _MAX_OVERHEAD:
                raise LinkError(f"'{fields[field]}' is more than {_MAX_OVERHEAD:,} bytes")
    return fields


def _slot(words: Words, _: LinkSpec) -> _Fields:
    if words.accept("distribution"):
        distribution = _distribution(words)
        slot = Slot(words.time(), words.time(), distribution)
    else:
        shortest = words.time()
        longest = words.time() if words.at_number() else shortest
        if longest < shortest:
            raise LinkError("give the shortest time first, as in 'slot 1ms 10ms'")
        slot = Slot((shortest + longest) / 2, (longest - shortest) / 2, "uniform")
    if words.accept_abbreviated("packets"):
        slot = slot._replace(packets=words.count(least=0))
    if words.accept_abbreviated("bytes"):
        slot = slot._replace(bytes=parse_size(words.take("a number of bytes")))
    return {"slot": slot}


def _outage(words: Words, spec: LinkSpec) -> _Fields:
    outage = Outage(words.time(), words.time(), words.time() if words.accept("every") else None)
    if outage.every is not None and outage.every <= outage.length:
        raise LinkError("the time after 'every' runs from start to start, so must exceed the outage's length")
    return {"outages": (*spec.outages, outage)}


def _step(words: Words, spec: LinkSpec) -> _Fields:
    step = RateStep(words.time(), parse_rate(words.take("a rate, such as 30kbit,")))
    if not step.rate:
        raise LinkError("a rate of 0 would carry nothing; for a dead link use 'outage'")
    if spec.steps and step.time <= spec.steps[-1].time:
        raise LinkError(f"'{step}' is not later than '{spec.steps[-1]}'; give the steps in order of time")
    return {"steps": (*spec.steps, step)}


_CLAUSES: dict[str, Callable[[Words, LinkSpec], _Fields]] = {
    "delay": _delay,
    "distribution": lambda words, _: {"distribution": _distribution(words)},
    "loss": _loss,
    "ecn": lambda *_: {"ecn": True},
    "duplicate": _chance("duplicate"),
    "corrupt": _chance("corrupt"),
    "reorder": _chance("reorder"),
    "gap": lambda words, _: {"gap": max(1, words.count(least=0))},
    "slot": _slot,
    "rate": _rate,
    "step": _step,
    "limit": lambda words, _: {"limit": parse_size(words.take("a whole number"))},
    "seed": lambda words, _: {"seed": words.count(least=0)},
    "mtu": lambda words, _: {"mtu": words.count(least=1)},
    "outage": _outage,
    "trace": lambda words, _: {"trace": read_trace(words.take("a file name"))},
}


def _check_combination(spec: LinkSpec, seen: set[str]) -> None:
    if spec.reorder and not (spec.delay or spec.jitter):
        raise LinkError("'reorder' lets a datagram skip the delay, so it needs one; add 'delay 10ms'")
    if spec.gap > 1 and not spec.reorder:
        raise LinkError("'gap' belongs to reorder; type, for example, 'delay 10ms reorder 25% gap 5'")
    if "distribution" in seen and not spec.jitter:
        raise LinkError(
            "'distribution' shapes the jitter, so it needs some; type, for example, 'delay 50ms 10ms'"
        )
    if spec.steps and not spec.rate:
        raise LinkError("'step' changes the rate, so it needs one to start from; add 'rate 1mbit'")
    if spec.rate and spec.trace:
        raise LinkError("'rate' and 'trace' both set the link's capacity; keep one")


def _explain_unknown(word: str) -> str:
    lowered = word.lower()
    if lowered in PRESETS:
        return f"{word!r} is a preset; put one preset first, and the words that amend it after"
    if lowered in DIRECTIONS:
        return f"{word!r} is a direction; give each direction's link separately"
    if is_unit(lowered):
        return f"{word!r} is a unit; type it straight after its number, with no space"
    if guesses := difflib.get_close_matches(lowered, [*_CLAUSES, *PRESETS], n=1):
        return f"{word!r} is not a link word or a preset; did you mean {guesses[0]!r}?"
    return f"{word!r} is not a link word ({', '.join(_CLAUSES)}) or a preset (see `netsim presets`)"
