"""The interface between the application and a display.

A `Display` passes its input to the current `Page`, and draws that page's content.
The content is plain data: a `GameContent`, a `Menu` or a `Form`.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from udpgame.app.text import BOLD, align, columns
from udpgame.games import Line, Panel, Scene, Span, Viewport

T = TypeVar("T")

Hint = tuple[str, str]
"""(keys, what they do). In a list of hints, the most important comes first."""


@dataclass(frozen=True)
class Help:
    title: str
    summary: str
    keys: Sequence[Hint]
    notes: Sequence[Line] = ()


@dataclass(frozen=True)
class ChatContent:
    lines: Sequence[Line]
    """Oldest first. A display shows as many of the newest as it has room for."""
    field: "Field | None" = None
    """What is being written, if the chat is open. Every key then goes to it, and so does `Page.fill`."""
    hints: Sequence[Hint] = ()
    """While it is open, these replace the page's."""

    def around_cursor(self, width: int) -> tuple[str, str]:
        """The field's text before the cursor and after it, cut to that many columns in all."""
        text, cursor = (self.field.text, self.field.cursor or 0) if self.field else ("", 0)
        before, after = text[:cursor], text[cursor:]
        excess = sum(map(columns, text)) - max(width, 0)
        while excess > 0 and after:
            excess, after = excess - columns(after[-1]), after[:-1]
        while excess > 0:
            excess, before = excess - columns(before[0]), before[1:]
        return before, after


@dataclass(frozen=True)
class Hud:
    """The head-up display: what the application shows around a game's scene."""

    title: Line = ()
    notices: Sequence[Line] = ()
    """Shown in a box that does not hide the player."""
    footnotes: Sequence[Line] = ()
    """Shown under the world, if there is room and there are no notices."""
    panels: tuple[Panel, ...] = ()
    """Shown under the game's own panels, if it has any."""
    hints: Sequence[Hint] = ()
    status: Line = ()
    progress: float | None = None
    """How much of a replay has been played, from 0 to 1."""
    help: Help | None = None
    """Shown over everything else."""
    chat: ChatContent | None = None
    projector: bool = False
    """A whole room is watching this screen, so a display should fill it."""
    address: str = ""
    """For the projector: what a newcomer must type or open. It is also in the scene's headline."""


@dataclass(frozen=True)
class GameContent:
    game: str
    scene: Scene
    hud: Hud = Hud()
    has_panels: bool = True
    period: float = 0
    """Real seconds from one tick to the next, for a display that interpolates."""
    seeks: int = 0
    """How many times a replay has jumped. A display must not interpolate across a jump."""


class MenuItem(NamedTuple):
    cells: tuple[Span, ...]
    game: str
    """A display may show this game's icon."""
    number: int
    """What to pass to `Page.select` when the item is clicked."""


class MenuSection(NamedTuple):
    title: str
    items: Sequence[MenuItem]


@dataclass(frozen=True)
class Menu:
    server: str
    """The address to show as a title, if any."""
    user: Line
    sections: Sequence[MenuSection]
    selected: int
    """The number of the selected item."""
    panels: Sequence[Panel]
    """Shown beside the sections, or alone if there are no sections."""
    game_keys: Panel | None
    """How to play the selected game. A display may leave it out for lack of room."""
    message: Line
    hints: Sequence[Hint]
    chat: ChatContent | None = None

    def visible_rows(self, count: int) -> list[tuple[Line, MenuItem | None]]:
        """At most `count` rows around the selected one, in aligned columns. A heading has no item."""
        rows: list[tuple[Line, MenuItem | None]] = []
        for section in self.sections:
            rows.append(((Span(section.title, BOLD),), None))
            rows += zip(align([item.cells for item in section.items]), section.items, strict=True)
        selected = next((at for at, (_, item) in enumerate(rows) if item and item.number == self.selected), 0)
        first = min(max(selected - count // 2, 0), max(len(rows) - count, 0))
        return rows[first : first + count]


class Field(NamedTuple):
    label: str
    text: str
    """Any secret in it has already been replaced with asterisks."""
    cursor: int | None = None
    """The cursor's position in the text, or None for a field that is chosen with left and right."""
    suggested: bool = False
    """Typing will replace the whole text."""
    choices: Sequence[str] = ()
    """The values of a field that is chosen."""
    secret: bool = False
    """A display that edits the text itself must hide it."""


@dataclass(frozen=True)
class Form:
    title: str
    prompt: Line
    hints: Sequence[Hint]
    fields: Sequence[Field] = ()
    focus: int = 0
    error: str = ""


Content = GameContent | Menu | Form


def fit_panels(panels: Sequence[Panel], lines: int) -> list[Panel]:
    """Cut the panels to this many lines in all, not counting titles. The longest loses lines first."""
    most = max(lines, len(panels))
    counts = [min(len(panel.lines), most) for panel in panels]
    while sum(counts) > most:
        counts[max(range(len(counts)), key=lambda index: (counts[index], index))] -= 1
    return [Panel(panel.title, panel.lines[:count]) for panel, count in zip(panels, counts, strict=True)]


class Interrupted(Exception):
    """The player has quit, or the display has gone away."""


class DisplayError(Exception):
    """A display cannot work. The message is one line, which names the cause and the cure."""


class _Finished(Exception):
    """Raised inside a page's task group, to cancel its tasks."""


class Display(ABC):
    reports_releases = False
    """Whether the display calls `Page.release` when a key comes up."""

    def __init__(self) -> None:
        self.page: Page[Any] | None = None
        self.interrupted = False
        self.scrolls = False
        """Whether the world in the last frame was too large to show whole."""

    @abstractmethod
    def viewport(self, has_panels: bool) -> Viewport:
        """The room that the display has for a game's world."""

    @abstractmethod
    def redraw(self, delay: float = 0) -> None:
        """Ask the page for new content after this many seconds. Never draw within this call."""

    @property
    def in_game(self) -> bool:
        return bool(self.page and self.page.in_game)

    def set_scrolls(self, scrolls: bool) -> None:
        """A display calls this after it draws a game. A spectator's content depends on it."""
        if scrolls != self.scrolls:
            self.scrolls = scrolls
            self.redraw()

    def dispatch(self, call: Callable[["Page[Any]"], object]) -> None:
        """Call a function with the current page, if there is one.

        An exception ends the page. In a callback of the event loop, it would otherwise only be logged.
        """
        if (page := self.page) and not page.result.done():
            try:
                call(page)
            except Exception as error:
                page.fail(error)

    def interrupt(self) -> None:
        """End this page and every later one. A game in progress is left properly, to get its score."""
        self.interrupted = True
        self.dispatch(lambda page: page.interrupt())


class Page(ABC, Generic[T]):
    """One step of the application, such as the lobby or a game. It is shown until it has a result."""

    def __init__(self, display: Display) -> None:
        self.display = display
        self.now = asyncio.get_running_loop().time
        self.result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self.tasks = asyncio.TaskGroup()
        """Background work, which is cancelled when the page ends."""

    async def run(self) -> T:
        """A page may run another as one of its tasks, and is shown again when that ends."""
        covered = self.display.page
        try:
            async with self.tasks:
                self.display.page, self.display.scrolls = self, False
                self.start()
                self.display.redraw()
                if self.display.interrupted:
                    self.interrupt()
                await asyncio.wait([self.result])
                raise _Finished
        except* _Finished:
            pass
        finally:
            self.display.page = covered
        return self.result.result()

    def finish(self, result: T) -> None:
        if not self.result.done():
            self.result.set_result(result)

    def fail(self, error: Exception) -> None:
        if not self.result.done():
            self.result.set_exception(error)

    @property
    def in_game(self) -> bool:
        """Whether this is a live game, in which a player who types nothing is not idle."""
        return False

    def start(self) -> None:
        """Create the page's background tasks."""

    @abstractmethod
    def content(self) -> Content: ...

    @abstractmethod
    def press(self, key: str, repeat: bool = False) -> None:
        """A key went down, or repeats because it is held.

        A key is one lower-case character, or a name such as "up", "space", "shift tab" or "wheel down".
        """

    def binds(self, character: str) -> bool:
        """Whether it has its own use for a letter of a script other than Latin."""
        return False

    def release(self, key: str) -> None:
        """A key came up."""

    def type(self, text: str) -> None:
        """Text was typed. A display also reports each of its keys with `press`."""

    def fill(self, index: int, text: str) -> None:
        """A display that edits fields itself, as a browser does, has this text in that field."""

    def set_chat_open(self, is_open: bool) -> None:
        """The chat's field has gained or lost the focus, in a display that edits fields itself."""

    def click(self, x: float, y: float) -> None:
        """A point of the game's world was clicked."""

    def select(self, number: int) -> None:
        """An item of a menu was clicked."""

    def seek(self, share: float) -> None:
        """A replay's progress bar was clicked, this far along."""

    def pause(self) -> None:
        """The display is remote, and cannot be reached at present."""

    def resume(self, away_seconds: float) -> None:
        """The display can be reached again."""

    def interrupt(self) -> None:
        self.fail(Interrupted())
