"""henry's heads-up display (HUD): the headline, the panels, and the lobby with its score table."""

from udpgame.games import Color, Line, Moment, Panel, Span, Style, Viewport, player_style
from udpgame.games.henry.codec import EaterView, HenryView
from udpgame.games.henry.field import MAX_WAYPOINTS

CUPCAKE = Style("magenta", bold=True)
RIVAL_COLORS: tuple[Color, ...] = ("red", "cyan", "blue", "yellow", "white")
"""Magenta is left out, because it is the cupcakes' colour."""
READY = Span(" is ready", Style(dim=True))
BAR_COLUMNS = 30
TABLE_ROWS = 8


def eater_style(moment: Moment[HenryView], player: int) -> Style:
    return player_style(player, moment.me, RIVAL_COLORS)


def headline(moment: Moment[HenryView], me: EaterView | None) -> Line:
    view = moment.view
    if not view.eaters:
        return (Span("Between games", Style(bold=True)),)
    left = Span(f"  Cupcakes left {len(view.cupcakes)}", CUPCAKE)
    if me is None:
        return Span("Watching" if moment.spectator else "Watching: you play next", Style(bold=True)), left
    full = Style("red", bold=True) if len(me.waypoints) >= MAX_WAYPOINTS - 1 else Style()
    route = Span(f"  Waypoints {len(me.waypoints)}/{MAX_WAYPOINTS}", full)
    return Span(f"Score {moment.standings.get(me.id, me.score):.0f}", Style(bold=True)), left, route


def panels(moment: Moment[HenryView]) -> tuple[Panel, ...]:
    view = moment.view
    ranking = sorted(view.eaters, key=lambda eater: -eater.score)
    scores = tuple((Span(f"{eater.score:>3} "), _name(moment, eater.id)) for eater in ranking)
    waiting = tuple(
        (_name(moment, id), READY) if ready else (_name(moment, id),) for id, ready in view.waiting
    )
    title = "Eaten in this game" if moment.standings else f"Eating ({len(scores)})"
    both = Panel(title, scores), Panel(f"Waiting ({len(waiting)})", waiting)
    return tuple(panel for panel in both if panel.lines)


def lobby(moment: Moment[HenryView], viewport: Viewport) -> tuple[Line, ...]:
    view = moment.view
    done, to_do = "█░" if viewport.unicode else "#-"
    filled = round(BAR_COLUMNS * view.progress)
    seconds = (view.wait_ticks - view.waited_ticks) * moment.period
    ready = (moment.me, True) in view.waiting
    hint = "Ready; waiting for the others" if ready else "Space: ready to start now"
    return (
        *_table(moment),
        (Span(f"Next game in {seconds:.0f} s", Style(bold=True)),),
        (Span(done * filled, Style("green")), Span(to_do * (BAR_COLUMNS - filled), Style(dim=True))),
        *([] if moment.spectator else [(Span(hint, Style(dim=True)),)]),
    )


def _table(moment: Moment[HenryView]) -> list[Line]:
    if not (table := moment.view.table):
        return []
    winners = [id for id, score in table if score == table[0][1]]
    title = (_name(moment, winners[0]), Span(" wins")) if len(winners) == 1 else (Span("A draw"),)
    cells = [
        (Span(f"{score:>3} "), Span(f"{moment.name(id):<16.16}", eater_style(moment, id)))
        for id, score in table
    ]
    # A long table goes in two columns, to fit the smallest terminal.
    rows: list[Line] = [sum(cells[row::TABLE_ROWS], ()) for row in range(min(len(cells), TABLE_ROWS))]
    rows = [(*row, Span(" " * 10 * (len(rows[0]) - len(row)))) for row in rows]
    return [title, (), *rows, ()]


def _name(moment: Moment[HenryView], player: int) -> Span:
    return Span(moment.name(player), eater_style(moment, player))
