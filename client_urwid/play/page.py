"""What a live game and a replay share: a scene on the stage, following a player, notices, and help."""

import asyncio
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import urwid

from client_urwid.menus.widgets import Hints, dialog, key_table, text
from client_urwid.play.stage import Stage, Trim
from client_urwid.screen.cells import Cells
from client_urwid.screen.keys import Click
from client_urwid.screen.terminal import Page, Terminal
from udpgame.displays.text import DIM
from udpgame.games import Line, Moment, Scene, Span
from udpgame.games.game import AnyGame

T = TypeVar("T")

NOTICES_SHOWN = 2
KEY_NAMES = {" ": "space"}


class Painting(urwid.Widget):
    """A widget that is painted afresh for each frame, and so only when a frame is really wanted."""

    _sizing = frozenset([urwid.BOX])
    no_cache = ["render"]  # noqa: RUF012

    def __init__(self, paint: Callable[[int, int], Cells]) -> None:
        super().__init__()
        self._paint = paint

    def render(self, size: tuple[int, ...], focus: bool = False) -> Cells:
        return self._paint(*size)


class ScenePage(Page[T], ABC):
    def __init__(self, terminal: Terminal, game: AnyGame) -> None:
        self._painting = Painting(self.paint)
        super().__init__(terminal, self._painting)
        self.game = game
        self.frontend = game.frontend()
        self.stage = Stage(terminal.look, self.frontend.has_panels)
        self.now = asyncio.get_running_loop().time
        self._notices: deque[tuple[Line, float]] = deque(maxlen=NOTICES_SHOWN)
        self._followed = 0

    @abstractmethod
    def newest(self) -> Moment[Any] | None: ...

    @abstractmethod
    def trim(self) -> Trim: ...

    @abstractmethod
    def keys(self) -> Hints:
        """The keys that work on this page just now, but for help and leaving."""

    @abstractmethod
    def act(self, key: str) -> None: ...

    @property
    def speed(self) -> float:
        """How fast `game_time` passes."""
        return 1

    def game_time(self) -> float:
        """The clock that the game's frontend goes by."""
        return self.now()

    def help_notes(self) -> Sequence[Line]:
        return ()

    def notify(self, line: Line, seconds: float) -> None:
        self._notices.append((line, self.now() + seconds))
        self.terminal.redraw()

    def observe(self, moment: Moment[Any]) -> None:
        self.frontend.observe(self._as_followed(moment), self.game_time())
        self.terminal.redraw()

    def press(self, key: str) -> None:
        key, helping = KEY_NAMES.get(key, key.lower()), self.widget is not self._painting
        self.widget = self._painting
        if key == "?":
            if not helping:
                self._show_help()
        elif key in ("tab", "shift tab"):
            self._follow_next(1 if key == "tab" else -1)
        else:
            self.act(key)

    def click(self, click: Click) -> None:
        self.widget = self._painting

    def paint(self, columns: int, rows: int) -> Cells:
        now, trim = self.now(), self.trim()
        if moment := self.newest():
            viewport = self.stage.viewport(columns, rows)
            scene = self.frontend.scene(self._as_followed(moment), viewport, self.game_time())
        else:
            scene = Scene(16, 16, (), banner=((Span("Waiting for the first tick", DIM),),))
        notices = [(line, until) for line, until in self._notices if until > now]
        trim = replace(trim, notes=[*(line for line, _ in notices), *trim.notes])
        screen = self.stage.paint(scene, trim, columns, rows)

        if moment and moment.spectator and not self._followed and self.stage.camera.scrolls:
            self._follow_next(1)  # With nobody to follow, most of a large world would stay out of sight.
        if scene.expires is not None and self.speed:
            self.terminal.redraw((scene.expires - self.game_time()) / self.speed)
        for _, until in notices:
            self.terminal.redraw(until - now)
        return screen

    def hints(self) -> Hints:
        return [("?", "help"), ("x", "leave"), *self.keys()]

    def title(self, place: str) -> Line:
        moment = self.newest()
        if moment and moment.spectator:
            whom = moment.name(self._followed) if self._followed else self.game.name
            return Span(f"watching {whom}"), Span(f" · {place}", DIM)
        return (Span(f"{self.game.name} · {place}", DIM),)

    def _as_followed(self, moment: Moment[Any]) -> Moment[Any]:
        if not (moment.spectator and self._followed):
            return moment
        if self._followed not in self.game.codec.scores(moment.view, 0):
            self._followed = 0
        return replace(moment, me=self._followed)

    def _follow_next(self, step: int) -> None:
        if (moment := self.newest()) and moment.spectator:
            choices = sorted(self.game.codec.scores(moment.view, 0))
            if not (choices and self.stage.camera.scrolls):
                choices.insert(0, 0)
            index = choices.index(self._followed) + step if self._followed in choices else 0
            if (chosen := choices[index % len(choices)]) != self._followed:
                self._followed = chosen
                self.terminal.redraw()

    def _show_help(self) -> None:
        keys = [*self.keys(), ("x", "leave"), ("ctrl-l", "draw the screen again"), ("?", "close this")]
        rows = [text(self.game.summary), urwid.Divider(), *key_table(keys)]
        if notes := self.help_notes():
            rows += [urwid.Divider(), *(text(*line) for line in notes)]
        self.widget = dialog(self.game.name, rows, over=self._painting)
