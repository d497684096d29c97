"""One player's terminal, as bytes in and bytes out. The local terminal and each telnet peer have one."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any, Self

import urwid

from client_urwid.draw.game import GameRenderer
from client_urwid.draw.menus import form_widget, help_widget, menu_widget
from client_urwid.screen.cells import Cells
from client_urwid.screen.diff import SHOW_CURSOR, FrameEncoder, TerminalOptions
from client_urwid.screen.keys import Click, KeyboardFlags, KeyDecoder, Report
from client_urwid.screen.kitty import EventType, KeyboardMode, KeyEvent
from udpgame.app.content import Form, GameContent, Menu
from udpgame.app.interface import Display, Page
from udpgame.app.keyboard import Keyboard
from udpgame.games import Viewport

# The alternate screen, no wrapping at the right edge, and mouse presses in the SGR encoding.
SET_UP = b"\x1b[?1049h\x1b[?7l\x1b[?1000h\x1b[?1006h"
RESTORE = b"\x1b[?1006l\x1b[?1000l\x1b[?7h\x1b[m\x1b[2J\x1b[H\x1b[?1049l" + SHOW_CURSOR.encode()
FRAME_SECONDS = 1 / 60
LEFT_BUTTON = 1
WHEEL = {4: "wheel up", 5: "wheel down"}

# urwid's encoding is global to the process, so FrameEncoder converts for a terminal that lacks UTF-8.
urwid.set_encoding("utf-8")


class Terminal(Display):
    """Keys are handled as they arrive. Frames are drawn later, when the terminal can take them.

    `pace` is called before each frame. It returns 0 to have the frame drawn, or the seconds to wait before
    calling it again. Changes in the meantime merge into that one frame, so a slow terminal costs no memory.
    """

    def __init__(
        self,
        write: Callable[[bytes], object],
        size: tuple[int, int],
        options: TerminalOptions,
        pace: Callable[[], float] = lambda: 0,
    ) -> None:
        super().__init__()
        self.size = size
        self.shortcuts: dict[str, Callable[[], object]] = {"ctrl l": self._repaint}
        """Keys that the terminal's owner handles, and that reach no page."""
        self.keyboard = Keyboard(self)
        self._keyboard_mode = KeyboardMode(write)
        self._options = options
        self._write = write
        self._pace = pace
        self._loop = asyncio.get_running_loop()
        self._encoder = FrameEncoder(options)
        self._decoder = KeyDecoder()
        self._renderer = GameRenderer(options)
        self._drawn_page: Page[Any] | None = None
        self._menu: Menu | Form | None = None
        self._widget: urwid.Widget | None = None
        """The widget for `_menu`. urwid caches what it draws, so it is kept until the menu changes."""
        self._next_frame: asyncio.TimerHandle | None = None
        self._drawn_at = -FRAME_SECONDS
        self._is_set_up = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.restore()

    def restore(self) -> None:
        """Put the screen back as it was. The next frame, if there is one, sets it up again."""
        if self._is_set_up:
            self._is_set_up = self.reports_releases = False
            self._keyboard_mode.stop()
            self._write(RESTORE)
            self.keyboard.release_all()

    def seconds_to_drain(self) -> float:
        """After `restore`, pass input to `discard` until this is 0. The shell would otherwise get it."""
        return self._keyboard_mode.seconds_to_drain()

    def discard(self, data: bytes) -> None:
        for event in self._decoder.feed(data):
            if event is Report.DEVICE_ATTRIBUTES:
                self._keyboard_mode.on_attributes()

    def feed(self, data: bytes, allow: Callable[[], bool] = lambda: True) -> None:
        """`allow` may refuse each press, repeat or click. Ctrl-C and releases always get through."""
        for event in self._decoder.feed(data):
            match event:
                case KeyboardFlags(flags):
                    self.reports_releases = self._keyboard_mode.on_flags(flags)
                case Report.DEVICE_ATTRIBUTES:
                    self._keyboard_mode.on_attributes()
                case Report.FOCUS_LOST:
                    self.keyboard.release_all()
                case KeyEvent(type=EventType.RELEASE):
                    self.keyboard.release(event.code)
                case "ctrl c" | KeyEvent(name="ctrl c"):
                    self.interrupt()
                case KeyEvent() if allow():
                    self._on_key_down(event)
                case str() if allow():
                    self._tap("space" if event == " " else event.lower(), event if len(event) == 1 else "")
                case Click() if allow():
                    self.dispatch(partial(self._click, event))
        self.redraw()

    def resize(self, columns: int, rows: int) -> None:
        self.size = (max(columns, 1), max(rows, 1))
        self._menu = None
        self._encoder.invalidate()
        self.redraw()

    def viewport(self, has_panels: bool) -> Viewport:
        return self._renderer.viewport(*self.size, has_panels)

    def redraw(self, delay: float = 0) -> None:
        when = max(self._loop.time() + delay, self._drawn_at + FRAME_SECONDS)
        if self._next_frame:
            if self._next_frame.when() <= when:
                return
            self._next_frame.cancel()
        self._next_frame = self._loop.call_at(when, self._on_frame_due)

    def draw(self, page: Page[Any]) -> None:
        """Draw one frame, and write the bytes that show it."""
        self._drawn_at = self._loop.time()
        canvas = self._render(page)
        if not self._is_set_up:
            self._is_set_up = True
            self._encoder.invalidate()
            self._write(SET_UP)
            self._keyboard_mode.start()
        if changes := self._encoder.encode(Cells.of(canvas), canvas.cursor):
            self._write(changes)

    def _repaint(self) -> None:
        self._encoder.invalidate()

    def _on_key_down(self, event: KeyEvent) -> None:
        if event.name in self.shortcuts or not (event.name and self.reports_releases):
            self._tap(event.name, event.text)
        # A key that repeats without having gone down was pressed for something else, such as the shell.
        elif event.type is EventType.PRESS or self.keyboard.is_down(event.code):
            self.keyboard.press(event.code, event.name, event.text)
            if event.text:
                self.keyboard.type(event.text, event.code)

    def _tap(self, key: str, text: str) -> None:
        """A key whose release will not be reported. Pasted text comes like this in every terminal."""
        if key in self.shortcuts:
            self.shortcuts[key]()
        elif key:
            self.dispatch(lambda page: page.press(key))
            if self.reports_releases:
                self.dispatch(lambda page: page.release(key))
        if text:
            self.keyboard.type(text)

    def _click(self, click: Click, page: Page[Any]) -> None:
        if click.button in WHEEL:
            page.press(WHEEL[click.button])
        elif click.button == LEFT_BUTTON and page is self._drawn_page:
            if self._menu and self._widget:
                self._widget.mouse_event(self.size, "mouse press", *click, focus=True)
            elif point := self._renderer.point_at(click.x, click.y):
                page.click(*point)

    def _on_frame_due(self) -> None:
        self._next_frame = None
        if self.page and (wait := self._pace()):
            self.redraw(wait)
        else:
            self.dispatch(self.draw)

    def _render(self, page: Page[Any]) -> urwid.Canvas:
        if page is not self._drawn_page:
            self._drawn_page, self._menu = page, None
            self._renderer = GameRenderer(self._options)
        content = page.content()
        if isinstance(content, GameContent):
            cells = self._renderer.render(content, *self.size)
            self.set_scrolls(self._renderer.camera.scrolls)
            return help_widget(content.hud.help, cells).render(self.size) if content.hud.help else cells
        if content != self._menu or not self._widget:
            self._menu = content
            if isinstance(content, Menu):
                self._widget = menu_widget(content, self.size, self._options.unicode, page.select)
            else:
                self._widget = form_widget(content)
        return self._widget.render(self.size, focus=True)
