"""What a player is told while the client rejoins, and about the game that the break ended."""

from collections.abc import Sequence

from udpgame.app.text import BOLD, DIM, WARNING, score_text, sentence
from udpgame.client.events import Paused, Reconnected, Reconnecting
from udpgame.games import Line, Span, Style
from udpgame.protocol.messages import Goodbye

ASK_AFTER_SECONDS = 120.0
"""A player who has been away this long may not be at the keyboard, so is asked before playing again."""
NEWS_SECONDS = 8.0


class ReconnectionStatus:
    def __init__(self, playing: bool) -> None:
        self.in_match = False
        """A match is stored, so the player has lost nothing but a round in progress."""
        self._playing = playing
        self._event: Reconnecting | Paused | Reconnected | None = None
        self._since = 0.0

    @property
    def paused(self) -> bool:
        return isinstance(self._event, Paused)

    def update(self, event: Reconnecting | Paused | Reconnected, now: float) -> None:
        self._event, self._since = event, now

    def has_news(self, now: float) -> bool:
        return isinstance(self._event, Reconnected) and now < self._since + NEWS_SECONDS

    def notices(self, link_notice: Line, now: float) -> Sequence[Line]:
        """`link_notice` says whether the link is stalled, and for how long."""
        link = [link_notice] if link_notice else []
        match self._event:
            case Paused(previous):
                again = " play again    " if self._playing else " watch again    "
                choices = (Span("enter", BOLD), Span(again), Span("x", BOLD), Span(" leave"))
                return [(Span("You were away for a while.", WARNING),), *self._ending(previous), choices]
            case Reconnecting(reason) if reason:
                return [*link, (Span(sentence(reason), DIM),)]
            case Reconnected(_, previous) if self.has_news(now) and not link:
                return [(Span("Reconnected.", Style("green")),), *self._ending(previous)]
        return link

    def _ending(self, goodbye: Goodbye) -> list[Line]:
        if not self._playing or self.in_match:
            return []
        score = f"{'Last score seen' if goodbye.link_lost else 'Your score'}: {score_text(goodbye.score)}"
        return [(Span(_what_happened(goodbye)),), (Span(score, BOLD),)]


def _what_happened(goodbye: Goodbye) -> str:
    if goodbye.link_lost:
        return "The game in progress was lost."
    if goodbye.reason == "shutdown":
        return "The server's restart ended your game."
    if goodbye.reason in ("killed", "finished") and goodbye.detail:
        return sentence(f"meanwhile: {goodbye.detail}")
    return "Your game ended while you were away."
