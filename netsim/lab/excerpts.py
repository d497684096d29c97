"""Choosing the part of a run that a sequence diagram shows. Each class listens to the run's events."""

import math
from collections import defaultdict, deque
from typing import NamedTuple

from netsim.errors import CommandError
from netsim.lab.events import Event, Step

MOST_EVENTS = 2000
"""A diagram of this many is already about thirty screens tall."""


class Excerpt(NamedTuple):
    title: str
    events: list[Event]
    key: Step | None = None
    """The keystroke that it follows, if any."""


class SpanOfTime:
    def __init__(self, client: int, start: float, end: float) -> None:
        self._client, self._start, self._end = client, start, end
        self._events: list[Event] = []

    def add(self, event: Event) -> None:
        if event.client == self._client and self._start <= event.time <= self._end:
            if len(self._events) == MOST_EVENTS:
                last = f"{math.floor(event.time * 100) / 100:g}"
                raise CommandError(f"--span: that is over {MOST_EVENTS:,} events; end it by {last} s")
            self._events.append(event)

    def excerpt(self) -> Excerpt:
        span = f"from {self._start:g} s to {self._end:g} s"
        if not self._events:
            raise CommandError(f"--span: nothing happened on client {self._client}'s link {span}")
        return Excerpt(f"Client {self._client}, {span}", self._events)


class Keystroke:
    """From a key to its confirmation. `wanted` is a connection and a command, or None for the slowest."""

    def __init__(self, wanted: tuple[int, int] | None) -> None:
        self._wanted = wanted
        self._waiting: dict[int, tuple[Step, list[Event]]] = {}
        """By connection: its oldest key that is of interest and unconfirmed, and all that has followed."""
        self._later_keys: defaultdict[int, deque[Step]] = defaultdict(deque)
        self._found: Excerpt | None = None
        self._longest = -math.inf

    def add(self, event: Event) -> None:
        connection = event.connection
        if (
            isinstance(event, Step)
            and event.kind == "key"
            and self._wanted in (None, (connection, event.command))
        ):
            self._later_keys[connection].append(event)
            self._waiting.setdefault(connection, (event, []))
        if not (waiting := self._waiting.get(connection)):
            return
        key, events = waiting
        events.append(event)
        if isinstance(event, Step) and event.kind == "view" and event.command >= key.command:
            self._confirm(key, events, event)

    def _confirm(self, key: Step, events: list[Event], view: Step) -> None:
        if (seconds := view.time - key.time) > self._longest:
            outcome = f"confirmed after {1000 * seconds:,.0f} ms" + ("" if self._wanted else ", the slowest")
            self._found, self._longest = _following(key, events, outcome), seconds
        del self._waiting[key.connection]
        keys = self._later_keys[key.connection]
        while keys and keys[0].command <= view.command:
            keys.popleft()
        if keys:
            self._waiting[key.connection] = keys[0], events[events.index(keys[0]) :]

    def excerpt(self) -> Excerpt:
        if self._found:
            return self._found
        if self._waiting:
            return _following(*next(iter(self._waiting.values())), "never confirmed")
        if not self._wanted:
            raise CommandError("--timeline: no key was pressed in this run; choose a --span")
        raise CommandError(
            "--keystroke: connection {} has no command {}; --trace lists them".format(*self._wanted)
        )


def _following(key: Step, events: list[Event], outcome: str) -> Excerpt:
    cut = f" (the first {MOST_EVENTS:,} events)" if len(events) > MOST_EVENTS else ""
    title = f"Keystroke {key.connection}:{key.command} of client {key.client}: {outcome}{cut}"
    return Excerpt(title, events[:MOST_EVENTS], key)
