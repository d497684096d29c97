"""Typed options, which an operator sets with `--set GAME.OPTION=VALUE`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Option(Generic[T]):
    name: str
    default: T
    parse: Callable[[str], T]
    """Turns the operator's text into a value, or raises ValueError saying what it expected."""
    help: str


def whole(low: int, high: int) -> Callable[[str], int]:
    return _within(int, "a whole number", low, high)


def real(low: float, high: float) -> Callable[[str], float]:
    return _within(float, "a number", low, high)


def switch(text: str) -> bool:
    word = text.strip().lower()
    if word in ("true", "yes", "on", "1"):
        return True
    if word in ("false", "no", "off", "0"):
        return False
    raise ValueError(f"expected true or false, not {text!r}")


Number = TypeVar("Number", int, float)


def _within(
    convert: Callable[[str], Number], kind: str, low: Number, high: Number
) -> Callable[[str], Number]:
    def parse(text: str) -> Number:
        try:
            if low <= (value := convert(text)) <= high:
                return value
        except ValueError:
            pass
        raise ValueError(f"expected {kind} from {low} to {high}, not {text!r}")

    return parse
