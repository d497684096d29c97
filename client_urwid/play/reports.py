"""The wording of what the engine reports: the link, a ranking, the end of a game."""

from collections.abc import Sequence

from client_urwid.screen.cells import ALARM, BOLD, DIM, WARNING
from udpgame import Goodbye, LinkReport
from udpgame.games import Line, Span, Style
from udpgame.protocol.messages import Row

# (poor, bad): where play starts to feel it, and where it suffers.
ROUND_TRIP_SECONDS = (0.15, 0.4)
LOSS = (0.02, 0.15)


def score_text(score: object) -> str:
    return f"{score:.10g}" if isinstance(score, int | float) else "?"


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
    cause = _sentence(goodbye.detail or "game over")
    style = ALARM if goodbye.reason == "killed" else BOLD
    lines: list[Line] = [(Span(cause, style), Span(f"  Your score: {score_text(goodbye.score)}", BOLD))]
    return [*lines, (Span("enter", BOLD), Span(" play again    "), Span("x", BOLD), Span(" leave"))]


def farewell(goodbye: Goodbye, played: bool) -> list[str]:
    """What stays in the terminal after a game, unless it ended in a `failure`, which is told apart."""
    lines = []
    if goodbye.reason == "shutdown":
        lines.append(_sentence(goodbye.detail or "the server shut down"))
    elif goodbye.detail and not failure(goodbye):
        lines.append(_sentence(goodbye.detail))
    return [*lines, f"Final score: {score_text(goodbye.score)}"] if played else lines


def failure(goodbye: Goodbye) -> str:
    if goodbye.link_lost:
        return "the link was lost, so any score is the last one seen; check the network and the server"
    if goodbye.reason == "timeout":
        return f"the server dropped this client ({goodbye.detail or 'timeout'}); join again"
    return ""


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!", "?")) else ".")


def _grade(value: float, poor: float, bad: float) -> Style:
    return ALARM if value >= bad else WARNING if value >= poor else DIM
