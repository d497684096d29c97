"""The rows of the front page."""

from collections.abc import Sequence
from typing import NamedTuple

import urwid

from client_urwid.menus.widgets import heading, highlighted, text
from client_urwid.play.wording import ranking
from client_urwid.screen.cells import cells_of
from udpgame.displays.text import BOLD, DIM
from udpgame.games import Span
from udpgame.protocol.messages import Row
from udpgame.protocol.text import MAX_NAME


class Place(NamedTuple):
    game: str
    room: str = ""
    """Empty for any room of that game."""


class Entry(urwid.WidgetWrap[urwid.Widget]):
    def __init__(self, place: Place, columns: Sequence[tuple[int, Span]], rest: Span) -> None:
        self.place = place
        fixed = [(width, text(span, clip=True)) for width, span in columns]
        row = urwid.Columns([*fixed, text(rest, clip=True)], dividechars=1)
        super().__init__(highlighted(urwid.Padding(row, left=1)))

    def selectable(self) -> bool:
        return True

    def keypress(self, size: tuple[int], key: str) -> str:  # type: ignore[override]
        return key


def game_entries(games: Sequence[Row]) -> list[Entry]:
    summaries = {str(game.get("name")): str(game.get("summary", "")) for game in games}
    width = max(map(len, summaries), default=0) + 1
    return [Entry(Place(name), [(width, Span(name, BOLD))], Span(about)) for name, about in summaries.items()]


def room_entries(rooms: Sequence[Row]) -> list[Entry]:
    longest = max((len(cells_of(str(room.get("name")))) for room in rooms), default=0)
    return [_room_entry(room, min(max(longest + 1, 8), MAX_NAME)) for room in rooms]


def _room_entry(room: Row, name_columns: int) -> Entry:
    name, game = str(room.get("name")), str(room.get("game"))
    counts = [(room.get("players"), "playing"), (room.get("spectators"), "watching")]
    counts.append((room.get("bots"), "bot" if room.get("bots") == 1 else "bots"))
    present = ", ".join(f"{count} {what}" for count, what in counts if count)
    crowd = Span(present) if present else Span("empty", DIM)
    return Entry(Place(game, name), [(name_columns, Span(name, BOLD)), (8, Span(game))], crowd)


def score_rows(title: str, scores: Sequence[Row]) -> list[urwid.Widget]:
    lines = ranking(scores) or [(Span("None yet", DIM),)]
    return [heading(title), *(text(*line, clip=True) for line in lines), urwid.Divider()]
