"""What a page gives a display to draw. It is plain data: a `GameContent`, a `Menu` or a `Form`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from udpgame.app.text import BOLD, align, columns, text_width
from udpgame.games import Line, Panel, Scene, Span

Hint = tuple[str, str]
"""(keys, what they do). In a list of hints, the most important comes first."""


@dataclass(frozen=True)
class Help:
    title: str
    summary: str
    keys: Sequence[Hint]
    notes: Sequence[Line] = ()


@dataclass(frozen=True)
class ChatContent:
    lines: Sequence[Line]
    """Oldest first. A display shows as many of the newest as it has room for."""
    field: "Field | None" = None
    """What is being written, if the chat is open. Every key then goes to it, and so does `Page.fill`."""
    hints: Sequence[Hint] = ()
    """While it is open, these replace the page's."""

    def around_cursor(self, width: int) -> tuple[str, str]:
        """The field's text before the cursor and after it, cut to that many columns in all."""
        text, cursor = (self.field.text, self.field.cursor or 0) if self.field else ("", 0)
        before, after = text[:cursor], text[cursor:]
        excess = text_width(text) - max(width, 0)
        while excess > 0 and after:
            excess, after = excess - columns(after[-1]), after[:-1]
        while excess > 0:
            excess, before = excess - columns(before[0]), before[1:]
        return before, after


@dataclass(frozen=True)
class Hud:
    """The head-up display: what the application shows around a game's scene."""

    title: Line = ()
    notices: Sequence[Line] = ()
    """Shown in a box that does not hide the player."""
    footnotes: Sequence[Line] = ()
    """Shown under the world, if there is room and there are no notices."""
    panels: tuple[Panel, ...] = ()
    """Shown under the game's own panels, if it has any."""
    hints: Sequence[Hint] = ()
    status: Line = ()
    progress: float | None = None
    """How much of a replay has been played, from 0 to 1."""
    help: Help | None = None
    """Shown over everything else."""
    chat: ChatContent | None = None
    projector: bool = False
    """A whole room is watching this screen, so a display should fill it."""
    address: str = ""
    """For the projector: what a newcomer must type or open. It is also in the scene's headline."""


@dataclass(frozen=True)
class GameContent:
    game: str
    scene: Scene
    hud: Hud = Hud()
    has_panels: bool = True
    period: float = 0
    """Real seconds from one tick to the next, for a display that interpolates."""
    seeks: int = 0
    """How many times a replay has jumped. A display must not interpolate across a jump."""


class MenuItem(NamedTuple):
    cells: tuple[Span, ...]
    game: str
    """A display may show this game's icon."""
    number: int
    """What to pass to `Page.select` when the item is clicked."""


class MenuSection(NamedTuple):
    title: str
    items: Sequence[MenuItem]


@dataclass(frozen=True)
class Menu:
    server: str
    """The address to show as a title, if any."""
    user: Line
    sections: Sequence[MenuSection]
    selected: int
    """The number of the selected item."""
    panels: Sequence[Panel]
    """Shown beside the sections, or alone if there are no sections."""
    game_keys: Panel | None
    """How to play the selected game. A display may leave it out for lack of room."""
    message: Line
    hints: Sequence[Hint]
    chat: ChatContent | None = None

    def visible_rows(self, count: int) -> list[tuple[Line, MenuItem | None]]:
        """At most `count` rows around the selected one, in aligned columns. A heading has no item."""
        rows: list[tuple[Line, MenuItem | None]] = []
        for section in self.sections:
            rows.append(((Span(section.title, BOLD),), None))
            rows += zip(align([item.cells for item in section.items]), section.items, strict=True)
        selected = next((at for at, (_, item) in enumerate(rows) if item and item.number == self.selected), 0)
        first = min(max(selected - count // 2, 0), max(len(rows) - count, 0))
        return rows[first : first + count]


class Field(NamedTuple):
    label: str
    text: str
    """Any secret in it has already been replaced with asterisks."""
    cursor: int | None = None
    """The cursor's position in the text, or None for a field that is chosen with left and right."""
    suggested: bool = False
    """Typing will replace the whole text."""
    choices: Sequence[str] = ()
    """The values of a field that is chosen."""
    secret: bool = False
    """A display that edits the text itself must hide it."""


@dataclass(frozen=True)
class Form:
    title: str
    prompt: Line
    hints: Sequence[Hint]
    fields: Sequence[Field] = ()
    focus: int = 0
    error: str = ""


Content = GameContent | Menu | Form


def fit_panels(panels: Sequence[Panel], lines: int) -> list[Panel]:
    """Cut the panels to this many lines in all, not counting titles. The longest loses lines first."""
    most = max(lines, len(panels))
    counts = [min(len(panel.lines), most) for panel in panels]
    while sum(counts) > most:
        counts[max(range(len(counts)), key=lambda index: (counts[index], index))] -= 1
    return [Panel(panel.title, panel.lines[:count]) for panel, count in zip(panels, counts, strict=True)]
