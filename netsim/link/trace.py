"""A recorded link in mahimahi's format: each line is a time in ms, and one chance to deliver 1,504 bytes."""

import math
import os
import re
from bisect import bisect_left
from dataclasses import dataclass, field

from netsim.link.units import LinkError

BYTES_PER_CHANCE = 1504
_MOST_CHARACTERS = 32_000_000  # about an hour at 12 Mbit/s
_TIME = re.compile(r"[0-9]{1,12}")


@dataclass(frozen=True, slots=True)
class Trace:
    """Chances are numbered from 0 without end: the recording repeats, shifted by its last time."""

    path: str
    times_ms: tuple[int, ...] = field(repr=False)

    def time_of(self, chance: int) -> float:
        lap, line = divmod(chance, len(self.times_ms))
        return (lap * self.times_ms[-1] + self.times_ms[line]) / 1000

    def first_chance_from(self, seconds: float) -> int:
        ms = round(seconds * 1000, 6)
        # The instant at which two laps meet belongs to the earlier one, whose last lines fall on it.
        lap = max(0, math.ceil(ms / self.times_ms[-1]) - 1)
        return lap * len(self.times_ms) + bisect_left(self.times_ms, ms - lap * self.times_ms[-1])


def read_trace(path: str) -> Trace:
    if "\0" in path:
        raise LinkError(f"cannot read {path!r}: no file's name holds a NUL")
    try:
        with open(os.path.expanduser(path), encoding="utf-8-sig", errors="replace") as file:
            text = file.read(_MOST_CHARACTERS + 1)
    except OSError as error:
        raise LinkError(f"cannot read {path!r}: {error.strerror}") from None
    if len(text) > _MOST_CHARACTERS:
        raise LinkError(f"{path!r} is over {_MOST_CHARACTERS // 10**6} MB; cut it short, and it will repeat")

    times: list[int] = []
    for number, line in enumerate(text.split("\n"), start=1):
        if not (word := line.strip()):
            continue
        if not _TIME.fullmatch(word):
            raise LinkError(
                f"{path!r}, line {number}: {word[:20]!r} is not a time; "
                "a trace is UTF-8 text with one whole number of milliseconds on each line"
            )
        if times and int(word) < times[-1]:
            raise LinkError(
                f"{path!r}, line {number}: {word} comes after {times[-1]}; times must not decrease"
            )
        times.append(int(word))
    if not times or not times[-1]:
        raise LinkError(f"{path!r} has no line above 0, so it cannot repeat; end it with its length in ms")
    return Trace(path, tuple(times))
