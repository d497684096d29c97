"""How much to send, and when: the built-in policies' names, and what the two ends share.

A repeat or a copy repairs loss without waiting a round trip, but adds to the loss that a queue causes.
docs/congestion.md explains the rules, and has the measurements.
"""

from enum import StrEnum
from functools import lru_cache


class Delivery(StrEnum):
    ONCE = "once"
    """Each command and each snapshot is sent once."""
    REPEAT = "repeat"
    """A command is repeated at a fixed pace until the server has it. Snapshots are sent once."""
    ADAPTIVE = "adaptive"
    """Snapshots are paced and copied, and commands repeated, as far as the measured link calls for."""


REPEAT_SECONDS = 0.02
"""Between repeats of a command on a lossy link: each loss then costs this long, not a round trip."""
RECEIPT_SECONDS = 0.05
"""On a clean link, a command gets no receipt if a snapshot will acknowledge it within this long.
Adaptive delivery answers its repeats no more often: most left before the first receipt could arrive."""
UNCHANGED_SECONDS = 0.1
"""A lockstep game ticks fast only to answer moves promptly. While nothing changes, this often is enough."""
MAX_COPIES = 3
"""With the original, these leave 0.8% of ticks unseen at 30% loss, just under the 1% that p99 sees."""
TOLERATED_LOSS = 0.003
"""The share of snapshots that may go missing with all their copies: well under the 1% that p99 sees."""


def heartbeat_seconds(timeout: float) -> float:
    """Ten or more to a timeout: at 30% loss, all are lost together six times in a million."""
    return min(0.5, timeout / 10)


def overdue_seconds(round_trip: float) -> float:
    """A round trip and a margin, plus the wait for a snapshot that may stand in for the receipt."""
    return 1.25 * round_trip + RECEIPT_SECONDS + REPEAT_SECONDS


@lru_cache(512)  # Loss is reported in 256ths.
def copies_for(loss: float, most: int = MAX_COPIES) -> int:
    copies = 0
    while copies < most and loss ** (copies + 1) > TOLERATED_LOSS:
        copies += 1
    return copies
