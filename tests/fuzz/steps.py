"""One fuzz input as a series of steps, for parsers whose state depends on what came before."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

SEPARATOR = b"\xfe\xed"
"""Unlike a length, it survives a mutation that inserts or deletes bytes."""
MOST_STEPS = 48


class Target(NamedTuple):
    run: Callable[[bytes], object]
    """Raises if the product misbehaves. Returns something true if the input got past the parser."""
    seeds: Callable[[], Iterable[bytes]]


def script(steps):
    return SEPARATOR.join(bytes([code]) + payload for code, payload in steps)


def steps_of(data):
    return [(step[0], step[1:]) for step in data.split(SEPARATOR)[:MOST_STEPS] if step]
