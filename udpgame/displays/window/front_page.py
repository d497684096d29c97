"""The way into a game: a name, the server's rooms as they are now, a new room, and the high scores."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import Any

from udpgame.client.connection import Connection
from udpgame.client.events import ConnectError
from udpgame.displays.text import ACCENT, BOLD, DIM, score_text
from udpgame.displays.window import Dial
from udpgame.displays.window.lettering import padded
from udpgame.displays.window.live import play_lives
from udpgame.displays.window.menu import Menu, ask_text, wait_for
from udpgame.displays.window.screen import Screen
from udpgame.games import Line, Span, Style
from udpgame.games.registry import find_game, game_names
from udpgame.protocol.messages import Goodbye, Row
from udpgame.protocol.text import clean_name

REFRESH_SECONDS = 1.0
ROOM_HINTS = (
    ("enter", "join"),
    ("w", "watch"),
    ("c", "create"),
    ("s", "scores"),
    ("n", "name"),
    ("x", "quit"),
)
ROOM_HEADER = f"{'Room':<26}{'Game':<12}{'Players':>8}{'Bots':>7}{'Watching':>10}"
NAME_ADVICE = "Other players see it. Enter keeps this one, or type another."
ROOM_ADVICE = "Friends join it by this name. Leave it empty to play with anyone."


class Lobby:
    def __init__(self, screen: Screen, dial: Dial, name: str, remember: Callable[[str], object]) -> None:
        self.goodbye: Goodbye | None = None
        """The last game's."""
        self._screen = screen
        self._dial = dial
        self._name = name
        self._remember = remember
        self._games: dict[str, str] = {}
        self._rooms: dict[str, Row] = {}

    async def offer_games(self) -> None:
        games = {}
        for name in game_names():
            with suppress(ValueError):  # One broken package does not close the arcade.
                games[name] = find_game(name)
        menu = Menu("Play against bots", (("enter", "play"), ("n", "name"), ("x", "quit")))
        menu.rows = {name: _game_line(name, game.summary) for name, game in games.items()}
        menu.games = {name: name for name in games}
        while (key := await self._ask(menu)) != "x":
            if key == "n":
                await self._ask_name()
            else:
                await self._play(menu, game=menu.chosen, bots=games[menu.chosen].solo_fillers)

    async def offer_rooms(self) -> None:
        """ConnectError if the server cannot be reached at first."""
        if not await self._ask_name():
            return
        menu = Menu("Rooms", ROOM_HINTS, header=ROOM_HEADER, empty="Asking the server…")
        while not self._screen.closed:
            try:
                if (choice := await self._browse(menu)) is None:
                    return
            except ConnectError as error:
                if not self._games:
                    raise
                gone = Menu("No server", (("r", "try again"), ("x", "quit")), problem=str(error))
                if await self._ask(gone) == "x":
                    return
            else:
                if choice:
                    await self._play(menu, **choice)

    async def _browse(self, menu: Menu) -> dict[str, Any] | None:
        """What to join; nothing, to browse anew; or None to quit. No connection outlasts the choice."""
        async with AsyncExitStack() as stack:
            dialling = stack.enter_async_context(self._dial(name=self._name, role="browse"))
            if (connection := await wait_for(self._screen, dialling, "Connecting…")) is None:
                return None
            refresher = asyncio.create_task(self._refresh(connection, menu))
            stack.callback(refresher.cancel)
            while (key := await self._ask(menu)) != "x":
                if connection.goodbye:
                    return {}
                if key in ("enter", "w") and (room := self._rooms.get(menu.chosen)):
                    return {"room": menu.chosen, "game": str(room.get("game")), "watch": key == "w"}
                if key == "n":
                    await self._ask_name()
                elif key == "s":
                    await self._show_scores(connection)
                elif key == "c" and (choice := await self._ask_new_room()):
                    return choice
        return None

    async def _refresh(self, connection: Connection, menu: Menu) -> None:
        with suppress(ConnectError):
            games = await connection.fetch("games")
            self._games = {str(row.get("name")): str(row.get("summary")) for row in games}
            while True:
                self._rooms = {str(row.get("name")): row for row in await connection.fetch("rooms")}
                menu.rows = {name: _room_line(row) for name, row in self._rooms.items()}
                menu.games = {name: str(row.get("game")) for name, row in self._rooms.items()}
                await asyncio.sleep(REFRESH_SECONDS)
        menu.problem = "The server has gone. Enter tries again."

    async def _ask(self, menu: Menu) -> str:
        self._screen.name("")
        menu.title = (Span("playing as ", DIM), Span(self._name.partition("#")[0], BOLD))
        key = await menu.ask(self._screen)
        menu.problem = ""
        return key

    async def _ask_name(self) -> bool:
        name = await ask_text(self._screen, "Your name", self._name, NAME_ADVICE, _check_name)
        if name and name != self._name:
            self._name = name
            self._remember(name)
        return name is not None

    async def _ask_game(self, heading: str) -> str | None:
        menu = Menu(heading, (("enter", "choose"), ("x", "back")))
        menu.rows = {name: _game_line(name, summary) for name, summary in self._games.items()}
        menu.games = {name: name for name in self._games}
        return menu.chosen if await self._ask(menu) == "enter" else None

    async def _ask_new_room(self) -> dict[str, Any] | None:
        if (game := await self._ask_game("Create a room")) is None:
            return None
        room = await ask_text(self._screen, "The room's name", "", ROOM_ADVICE, _check_room)
        return None if room is None else {"game": game, "room": room}

    async def _show_scores(self, connection: Connection) -> None:
        if (game := await self._ask_game("High scores")) is None:
            return
        menu = Menu(f"High scores: {game}", (("x", "back"),), empty="Nobody has scored yet.")
        try:
            rows = await wait_for(self._screen, connection.fetch("scores", of=game), "Asking the server…")
        except ConnectError as error:
            rows, menu.problem = (), str(error)
        if rows is not None:
            menu.rows = {str(rank): _score_line(rank, row) for rank, row in enumerate(rows, 1)}
            await self._ask(menu)

    async def _play(self, menu: Menu, **choice: Any) -> None:
        try:
            goodbye = await play_lives(self._screen, partial(self._dial, name=self._name), **choice)
        except ConnectError as error:
            menu.problem = str(error)
            return
        if goodbye and not choice.get("watch"):
            self.goodbye = goodbye
            menu.note = f"Final score: {score_text(goodbye.score)}"


def _check_name(text: str) -> None:
    clean_name(text.partition("#")[0])


def _check_room(text: str) -> None:
    if text.strip():
        clean_name(text, "room's name")


def _game_line(name: str, summary: str) -> Line:
    return (*padded(Span(name, ACCENT), 12), Span(summary))


def _room_line(row: Row) -> Line:
    players, bots, spectators = (str(row.get(key, "")) for key in ("players", "bots", "spectators"))
    counts = Span(f"{players:>8}{bots:>7}{spectators:>10}")
    return (
        *padded(Span(str(row.get("name")), BOLD), 26),
        *padded(Span(str(row.get("game")), Style("cyan")), 12),
        counts,
    )


def _score_line(rank: int, row: Row) -> Line:
    score = str(row.get("score")).removesuffix(".0")
    return (Span(f"{rank:>3}  ", DIM), *padded(Span(str(row.get("name")), BOLD), 30), Span(f"{score:>10}"))
