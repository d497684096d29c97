"""A link's recorded capacity, in mahimahi's format.

Each line is a delivery opportunity: a time in ms at which 1,504 bytes may leave the queue.
"""

import math
import re
from bisect import bisect_left
from dataclasses import dataclass, field

from netsim.link.text_file import read_text
from netsim.link.units import LinkError

BYTES_PER_OPPORTUNITY = 1504
_MAX_CHARACTERS = 32_000_000  # about an hour at 12 Mbit/s
_TIME = re.compile(r"[0-9]{1,12}")


@dataclass(frozen=True, slots=True)
class CapacityTrace:
    """Opportunities are numbered from 0 without end: the recording repeats, shifted by its last time."""

    path: str
    times_ms: tuple[int, ...] = field(repr=False)

    def time_of(self, opportunity: int) -> float:
        cycle, line = divmod(opportunity, len(self.times_ms))
        return (cycle * self.times_ms[-1] + self.times_ms[line]) / 1000

    def first_opportunity_from(self, seconds: float) -> int:
        ms = round(seconds * 1000, 6)
        # The instant at which two cycles meet belongs to the earlier one, whose last lines fall on it.
        cycle = max(0, math.ceil(ms / self.times_ms[-1]) - 1)
        return cycle * len(self.times_ms) + bisect_left(self.times_ms, ms - cycle * self.times_ms[-1])


def read_trace(path: str) -> CapacityTrace:
    text = read_text(path, _MAX_CHARACTERS, "cut it short, and it will repeat")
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
    return CapacityTrace(path, tuple(times))
