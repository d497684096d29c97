"""The window itself: its pace, and its keyboard and mouse in the words that games use."""

import asyncio
import os
import signal
import sys
import time
from collections.abc import Iterator
from typing import NamedTuple, Self

import pygame

from udpgame.displays.window import WindowError
from udpgame.displays.window.lettering import Lettering, lettering
from udpgame.games.sprites import ASSETS

ICON = ASSETS / "plain" / "icon.png"
SIZE = (1120, 672)
SMALLEST = (480, 320)
FRAME_SECONDS = 1 / 60
POLL_SECONDS = 0.004
"""Keys are read between frames too, so that an action does not wait for the next one."""
REPEAT_MILLISECONDS = (300, 50)
COLUMNS, ROWS = 90, 28
"""Text grows with the window, so that about this much always fits."""
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
DESKTOPS = {"x11": "DISPLAY", "wayland": "WAYLAND_DISPLAY"}
KEY_NAMES = {
    pygame.K_UP: "up",
    pygame.K_DOWN: "down",
    pygame.K_LEFT: "left",
    pygame.K_RIGHT: "right",
    pygame.K_SPACE: "space",
    pygame.K_RETURN: "enter",
    pygame.K_KP_ENTER: "enter",
    pygame.K_TAB: "tab",
    pygame.K_ESCAPE: "esc",
    pygame.K_BACKSPACE: "backspace",
    pygame.K_HOME: "home",
    pygame.K_END: "end",
}


class Press(NamedTuple):
    key: str
    repeat: bool = False


class Release(NamedTuple):
    key: str


class Typed(NamedTuple):
    text: str


class Click(NamedTuple):
    x: int
    y: int


Input = Press | Release | Typed | Click


def find_screen() -> None:
    advice = "run it on a desktop or over `ssh -X`, or leave out --display window"
    # Left to itself SDL would settle for a driver that shows nothing, and the game would seem to hang.
    if sys.platform == "linux" and not os.environ.get("SDL_VIDEODRIVER"):
        if not (drivers := [driver for driver, variable in DESKTOPS.items() if os.environ.get(variable)]):
            raise WindowError(f"no screen for a window (DISPLAY is not set); {advice}")
        os.environ["SDL_VIDEODRIVER"] = ",".join(drivers)
    try:
        pygame.display.init()
    except pygame.error as error:
        raise WindowError(f"no screen for a window ({error}); {advice}") from None


class Screen:
    def __init__(self) -> None:
        self.closed = False
        """The player has closed the window, and every page should end."""
        self.buttons: list[tuple[pygame.Rect, Input]] = []
        """Areas of the last frame where a click stands for some other input."""
        self._held: dict[int, str] = {}
        self._frame_at = 0.0

    def __enter__(self) -> Self:
        find_screen()
        pygame.font.init()
        if pygame.display.get_driver() == "x11":
            # Going through OpenGL only adds a copy, and without a graphics card it costs most of a frame.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        desktop = pygame.display.get_desktop_sizes()[0]
        try:
            self._window = pygame.Window("udpgame", _within(SIZE, desktop), resizable=True)
        except pygame.error as error:
            raise WindowError(f"cannot open a window ({error}); try another --display") from None
        self._window.minimum_size = SMALLEST
        self._window.set_icon(pygame.transform.scale_by(pygame.image.load(ICON), 4))
        self.surface = self._window.get_surface()
        pygame.key.set_repeat(*REPEAT_MILLISECONDS)
        for number in STOP_SIGNALS:
            asyncio.get_running_loop().add_signal_handler(number, self.close)
        return self

    def __exit__(self, *exception: object) -> None:
        for number in STOP_SIGNALS:
            asyncio.get_running_loop().remove_signal_handler(number)
        self._window.destroy()
        pygame.display.quit()

    @property
    def letters(self) -> Lettering:
        width, height = self.surface.get_size()
        return lettering(min(max(min(2 * width // COLUMNS, height // ROWS), 14), 56) // 2 * 2)

    def close(self) -> None:
        self.closed = True

    def resize(self, size: tuple[int, int]) -> None:
        self._window.size = size

    def name(self, title: str) -> None:
        self._window.title = f"{title} - udpgame" if title else "udpgame"

    async def inputs(self) -> list[Input]:
        """Let the network run for a moment, then return whatever the player did."""
        await asyncio.sleep(min(max(self._frame_at - time.monotonic(), 0), POLL_SECONDS))
        return [input for event in pygame.event.get() for input in self._translate(event)]

    def begin_frame(self) -> bool:
        """Whether it is time for a frame. If so, draw on `surface` and call `show`."""
        if (now := time.monotonic()) < self._frame_at:
            return False
        # Frames keep to a fixed beat, but those that were missed are not made up for.
        self._frame_at = max(self._frame_at + FRAME_SECONDS, now)
        self.surface = self._window.get_surface()
        self.buttons = []
        return True

    def show(self) -> None:
        self._window.flip()

    def _translate(self, event: pygame.Event) -> Iterator[Input]:
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self.close()
        elif event.type == pygame.KEYDOWN:
            yield from self._press(event)
        elif event.type == pygame.KEYUP and event.scancode in self._held:
            yield Release(self._held.pop(event.scancode))
        elif event.type == pygame.WINDOWFOCUSLOST:
            # Their releases will go to another window, and a ship would fly on for ever.
            yield from map(Release, self._held.values())
            self._held.clear()
        elif event.type == pygame.TEXTINPUT:
            yield Typed(event.text)
        elif event.type == pygame.MOUSEWHEEL and event.y:
            yield Press("wheel up" if event.y > 0 else "wheel down")
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            pressed = (input for area, input in reversed(self.buttons) if area.collidepoint(event.pos))
            yield next(pressed, Click(*event.pos))

    def _press(self, event: pygame.Event) -> Iterator[Press]:
        # A key keeps the name that it went down with, whatever happens to Shift meanwhile.
        if event.scancode in self._held:
            yield Press(self._held[event.scancode], repeat=True)
        elif event.key == pygame.K_c and event.mod & pygame.KMOD_CTRL:
            self.close()
        elif (key := KEY_NAMES.get(event.key) or event.unicode.lower()) and key.isprintable():
            self._held[event.scancode] = key
            yield Press(key)


def _within(size: tuple[int, int], desktop: tuple[int, int]) -> tuple[int, int]:
    return min(size[0], desktop[0]), min(size[1], desktop[1])
