"""A monotonic clock that also runs while the machine sleeps, as the server's timeout does."""

import time

# time.monotonic stops during sleep on Linux and macOS. macOS has no CLOCK_BOOTTIME, but its
# CLOCK_MONOTONIC, which time.monotonic does not use, keeps running.
_CLOCK: int = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)


def now() -> float:
    return time.clock_gettime(_CLOCK)
