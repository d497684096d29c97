"""A visitor's browser, as the application sees it. `Browser.handle_untrusted` lists what the page sends."""

import asyncio

from udpgame.app.interface import Display
from udpgame.app.keyboard import Keyboard, key_name
from udpgame.app.scene_page import ScenePage
from udpgame.games import Viewport

MENU_VIEWPORT = Viewport(100, 30, pixels=True)
"""A menu scrolls and wraps in the browser, so it always has room for everything."""
LARGEST_SIZE = (120, 44)
"""A game may fill its viewport with entities, and each of those costs time."""
LARGEST_COORDINATE = 1e9
LONGEST_KEY = 16


class Browser(Display):
    reports_releases = True

    def __init__(self) -> None:
        super().__init__()
        self.changed = asyncio.Event()
        """Set when the page's content may have changed. Whoever draws it clears this."""
        self.keyboard = Keyboard(self)
        self._world_viewport = Viewport(pixels=True)
        self._timer: asyncio.TimerHandle | None = None

    def viewport(self, has_panels: bool) -> Viewport:
        return self._world_viewport if isinstance(self.page, ScenePage) else MENU_VIEWPORT

    def redraw(self, delay: float = 0) -> None:
        loop = asyncio.get_running_loop()
        if delay <= 0:
            self.changed.set()
        elif not self._timer or loop.time() + delay < self._timer.when():
            self._cancel_timer()
            self._timer = loop.call_later(delay, self.changed.set)

    def start_frame(self) -> None:
        """Call this before asking for the content, which then says when it is next due."""
        self.changed.clear()
        self._cancel_timer()

    def handle_untrusted(self, message: object) -> None:
        """Raises ValueError for anything that the page would not send."""
        match message:
            case ["down", str(code), str(key), str(us_key)] if _is_key(key) and len(us_key) <= 1:
                self.keyboard.press(hash(code), key_name(key, us_key, ctrl=False), key)
            case ["up", str(code)]:
                self.keyboard.release(hash(code))
            case ["fill", int(index), str(text)]:
                self.dispatch(lambda page: page.fill(index, text))
            case ["chat", bool(is_open)]:
                self.dispatch(lambda page: page.set_chat_open(is_open))
            case ["select", int(number)]:
                self.dispatch(lambda page: page.select(number))
            case ["click", int(x) | float(x), int(y) | float(y)] if _is_coordinate(x) and _is_coordinate(y):
                self.dispatch(lambda page: page.click(x, y))
            case ["seek", int(share) | float(share)] if 0 <= share <= 1:
                self.dispatch(lambda page: page.seek(share))
            case ["size", int(columns), int(rows)] if columns > 0 and rows > 0:
                columns, rows = map(min, (columns, rows), LARGEST_SIZE)
                self._world_viewport = Viewport(columns, rows, pixels=True)
            case ["scrolls", bool(scrolls)]:
                self.set_scrolls(scrolls)
            case _:
                raise ValueError("not a message that the page sends")
        self.redraw()

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None


def _is_key(key: str) -> bool:
    return 0 < len(key) <= LONGEST_KEY and key.isprintable()


def _is_coordinate(number: float) -> bool:
    return abs(number) < LARGEST_COORDINATE
