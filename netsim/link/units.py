"""Times, rates, percentages and counts as tc spells them, to and from seconds, bit/s and fractions."""

import re
from decimal import Decimal

_QUANTITY = re.compile(r"\+?((?:[0-9]{1,15}\.?[0-9]{0,20}|\.[0-9]{1,20})(?:e[-+]?0?[0-9])?)([a-z%]*)")
_NANOSECONDS = {
    prefix + unit: scale
    for prefix, scale in {"": 10**9, "m": 10**6, "u": 1000, "n": 1}.items()
    for unit in ("s", "sec", "secs")
}
_PREFIXES = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}
_PREFIXES |= {"ki": 2**10, "mi": 2**20, "gi": 2**30, "ti": 2**40}
_BITS = {"": 1} | {
    prefix + unit: scale * bits
    for prefix, scale in _PREFIXES.items()
    for unit, bits in (("bit", 1), ("bps", 8))
}
_SIZES = {"": 1, "b": 1} | {
    prefix + unit: scale // divisor
    for prefix, scale in {"k": 2**10, "m": 2**20, "g": 2**30}.items()
    for unit, divisor in (("", 1), ("b", 1), ("bit", 8))
}
_MAX_SIZE = 2**32 - 1
_MAX_RATE = 10**18
_MAX_SECONDS = 24 * 60 * 60


class LinkError(ValueError):
    """Link text, a trace or a schedule is wrong. The message names the word or the line at fault."""


def parse_time(word: str) -> float:
    number, unit = _split(word, "a time, such as 50ms")
    if number and not unit:
        raise LinkError(
            f"{word!r} has no unit, and versions of tc disagree on what that means; "
            f"type {word}ms, {word}us or {word}s, with no space"
        )
    if unit and unit not in _NANOSECONDS:
        raise LinkError(f"{word!r} is not a time; the units are s, ms, us and ns")
    seconds = float(number * _NANOSECONDS[unit or "s"] / 10**9)
    if seconds > _MAX_SECONDS:
        raise LinkError(f"{word!r} is too long; the most is a day, {_MAX_SECONDS}s")
    return seconds


def parse_rate(word: str) -> float:
    number, unit = _split(word, "a rate, such as 800kbit")
    if unit == "%":
        raise LinkError(f"{word!r} is a share of a device's speed, and there is no device; type a rate")
    if unit not in _BITS:
        raise LinkError(f"{word!r} is not a rate; use bit, kbit, mbit, gbit or, for bytes, bps, kbps, mbps")
    if number * _BITS[unit] > _MAX_RATE:
        raise LinkError(f"{word!r} is too fast; for no limit, leave the rate out")
    return float(number * _BITS[unit])


def parse_size(word: str) -> int:
    """As in tc, k is 1,024, even where the number counts packets."""
    if word.lower().startswith("0x"):
        word = str(parse_count(word))
    number, unit = _split(word, "a whole number, such as 1000 or 10k")
    if unit not in _SIZES or number * _SIZES[unit] > _MAX_SIZE:
        raise LinkError(f"{word!r} is not a whole number, such as 1000 or 10k, of at most {_MAX_SIZE:,}")
    return int(number * _SIZES[unit])


def parse_percent(word: str) -> float:
    number, unit = _split(word, "a percentage, such as 10%")
    if unit not in ("", "%") or number > 100:
        raise LinkError(f"{word!r} is not a percentage from 0% to 100%")
    return float(number / 100)


def parse_count(word: str, least: int = 0) -> int:
    if re.fullmatch(r"[-+]?([0-9]{1,20}|0x[0-9a-f]{1,16})", digits := word.lower()):
        number = int(digits, 16 if "x" in digits else 10)
        if number >= least:
            return number
    raise LinkError(f"{word!r} is not a whole number of at least {least}")


def format_time(seconds: float) -> str:
    return f"{_digits(seconds)}s" if seconds >= 1 else f"{_digits(seconds * 1000)}ms"


def format_rate(bits_per_second: float) -> str:
    unit = next((unit for unit in ("gbit", "mbit", "kbit") if bits_per_second >= _BITS[unit]), "bit")
    return f"{_digits(bits_per_second / _BITS[unit])}{unit}"


def format_percent(fraction: float) -> str:
    return f"{_digits(fraction * 100)}%"


def format_chance(chance: float, correlation: float) -> str:
    return format_percent(chance) + (f" {format_percent(correlation)}" if correlation else "")


def is_unit(word: str) -> bool:
    return word == "%" or (len(word) > 1 and word in _BITS | _NANOSECONDS)


def _split(word: str, expected: str) -> tuple[Decimal, str]:
    if not (match := _QUANTITY.fullmatch(word.lower())):
        raise LinkError(f"{word!r} is not {expected}")
    return Decimal(match[1]), match[2]


def _digits(number: float) -> str:
    return f"{Decimal(f'{number:.12g}'):f}"
