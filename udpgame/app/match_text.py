"""What each phase of a match puts on the screen. `seconds` is how long the phase has left, or 0."""

from collections.abc import Sequence

from udpgame.app.host_menu import HOST_KEY
from udpgame.app.standings import contestants, shorten_label
from udpgame.app.text import ACCENT, BOLD, DIM, WARNING, plural
from udpgame.games import Line, Span, Style
from udpgame.protocol.room_state import Phase, RoomState, Standing, Status

NAMES_LISTED, NAME_COLUMNS = 3, 12
PLACES_LISTED = 4
LAST_SECONDS = 10
"""A round's time limit is shown when it is this near."""


def match_title(state: RoomState) -> str:
    is_over = state.phase is Phase.FINISHED
    number = state.round + (state.phase is Phase.WAITING)
    return f"{'match over' if is_over else f'round {number}'} · first to {state.wins_needed}"


def match_banner(state: RoomState, seconds: int) -> tuple[Line, ...]:
    """Between rounds: the result, who is ready, and what to press."""
    if state.phase is Phase.FINISHED:
        heading = [(Span(f"*** {state.winner} wins the match! ***", WARNING),), (), *_places(state), ()]
    elif state.phase is not Phase.WAITING:
        return ()
    elif state.round:
        result = (
            f"{state.winner} wins round {state.round}" if state.winner else f"Round {state.round} is a draw"
        )
        heading = [(Span(result, ACCENT),), (Span(_leaders(state)),), ()]
    else:
        heading = [(Span(f"Match: first to {plural(state.wins_needed, 'win')}", ACCENT),), ()]
    return *heading, *_who_is_ready(state, seconds), *_choices(state)


def match_notices(state: RoomState, seconds: int) -> list[Line]:
    """During a round. These leave the board in sight."""
    if state.phase is Phase.COUNTDOWN:
        start = f"starts in {seconds}" if seconds else "starts now"
        return [(Span(f"Round {state.round} {start}", WARNING),), *_part_in_next_round(state)]
    if state.phase is not Phase.PLAYING:
        return []
    ending = [(Span(f"The round ends in {seconds} s", WARNING),)] if 0 < seconds <= LAST_SECONDS else []
    return [*ending, *_part_in_next_round(state)]


def ready_meaning(state: RoomState) -> str:
    """What Enter does for a player who is not ready."""
    return {Phase.FINISHED: "rematch", Phase.WAITING: "ready"}.get(state.phase, "ready for the next round")


def _part_in_next_round(state: RoomState) -> list[Line]:
    if state.status is Status.READY:
        return [(Span("Watching. You are in line for the next round.", DIM),)]
    return [(Span("enter", BOLD), Span(f" {ready_meaning(state)}"))] if state.status is Status.WAITING else []


def _places(state: RoomState) -> list[Line]:
    rows = contestants(state)[:PLACES_LISTED]
    return [(Span(f"{row.label}  ", BOLD), Span(plural(row.wins, "win"))) for row in rows]


def _leaders(state: RoomState) -> str:
    rows = contestants(state)[:NAMES_LISTED]
    return ", ".join(f"{shorten_label(row.label, NAME_COLUMNS)} {row.wins}" for row in rows)


def _who_is_ready(state: RoomState, seconds: int) -> list[Line]:
    ready, waiting = ([row for row in state.standings if row.status is each] for each in _READY_OR_NOT)
    lines: list[Line] = []
    if ready:
        lines.append((Span("Ready: ", Style("green")), Span(_list(ready))))
    if waiting:
        lines.append((Span("Not ready: ", DIM), Span(_list(waiting))))
    if seconds:
        what = "The rematch" if state.phase is Phase.FINISHED else f"Round {state.round + 1}"
        lines.append((Span(f"{what} in {seconds} s"),))
    elif len(ready) + len(waiting) + state.bots < 2:
        lines.append((Span("Waiting for an opponent"),))
    return lines


_READY_OR_NOT = Status.READY, Status.WAITING


def _list(rows: Sequence[Standing]) -> str:
    names = ", ".join(shorten_label(row.label, NAME_COLUMNS) for row in rows[:NAMES_LISTED])
    return f"{names} +{len(rows) - NAMES_LISTED}" if len(rows) > NAMES_LISTED else names


def _choices(state: RoomState) -> list[Line]:
    choices = [("enter", ready_meaning(state))] * (state.status is Status.WAITING)
    choices += [(HOST_KEY, "host")] * state.is_host
    spans = [span for key, text in choices for span in (Span("   "), Span(key, BOLD), Span(f" {text}"))]
    return [(), tuple(spans[1:])] if spans else []
