"""What a player who runs the server is shown, so that they can tell their friends how to join."""

from udpgame.app.text import ACCENT, DIM
from udpgame.games import Line, Span

INVITATION_SECONDS = 12.0
OR = "  or  "
"""Between two ways to join. Each gets a line of its own, so that neither is broken in the middle."""


class Invitation:
    def __init__(self, command: str, now: float) -> None:
        """`command` is what friends must type. If it is empty, there is nothing to show."""
        self.lines: list[Line] = []
        if command:
            first, *others = command.split(OR)
            self.lines.append((Span("Friends join with  "), Span(first, ACCENT)))
            self.lines += [(Span("or with  "), Span(other, ACCENT)) for other in others]
            self.lines.append((Span("The server stops when you quit.", DIM),))
        self._shown_until = now + INVITATION_SECONDS

    def notices(self, now: float, is_waiting: bool) -> list[Line]:
        """A host who has not played yet is waiting for friends, and needs the invitation in sight."""
        return self.lines[:-1] if is_waiting or now < self._shown_until else []
