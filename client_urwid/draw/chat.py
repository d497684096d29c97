"""Drawing the chat, at the bottom of a game's screen or of a menu."""

from client_urwid.screen.cells import BLANK, Cell, Cells, cells_of, line_cells, shorten, wrap
from udpgame.app.content import ChatContent
from udpgame.app.text import ACCENT, BOLD, DIM

OPEN_ROWS, CLOSED_ROWS = 10, 4
INDENT = 2
"""Of a line's later rows, so that none of them can pass for a line from somebody else."""


def chat_cells(chat: ChatContent, width: int, rows: int) -> Cells:
    """In at most that many rows. An open chat has a rule above it, and the cursor in its last row."""
    if chat.field is None:
        lines = _newest_rows(chat, width, min(rows, CLOSED_ROWS))
    else:
        before, after = chat.around_cursor(width - 3)
        typed = [*cells_of("> ", ACCENT), *cells_of(before)]
        earlier = _newest_rows(chat, width, min(rows, OPEN_ROWS) - 2)
        lines = [_rule(chat, width), *earlier, [*typed, *cells_of(after)]][-rows:]
    cells = Cells(width, len(lines))
    for y, line in enumerate(lines):
        cells.put(0, y, line)
    if chat.field:
        cells.cursor = (min(len(typed), width - 1), len(lines) - 1)
    return cells


def _newest_rows(chat: ChatContent, width: int, count: int) -> list[list[Cell]]:
    """The oldest line that is shown may lose its end, but never its start, which says who wrote it."""
    rows: list[list[Cell]] = []
    for line in reversed(chat.lines):
        if (room := count - len(rows)) <= 0:
            break
        first, *rest = wrap(line_cells(line), max(width - INDENT, 1))
        wrapped = [first, *([*[BLANK] * INDENT, *row] for row in rest)]
        if len(wrapped) > room:
            wrapped[room - 1 :] = [shorten([*wrapped[room - 1], *cells_of("…", DIM)], width)]
        rows[:0] = wrapped
    return rows


def _rule(chat: ChatContent, width: int) -> list[Cell]:
    cells = [*cells_of("── ", DIM), *cells_of("Chat ", BOLD)]
    for keys, meaning in chat.hints:
        cells += [BLANK, *cells_of(keys, BOLD), *cells_of(f" {meaning} ", DIM)]
    return [*cells, *cells_of("─" * (width - len(cells)), DIM)]
