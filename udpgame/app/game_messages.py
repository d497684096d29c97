"""The last few messages from a game to its player. Each is on the screen briefly, and stays in the help."""

from collections import deque

from udpgame.app.interface import Display
from udpgame.games import Line, Span

MESSAGES_KEPT, MESSAGES_SHOWN, MESSAGE_SECONDS = 5, 2, 6.0


class GameMessages:
    def __init__(self, display: Display) -> None:
        self._display = display
        self._messages: deque[tuple[Line, float]] = deque(maxlen=MESSAGES_KEPT)
        """Each with the time at which it leaves the screen."""

    @property
    def lines(self) -> list[Line]:
        return [line for line, _ in self._messages]

    def add(self, text: str, now: float) -> None:
        self._messages.append(((Span(text),), now + MESSAGE_SECONDS))

    def clear(self) -> None:
        self._messages.clear()

    def notices(self, now: float) -> list[Line]:
        """Those to show now. It also asks for a redraw at the time when each is to go."""
        shown = [(line, until) for line, until in self._messages if until > now][-MESSAGES_SHOWN:]
        for _, until in shown:
            self._display.redraw(until - now)
        return [line for line, _ in shown]
