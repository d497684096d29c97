"""The front page: the games, the rooms as they change, and the scores of whichever is selected."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal

import urwid

from client_urwid.menus.entries import Entry, Place, game_entries, room_entries, score_rows
from client_urwid.menus.widgets import heading, hint_line, key_table, text
from client_urwid.screen.keys import Click
from client_urwid.screen.terminal import Interrupted, Page, Terminal
from udpgame import ConnectError, Connection
from udpgame.displays.text import ACCENT, BOLD, DIM
from udpgame.games import Line, Span
from udpgame.games.registry import find_game
from udpgame.protocol.messages import Row

REFRESH_SECONDS = 1.0
WIDEST, TALLEST = 96, 26
SCORES_COLUMNS = 22
ROOMY_COLUMNS, ROOMY_ROWS = 76, 22
WHEEL = {4: "up", 5: "down"}
ALIASES = {"i": "up", "k": "down", "tab": "down", "shift tab": "up"}

Verb = Literal["play", "watch", "create", "name"]
SOLO_VERBS: dict[str, Verb] = {"enter": "play", " ": "play", "n": "name"}
VERBS: dict[str, Verb] = {**SOLO_VERBS, "w": "watch", "c": "create"}


class Lobby(Page[tuple[Verb, Place]]):
    """With `solo`, it is the menu of a private server: games against bots, and no rooms."""

    def __init__(
        self,
        terminal: Terminal,
        connection: Connection,
        title: str,
        name: str,
        news: Line,
        place: Place,
        solo: bool,
    ) -> None:
        super().__init__(terminal, urwid.SolidFill())
        self.games: list[str] = []
        self._connection = connection
        self._solo = solo
        self._place = place
        self._news = news
        self._moved = asyncio.Event()
        self._listed: object = None
        self._scored: object = None
        self._scores_only = False
        self._entries = urwid.SimpleFocusListWalker[Any]([])
        self._list = urwid.ListBox(self._entries)
        self._scores = urwid.SimpleListWalker[Any]([])
        self._title = title
        self._you = text(Span("playing as ", DIM), Span(name.partition("#")[0], BOLD), clip=True)

    async def run(self) -> tuple[Verb, Place]:
        self.start(self._refresh())
        return await self.terminal.show(self)

    def arrange(self) -> None:
        columns, rows = self.terminal.size
        wide, tall = columns >= ROOMY_COLUMNS, rows >= ROOMY_ROWS
        hints = [("enter", "play"), *([] if self._solo else [("w", "watch"), ("c", "create a room")])]
        hints += [*([] if wide else [("s", "scores")]), ("n", "name"), ("x", "quit")]

        brand: urwid.Widget = text(Span("udpgame  ", ACCENT), Span(self._title, DIM), clip=True)
        if self._solo and wide and tall and self.terminal.look.unicode:
            brand = urwid.Padding(urwid.BigText((ACCENT, "udpgame"), urwid.HalfBlock5x4Font()), width="clip")
        top = [urwid.Columns([brand, ("pack", self._you)], dividechars=2), *[urwid.Divider()] * tall]

        scores = urwid.WidgetDisable(urwid.ListBox(self._scores))
        body: urwid.Widget = scores if self._scores_only else self._list
        if wide:
            body = urwid.Columns([self._list, (SCORES_COLUMNS, scores)], dividechars=2)
        bottom = [*(self._how_to_play() if self._solo and tall else ()), text(*self._news)]
        frame = urwid.Frame(body, urwid.Pile(top), urwid.Pile([*bottom, hint_line(hints)]))
        page = urwid.Padding(frame, left=wide, right=wide)
        self.widget = urwid.Overlay(page, urwid.SolidFill(), "center", WIDEST, "middle", TALLEST)

    def press(self, key: str) -> None:
        key = ALIASES.get(key.lower(), key.lower())
        if key == "s" or self._scores_only:
            self._scores_only = not self._scores_only and self.terminal.size[0] < ROOMY_COLUMNS
            self.arrange()
        elif key in ("x", "q"):
            self.fail(Interrupted())
        elif verb := (SOLO_VERBS if self._solo else VERBS).get(key):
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

    def _how_to_play(self) -> list[urwid.Widget]:
        keys = find_game(self._place.game).frontend().help[:4]
        blanks = [urwid.Divider()] * (4 - len(keys))
        return [heading(f"Keys: {self._place.game}"), *key_table(keys), *blanks, urwid.Divider()]

    def _note_selection(self) -> None:
        if isinstance(entry := self._list.focus, Entry) and entry.place != self._place:
            self._place = entry.place
            self._moved.set()
            self.arrange()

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
                    async with asyncio.timeout(REFRESH_SECONDS):
                        await self._moved.wait()
        except ConnectError:
            goodbye = self._connection.goodbye
            why = "has shut down" if goodbye and goodbye.reason == "shutdown" else "has stopped answering"
            raise ConnectError(f"the server {why}; try again later", "silence") from None

    def _list_places(self, games: Sequence[Row], rooms: Sequence[Row]) -> None:
        if self._listed == rooms:
            return
        first, self._listed = self._listed is None, rooms
        entries = [heading("Play against bots" if self._solo else "Games"), *game_entries(games)]
        if not self._solo:
            entries += [urwid.Divider(), heading(f"Rooms ({len(rooms)})"), *room_entries(rooms)]
        # The selection stays with its room as the list changes, and falls back on that room's game.
        places = {entry.place: index for index, entry in enumerate(entries) if isinstance(entry, Entry)}
        game, room = self._place
        same_room = (index for place, index in places.items() if room and place.room == room)
        self._entries[:] = entries
        self._entries.set_focus(next(same_room, places.get(Place(game), min(1, len(entries) - 1))))
        if first:
            self._list.set_focus_valign("bottom")  # So that what lies above the selection shows too.
        self._note_selection()
        self.terminal.redraw()

    def _list_scores(self, game: str, scores: Sequence[Row], tally: Sequence[Row]) -> None:
        if self._scored != (game, scores, tally):
            self._scored = (game, scores, tally)
            room = score_rows("Tally", tally[:8]) if tally else []
            self._scores[:] = [*score_rows(f"High scores: {game}", scores[:10]), *room]
            self.terminal.redraw()
