"""Measures one connection, from its datagrams and the views that it shows, into a run's samples."""

from collections import Counter, deque
from dataclasses import dataclass, field
from typing import Any

from netsim.link.model import Fate
from udpgame.games import Input, Moment
from udpgame.protocol.channel import body_of
from udpgame.protocol.messages import Goodbye, decode_untrusted_command
from udpgame.protocol.snapshots import decode_untrusted_head
from udpgame.protocol.wire import Kind, kind_of

_COMMAND, _SNAPSHOT = int(Kind.COMMAND), int(Kind.SNAPSHOT)


@dataclass
class Samples:
    """Times are in seconds."""

    confirmations: list[float] = field(default_factory=list)
    keystroke_times: list[float] = field(default_factory=list)
    """When the key of each confirmation was pressed."""
    responses: list[float] = field(default_factory=list)
    """From a key to the first frame that shows it. Like `corrections`, empty unless the run has screens."""
    corrections: list[float] = field(default_factory=list)
    """In cells."""
    datagrams_down: list[tuple[float, int]] = field(default_factory=list)
    """The time and size of each datagram that the server sent. Empty unless the run asks for them."""
    connected_seconds: float = 0.0
    ages: list[float] = field(default_factory=list)
    joins: list[float] = field(default_factory=list)
    failed_joins: int = 0
    longest_freeze: float = 0.0
    ticks_sent: int = 0
    commands: Counter[str] = field(default_factory=Counter)
    scores_delivered: int = 0


class Meter:
    def __init__(self, samples: Samples, input: Input, now: float) -> None:
        self._samples = samples
        self._restated = input is Input.EVERY
        self._started = self._counted_until = self._shown_at = now
        self._pressed = 0
        self._unconfirmed: deque[tuple[int, float]] = deque()
        self._arrived: set[int] = set()
        self._ran = {0}
        self._tick_times: dict[int, float] = {}

    def on_datagram(self, datagram: bytes, fates: list[Fate], now: float) -> None:
        if (kind := kind_of(datagram)) == _SNAPSHOT:
            ack, tick, _, _, _ = decode_untrusted_head(body_of(datagram))
            self._ran.add(ack)
            self._tick_times.setdefault(tick, now)
        elif kind == _COMMAND:
            for _, data, drop in fates:
                if not drop and data == datagram:
                    self._arrived.add(decode_untrusted_command(body_of(datagram))[0])

    def on_welcome(self, now: float) -> None:
        self._samples.joins.append(now - self._started)
        self._counted_until = self._shown_at = now

    def on_keystroke(self, number: int, now: float) -> None:
        self._pressed = number
        self._unconfirmed.append((number, now))

    def on_view(self, moment: Moment[Any], now: float) -> None:
        self._samples.ages.append(now - self._tick_times[moment.tick])
        self._end_freeze(now)
        self._count_time(now)
        # A key whose command was lost still counts: its wait ends when a later command is confirmed.
        while self._unconfirmed and self._unconfirmed[0][0] <= moment.ack:
            _, pressed_at = self._unconfirmed.popleft()
            self._samples.confirmations.append(now - pressed_at)
            self._samples.keystroke_times.append(pressed_at)

    def on_goodbye(self, goodbye: Goodbye, now: float) -> None:
        samples, last_run = self._samples, max(self._ran)
        samples.scores_delivered += not goodbye.link_lost
        self._count_time(now)
        samples.ticks_sent += len(self._tick_times)
        if goodbye.reason == "timeout":
            self._end_freeze(now)
        for number in range(1, self._pressed + 1):
            if number in self._ran or (self._restated and number < last_run):
                samples.commands["run"] += 1
            elif number > last_run and goodbye.reason in ("killed", "finished"):
                samples.commands["after_the_end"] += 1
            else:
                samples.commands[
                    "superseded" if number < last_run and number in self._arrived else "lost"
                ] += 1

    def _count_time(self, now: float) -> None:
        """At each view too, because behind a long queue the run may end before the goodbye arrives."""
        self._samples.connected_seconds += now - self._counted_until
        self._counted_until = now

    def _end_freeze(self, now: float) -> None:
        self._samples.longest_freeze = max(self._samples.longest_freeze, now - self._shown_at)
        self._shown_at = now
