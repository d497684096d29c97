"""The wording of what the engine reports: the link, a ranking, the end of a game."""

from collections.abc import Sequence

from udpgame import Goodbye, LinkReport
from udpgame.displays.text import ALARM, BOLD, DIM, WARNING, score_text, sentence
from udpgame.games import Line, Span, Style
from udpgame.protocol.messages import Row

# (poor, bad): where play starts to feel it, and where it suffers.
ROUND_TRIP_SECONDS = (0.15, 0.4)
LOSS = (0.02, 0.15)


def link_line(link: LinkReport) -> Line:
    if link.stalled:
        return (Span("link stalled", ALARM),)
    loss = max(link.loss_up, link.loss_down)
    return (
        Span(f"rtt {link.round_trip * 1000:.0f} ms", _grade(link.round_trip, *ROUND_TRIP_SECONDS)),
        Span(f"  loss {loss:.0%}", _grade(loss, *LOSS)),
    )


def ranking(rows: Sequence[Row]) -> tuple[Line, ...]:
    """High scores or a tally, a line for each name."""
    scores = [score_text(row.get("score")) for row in rows]
    width = max([3, *map(len, scores)])
    return tuple(
        (Span(score.rjust(width), BOLD), Span(f" {row.get('name', '')}"))
        for score, row in zip(scores, rows, strict=True)
    )


def ending_lines(goodbye: Goodbye) -> list[Line]:
    cause = sentence(goodbye.detail or "game over")
    style = ALARM if goodbye.reason == "killed" else BOLD
    lines: list[Line] = [(Span(cause, style), Span(f"  Your score: {score_text(goodbye.score)}", BOLD))]
    return [*lines, (Span("enter", BOLD), Span(" play again    "), Span("x", BOLD), Span(" leave"))]


def _grade(value: float, poor: float, bad: float) -> Style:
    return ALARM if value >= bad else WARNING if value >= poor else DIM
