"""The window: it passes keys and clicks to the current page, and draws 60 frames a second."""

import asyncio
import math
import os
import signal
import sys
from functools import partial
from typing import Any, Self

import pygame

from udpgame.app.content import Content, Form, GameContent, Menu
from udpgame.app.interface import Display, DisplayError, Page
from udpgame.app.keyboard import Keyboard, key_name
from udpgame.displays.window import palette
from udpgame.displays.window.game import draw_game, viewport_of
from udpgame.displays.window.menu import draw_form, draw_menu
from udpgame.displays.window.widgets import Canvas
from udpgame.displays.window.world import World
from udpgame.games import Viewport
from udpgame.games.registry import find_game
from udpgame.games.sprites import ASSETS

ICON = ASSETS / "plain" / "icon.png"
SIZE = (1120, 672)
SMALLEST = (480, 320)
FRAME_SECONDS = 1 / 60
POLL_SECONDS = 0.004
"""Keys are read between frames too, so that an action does not wait for the next frame."""
REPEAT_MILLISECONDS = (300, 50)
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
    pygame.K_DELETE: "delete",
    pygame.K_PAGEUP: "page up",
    pygame.K_PAGEDOWN: "page down",
    pygame.K_HOME: "home",
    pygame.K_END: "end",
}
US_LAYOUT = dict(enumerate("abcdefghijklmnopqrstuvwxyz1234567890", pygame.KSCAN_A))
US_LAYOUT |= {pygame.KSCAN_COMMA: ",", pygame.KSCAN_PERIOD: "."}
"""What each scancode types on a US keyboard."""


def find_screen() -> None:
    advice = "run it on a desktop or over `ssh -X`, or leave out --display window"
    # Left to itself SDL would settle for a driver that shows nothing, and the game would seem to hang.
    if sys.platform == "linux" and not os.environ.get("SDL_VIDEODRIVER"):
        if not (drivers := [driver for driver, variable in DESKTOPS.items() if os.environ.get(variable)]):
            raise DisplayError(f"no screen for a window (DISPLAY is not set); {advice}")
        os.environ["SDL_VIDEODRIVER"] = ",".join(drivers)
    try:
        pygame.display.init()
    except pygame.error as error:
        raise DisplayError(f"no screen for a window ({error}); {advice}") from None


class Window(Display):
    reports_releases = True

    def __init__(self) -> None:
        super().__init__()
        self.world: World | None = None
        self.fullscreen = False
        self._loop = asyncio.get_running_loop()
        self._keyboard = Keyboard(self)
        self._last_scancode: int | None = None
        """SDL reports text just after the key that typed it."""
        self._frame_at = 0.0
        self._drawn_page: Page[Any] | None = None
        self._content: Content | None = None
        self._content_expires = 0.0
        """Until then, frames only interpolate, and the page is not asked for its content."""

    def __enter__(self) -> Self:
        find_screen()
        pygame.font.init()
        if pygame.display.get_driver() == "x11":
            # Going through OpenGL only adds a copy, and without a graphics card it costs most of a frame.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        width, height = map(min, SIZE, pygame.display.get_desktop_sizes()[0])
        try:
            self._window = pygame.Window("udpgame", (width, height), resizable=True)
        except pygame.error as error:
            raise DisplayError(f"cannot open a window ({error}); try another --display") from None
        self._window.minimum_size = SMALLEST
        self._window.set_icon(pygame.transform.scale_by(pygame.image.load(ICON), 4))
        self.canvas = Canvas(self._window.get_surface())
        pygame.key.set_repeat(*REPEAT_MILLISECONDS)
        for number in STOP_SIGNALS:
            self._loop.add_signal_handler(number, self.interrupt)
        self._timer: asyncio.Handle = self._loop.call_soon(self._poll)
        return self

    def __exit__(self, *exception: object) -> None:
        self._timer.cancel()
        for number in STOP_SIGNALS:
            self._loop.remove_signal_handler(number)
        self._window.destroy()
        pygame.display.quit()

    def resize(self, size: tuple[int, int]) -> None:
        self._window.size = size

    def viewport(self, has_panels: bool) -> Viewport:
        return viewport_of(self.canvas, has_panels)

    def redraw(self, delay: float = 0) -> None:
        self._content_expires = min(self._content_expires, self._loop.time() + delay)

    def draw(self, page: Page[Any]) -> None:
        """Draw one frame on `canvas`."""
        old_body, self.canvas = self.canvas.body, Canvas(self._window.get_surface())
        if self._loop.time() >= self._content_expires or self.canvas.body != old_body:
            self._update_content(page)
        self.canvas.surface.fill(palette.BACKGROUND)
        match self._content:
            case GameContent() as content if self.world:
                draw_game(self.canvas, content, self.world, page.now())
                self.set_scrolls(self.world.scrolls)
            case Menu() as menu:
                draw_menu(self.canvas, menu)
            case Form() as form:
                draw_form(self.canvas, form)

    def flip(self) -> None:
        self._window.flip()

    def _update_content(self, page: Page[Any]) -> None:
        self._content_expires = math.inf
        old = self._content if page is self._drawn_page else None
        self._drawn_page, self._content = page, (content := page.content())
        if old is None:
            self._window.title = (
                f"{content.game} - udpgame" if isinstance(content, GameContent) else "udpgame"
            )
        if not isinstance(content, Form):  # The host's menu opens over the projector's view.
            self._set_fullscreen(isinstance(content, GameContent) and content.hud.projector)
        if isinstance(content, GameContent):
            if not (self.world and isinstance(old, GameContent) and old.seeks == content.seeks):
                self.world = World(find_game(content.game))
            self.world.show(content.scene, page.now(), content.period)

    def _set_fullscreen(self, wanted: bool) -> None:
        if wanted == self.fullscreen:
            return
        self.fullscreen = wanted
        if wanted:
            self._window.set_fullscreen(desktop=True)
        else:
            self._window.set_windowed()
        self.canvas = Canvas(self._window.get_surface())
        self.redraw()

    def _poll(self) -> None:
        for event in pygame.event.get():
            self._handle(event)
        if (now := self._loop.time()) >= self._frame_at:
            # Frames keep a fixed rate, and those that were missed are skipped.
            self._frame_at = max(self._frame_at + FRAME_SECONDS, now)
            self.dispatch(self.draw)
            self.flip()
        self._timer = self._loop.call_at(min(self._frame_at, self._loop.time() + POLL_SECONDS), self._poll)

    def _handle(self, event: pygame.Event) -> None:
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self.interrupt()
        elif event.type == pygame.KEYDOWN:
            self._press(event)
        elif event.type == pygame.KEYUP:
            self._keyboard.release(event.scancode)
        elif event.type == pygame.WINDOWFOCUSLOST:
            self._keyboard.release_all()
        elif event.type == pygame.TEXTINPUT:
            self._keyboard.type(event.text, self._last_scancode)
        elif event.type == pygame.MOUSEWHEEL and event.y:
            self.dispatch(lambda page: page.press("wheel up" if event.y > 0 else "wheel down"))
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self.dispatch(partial(self._click, event.pos))
        else:
            return
        self.redraw()

    def _press(self, event: pygame.Event) -> None:
        self._last_scancode, key = event.scancode, _key_name(event)
        if key == "ctrl c":
            self.interrupt()
        elif key or self._keyboard.is_down(event.scancode):
            self._keyboard.press(event.scancode, key, str(event.unicode))

    def _click(self, position: tuple[int, int], page: Page[Any]) -> None:
        clicked = [action for area, action in self.canvas.buttons if area.collidepoint(position)]
        if clicked and page is self._drawn_page:
            clicked[-1](page, position)


def _key_name(event: pygame.Event) -> str:
    if event.key == pygame.K_TAB and event.mod & pygame.KMOD_SHIFT:
        return "shift tab"
    if event.key in KEY_NAMES:
        return KEY_NAMES[event.key]
    ctrl = bool(event.mod & pygame.KMOD_CTRL) and event.key <= sys.maxunicode and chr(event.key).isalpha()
    character = chr(event.key) if ctrl else str(event.unicode)
    if not (character and character.isprintable()):
        return ""
    return key_name(character, US_LAYOUT.get(event.scancode, ""), ctrl)
