"""One player's terminal, as bytes in and bytes out. The local one and each telnet peer are one of these."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, Generic, Self, TypeVar

import urwid

from client_urwid.screen.cells import Cells
from client_urwid.screen.diff import SHOW_CURSOR, Differ, Look
from client_urwid.screen.keys import Click, KeyDecoder

T = TypeVar("T")

# The alternate screen, no wrapping at the right edge, and mouse presses in the SGR encoding.
SET_UP = b"\x1b[?1049h\x1b[?7l\x1b[?1000h\x1b[?1006h"
RESTORE = b"\x1b[?1006l\x1b[?1000l\x1b[?7h\x1b[m\x1b[2J\x1b[H\x1b[?1049l" + SHOW_CURSOR.encode()
FRAME_SECONDS = 1 / 60

# urwid's encoding is global to the process, so a terminal that lacks UTF-8 is served by its own Differ.
urwid.set_encoding("utf-8")


class Interrupted(Exception):
    """The player pressed Ctrl-C, or the terminal went away."""


class Page(Generic[T]):
    """A widget that fills the terminal until it has an answer."""

    def __init__(self, terminal: "Terminal", widget: urwid.Widget) -> None:
        self.terminal = terminal
        self.widget = widget
        self.answer: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._tasks: set[asyncio.Task[object]] = set()
        self.answer.add_done_callback(lambda _: [task.cancel() for task in self._tasks])

    def start(self, work: Coroutine[object, None, object]) -> None:
        """Run something beside the page, for no longer than the page. Its failure is the page's."""

        def check(task: asyncio.Task[object]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                self.fail(error)

        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(check)

    def finish(self, answer: T) -> None:
        if not self.answer.done():
            self.answer.set_result(answer)

    def fail(self, error: BaseException) -> None:
        if not self.answer.done():
            self.answer.set_exception(error)

    def arrange(self) -> None:
        """Called before the first frame, and whenever the terminal's size changes."""

    def press(self, key: str) -> None:
        self.widget.keypress(self.terminal.size, key)

    def click(self, click: Click) -> None:
        self.widget.mouse_event(self.terminal.size, "mouse press", *click, focus=True)

    def interrupt(self) -> None:
        self.fail(Interrupted())


class Terminal:
    """Shows one page at a time. Keys are handled as they come; frames are drawn later, when there is room.

    `pace` is asked before each frame. It returns 0 to have it drawn, or the seconds to wait before asking
    again. Changes meanwhile merge into that one frame, so a slow terminal costs no memory.
    """

    def __init__(
        self,
        write: Callable[[bytes], object],
        size: tuple[int, int],
        look: Look,
        pace: Callable[[], float] = lambda: 0,
    ) -> None:
        self.size = size
        self.look = look
        self.in_game = False
        """Whether a live game is showing, in which a player who types nothing is not idle."""
        self.interrupted = False
        self._write = write
        self._pace = pace
        self._loop = asyncio.get_running_loop()
        self._differ = Differ(look)
        self._decoder = KeyDecoder()
        self._page: Page[Any] | None = None
        self._next_frame: asyncio.TimerHandle | None = None
        self._drawn_at = -FRAME_SECONDS
        self._is_set_up = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.restore()

    def restore(self) -> None:
        """Give the screen back. The next frame, if there is one, takes it again."""
        if self._is_set_up:
            self._is_set_up = False
            self._write(RESTORE)

    async def show(self, page: Page[T]) -> T:
        self._page = page
        self.redraw()
        try:
            with _faults_end(page):
                page.arrange()
            if self.interrupted:
                page.interrupt()
            return await page.answer
        finally:
            self._page = None

    def feed(self, data: bytes) -> None:
        for event in self._decoder.feed(data):
            if event == "ctrl c":
                self.interrupt()
            elif event == "ctrl l":
                self._differ.forget()
            elif (page := self._page) and not page.answer.done():
                with _faults_end(page):
                    if isinstance(event, Click):
                        page.click(event)
                    else:
                        page.press(event)
        self.redraw()

    def resize(self, columns: int, rows: int) -> None:
        self.size = (max(columns, 1), max(rows, 1))
        if self._page:
            self._page.arrange()
        self._differ.forget()
        self.redraw()

    def interrupt(self) -> None:
        """End this page and every later one. A game in play is left politely, for its score."""
        self.interrupted = True
        if self._page:
            self._page.interrupt()

    def redraw(self, delay: float = 0) -> None:
        """Ask for a frame. It is never drawn within this call, so sending always comes first."""
        when = max(self._loop.time() + delay, self._drawn_at + FRAME_SECONDS)
        if self._next_frame:
            if self._next_frame.when() <= when:
                return
            self._next_frame.cancel()
        self._next_frame = self._loop.call_at(when, self._draw)

    def _draw(self) -> None:
        self._next_frame = None
        if not (page := self._page) or page.answer.done():
            return
        if wait := self._pace():
            self.redraw(wait)
            return
        self._drawn_at = self._loop.time()
        with _faults_end(page):
            canvas = page.widget.render(self.size, focus=True)
            if not self._is_set_up:
                self._is_set_up = True
                self._differ.forget()
                self._write(SET_UP)
            if changes := self._differ.update(Cells.of(canvas), canvas.cursor):
                self._write(changes)


@contextmanager
def _faults_end(page: Page[Any]) -> Iterator[None]:
    """An exception in a callback reaches whoever awaits the page, so that the terminal gets restored."""
    try:
        yield
    except Exception as error:
        page.fail(error)
