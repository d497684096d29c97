"""Pages that ask one thing: a name, a secret, a new room; or only for patience."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import TypeVar

import urwid

from client_urwid.menus.widgets import dialog, highlighted, hint_line, text
from client_urwid.screen.cells import without_controls
from client_urwid.screen.terminal import Interrupted, Page, Terminal
from udpgame.displays.text import ALARM, BOLD, DIM
from udpgame.games import Span
from udpgame.protocol.text import clean_name
from udpgame.server.rooms import MAX_BOTS_ASKED

T = TypeVar("T")

LONGEST_ENTRY = 256
EDITING_KEYS = ("left", "right", "home", "end", "backspace", "delete")
QUIET_SECONDS = 0.4
"""Whatever is done this soon needs no page, which would only flash."""


class Field(urwid.Edit):
    """A line of text. What it suggests is replaced by typing, and kept for editing by an editing key."""

    def __init__(self, label: str, suggestion: str = "", mask: str | None = None) -> None:
        super().__init__((DIM, f"{label:<7}"), suggestion, mask=mask, wrap="any")
        self._suggesting = True

    def keypress(self, size: tuple[int], key: str) -> str | None:  # type: ignore[override]
        typed = len(key) == 1
        if key == "ctrl u" or (typed and self._suggesting):
            self.set_edit_text("")
        if typed or key in EDITING_KEYS:  # Not just any key: a terminal's late report looks like one.
            self._suggesting = False
        if typed and (len(self.edit_text) >= LONGEST_ENTRY or not without_controls(key)):
            return None
        return super().keypress(size, key)


class NameField(Field):
    def get_text(self) -> tuple[str, list[tuple[Hashable, int]]]:
        """In `name#secret`, the secret is never shown."""
        whole, inks = super().get_text()
        name, mark, secret = str(whole).partition("#")
        return name + mark + "*" * len(secret), inks


class Chooser(urwid.WidgetWrap[urwid.Widget]):
    """One of a few values, changed with left and right."""

    def __init__(self, label: str, values: Sequence[str], chosen: str) -> None:
        self._values, self.chosen = values, chosen
        self._shown = text()
        super().__init__(urwid.Columns([(7, text(Span(label, DIM))), ("pack", highlighted(self._shown))]))
        self._step(0)

    def selectable(self) -> bool:
        return True

    def render(self, size: tuple[int], focus: bool = False) -> urwid.Canvas:  # type: ignore[override]
        self._w.focus_position = 1
        return self._w.render(size, focus)

    def keypress(self, size: tuple[int], key: str) -> str | None:  # type: ignore[override]
        if step := {"left": -1, "right": 1, " ": 1}.get(key):
            self._step(step)
            return None
        return key

    def _step(self, step: int) -> None:
        self.chosen = self._values[(self._values.index(self.chosen) + step) % len(self._values)]
        self._shown.set_text(f"< {without_controls(self.chosen)} >")


class Form(Page[T]):
    """Enter has `read` check the fields. It raises ValueError with what to correct."""

    def __init__(
        self, terminal: Terminal, title: str, rows: Sequence[urwid.Widget], read: Callable[[], T], hint: str
    ) -> None:
        self._read = read
        self._complaint = text()
        self._body = urwid.Pile([*rows, self._complaint, hint_line([("enter", hint), ("ctrl-c", "quit")])])
        super().__init__(terminal, dialog(title, [self._body]))

    def press(self, key: str) -> None:
        if key != "enter":
            self._complaint.set_text("")
            super().press({"tab": "down", "shift tab": "up"}.get(key, key))
            return
        try:
            self.finish(self._read())
        except ValueError as error:
            self._complaint.set_text((ALARM, str(error)))


async def ask_name(terminal: Terminal, suggestion: str) -> str:
    field = NameField("Name", suggestion)

    def read() -> str:
        clean_name(field.edit_text.partition("#")[0])
        return str(field.edit_text).strip()

    rows = [text("What should the other players call you?"), urwid.Divider(), field]
    return await terminal.show(Form(terminal, "udpgame", rows, read, "accept"))


async def ask_secret(terminal: Terminal, was_wrong: bool) -> bytes:
    field = Field("Secret", mask="*")
    why = (
        Span("That was not the secret.", ALARM)
        if was_wrong
        else Span("This server is for those who know its secret.")
    )
    rows = [text(why), urwid.Divider(), field]
    return await terminal.show(
        Form(terminal, "udpgame", rows, lambda: field.edit_text.strip().encode(), "accept")
    )


async def ask_room(terminal: Terminal, games: Sequence[str], game: str) -> tuple[str, str, int] | None:
    """A new room's name, game and bots, or None if the player thought better of it."""
    field, games_chooser = Field("Name"), Chooser("Game", games, game)
    bots = Chooser("Bots", [str(count) for count in range(MAX_BOTS_ASKED + 1)], "0")

    def read() -> tuple[str, str, int] | None:
        if not field.edit_text.strip():
            return None
        return clean_name(field.edit_text, "room's name"), games_chooser.chosen, int(bots.chosen)

    about = text("Friends who join it stay together for rematches, and it keeps their tally.")
    rows = [about, urwid.Divider(), field, games_chooser, bots]
    return await terminal.show(Form(terminal, "New room", rows, read, "create (no name: back)"))


class Waiting(Page[None]):
    def press(self, key: str) -> None:
        if key.lower() == "x":
            self.fail(Interrupted())


async def wait(terminal: Terminal, work: Awaitable[T], what: str) -> T:
    """Await something slow, saying what it is. x and Ctrl-C cancel it and raise Interrupted."""
    task = asyncio.ensure_future(work)
    try:
        await asyncio.wait([task], timeout=QUIET_SECONDS)
        if not task.done():
            rows = [text(Span(what, BOLD)), urwid.Divider(), hint_line([("x", "give up")])]
            page = Waiting(terminal, dialog("udpgame", rows))
            task.add_done_callback(lambda _: page.finish(None))
            await terminal.show(page)
        return task.result()
    finally:
        if task.cancel():
            await asyncio.wait([task])
