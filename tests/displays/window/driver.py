"""Driving the window: pressing keys through SDL's own queue, and reading what the last frame said."""

import asyncio
import time
from contextlib import asynccontextmanager

import pygame

import udpgame
from tests.real_server import MAX_WAIT
from udpgame.app.flow import App
from udpgame.app.joining import JoinOptions
from udpgame.displays.window.display import KEY_NAMES, Window
from udpgame.displays.window.font import Font

KEY_CODES = {name: code for code, name in KEY_NAMES.items()}


class WindowDriver:
    def __init__(self, monkeypatch):
        self.window = None
        self.lines = []
        """(text, where) for each line of the last frame."""
        self.connections = []
        self.sent = []
        self._task = None
        drawn, put, flip = [], Font.put, Window.flip

        def read_line(font, surface, line, **anchor):
            drawn.append(("".join(span.text for span in line), area := put(font, surface, line, **anchor)))
            return area

        def read_frame(window):
            flip(window)
            self.window, self.lines = window, drawn[:]
            drawn.clear()

        monkeypatch.setattr(Font, "put", read_line)
        monkeypatch.setattr(Window, "flip", read_frame)

    def run(self, start, script):
        """Run `start(window)`, and beside it a script that must end it. Returns its result."""

        async def both():
            with Window() as window:
                self._task = asyncio.create_task(start(window))
                await self.until(lambda: self.window)
                await script()
                return await asyncio.wait_for(self._task, MAX_WAIT)

        return asyncio.run(both())

    def play(self, server, script, **options):
        """Returns the last goodbye."""
        self.run(lambda window: App(window, self.connector(server), JoinOptions(**options)).play(), script)
        return self.connections[-1].goodbye

    def browse(self, connector, script, solo=False, **app):
        """Returns the exit summary."""
        return self.run(
            lambda window: App(window, connector, JoinOptions("guest"), **app).browse(solo=solo), script
        )

    def connector(self, server):
        @asynccontextmanager
        async def connector(**options):
            async with udpgame.connect(*server.address, **options) as connection:
                send = connection.send
                connection.send = lambda action: self.sent.append(action) or send(action)
                self.connections.append(connection)
                yield connection

        return connector

    @property
    def text(self):
        return "\n".join(text for text, _ in self.lines)

    async def until(self, wanted):
        condition = wanted if callable(wanted) else lambda: wanted in self.text
        deadline = time.monotonic() + MAX_WAIT
        while not (outcome := condition()):
            assert not self._task.done(), f"the window ended with {self._task.result()!r}"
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
