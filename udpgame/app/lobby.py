"""The lobby: the games, the live list of rooms, and the scores of whichever is selected."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from udpgame.app.chat import Chat
from udpgame.app.content import Hint, Menu, MenuItem, MenuSection
from udpgame.app.interface import Display, Page
from udpgame.app.link import POLL_SECONDS, LinkStatus
from udpgame.app.listed_replay import ListedReplay, read_replays
from udpgame.app.people import People, read_people
from udpgame.app.reconnection import ReconnectionStatus
from udpgame.app.text import BOLD, DIM, align, duration_text, plural, ranking
from udpgame.client.connection import Connection
from udpgame.client.events import ConnectError, Reconnected, Reconnection
from udpgame.client.identity import without_secret
from udpgame.games import Line, Panel, Span
from udpgame.games.registry import find_game
from udpgame.protocol.messages import Row, forbids_rejoining

REFRESH_SECONDS = 1.0
WIDE_COLUMNS = 74
"""A display with a viewport this wide has room for the scores beside the list."""
SCORE_ROWS, TALLY_ROWS, KEY_ROWS = 10, 8, 4
MOVES = {
    **dict.fromkeys(("up", "i", "shift tab", "wheel up"), -1),
    **dict.fromkeys(("down", "k", "tab", "wheel down"), 1),
    "page up": -10,
    "page down": 10,
}

Choice = Literal["play", "watch", "create", "name"]
BASIC_CHOICES: dict[str, Choice] = {"enter": "play", "space": "play", "n": "name"}
CHOICES: dict[str, Choice] = {**BASIC_CHOICES, "w": "watch", "c": "create"}


class Destination(NamedTuple):
    game: str
    room: str = ""
    """Empty for any room of that game."""
    replay: str = ""
    """The name of a replay's file, if that is what is selected."""


@dataclass
class LobbyState:
    """What the lobby keeps while the player is on other pages."""

    server: str
    """The address to show as a title, if any."""
    selected: Destination
    solo: bool = False
    """Nobody else can reach the server, so the lobby offers only games against bots."""
    message: Line = ()
    games: Sequence[Row] = ()
    replays: Mapping[str, ListedReplay] = field(default_factory=dict)
    """By the name of the file."""


class Lobby(Page[Choice]):
    def __init__(
        self, display: Display, connection: Connection, state: LobbyState, name: str, chat: Chat
    ) -> None:
        super().__init__(display)
        self._connection = connection
        self._state = state
        self._chat = chat
        self._name = without_secret(name)
        self._sections: list[MenuSection] = []
        self._destinations: list[Destination] = []
        self._scores: list[Panel] = []
        self._people: dict[str, People] = {}
        self._shows_scores_only = False
        self._selection_changed = asyncio.Event()
        self._link = LinkStatus(connection.link, self.now())
        self._reconnection = ReconnectionStatus(playing=False)
        self._notice: Line = ()

    def start(self) -> None:
        self.tasks.create_task(self._watch_link())
        self.tasks.create_task(self._receive())
        self.tasks.create_task(self._refresh())
        self.tasks.create_task(self._chat.follow(self._connection))

    def press(self, key: str, repeat: bool = False) -> None:
        if self._chat.press(key, repeat, playing=False):
            return
        if key in MOVES and not self._shows_scores_only:
            self._move_to(self._selected_number() + MOVES[key])
        elif repeat:
            return
        elif key == "s" or self._shows_scores_only:
            self._shows_scores_only = not (self._shows_scores_only or self._is_wide())
        elif key in ("x", "q", "esc"):
            self.interrupt()
        elif key in ("home", "end"):
            self._move_to(0 if key == "home" else len(self._destinations))
        elif choice := (CHOICES if self._state.games and not self._state.solo else BASIC_CHOICES).get(key):
            self.finish(choice)

    def type(self, text: str) -> None:
        self._chat.type(text)

    def fill(self, index: int, text: str) -> None:
        self._chat.fill(text)

    def set_chat_open(self, is_open: bool) -> None:
        self._chat.set_open(is_open)

    def select(self, number: int) -> None:
        if number == self._selected_number():
            self.finish("play")
        else:
            self._move_to(number)

    def content(self) -> Menu:
        state, wide = self._state, self._is_wide()
        self._shows_scores_only &= not wide
        hints: list[Hint] = [("enter", "play")]
        hints += [] if state.solo else [("w", "watch"), ("c", "create a room")]
        hints += [] if wide else [("s", "scores")]
        return Menu(
            server=state.server,
            user=(Span("playing as ", DIM), Span(self._name, BOLD)),
            sections=() if self._shows_scores_only else self._sections,
            selected=self._selected_number(),
            panels=self._scores if wide or self._shows_scores_only else (),
            game_keys=_keys_panel(state.selected.game) if state.solo else None,
            message=self._notice or state.message,
            hints=[*hints, *self._chat.hints(playing=False), ("n", "name"), ("x", "quit")],
            chat=self._chat.content(recent_only=False),
        )

    def _is_wide(self) -> bool:
        return self.display.viewport(has_panels=False).columns >= WIDE_COLUMNS

    def _selected_number(self) -> int:
        """The selection stays on its room as the list changes. If the room closes, it moves to its game."""
        game, room, replay = self._state.selected
        numbered = list(enumerate(self._destinations))
        same_room = [number for number, other in numbered if room and other.room == room]
        same_replay = [number for number, other in numbered if replay and other.replay == replay]
        same_game = [number for number, other in numbered if other.game == game]
        return (same_room or same_replay or same_game or [0])[0]

    def _move_to(self, number: int) -> None:
        if self._destinations:
            destination = self._destinations[min(max(number, 0), len(self._destinations) - 1)]
            if destination != self._state.selected:
                self._state.selected = destination
                self._selection_changed.set()

    async def _receive(self) -> None:
        async for event in self._connection.events():
            if isinstance(event, Reconnected):
                self._link = LinkStatus(self._connection.link, self.now())
                self._chat.listen()
            if isinstance(event, Reconnection):
                self._reconnection.update(event, self.now())

    async def _watch_link(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            self._link.update(self._connection.link, self.now())
            lines = self._reconnection.notices(self._link.notice, self.now())
            if (notice := tuple(span for line in lines for span in (*line, Span("  ")))[:-1]) != self._notice:
                self._notice = notice
                self.display.redraw()

    async def _refresh(self) -> None:
        state, fetch = self._state, self._connection.fetch
        with suppress(ConnectError):
            state.games = await fetch("games")
            rooms: Sequence[Row] = ()
            while True:
                if not state.solo:
                    rooms = await fetch("rooms")
                    self._people = read_people(rooms, await fetch("people"))
                    state.replays = read_replays(await fetch("replays"))
                self._list(rooms)
                self._selection_changed.clear()
                game, room, _ = state.selected
                scores, tally = await fetch("scores", game), await fetch("tally", room) if room else ()
                present = [people.panel()] if (people := self._people.get(room)) else []
                self._scores = [*present, *score_panels(game, scores, tally)]
                self.display.redraw()
                with suppress(TimeoutError):
                    async with asyncio.timeout(REFRESH_SECONDS):
                        await self._selection_changed.wait()
        if (goodbye := self._connection.goodbye) and forbids_rejoining(goodbye):
            self.fail(ConnectError(goodbye.detail))
        self.fail(ConnectError("the connection to the server has ended; try again later", "silence"))

    def _list(self, rooms: Sequence[Row]) -> None:
        state = self._state
        games = [game_item(row, number) for number, row in enumerate(state.games)]
        self._sections = [MenuSection("Play against bots" if state.solo else "Games", games)]
        if not state.solo:
            items = [
                room_item(row, number, self._people.get(str(row.get("name"))))
                for number, row in enumerate(rooms, len(games))
            ]
            self._sections.append(MenuSection(f"Rooms ({len(rooms)})", items))
        self._destinations = [Destination(item.game) for item in games]
        self._destinations += [Destination(str(row.get("game")), str(row.get("name"))) for row in rooms]
        if replays := state.replays.values():
            items = [
                replay_item(each, number) for number, each in enumerate(replays, len(self._destinations))
            ]
            self._sections.append(MenuSection("Replays", items))
            self._destinations += [Destination(each.game, replay=each.file) for each in replays]
        self._move_to(self._selected_number())
        self.display.redraw()


def game_item(game: Row, number: int) -> MenuItem:
    name = str(game.get("name"))
    return MenuItem((Span(name, BOLD), Span(str(game.get("summary", "")))), name, number)


def room_item(room: Row, number: int, people: People | None = None) -> MenuItem:
    game, players, spectators, bots = (room.get(key) for key in ("game", "players", "spectators", "bots"))
    counts = [(players, f"{players} playing"), (spectators, f"{spectators} watching")]
    present = ", ".join(text for count, text in [*counts, (bots, plural(bots, "bot"))] if count)
    cells = (
        Span(str(room.get("name")), BOLD),
        Span(str(game)),
        Span(present) if present else Span("empty", DIM),
        Span(", ".join([*people.players, *people.spectators]) if people else "", DIM),
    )
    return MenuItem(cells, str(game), number)


def replay_item(replay: ListedReplay, number: int) -> MenuItem:
    when = f"{replay.started[:16].replace('T', ' ')} UTC"
    cells = Span(replay.room, BOLD), Span(replay.game), Span(duration_text(replay.seconds)), Span(when, DIM)
    return MenuItem(cells, replay.game, number)


def score_panels(game: str, scores: Sequence[Row], tally: Sequence[Row]) -> list[Panel]:
    high_scores = Panel(f"High scores: {game}", ranking(scores[:SCORE_ROWS]) or ((Span("None yet", DIM),),))
    return [high_scores, Panel("Tally", ranking(tally[:TALLY_ROWS]))] if tally else [high_scores]


def _keys_panel(game: str) -> Panel:
    """It is the same height for every game, so that the menu does not move as the selection does."""
    hints = find_game(game).frontend().help[:KEY_ROWS]
    lines = align([(Span(keys, BOLD), Span(meaning)) for keys, meaning in hints])
    return Panel(f"Keys: {game}", (*lines, *[()] * (KEY_ROWS - len(lines))))
