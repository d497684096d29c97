"""Reading what the client draws, as a terminal would."""

import pyte

from client_urwid.draw.game import GameRenderer
from client_urwid.screen.cells import Cells
from client_urwid.screen.diff import FrameEncoder, TerminalOptions
from udpgame.app.content import GameContent, Hud


class Screen:
    def __init__(self, columns=80, rows=24):
        self.emulator = pyte.Screen(columns, rows)
        self._stream = pyte.ByteStream(self.emulator)
        self.received = bytearray()

    def feed(self, data):
        self.received += data
        self._stream.feed(data)

    @property
    def lines(self):
        buffer, columns = self.emulator.buffer, range(self.emulator.columns)
        return ["".join(buffer[y][x].data for x in columns) for y in range(self.emulator.lines)]

    @property
    def text(self):
        return "\n".join(self.lines)

    def cell(self, x, y):
        return self.emulator.buffer[y][x]

    def find(self, text):
        """(column, row) of the first place where the text shows."""
        row = next(y for y, line in enumerate(self.lines) if text in line)
        cells = [self.cell(x, row).data for x in range(self.emulator.columns)]
        return next(x for x in range(len(cells)) if cells[x] and "".join(cells[x:]).startswith(text)), row

    def board(self, corners="┌┘"):
        """The cells within the frame that are not blank, by their place in it."""
        left, top = self.find(corners[0])
        right = next(x for x in range(left + 1, self.emulator.columns) if self.cell(x, top).data in "┐+")
        bottom = next(
            y for y in range(top + 1, self.emulator.lines) if self.cell(right, y).data == corners[1]
        )
        places = ((x, y) for x in range(left + 1, right) for y in range(top + 1, bottom))
        return {
            (x - left - 1, y - top - 1): self.cell(x, y) for x, y in places if self.cell(x, y).data != " "
        }


def shown(cells: Cells, options=TerminalOptions()):  # noqa: B008
    screen = Screen(cells.cols(), cells.rows())
    screen.feed(FrameEncoder(options).encode(cells))
    return screen


def drawn(scene, hud=Hud(), size=(80, 24), options=TerminalOptions(), renderer=None):  # noqa: B008
    return shown((renderer or GameRenderer(options)).render(GameContent("", scene, hud), *size), options)
