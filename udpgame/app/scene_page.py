"""What a live game and a replay share: making the scene, the help, and a spectator's camera."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from udpgame.app.content import GameContent, Help, Hint, Hud
from udpgame.app.interface import Display, Page
from udpgame.app.text import DIM
from udpgame.games import ARROW_KEYS, STEPS, Line, Moment, Scene, Span
from udpgame.games.game import AnyGame

T = TypeVar("T")

NO_SCENE = Scene(16, 16, (), banner=((Span("Waiting for the first update", DIM),),))
NOBODY = 0
PAN_SHARE = 0.2
"""How much of the viewport one key moves a spectator's camera."""


class ScenePage(Page[T]):
    def __init__(self, display: Display, game: AnyGame) -> None:
        super().__init__(display)
        self.game = game
        self.frontend = game.frontend()
        self._scene = NO_SCENE
        self._seeks = 0
        self._shows_help = False
        self._followed = NOBODY
        self._panned_to: tuple[float, float] | None = None

    @abstractmethod
    def newest(self) -> Moment[Any] | None: ...

    @abstractmethod
    def hud(self) -> Hud: ...

    @abstractmethod
    def keys(self) -> Sequence[Hint]:
        """The keys that work at present, other than ? and x."""

    @abstractmethod
    def handle_key(self, key: str, repeat: bool) -> None:
        """Any key other than those for the help and for following a player."""

    @property
    def speed(self) -> float:
        """Seconds of `game_time` for each real second."""
        return 1

    @property
    def has_panels(self) -> bool:
        return self.frontend.has_panels

    def game_time(self) -> float:
        """The clock that the game's frontend is given."""
        return self.now()

    def help_notes(self) -> Sequence[Line]:
        return ()

    def scene_of(self, moment: Moment[Any]) -> Scene:
        viewport = self.display.viewport(self.has_panels)
        viewport = replace(viewport, reports_releases=self.display.reports_releases)
        return self.frontend.scene(self._as_followed(moment), viewport, self.game_time())

    def observe(self, moment: Moment[Any], redraw_delay: float = 0) -> None:
        self.frontend.observe(self._as_followed(moment), self.game_time())
        self.display.redraw(redraw_delay)

    def reset_frontend(self) -> None:
        """Call this before jumping in time, because a frontend is promised that ticks only rise."""
        self.frontend = self.game.frontend()
        self._seeks += 1

    def press(self, key: str, repeat: bool = False) -> None:
        closes_help = self._shows_help
        if not repeat:
            self._shows_help = key == "?" and not closes_help
        if key in ("tab", "shift tab"):
            self._follow_next(1 if key == "tab" else -1)
        elif key != "?" and not (key == "esc" and closes_help):
            self.handle_key(key, repeat)

    def content(self) -> GameContent:
        period = 0.0
        if moment := self.newest():
            if moment.spectator and self._followed == NOBODY and self.display.scrolls:
                self._follow_next(1)  # With nobody to follow, most of a large world would stay out of sight.
            self._scene = self._make_scene(moment)
            period = moment.period / (self.speed or 1)
        hud = replace(self.hud(), help=self._help()) if self._shows_help else self.hud()
        return GameContent(self.game.name, self._scene, hud, self.has_panels, period, self._seeks)

    def hints(self) -> Sequence[Hint]:
        return [("?", "help"), ("x", "leave"), *self.keys()]

    def title(self, place: str) -> Line:
        moment = self.newest()
        if moment and moment.spectator:
            whom = self.game.name if self._followed == NOBODY else moment.name(self._followed)
            return Span(f"watching {whom}"), Span(f" · {place}", DIM)
        return (Span(f"{self.game.name} · {place}", DIM),)

    def pan(self, key: str) -> None:
        """Move a spectator's camera, if the key is a direction and the world is too large to show whole."""
        if key in ARROW_KEYS and self.display.scrolls:
            scene, viewport = self._scene, self.display.viewport(self.has_panels)
            x, y = self._panned_to or scene.focus or (scene.width / 2, scene.height / 2)
            right, down = STEPS[ARROW_KEYS[key]]
            x += right * PAN_SHARE * viewport.columns / scene.scale[0]
            y += down * PAN_SHARE * viewport.rows / scene.scale[1]
            self._panned_to = min(max(x, 0), scene.width - 1), min(max(y, 0), scene.height - 1)

    def _make_scene(self, moment: Moment[Any]) -> Scene:
        scene = self.scene_of(moment)
        if scene.expires is not None and self.speed:
            self.display.redraw((scene.expires - self.game_time()) / self.speed)
        return replace(scene, focus=self._panned_to) if self._panned_to else scene

    def _as_followed(self, moment: Moment[Any]) -> Moment[Any]:
        if self._followed == NOBODY:
            return moment
        if self._followed not in self.game.codec.scores(moment.view, 0):
            self._followed = NOBODY
        return replace(moment, me=self._followed)

    def _follow_next(self, step: int) -> None:
        if (moment := self.newest()) and moment.spectator:
            choices = sorted(self.game.codec.scores(moment.view, 0))
            if not (choices and self.display.scrolls):
                choices.insert(0, NOBODY)
            index = choices.index(self._followed) + step if self._followed in choices else 0
            self._followed = choices[index % len(choices)]
            if self._followed != NOBODY:
                self._panned_to = None

    def _help(self) -> Help:
        keys = [*self.keys(), ("x", "leave"), ("?", "close this")]
        return Help(self.game.name, self.game.summary, keys, self.help_notes())
