"""What has been said in one room, or in the lobby, as this client knows it."""

import secrets
from collections import deque
from collections.abc import Container
from typing import NamedTuple

from udpgame.app.text import DIM, WARNING, sentence
from udpgame.games import Line, Span, Style
from udpgame.protocol.chat import OPERATOR, ChatLine, Say
from udpgame.protocol.labels import skeleton

ENTRIES_KEPT = 100
"""More than a server keeps, so that a line which is sent again is still known."""
MOST_UNCONFIRMED = 5
STALE_SECONDS = 60
"""A line this old is no longer news, and one of our own is no longer worth sending."""
OWN_NAME, OTHER_NAME = Style("green", bold=True), Style("cyan", bold=True)


class Entry(NamedTuple):
    shown: Line
    at: float
    """When it came. One that was already stale then has its own time."""
    line: ChatLine | None = None
    """None for a note from the application."""


class Transcript:
    def __init__(self) -> None:
        self.last_id = ""
        self.unconfirmed: dict[Say, float] = {}
        """Our own lines that the server has not sent back yet, and when each was written."""
        self._entries: deque[Entry] = deque(maxlen=ENTRIES_KEPT)

    def write(self, text: str, now: float) -> Say:
        if len(self.unconfirmed) >= MOST_UNCONFIRMED:
            raise ValueError("your earlier messages are still waiting to be sent")
        self.unconfirmed[say := Say(secrets.randbits(32), text)] = now
        return say

    def add(self, line: ChatLine, own_speaker: str, now: float) -> None:
        own = line.speaker == own_speaker
        for say in [say for say in self.unconfirmed if own and say.number == line.number]:
            del self.unconfirmed[say]
            if line.refusal:
                self.note(f"not sent, because {line.refusal}: {say.text}", now)
        if line.refusal:
            return
        self.last_id = line.id
        if not any(entry.line and entry.line.id == line.id for entry in self._entries):
            at = now - line.age if line.age > STALE_SECONDS else now
            self._entries.append(Entry(_format(line, own), at, line))

    def note(self, text: str, now: float) -> None:
        self._entries.append(Entry((Span(sentence(text), Style("yellow")),), now))

    def drop_stale(self, now: float) -> None:
        for say in [say for say, at in self.unconfirmed.items() if now - at > STALE_SECONDS]:
            del self.unconfirmed[say]
            self.note(f"this may not have been sent: {say.text}", now)

    def entries(self, muted: Container[str], now: float) -> list[Entry]:
        """Oldest first, and last those that are unconfirmed."""
        heard = [entry for entry in self._entries if not (entry.line and entry.line.speaker in muted)]
        return heard + [Entry((Span(f"(sending) {say.text}", DIM),), now) for say in self.unconfirmed]

    def last_line_of(self, name: str, own_speaker: str) -> ChatLine | None:
        """Of another player: the one with that name or, if it is empty, any."""
        lines = (entry.line for entry in reversed(self._entries) if entry.line)
        others = (line for line in lines if line.speaker not in (OPERATOR, own_speaker))
        return next((line for line in others if not name or skeleton(line.name) == skeleton(name)), None)


def _format(line: ChatLine, own: bool) -> Line:
    """Every player's line starts with <, so that no name can pass for the operator, even without colour."""
    if line.speaker == OPERATOR:
        return (Span(f"Operator: {line.text}", WARNING),)
    return Span(f"<{line.name}>", OWN_NAME if own else OTHER_NAME), Span(f" {line.text}")
