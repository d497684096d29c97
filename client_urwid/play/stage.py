"""Where each part of a scene goes on the screen.

headline                                 title
      +----------------+  Panel
      |     banner     |  ...
      +----------------+
          [ notes ]
hints                                   status
"""

from collections.abc import Sequence
from dataclasses import dataclass

from client_urwid.play.boxes import draw_box, draw_frame, wrap
from client_urwid.play.world import Camera
from client_urwid.screen.cells import BLANK, Cell, Cells, cells_of, line_cells, shorten
from client_urwid.screen.diff import Look
from udpgame.displays.text import BOLD, DIM
from udpgame.games import Line, Panel, Scene, Viewport

USUAL_COLUMNS, USUAL_ROWS = 80, 24
PANEL_COLUMNS = 24
NARROWEST_PANEL = 16
FEWEST_ROWS_WITH_TEXT = 7
SMALLEST = (8, 5)


@dataclass(frozen=True)
class Trim:
    """What the client, and not the game, has to say."""

    title: Line = ()
    notes: Sequence[Line] = ()
    aside: Sequence[Line] = ()
    """Shown under the world, where there is room and no note."""
    panels: tuple[Panel, ...] = ()
    """Shown under the game's own, if it has any."""
    hints: Sequence[tuple[str, str]] = ()
    """(keys, what they do). Those at the start are dropped last."""
    status: Line = ()


class Stage:
    def __init__(self, look: Look, has_panels: bool) -> None:
        self.camera = Camera()
        self._look = look
        self._has_panels = has_panels
        self._corner = (0, 0)

    def viewport(self, columns: int, rows: int) -> Viewport:
        # In a narrow terminal the world comes first, and panels get whatever it leaves.
        panels = PANEL_COLUMNS if self._has_panels and columns >= USUAL_COLUMNS else 0
        text = 2 if rows >= FEWEST_ROWS_WITH_TEXT else 0
        room = max(columns - panels - 2, 1), max(rows - text - 2, 1)
        return Viewport(*room, unicode=self._look.unicode, classic=self._look.classic)

    def point_at(self, column: int, row: int) -> tuple[float, float] | None:
        """The point of the world that the last frame showed in this cell of the screen."""
        x, y = column - self._corner[0], row - self._corner[1]
        if 0 <= x < self.camera.x.visible and 0 <= y < self.camera.y.visible:
            return self.camera.x.to_world(x), self.camera.y.to_world(y)
        return None

    def paint(self, scene: Scene, trim: Trim, columns: int, rows: int) -> Cells:
        screen = Cells(columns, rows)
        if columns < SMALLEST[0] or rows < SMALLEST[1]:
            for y, line in enumerate(wrap(cells_of("Too small"), columns)):
                screen.put(0, y, line)
            return screen

        viewport = self.viewport(columns, rows)
        world = self.camera.shoot(scene, viewport.columns, viewport.rows)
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

        draw_frame(screen, frame_left, frame_top, world, self.camera, self._look.classic)
        panels = _panel_lines(scene.panels + trim.panels, panel_width - 2, body_rows) if panel_width else []
        for y, line in enumerate(panels, frame_top):
            screen.put(frame_left + frame_width + 2, y, line)
        used_rows = max(frame_height, len(panels) - 1)
        if text_rows:
            headline, title = line_cells(scene.headline), line_cells(trim.title)
            indent = min(frame_left - left, max(width - len(headline) - len(title) - 2, 0))
            span = max(frame_width + panel_width, len(headline) + len(title) + 2)
            screen.put(left + indent, top, _spread(headline, title, min(span, width - indent)))
            screen.put(left, top + height - 1, _footer(trim, width))
        if scene.banner:
            lines = [part for line in scene.banner for part in wrap(line_cells(line), columns - 4)]
            y = frame_top + (frame_height - len(lines) - 2) // 2
            draw_box(screen, frame_left + frame_width // 2, max(y, 0), lines, self._look.classic)
        if trim.notes:
            lines = [part for line in trim.notes for part in wrap(line_cells(line), width - 4)]
            y = frame_top + self._row_for_notes(scene, len(lines) + 2, used_rows, body_rows)
            draw_box(screen, columns // 2, max(y, 0), lines, self._look.classic)
        elif len(trim.aside) < body_rows - used_rows:
            for y, line in enumerate(map(line_cells, trim.aside), frame_top + used_rows + 1):
                screen.put(max((columns - len(line)) // 2, 0), y, line)
        return screen

    def _row_for_notes(self, scene: Scene, height: int, used_rows: int, body_rows: int) -> int:
        """Under the world if there is room; otherwise over it, but not over the player."""
        row = min(used_rows, body_rows - height)
        if row < self.camera.y.visible + 2 and scene.focus:
            focus = self.camera.y.to_cell(scene.focus[1]) + 1
            if row - focus <= 2 and focus - height > row - focus:
                return 0
        return row


def _panel_lines(panels: Sequence[Panel], width: int, rows: int) -> list[list[Cell]]:
    """The panels one under another. If they do not fit, the longest loses lines first."""
    counts = [len(panel.lines) for panel in panels]
    spare = rows + 1 - sum(1 + bool(panel.title) for panel in panels)
    counts = [min(count, rows) for count in counts]
    while sum(counts) > max(spare, len(counts)):
        counts[max(range(len(counts)), key=lambda index: (counts[index], index))] -= 1
    lines: list[list[Cell]] = []
    for panel, count in zip(panels, counts, strict=True):
        if panel.title:
            title = shorten(cells_of(panel.title, BOLD), width)
            lines.append([*title, BLANK, *cells_of("─" * (width - len(title) - 1), DIM)][:width])
        lines += [shorten(line_cells(line), width) for line in panel.lines[:count]]
        lines.append([])
    return lines[:rows]


def _spread(left: Sequence[Cell], right: Sequence[Cell], width: int) -> list[Cell]:
    """Two texts at the two ends of a row. The right one gives way."""
    left = shorten(left, width)
    room = width - len(left) - 2
    right = shorten(right, room) if room >= min(len(right), 8) else []
    return [*left, *[BLANK] * (width - len(left) - len(right)), *right]


def _footer(trim: Trim, width: int) -> list[Cell]:
    status = line_cells(trim.status)
    hints: list[Cell] = []
    for keys, meaning in trim.hints:
        hint = [*[BLANK] * (2 if hints else 0), *cells_of(keys, BOLD), *cells_of(f" {meaning}", DIM)]
        if hints and len(hints) + len(hint) + len(status) + 2 > width:
            break
        hints += hint
    return _spread(hints, status, width)
