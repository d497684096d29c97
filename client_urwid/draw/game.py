"""Drawing a game: where each part of its scene and of the HUD goes on the screen.

headline                                 title
      +----------------+  Panel
      |     banner     |  ...
      +----------------+
          [ notices ]
hints                                   status
"""

from collections.abc import Sequence

from client_urwid.draw.camera import Camera
from client_urwid.draw.chat import chat_cells
from client_urwid.draw.zoom import enlarged
from client_urwid.screen.cells import BLANK, PLAIN, Cell, Cells, cells_of, line_cells, shorten, wrap
from client_urwid.screen.diff import TerminalOptions
from udpgame.app.content import ChatContent, GameContent, Hud, fit_panels
from udpgame.app.text import ACCENT, BOLD, DIM
from udpgame.games import Panel, Scene, Style, Viewport

USUAL_COLUMNS, USUAL_ROWS = 80, 24
PANEL_COLUMNS = 24
NARROWEST_PANEL = 16
NARROWEST_BANNER = 30
FEWEST_ROWS_WITH_TEXT = 7
SMALLEST = (8, 5)
PROGRESS_COLUMNS = 10
WALL = Style("gray")


class GameRenderer:
    def __init__(self, options: TerminalOptions) -> None:
        self.camera = Camera()
        self._options = options
        self._corner = (0, 0)

    def viewport(self, columns: int, rows: int, has_panels: bool) -> Viewport:
        # In a narrow terminal the world comes first, and panels get whatever it leaves.
        panels = PANEL_COLUMNS if has_panels and columns >= USUAL_COLUMNS else 0
        text = 2 if rows >= FEWEST_ROWS_WITH_TEXT else 0
        room = max(columns - panels - 2, 1), max(rows - text - 2, 1)
        return Viewport(*room, unicode=self._options.unicode, classic=self._options.classic)

    def point_at(self, column: int, row: int) -> tuple[float, float] | None:
        """The point of the world that the last frame showed in this cell of the screen."""
        x, y = column - self._corner[0], row - self._corner[1]
        if 0 <= x < self.camera.x.visible and 0 <= y < self.camera.y.visible:
            return self.camera.x.to_world(x), self.camera.y.to_world(y)
        return None

    def render(self, content: GameContent, columns: int, rows: int) -> Cells:
        screen, scene, hud = Cells(columns, rows), content.scene, content.hud
        if columns < SMALLEST[0] or rows < SMALLEST[1]:
            for y, line in enumerate(wrap(cells_of("Too small"), columns)):
                screen.put(0, y, line)
            return screen

        viewport = self.viewport(columns, rows, content.has_panels)
        world = self.camera.render(enlarged(scene, viewport), viewport.columns, viewport.rows)
        frame_width, frame_height = world.cols() + 2, world.rows() + 2
        panel_width = min(PANEL_COLUMNS, columns - frame_width)
        if not scene.panels or panel_width < NARROWEST_PANEL:
            panel_width = 0
        text_rows = rows >= FEWEST_ROWS_WITH_TEXT

        # In a large terminal everything stays together, in the middle.
        width = min(columns, max(USUAL_COLUMNS, frame_width + panel_width))
        height = min(rows, max(USUAL_ROWS, frame_height + 2))
        left, top = (columns - width) // 2, (rows - height) // 2
        frame_left, frame_top = (columns - frame_width - panel_width) // 2, top + text_rows
        body_rows = height - 2 * text_rows
        self._corner = (frame_left + 1, frame_top + 1)

        self._draw_border(screen, frame_left, frame_top, world)
        panels = _panel_lines(scene.panels + hud.panels, panel_width - 2, body_rows) if panel_width else []
        for y, line in enumerate(panels, frame_top):
            screen.put(frame_left + frame_width + 2, y, line)
        used_rows = max(frame_height, len(panels) - 1)
        if text_rows:
            headline, title = line_cells(scene.headline), line_cells(hud.title)
            indent = min(frame_left - left, max(width - len(headline) - len(title) - 2, 0))
            span = max(frame_width + panel_width, len(headline) + len(title) + 2)
            screen.put(left + indent, top, _spread(headline, title, min(span, width - indent)))
            screen.put(left, top + height - 1, _footer(hud, width))
        middle, before_panels = frame_left + frame_width // 2, frame_left + frame_width + 1
        if scene.banner:
            # Over a small world it spreads to the left and down, so as not to hide the panels or the title.
            right = max(before_panels, min(NARROWEST_BANNER, columns)) if panel_width else columns
            lines = [part for line in scene.banner for part in wrap(line_cells(line), right - 4)]
            y = frame_top + max(frame_height - len(lines) - 2, 0) // 2
            y = max(min(y, rows - len(lines) - 2), 0)
            self._draw_box(screen, middle, y, lines, right)
        free_rows = body_rows - used_rows
        if hud.notices:
            lines = [part for line in hud.notices for part in wrap(line_cells(line), width - 4)]
            y = frame_top + self._row_for_notices(scene, len(lines) + 2, used_rows, body_rows)
            if any(panels[max(y - frame_top, 0) :]) and max(map(len, lines)) + 4 <= before_panels:
                self._draw_box(screen, middle, max(y, 0), lines, before_panels)
            else:
                self._draw_box(screen, columns // 2, max(y, 0), lines, columns)
            free_rows -= len(lines) + 2
        elif len(hud.footnotes) < body_rows - used_rows:
            for y, line in enumerate(map(line_cells, hud.footnotes), frame_top + used_rows + 1):
                screen.put(max((columns - len(line)) // 2, 0), y, line)
        if hud.chat:
            _draw_chat(screen, hud.chat, (left, top + height - 1), width, free_rows)
        return screen

    def _row_for_notices(self, scene: Scene, height: int, used_rows: int, body_rows: int) -> int:
        """Under the world if there is room; otherwise over it, but not over the player."""
        row = min(used_rows, body_rows - height)
        if row < self.camera.y.visible + 2 and scene.focus:
            focus = self.camera.y.to_cell(scene.focus[1]) + 1
            if row - focus <= 2 and focus - height > row - focus:
                return 0
        return row

    def _draw_border(self, screen: Cells, left: int, top: int, world: Cells) -> None:
        """The world in its border. A side is dotted if the world continues beyond it."""
        classic, camera = self._options.classic, self.camera
        corners = [(corner, WALL) for corner in ("++++" if classic else "┌┐└┘")]
        across, down = ("--", "||") if classic else ("─┄", "│┆")

        def side(strokes: str, is_open: bool) -> Cell:
            return strokes[is_open], DIM if is_open else WALL

        west, east = side(down, camera.x.more_before), side(down, camera.x.more_after)
        north, south = side(across, camera.y.more_before), side(across, camera.y.more_after)
        screen.put(left, top, [corners[0], *[north] * world.cols(), corners[1]])
        for y, line in enumerate(world.lines, top + 1):
            screen.put(left, y, [west, *line, east])
        screen.put(left, top + world.rows() + 1, [corners[2], *[south] * world.cols(), corners[3]])

    def _draw_box(
        self, screen: Cells, middle: int, top: int, lines: Sequence[Sequence[Cell]], right: int
    ) -> None:
        """Centred lines in a box, as near to the column `middle` as it can be and end before `right`."""
        strokes = "++++-|" if self._options.classic else "╭╮╰╯─│"
        *corners, across, down = [(stroke, PLAIN) for stroke in strokes]
        width = max(map(len, lines)) + 2
        left = max(min(middle - width // 2 - 1, right - width - 2), 0)
        screen.put(left, top, [corners[0], *[across] * width, corners[1]])
        for y, line in enumerate(lines, top + 1):
            before = (width - len(line)) // 2
            after = width - len(line) - before
            screen.put(left, y, [down, *[BLANK] * before, *line, *[BLANK] * after, down])
        screen.put(left, top + len(lines) + 1, [corners[2], *[across] * width, corners[3]])


def _draw_chat(screen: Cells, chat: ChatContent, footer: tuple[int, int], width: int, free_rows: int) -> None:
    """A closed chat never hides the world: if no row is free, its newest line replaces the footer."""
    left, bottom = footer
    if chat.field:
        cells = chat_cells(chat, width, max(screen.rows() // 2, 1))
    elif free_rows > 0:
        cells, bottom = chat_cells(chat, width, free_rows), bottom - 1
    else:
        cells = chat_cells(chat, width, 1)
    for y, line in enumerate(cells.lines, bottom + 1 - cells.rows()):
        screen.put(left, y, line)
    if cells.cursor:
        screen.cursor = (left + cells.cursor[0], bottom)


def _panel_lines(panels: Sequence[Panel], width: int, rows: int) -> list[list[Cell]]:
    """The panels, one under another."""
    spare = rows + 1 - sum(1 + bool(panel.title) for panel in panels)
    lines: list[list[Cell]] = []
    for panel in fit_panels(panels, spare):
        if panel.title:
            title = shorten(cells_of(panel.title, BOLD), width)
            lines.append([*title, BLANK, *cells_of("─" * (width - len(title) - 1), DIM)][:width])
        lines += [shorten(line_cells(line), width) for line in panel.lines]
        lines.append([])
    return lines[:rows]


def _spread(left: Sequence[Cell], right: Sequence[Cell], width: int) -> list[Cell]:
    """Two texts at the two ends of a row. The right one is shortened first."""
    left = shorten(left, width)
    room = width - len(left) - 2
    right = shorten(right, room) if room >= min(len(right), 8) else []
    return [*left, *[BLANK] * (width - len(left) - len(right)), *right]


def _footer(hud: Hud, width: int) -> list[Cell]:
    status = line_cells(hud.status)
    if hud.progress is not None:
        played = round(PROGRESS_COLUMNS * hud.progress)
        status += [BLANK, *cells_of("━" * played, ACCENT), *cells_of("─" * (PROGRESS_COLUMNS - played), DIM)]
    hints: list[Cell] = []
    for keys, meaning in hud.hints:
        hint = [*[BLANK] * (2 if hints else 0), *cells_of(keys, BOLD), *cells_of(f" {meaning}", DIM)]
        if hints and len(hints) + len(hint) + len(status) + 2 > width:
            break
        hints += hint
    return _spread(hints, status, width)
