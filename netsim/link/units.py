"""Times, rates, percentages and counts as tc spells them, to and from seconds, bit/s and fractions."""

import re
from decimal import Decimal

_QUANTITY = re.compile(r"([0-9]{1,15}\.?[0-9]{0,20}|\.[0-9]{1,20})([a-z%]*)")
_MICROSECONDS = {"s": 10**6, "sec": 10**6, "ms": 1000, "msec": 1000, "us": 1, "usec": 1}
_BITS = {"": 1, "bit": 1, "kbit": 10**3, "mbit": 10**6, "gbit": 10**9}
_BITS |= {"bps": 8, "kbps": 8 * 10**3, "mbps": 8 * 10**6}
_MAX_SECONDS = 24 * 60 * 60


class LinkError(ValueError):
    """Link text or a trace file is wrong. The message names the word or the line at fault."""


def parse_time(word: str) -> float:
    number, unit = _split(word, "a time, such as 50ms")
    if number and not unit:
        raise LinkError(
            f"{word!r} has no unit, and versions of tc disagree on what that means; "
            f"type {word}ms, {word}us or {word}s, with no space"
        )
    if unit and unit not in _MICROSECONDS:
        raise LinkError(f"{word!r} is not a time; the units are {', '.join(_MICROSECONDS)}")
    seconds = float(number * _MICROSECONDS[unit or "s"] / 10**6)
    if seconds > _MAX_SECONDS:
        raise LinkError(f"{word!r} is too long; the most is a day, {_MAX_SECONDS}s")
    return seconds


def parse_rate(word: str) -> float:
    number, unit = _split(word, "a rate, such as 800kbit")
    if unit not in _BITS:
        raise LinkError(f"{word!r} is not a rate; use bit, kbit, mbit, gbit or, for bytes, bps, kbps, mbps")
    if not number:
        raise LinkError(f"{word!r} would carry nothing; for a dead link type 'loss 100%'")
    return float(number * _BITS[unit])


def parse_percent(word: str) -> float:
    number, unit = _split(word, "a percentage, such as 10%")
    if unit not in ("", "%") or number > 100:
        raise LinkError(f"{word!r} is not a percentage from 0% to 100%")
    return float(number / 100)


def parse_count(word: str, least: int = 0) -> int:
    if not re.fullmatch(r"-?[0-9]{1,20}", word) or int(word) < least:
        raise LinkError(f"{word!r} is not a whole number of at least {least}")
    return int(word)


def format_time(seconds: float) -> str:
    return f"{_digits(seconds)}s" if seconds >= 1 else f"{_digits(seconds * 1000)}ms"


def format_rate(bits_per_second: float) -> str:
    unit = next((unit for unit in ("gbit", "mbit", "kbit") if bits_per_second >= _BITS[unit]), "bit")
    return f"{_digits(bits_per_second / _BITS[unit])}{unit}"


def format_percent(fraction: float) -> str:
    return f"{_digits(fraction * 100)}%"


def _split(word: str, expected: str) -> tuple[Decimal, str]:
    if not (match := _QUANTITY.fullmatch(word.lower())):
        raise LinkError(f"{word!r} is not {expected}")
    return Decimal(match[1]), match[2]


def _digits(number: float) -> str:
    return f"{Decimal(f'{number:.12g}'):f}"
