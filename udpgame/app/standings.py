"""The panel of a room's standings: wins, points, and who is ready."""

from collections.abc import Mapping, Sequence

from udpgame.app.text import BOLD, DIM, align, plural, ranking, score_text
from udpgame.games import Line, Panel, Span, Style
from udpgame.protocol.messages import Row
from udpgame.protocol.room_state import Phase, RoomState, Standing, Status

OWN = Style("green", bold=True)
LABEL_COLUMNS = 12
"""What is left for a label beside the numbers and the marks, in the narrowest usual panel."""


def contestants(state: RoomState) -> list[Standing]:
    return [row for row in state.standings if row.status is not Status.WATCHING]


def standings_panel(
    state: RoomState, me: int, most: int, styles: Mapping[int, Style], letters: Mapping[int, str]
) -> Panel:
    """At most `most` rows, which include the player's own. `styles` and `letters` are those on the board."""
    rows = contestants(state)
    absent = [row for row in rows if row.status is Status.AWAY and not row.wins]
    while len(rows) > most and absent:  # They must not take the rows of those who are playing.
        rows.remove(absent.pop())
    shown = rows[:most]
    if me and (own := next((row for row in rows[most:] if row.player == me), None)):
        shown[-1] = own
    in_match = state.phase is not Phase.NO_MATCH
    width = max([3, *(len(score_text(row.score)) for row in shown)])

    def line(row: Standing) -> Line:
        style = styles.get(row.player) or (DIM if row.status is Status.AWAY else Style())
        style = styles.get(me, OWN) if me and row.player == me else style
        points = score_text(row.score).rjust(width)
        letter = [Span(f"{letters.get(row.player, ' ')} ", style._replace(bold=True))] if letters else []
        if not in_match:
            return Span(f"{points} ", BOLD), *letter, Span(shorten_label(row.label, LABEL_COLUMNS + 4), style)
        ready = Span("+" if row.status is Status.READY else " ", Style("green", bold=True))
        numbers = Span(f"{row.wins} ", BOLD), Span(f"{points} ", DIM)
        return *numbers, ready, *letter, Span(shorten_label(row.label, LABEL_COLUMNS), style)

    present = sum(row.status is not Status.AWAY for row in rows)
    return Panel(f"{'Wins, points' if in_match else 'Players'} ({present})", tuple(map(line, shown)))


def tally_lines(rows: Sequence[Row]) -> list[Line]:
    """With the number of rounds, for which the panel has no room."""
    rounds = (Span(plural(row.get("rounds", 0), "round"), DIM) for row in rows)
    return align([(*line, count) for line, count in zip(ranking(rows), rounds, strict=True)])


def shorten_label(label: str, longest: int) -> str:
    """The number that tells two players of one name apart is never cut off."""
    stem, bracket, number = label.rpartition(" (")
    if len(label) > longest and bracket and len(number) < longest - 1:
        return f"{stem[: longest - len(number) - 1]}({number}"
    return label[:longest].rstrip()
