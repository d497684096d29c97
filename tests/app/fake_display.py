"""A display that draws nothing, so that tests can read the application's content directly."""

import asyncio

from tests.real_server import MAX_WAIT
from udpgame.app.interface import Display
from udpgame.games import Viewport


class FakeDisplay(Display):
    def __init__(self, reports_releases=False, columns=78):
        super().__init__()
        self.reports_releases = reports_releases
        self.columns = columns

    def viewport(self, has_panels):
        return Viewport(self.columns, 20)

    def redraw(self, delay=0):
        pass

    def press(self, *keys):
        for key in keys:
            self.page.press(key)

    async def until(self, text):
        """Wait until the page's content holds this text, and return the content."""
        async with asyncio.timeout(MAX_WAIT):
            while not (self.page and not self.page.result.done() and text in repr(self.page.content())):
                await asyncio.sleep(0.005)
        return self.page.content()


def words(line):
    return "".join(span.text for span in line)
