"""The front page: the games, the rooms as they change, and the scores of whichever is selected."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import urwid

from client_urwid.menus.widgets import Hints, heading, highlighted, hint_line, text
from client_urwid.play.wording import ranking
from client_urwid.screen.cells import ACCENT, BOLD, DIM
from client_urwid.screen.keys import Click
from client_urwid.screen.terminal import Interrupted, Page, Terminal
from udpgame import ConnectError, Connection
from udpgame.games import Line, Span
from udpgame.protocol.messages import Row

REFRESH_SECONDS = 1.0
WIDEST, TALLEST = 96, 32
SCORES_COLUMNS = 22
NARROWEST_WITH_SCORES = 76
WHEEL = {4: "up", 5: "down"}
ALIASES = {"i": "up", "k": "down", "tab": "down", "shift tab": "up"}

Verb = Literal["play", "watch", "create", "name"]
VERBS: dict[str, Verb] = {"enter": "play", " ": "play", "w": "watch", "c": "create", "n": "name"}


class Place(NamedTuple):
    game: str
    room: str = ""
    """Empty for any room of that game."""


class Entry(urwid.WidgetWrap[urwid.Widget]):
    def __init__(self, place: Place, columns: Sequence[tuple[int, Span] | Span]) -> None:
        self.place = place
        cells = [
            text(column, clip=True) if isinstance(column, Span) else (column[0], text(column[1], clip=True))
            for column in columns
        ]
        super().__init__(highlighted(urwid.Padding(urwid.Columns(cells, dividechars=1), left=1)))

    def selectable(self) -> bool:
        return True

    def keypress(self, size: tuple[int], key: str) -> str:  # type: ignore[override]
        return key


class Lobby(Page[tuple[Verb, Place]]):
    """With `solo`, it is the menu of a private server: games against bots, and no rooms."""

    def __init__(
        self,
        terminal: Terminal,
        connection: Connection,
        title: Line,
        name: str,
        news: Line,
        place: Place,
        solo: bool,
    ) -> None:
        self.games: list[str] = []
        self._connection = connection
        self._solo = solo
        self._place = place
        self._moved = asyncio.Event()
        self._listed: object = None
        self._scored: object = None
        self._entries = urwid.SimpleFocusListWalker[Any]([])
        self._list = urwid.ListBox(self._entries)
        self._scores = urwid.SimpleListWalker[Any]([])
        self._body = urwid.Columns(
            [self._list, (SCORES_COLUMNS, urwid.WidgetDisable(urwid.ListBox(self._scores)))],
            dividechars=2,
            min_width=NARROWEST_WITH_SCORES - SCORES_COLUMNS - 4,
        )
        you = text(Span("playing as ", DIM), Span(name.partition("#")[0], BOLD), clip=True)
        top = urwid.Columns(
            [text(Span("udpgame  ", ACCENT), *title, clip=True), ("pack", you)], dividechars=2
        )
        bottom = urwid.Pile([text(*news), hint_line(self._hints())])
        frame = urwid.Frame(self._body, urwid.Pile([top, urwid.Divider()]), bottom)
        self._frame = urwid.Padding(frame, left=1, right=1)
        super().__init__(
            terminal, urwid.Overlay(self._frame, urwid.SolidFill(), "center", WIDEST, "middle", TALLEST)
        )

    async def run(self) -> tuple[Verb, Place]:
        self.start(self._refresh())
        return await self.terminal.show(self)

    def press(self, key: str) -> None:
        key = ALIASES.get(key.lower(), key.lower())
        if key in ("x", "q"):
            self.fail(Interrupted())
        elif (verb := VERBS.get(key)) and not (self._solo and verb in ("create", "watch")):
            if self.games or verb != "create":
                self.finish((verb, self._place))
        else:
            super().press(key)
            self._note_selection()

    def click(self, click: Click) -> None:
        if click.button in WHEEL:
            self.press(WHEEL[click.button])
        else:
            super().click(click)
            self._note_selection()

    def _hints(self) -> Hints:
        rooms = [] if self._solo else [("w", "watch"), ("c", "create a room")]
        return [("arrows", "choose"), ("enter", "play"), *rooms, ("n", "name"), ("x", "quit")]

    def _note_selection(self) -> None:
        if isinstance(entry := self._list.focus, Entry) and entry.place != self._place:
            self._place = entry.place
            self._moved.set()

    async def _refresh(self) -> None:
        fetch = self._connection.fetch
        try:
            games = await fetch("games")
            self.games = [str(game.get("name")) for game in games]
            while True:
                self._moved.clear()
                self._list_places(games, () if self._solo else await fetch("rooms"))
                game, room = self._place
                self._list_scores(
                    game, await fetch("scores", game), await fetch("tally", room) if room else ()
                )
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._moved.wait(), REFRESH_SECONDS)
        except ConnectError:
            goodbye = self._connection.goodbye
            why = "has shut down" if goodbye and goodbye.reason == "shutdown" else "has stopped answering"
            raise ConnectError(f"the server {why}; try again later", "silence") from None

    def _list_places(self, games: Sequence[Row], rooms: Sequence[Row]) -> None:
        if self._listed == rooms:
            return
        self._listed = rooms
        entries: list[urwid.Widget] = [heading("Play against bots" if self._solo else "Games")]
        for game in games:
            name = str(game.get("name"))
            entries.append(Entry(Place(name), [(10, Span(name, BOLD)), Span(str(game.get("summary", "")))]))
        if not self._solo:
            entries += [urwid.Divider(), heading(f"Rooms ({len(rooms)})"), *map(_room_entry, rooms)]
        # The selection stays with its room as the list changes, and falls back on that room's game.
        places = {entry.place: index for index, entry in enumerate(entries) if isinstance(entry, Entry)}
        same_room = (
            index for place, index in places.items() if place.room and place.room == self._place.room
        )
        self._entries[:] = entries
        self._entries.set_focus(
            next(same_room, places.get(Place(self._place.game), min(1, len(entries) - 1)))
        )
        self._note_selection()
        self.terminal.redraw()

    def _list_scores(self, game: str, scores: Sequence[Row], tally: Sequence[Row]) -> None:
        if self._scored == (game, scores, tally):
            return
        self._scored = (game, scores, tally)
        lines: list[urwid.Widget] = [heading(f"High scores: {game}")]
        lines += [text(*line, clip=True) for line in ranking(scores[:10])] or [text(Span("None yet", DIM))]
        if tally:
            lines += [
                urwid.Divider(),
                heading("Tally"),
                *(text(*line, clip=True) for line in ranking(tally[:8])),
            ]
        self._scores[:] = lines
        self.terminal.redraw()


def _room_entry(room: Row) -> Entry:
    name, game = str(room.get("name")), str(room.get("game"))
    counts = [(room.get("players"), "playing"), (room.get("spectators"), "watching")]
    counts.append((room.get("bots"), "bot" if room.get("bots") == 1 else "bots"))
    present = ", ".join(f"{count} {what}" for count, what in counts if count)
    crowd = Span(present) if present else Span("empty", DIM)
    return Entry(Place(game, name), [(16, Span(name, BOLD)), (8, Span(game)), crowd])
