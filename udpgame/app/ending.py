"""The two ways in which a game ends: the player leaves and waits for the score, or the game is over."""

import asyncio
from collections.abc import Sequence

from udpgame.app.text import ALARM, BOLD, WARNING, score_text, sentence
from udpgame.client.connection import Connection
from udpgame.games import Line, Span
from udpgame.protocol.messages import Goodbye

LEAVE_SECONDS = 6.0
"""How long a player who leaves waits for the score."""
INTERRUPTED_LEAVE_SECONDS = 1.5
SLOW_LEAVE_SECONDS = 0.5
"""After this long, the player is told what the wait is for."""
KEY_REPEAT_SECONDS = 1.0
"""A second x within this time may be only the first one, held down."""


class Departure:
    def __init__(self, connection: Connection, tasks: asyncio.TaskGroup) -> None:
        self._connection = connection
        self._tasks = tasks
        self._started_at: float | None = None

    @property
    def has_started(self) -> bool:
        return self._started_at is not None

    def press_x(self, repeat: bool, now: float) -> None:
        """The first press leaves the game, and a second stops the wait for the score."""
        if self._started_at is None:
            self._leave(LEAVE_SECONDS, now)
        elif not repeat and now - self._started_at > KEY_REPEAT_SECONDS:
            self._leave(0, now)

    def interrupt(self, now: float) -> None:
        self._leave(INTERRUPTED_LEAVE_SECONDS, now)

    def notices(self, now: float) -> list[Line]:
        if self._started_at is None or now - self._started_at < SLOW_LEAVE_SECONDS:
            return []
        return [(Span("Asking the server for your score. x again stops waiting.", WARNING),)]

    def _leave(self, timeout: float, now: float) -> None:
        if self._started_at is None:
            self._started_at = now
        self._tasks.create_task(self._connection.leave(timeout))


def again_text(played: bool) -> str:
    return "play again" if played else "watch again"


def game_over_notices(
    goodbye: Goodbye, played: bool, has_standings: bool, tally: Sequence[Line]
) -> list[Line]:
    choices = (Span("enter", BOLD), Span(f" {again_text(played)}    "), Span("x", BOLD), Span(" leave"))
    return [game_over_line(goodbye, played, has_standings), *tally, choices]


def game_over_line(goodbye: Goodbye, played: bool, has_standings: bool = False) -> Line:
    cause = Span(sentence(goodbye.detail or "game over"), ALARM if goodbye.reason == "killed" else BOLD)
    score = (
        f"This game: {goodbye.score:+.10g}" if has_standings else f"Your score: {score_text(goodbye.score)}"
    )
    return (cause, Span(f"  {score}", BOLD)) if played else (cause,)
