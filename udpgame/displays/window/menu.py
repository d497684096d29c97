"""Pages without a game: a list to choose from, a line to type, and a wait."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pygame

from udpgame.displays.text import ACCENT, ALARM, BOLD, DIM
from udpgame.displays.window import WindowError, palette
from udpgame.displays.window.images import images_of
from udpgame.displays.window.lettering import lettering, shorten, wrap
from udpgame.displays.window.screen import Click, Press, Screen, Typed
from udpgame.displays.window.trim import Hint, Trim, body_of, draw_bars, draw_card
from udpgame.games import Line, Span, Style
from udpgame.games.registry import find_game

T = TypeVar("T")

COLUMNS = 72
ROW_SPACING = 2
EMBLEM_COLUMNS = 5
LONGEST_TEXT = 100
STEPS = {"up": -1, "i": -1, "wheel up": -1, "down": 1, "k": 1, "wheel down": 1}


@dataclass
class Menu:
    """Another task may change the rows while it is shown. The choice stays on its key."""

    heading: str
    hints: Sequence[Hint]
    rows: dict[str, Line] = field(default_factory=dict)
    games: dict[str, str] = field(default_factory=dict)
    """For each row, the game whose emblem it gets."""
    header: str = ""
    empty: str = ""
    title: Line = ()
    note: str = ""
    problem: str = ""
    chosen: str = ""

    async def ask(self, screen: Screen) -> str:
        """Wait for one of the hints' keys. Closing the window counts as x."""
        places: list[tuple[pygame.Rect, str]] = []
        while not screen.closed:
            inputs = await screen.inputs()
            self._step(0)
            for input in inputs:
                match input:
                    case Press("esc", repeat=False):
                        return "x"
                    case Press(key, repeat=False) if key in dict(self.hints) and (
                        self.rows or key != "enter"
                    ):
                        return key
                    case Press(key) if key in STEPS:
                        self._step(STEPS[key])
                    case Click(x, y):
                        row = next((key for area, key in places if area.collidepoint(x, y)), None)
                        if row == self.chosen and "enter" in dict(self.hints):
                            return "enter"
                        self.chosen = row if row in self.rows else self.chosen
            if screen.begin_frame():
                places = self._draw(screen)
                screen.show()
        return "x"

    def _step(self, by: int) -> None:
        keys = list(self.rows) or [""]
        index = keys.index(self.chosen) if self.chosen in keys else 0
        self.chosen = keys[min(max(index + by, 0), len(keys) - 1)]

    def _draw(self, screen: Screen) -> list[tuple[pygame.Rect, str]]:
        surface, letters = screen.surface, screen.letters
        remark = Span(self.problem, ALARM) if self.problem else Span(self.note, Style("green"))
        area = _draw_page(screen, self.heading, Trim(self.title, hints=self.hints), remark)
        room, height = area.width // letters.column - EMBLEM_COLUMNS - 1, ROW_SPACING * letters.row
        left = area.x + EMBLEM_COLUMNS * letters.column
        if header := self.header if self.rows else self.empty:
            top = letters.put(surface, shorten((Span(header, DIM),), room), topleft=(left, area.y)).bottom + 4
            area = pygame.Rect(area.x, top, area.width, area.bottom - top)
        keys, fit = list(self.rows), max(area.height // height, 1)
        index = keys.index(self.chosen) if self.chosen in self.rows else 0
        first = min(max(index - fit // 2, 0), max(len(keys) - fit, 0))
        places = []
        for count, key in enumerate(keys[first : first + fit]):
            card = pygame.Rect(area.x, area.y + count * height, area.width, height - 4)
            draw_card(screen, card, palette.RAISED if key == self.chosen else palette.CARD)
            if key == self.chosen:
                draw_card(screen, pygame.Rect(card.topleft, (4, card.height)), palette.ACCENT)
            if emblem := _emblem(self.games.get(key, ""), 3 * letters.column):
                place = emblem.get_rect(center=((area.x + left) // 2, card.centery))
                surface.blit(emblem, place, None, pygame.BLEND_PREMULTIPLIED)
            letters.put(surface, shorten(self.rows[key], room), midleft=(left, card.centery))
            places.append((card, key))
        if len(keys) > fit:
            letters.put(surface, (Span(f"{index + 1} of {len(keys)}", DIM),), topright=area.bottomright)
        return places


async def ask_text(
    screen: Screen, heading: str, text: str, advice: str, check: Callable[[str], object]
) -> str | None:
    """A line that `check` takes without a ValueError, or None. Typing replaces the text that was offered."""
    problem, offered = "", True
    while not screen.closed:
        for input in await screen.inputs():
            match input:
                case Typed(more):
                    text, offered, problem = (("" if offered else text) + more)[:LONGEST_TEXT], False, ""
                case Press("backspace"):
                    text, offered, problem = text[:-1], False, ""
                case Press("esc", repeat=False):
                    return None
                case Press("enter", repeat=False):
                    try:
                        check(text)
                        return text.strip()
                    except ValueError as error:
                        problem = str(error)
        if screen.begin_frame():
            area = _draw_page(
                screen, heading, Trim(hints=(("enter", "accept"), ("esc", "back"))), Span(problem, ALARM)
            )
            _draw_field(screen, area, text, advice, offered)
            screen.show()
    return None


async def wait_for(screen: Screen, work: Coroutine[Any, Any, T], heading: str) -> T | None:
    """The work's result, or None if the player gave up first. The window stays alive meanwhile."""
    task = asyncio.create_task(work)
    try:
        await asyncio.wait([task], timeout=0.15)  # A quick answer needs no page.
        while not task.done():
            inputs = await screen.inputs()
            if not task.done() and (screen.closed or Press("x") in inputs or Press("esc") in inputs):
                return None
            if screen.begin_frame():
                _draw_page(screen, heading, Trim(hints=(("x", "give up"),)), Span(""))
                screen.show()
        return task.result()
    finally:
        task.cancel()
        await asyncio.wait([task])


def _emblem(game: str, side: int) -> pygame.Surface | None:
    try:
        return images_of(find_game(game).sprites).emblem(side)
    except (ValueError, WindowError):  # The server may have games that this client has not.
        return None


def _draw_page(screen: Screen, heading: str, trim: Trim, remark: Span) -> pygame.Rect:
    """Returns the area that is left for the page's own content."""
    surface, letters, body = screen.surface, screen.letters, body_of(screen)
    surface.fill(palette.BACKGROUND)
    draw_bars(screen, (Span("udpgame", ACCENT),), trim)
    area = pygame.Rect(0, 0, min(body.width, COLUMNS * letters.column), body.height - 2 * letters.row)
    area.center = body.center
    large = lettering(2 * letters.row)
    y = large.put(
        surface, shorten((Span(heading, BOLD),), area.width // large.column), topleft=area.topleft
    ).bottom
    for line in wrap((remark,), area.width // letters.column):
        y = letters.put(surface, line, topleft=(area.x, y)).bottom
    y += letters.column
    return pygame.Rect(area.x, y, area.width, area.bottom - y)


def _draw_field(screen: Screen, area: pygame.Rect, text: str, advice: str, offered: bool) -> None:
    surface, letters = screen.surface, screen.letters
    box = pygame.Rect(area.topleft, (area.width, 2 * letters.row))
    draw_card(screen, box)
    pygame.draw.rect(surface, palette.ACCENT, box, width=2, border_radius=letters.row // 3)
    name, mark, secret = text.partition("#")
    line = shorten((Span(name + mark + "*" * len(secret), BOLD),), area.width // letters.column - 3)
    place = letters.render(line).get_rect(midleft=(box.x + letters.column, box.centery))
    if offered:
        surface.fill(palette.EDGE, place)
    letters.put(surface, line, topleft=place.topleft)
    surface.fill(palette.ACCENT, (place.right + 1, place.top, 2, place.height))
    for index, row in enumerate(wrap((Span(advice, DIM),), area.width // letters.column)):
        letters.put(surface, row, topleft=(box.x, box.bottom + letters.column + index * letters.row))
