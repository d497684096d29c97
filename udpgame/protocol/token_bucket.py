"""The usual rate limiter: tokens drip into a bucket of fixed size, and each use takes some out."""

import math


class TokenBucket:
    """It starts full. `rate` is in tokens a second, and `burst` is the most that it holds."""

    __slots__ = ("_burst", "_rate", "full_at")

    def __init__(self, rate: float, burst: float) -> None:
        self._rate = rate
        self._burst = burst
        self.full_at = -math.inf
        """When it will be full again. That one time says how many tokens it holds at any other."""

    def holds(self, now: float) -> bool:
        """Whether there is a token to take."""
        return round((self.full_at - now) * self._rate + 1, 3) <= self._burst

    def take(self, now: float, amount: float = 1) -> bool:
        """Whether there were that many tokens. If not, none is taken."""
        full_at = max(self.full_at, now)
        missing = (full_at - now) * self._rate
        # Rounded, so that floating-point error does not withhold the last token of a burst.
        if round(missing + amount, 3) > self._burst:
            return False
        self.full_at = full_at + amount / self._rate
        return True
