"""The interface between the application and a display.

A `Display` passes its input to the current `Page`, and draws that page's content, which content.py defines.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from udpgame.app.content import Content
from udpgame.games import Viewport

T = TypeVar("T")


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
