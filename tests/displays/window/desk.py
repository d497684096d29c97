"""Sitting at the window: pressing keys through SDL's own queue, and reading what the last frame said."""

import asyncio
import time
from contextlib import asynccontextmanager

import pygame

import udpgame
from tests.real_server import PATIENCE
from udpgame.displays.window.lettering import Lettering
from udpgame.displays.window.screen import KEY_NAMES, Screen

KEY_CODES = {name: code for code, name in KEY_NAMES.items()}


class Desk:
    def __init__(self, monkeypatch):
        self.screen = None
        self.lines = []
        """(text, where) for each line of the last frame."""
        self.connections = []
        self.sent = []
        self._window = None
        drawn, put, show = [], Lettering.put, Screen.show

        def read_line(letters, surface, line, **anchor):
            drawn.append(("".join(span.text for span in line), area := put(letters, surface, line, **anchor)))
            return area

        def read_frame(screen):
            show(screen)
            self.screen, self.lines = screen, drawn[:]
            drawn.clear()

        monkeypatch.setattr(Lettering, "put", read_line)
        monkeypatch.setattr(Screen, "show", read_frame)

    def visit(self, window, story):
        """Run a window and a story beside it, which must end it. Returns the window's result."""

        async def both():
            self._window = asyncio.create_task(window)
            await self.until(lambda: self.screen)
            await story()
            return await asyncio.wait_for(self._window, PATIENCE)

        return asyncio.run(both())

    def dial(self, server):
        @asynccontextmanager
        async def dial(**options):
            async with udpgame.connect(*server.address, **options) as connection:
                send = connection.send
                connection.send = lambda action: self.sent.append(action) or send(action)
                self.connections.append(connection)
                yield connection

        return dial

    @property
    def text(self):
        return "\n".join(text for text, _ in self.lines)

    async def until(self, wanted):
        condition = wanted if callable(wanted) else lambda: wanted in self.text
        deadline = time.monotonic() + PATIENCE
        while not (outcome := condition()):
            assert not self._window.done(), f"the window ended with {self._window.result()!r}"
            assert time.monotonic() < deadline, f"never saw {wanted!r} in\n{self.text}"
            await asyncio.sleep(0.005)
        return outcome

    def post(self, kind, **fields):
        pygame.event.post(pygame.Event(kind, **fields))

    def hold(self, key):
        code = KEY_CODES.get(key) or ord(key.lower())
        self.post(pygame.KEYDOWN, key=code, scancode=code, mod=0, unicode="" if key in KEY_CODES else key)

    def release(self, key):
        self.post(pygame.KEYUP, scancode=KEY_CODES.get(key) or ord(key.lower()))

    def press(self, *keys):
        for key in keys:
            self.hold(key)
            self.release(key)

    def type(self, text):
        self.post(pygame.TEXTINPUT, text=text)

    def click(self, place):
        if isinstance(place, str):
            place = next(area.center for text, area in self.lines if place in text)
        self.post(pygame.MOUSEBUTTONDOWN, button=pygame.BUTTON_LEFT, pos=place)
