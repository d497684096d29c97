"""Link text, in tc-netem's words, to a LinkSpec. docs/links.md has the grammar."""

import difflib
import shlex
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from netsim.link.capacity_trace import read_trace
from netsim.link.loss import FourStateLoss, GilbertElliottLoss, RandomLoss
from netsim.link.presets import PRESETS
from netsim.link.spec import Direction, LinkSpec, Outage, RateStep, TwoWaySpec
from netsim.link.units import LinkError, parse_count, parse_percent, parse_rate, parse_time

__all__ = ["LinkError", "parse_link", "parse_two_way"]

_Fields = dict[str, Any]
_NETEM_ONLY = ("slot", "ecn")


def parse_link(text: str, direction: Direction = "down") -> LinkSpec:
    """Read netem's words, or a preset's name and any words that amend it.

    Only presets differ by direction. Raises LinkError.
    """
    words = _Words(text)
    spec = LinkSpec()
    if name := words.accept(*PRESETS):
        spec = parse_link(getattr(PRESETS[name], direction))
    seen: set[str] = set()
    while words:
        word = words.take("a word")
        if (keyword := word.lower()) not in _CLAUSES:
            raise LinkError(_explain_unknown(word))
        if keyword in seen and keyword not in ("outage", "step"):
            raise LinkError(f"{word!r} is given twice; keep one")
        seen.add(keyword)
        try:
            spec = replace(spec, **_CLAUSES[keyword](words, spec))
        except LinkError as error:
            raise LinkError(f"{keyword}: {error}") from None
    _check_combination(spec, seen)
    return spec


def parse_two_way(link: str = "", *, up: str | None = None, down: str | None = None) -> TwoWaySpec:
    """`link` applies to each direction that has no text of its own."""
    return TwoWaySpec(
        parse_link(link if up is None else up, "up"), parse_link(link if down is None else down, "down")
    )


class _Words:
    def __init__(self, text: str) -> None:
        try:
            self._left = deque(shlex.split(text))
        except ValueError as error:
            raise LinkError(f"{text!r}: {str(error).lower()}") from None

    def __bool__(self) -> bool:
        return bool(self._left)

    def take(self, expected: str) -> str:
        if not self._left:
            raise LinkError(f"{expected} must follow")
        return self._left.popleft()

    def accept(self, *keywords: str) -> str | None:
        return self._left.popleft().lower() if self._left and self._left[0].lower() in keywords else None

    def at_number(self) -> bool:
        return bool(self._left) and self._left[0].startswith(tuple("0123456789.-+"))

    def time(self) -> float:
        return parse_time(self.take("a time, such as 50ms,"))

    def count(self, least: int) -> int:
        return parse_count(self.take("a whole number"), least)

    def percent(self, default: float | None = None) -> float:
        if default is None or self.at_number():
            return parse_percent(self.take("a percentage, such as 10%,"))
        return default

    def refuse_correlation(self) -> None:
        if self.at_number() and parse_percent(word := self.take("a correlation")):
            raise LinkError(
                f"{word!r} is a correlation, which in netem distorts the figure before it; "
                "leave it out, or for bursts of loss type 'loss gemodel 5% 25%'"
            )

    def uncorrelated_percent(self) -> float:
        chance = self.percent()
        self.refuse_correlation()
        return chance


def _delay(words: _Words, _: LinkSpec) -> _Fields:
    fields = {"delay": words.time(), "jitter": words.time() if words.at_number() else 0.0}
    words.refuse_correlation()
    return fields


def _distribution(words: _Words, _: LinkSpec) -> _Fields:
    if (word := words.take("uniform or normal")).lower() not in ("uniform", "normal"):
        raise LinkError(f"{word!r} is not supported; type uniform or normal")
    return {"distribution": word.lower()}


def _loss(words: _Words, _: LinkSpec) -> _Fields:
    model = words.accept("random", "gemodel", "state")
    if model == "gemodel":
        p = words.percent()
        return {"loss": GilbertElliottLoss(p, words.percent(1 - p), words.percent(1.0), words.percent(0.0))}
    if model == "state":
        p13 = words.percent()
        chain = FourStateLoss(p13, *(words.percent(default) for default in (1 - p13, 0.0, 1.0, 0.0)))
        for names, total in ("p13 and p14", p13 + chain.p14), ("p31 and p32", chain.p31 + chain.p32):
            if round(total, 12) > 1:
                raise LinkError(f"in 'state', {names} leave the same state, so must add up to 100% or less")
        return {"loss": chain}
    return {"loss": RandomLoss(words.uncorrelated_percent())}


def _rate(words: _Words, _: LinkSpec) -> _Fields:
    rate = parse_rate(words.take("a rate, such as 800kbit,"))
    overhead = words.count(least=-65535) if words.at_number() else 0
    if words.at_number():
        raise LinkError(
            f"{words.take('a cell size')!r} is netem's cell size, which netsim lacks; leave it out"
        )
    return {"rate": rate, "overhead": overhead}


def _outage(words: _Words, spec: LinkSpec) -> _Fields:
    outage = Outage(words.time(), words.time(), words.time() if words.accept("every") else None)
    if outage.every is not None and outage.every <= outage.length:
        raise LinkError("the time after 'every' runs from start to start, so must exceed the outage's length")
    return {"outages": (*spec.outages, outage)}


def _step(words: _Words, spec: LinkSpec) -> _Fields:
    step = RateStep(words.time(), parse_rate(words.take("a rate, such as 30kbit,")))
    if spec.steps and step.time <= spec.steps[-1].time:
        raise LinkError(f"'{step}' is not later than '{spec.steps[-1]}'; give the steps in order of time")
    return {"steps": (*spec.steps, step)}


_CLAUSES: dict[str, Callable[[_Words, LinkSpec], _Fields]] = {
    "delay": _delay,
    "distribution": _distribution,
    "loss": _loss,
    "duplicate": lambda words, _: {"duplicate": words.uncorrelated_percent()},
    "corrupt": lambda words, _: {"corrupt": words.uncorrelated_percent()},
    "reorder": lambda words, _: {"reorder": words.uncorrelated_percent()},
    "gap": lambda words, _: {"gap": words.count(least=1)},
    "rate": _rate,
    "step": _step,
    "limit": lambda words, _: {"limit": words.count(least=1)},
    "seed": lambda words, _: {"seed": words.count(least=0)},
    "mtu": lambda words, _: {"mtu": words.count(least=1)},
    "outage": _outage,
    "trace": lambda words, _: {"trace": read_trace(words.take("a file name"))},
}


def _check_combination(spec: LinkSpec, seen: set[str]) -> None:
    if spec.reorder and not (spec.delay or spec.jitter):
        raise LinkError("'reorder' lets a datagram skip the delay, so it needs one; add 'delay 10ms'")
    if "gap" in seen and not spec.reorder:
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
    if lowered in _NETEM_ONLY:
        return f"{word!r} is a netem word that netsim does not support; leave it out"
    if lowered in PRESETS:
        return f"{word!r} is a preset; put one preset first, and the words that amend it after"
    if _is_unit(lowered):
        return f"{word!r} is a unit; type it straight after its number, with no space"
    if guesses := difflib.get_close_matches(lowered, [*_CLAUSES, *PRESETS], n=1):
        return f"{word!r} is not a link word or a preset; did you mean {guesses[0]!r}?"
    return f"{word!r} is not a link word ({', '.join(_CLAUSES)}) or a preset (see `netsim presets`)"


def _is_unit(word: str) -> bool:
    return word == "%" or (word.endswith(("bit", "bps")) and word.isalpha())
