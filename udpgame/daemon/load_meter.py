"""Measures the share of the time that the socket loop spends on its players."""

from udpgame.server.overload import SAMPLE_SECONDS


class LoadMeter:
    """Time spent on ticks always counts. Time spent reading counts for as many datagrams as the ticks sent.

    Players send no more than that, so the rest is a flood. If it counted, one sender could close the server
    to newcomers and slow everybody's snapshots. Handshakes do not count either: a crowd that joins at once
    keeps the loop busy for a moment, but that says nothing about what it will cost to serve.
    """

    def __init__(self, now: float) -> None:
        self._reset(now)

    def add_reading(self, seconds: float, received: int) -> None:
        self._reading += seconds
        self._received += received

    def add_handshake(self, seconds: float) -> None:
        """This much of the reading went to one datagram of a handshake."""
        self._reading -= seconds
        self._received -= 1

    def add_ticking(self, seconds: float, sent: int) -> None:
        self._ticking += seconds
        self._sent += sent

    def take_sample(self, now: float) -> tuple[float, float] | None:
        """If a sample is complete: the seconds that were busy, and its length."""
        if (seconds := now - self._started) < SAMPLE_SECONDS:
            return None
        busy = self._ticking + self._reading * min(1, self._sent / max(self._received, 1))
        self._reset(now)
        return busy, seconds

    def _reset(self, now: float) -> None:
        self._started = now
        self._ticking = self._reading = 0.0
        self._sent = self._received = 0
