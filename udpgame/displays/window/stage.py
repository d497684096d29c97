"""One game on the screen, live or replayed: its frontend's scene, laid out, and the keys that only look.

headline                              title
     +------------------+  [ panel ]
     |    [ banner ]    |  [ panel ]
     |    [ notes ]     |
     +------------------+
hints                                status
"""

import math
from dataclasses import replace
from typing import Any

import pygame

from udpgame.displays.text import ACCENT, BOLD
from udpgame.displays.window import palette
from udpgame.displays.window.screen import Screen
from udpgame.displays.window.trim import Hint, Trim, body_of, draw_bars, draw_box, draw_panels
from udpgame.displays.window.world import World
from udpgame.games import ARROW_KEYS, STEPS, Line, Moment, Span, Viewport
from udpgame.games.game import AnyGame

PANEL_COLUMNS = 26


class Stage:
    def __init__(self, screen: Screen, game: AnyGame) -> None:
        self.frontend = game.frontend()
        self.world = World(game)
        self.stale = True
        """The scene is made anew for the next frame. Until then, frames only interpolate."""
        self.followed = 0
        self.helping = False
        self._screen = screen
        self._game = game
        self._viewport = Viewport()

    def observe(self, moment: Moment[Any], now: float) -> None:
        self.frontend.observe(moment, now)
        self.stale = True

    def forget(self) -> None:
        """Time has jumped. A frontend expects ticks to rise, and nothing should glide across the gap."""
        self.frontend, self.world, self.stale = self._game.frontend(), World(self._game), True

    def look(self, key: str, moment: Moment[Any] | None) -> None:
        """A spectator's key: follow the next player, or move the camera."""
        if key == "tab" and moment:
            players = sorted(self._game.codec.scores(moment.view, 0))
            self.followed = next((id for id in players if id > self.followed), min(players, default=0))
            self.world.panned, self.stale = None, True
        elif key in ARROW_KEYS:
            self.world.pan(complex(*STEPS[ARROW_KEYS[key]]))

    def draw(self, moment: Moment[Any] | None, now: float, trim: Trim, keys: tuple[Hint, ...]) -> None:
        """`keys` go in the footer if there is room, and always in the help."""
        screen, body = self._screen, body_of(self._screen)
        screen.surface.fill(palette.BACKGROUND)
        area = body
        if moment:
            area = self._draw_world(moment, now, body)
            if moment.spectator and self.followed:
                trim = replace(trim, title=(Span(f"following {moment.name(self.followed)}  "), *trim.title))
        scene = self.world.scene
        draw_bars(screen, scene.headline, trim, keys)
        if self.helping:
            draw_box(screen, _help(self._game, (*keys, *trim.hints)), 255, center=body.center)
        elif trim.dialog:
            draw_box(screen, trim.dialog, **self._clear_of_focus(area))
        else:
            draw_box(screen, scene.banner, center=area.center)
            draw_box(screen, trim.notes, **self._clear_of_focus(area))

    def _draw_world(self, moment: Moment[Any], now: float, body: pygame.Rect) -> pygame.Rect:
        screen, letters, world = self._screen, self._screen.letters, self.world
        aside = (PANEL_COLUMNS + 2) * letters.column if self.frontend.has_panels else 0
        room = body.width - aside, body.height
        viewport = Viewport(room[0] // letters.column, room[1] // letters.row, pixels=True)
        if self.stale or viewport != self._viewport or now >= (world.scene.expires or math.inf):
            self.stale, self._viewport = False, viewport
            world.show(self.frontend.scene(self._seen_by(moment), viewport, now), now, moment.period)

        area = pygame.Rect((0, 0), world.fit(room))
        area.center = body.centerx - aside // 2, body.centery
        pygame.draw.rect(screen.surface, palette.EDGE, area.inflate(6, 6), width=3, border_radius=4)
        world.draw(screen.surface, area, now)
        if aside:
            left, top = area.right + 2 * letters.column, min(area.top, body.top + body.height // 4) - 3
            column = pygame.Rect(left, top, PANEL_COLUMNS * letters.column, body.bottom - top)
            draw_panels(screen, world.scene.panels, column)
        return area

    def _seen_by(self, moment: Moment[Any]) -> Moment[Any]:
        if not moment.spectator:
            return moment
        if self.followed not in (players := self._game.codec.scores(moment.view, 0)):
            self.followed = min(players, default=0)
        return replace(moment, me=self.followed)

    def _clear_of_focus(self, area: pygame.Rect) -> dict[str, Any]:
        """A box goes at the bottom of the world, unless it would hide the player there."""
        margin, scene = self._screen.letters.row, self.world.scene
        if scene.focus and self.world.pixel_at(complex(*scene.focus)).imag > area.centery:
            return {"midtop": (area.centerx, area.top + margin)}
        return {"midbottom": (area.centerx, area.bottom - margin)}


def _help(game: AnyGame, hints: tuple[Hint, ...]) -> list[Line]:
    left, right = (max(len(hint[side]) for hint in hints) for side in (0, 1))
    rows = [(Span(keys.rjust(left), BOLD), Span(f"  {meaning.ljust(right)}")) for keys, meaning in hints]
    return [(Span(game.name, ACCENT),), (Span(game.summary),), (), *rows]
