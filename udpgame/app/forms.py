"""Pages that ask for one thing: a name, a secret, a new room, whether to try again, or to wait."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from udpgame.app.content import Field, Form
from udpgame.app.interface import Display, Page
from udpgame.app.text import ALARM, BOLD, sentence
from udpgame.client.events import ConnectError
from udpgame.games import Span
from udpgame.protocol.handshake import MAX_BOTS
from udpgame.protocol.text import check_typed_name, clean_name, printable

T = TypeVar("T")

LONGEST_TEXT = 256
FOCUS_MOVES = {"up": -1, "shift tab": -1, "down": 1, "tab": 1}
QUICK_SECONDS = 0.4
"""A wait that is shorter than this shows no page, because the page would only flash."""


class TextInput:
    """A line of text. Typing replaces the suggested text, and an editing key keeps it for editing."""

    def __init__(
        self, label: str, suggestion: str = "", mask: Callable[[str], str] = str, longest: int = LONGEST_TEXT
    ) -> None:
        self.text = suggestion
        self._longest = longest
        self._label = label
        self._mask = mask
        self._cursor = len(suggestion)
        self._suggested = True

    def field(self) -> Field:
        secret = self._mask("x") != "x"
        return Field(self._label, self._mask(self.text), self._cursor, self._suggested, secret=secret)

    def fill(self, text: str) -> None:
        self.press("ctrl u")
        self.type(printable(text)[: self._longest])

    def type(self, text: str) -> None:
        if self._suggested:
            self.press("ctrl u")
        if printable(text) == text and len(self.text) + len(text) <= self._longest:
            self.text = self.text[: self._cursor] + text + self.text[self._cursor :]
            self._cursor += len(text)

    def press(self, key: str) -> None:
        before, after = self.text[: self._cursor], self.text[self._cursor :]
        edits = {
            "left": (before[:-1], before[-1:] + after),
            "right": (before + after[:1], after[1:]),
            "home": ("", self.text),
            "end": (self.text, ""),
            "backspace": (before[:-1], after),
            "delete": (before, after[1:]),
            "ctrl u": ("", ""),
        }
        if key in edits:
            before, after = edits[key]
            self.text, self._cursor, self._suggested = before + after, len(before), False


class Chooser:
    """One of a few values, changed with left and right."""

    def __init__(self, label: str, values: Sequence[str], chosen: str) -> None:
        self.text = chosen if chosen in values else values[0]
        self._label = label
        self._values = values

    def field(self) -> Field:
        return Field(self._label, self.text, choices=self._values)

    def fill(self, text: str) -> None:
        if text in self._values:
            self.text = text

    def type(self, text: str) -> None:
        pass

    def press(self, key: str) -> None:
        step = {"left": -1, "right": 1, "space": 1}.get(key, 0)
        self.text = self._values[(self._values.index(self.text) + step) % len(self._values)]


class FormPage(Page[T | None]):
    """Enter passes each input's text to `read`, which may raise ValueError. Esc gives None."""

    def __init__(
        self, display: Display, form: Form, inputs: Sequence[TextInput | Chooser], read: Callable[..., T]
    ) -> None:
        super().__init__(display)
        self._form = form
        self._inputs = inputs
        self._read = read
        self._focus = 0
        self._error = ""

    def content(self) -> Form:
        fields = [each.field() for each in self._inputs]
        return replace(self._form, fields=fields, focus=self._focus, error=self._error)

    def type(self, text: str) -> None:
        self._inputs[self._focus].type(text)

    def fill(self, index: int, text: str) -> None:
        if 0 <= index < len(self._inputs):
            self._inputs[index].fill(text)

    def press(self, key: str, repeat: bool = False) -> None:
        self._error = ""
        if key in FOCUS_MOVES:
            self._focus = min(max(self._focus + FOCUS_MOVES[key], 0), len(self._inputs) - 1)
        elif key == "esc" and not repeat:
            self.finish(None)
        elif key == "enter" and not repeat:
            try:
                self.finish(self._read(*(each.text.strip() for each in self._inputs)))
            except ValueError as error:
                self._error = str(error)
        else:
            self._inputs[self._focus].press(key)


class Question(Page[bool]):
    """A form without fields. Enter answers yes, if the form offers it, and x answers no."""

    def __init__(self, display: Display, form: Form) -> None:
        super().__init__(display)
        self._form = form

    def content(self) -> Form:
        return self._form

    def press(self, key: str, repeat: bool = False) -> None:
        if not repeat and (key == "esc" or key in dict(self._form.hints)):
            self.finish(key == "enter")


def _form(title: str, prompt: Span, enter: str = "accept") -> Form:
    return Form(title, (prompt,), [("enter", enter), ("ctrl-c", "quit")])


async def ask_name(display: Display, suggestion: str) -> str:
    def hide_secret(text: str) -> str:
        name, mark, secret = text.partition("#")
        return name + mark + "*" * len(secret)

    def read(text: str) -> str:
        check_typed_name(text)
        return text

    form = _form("udpgame", Span("What should the other players call you?"))
    return (
        await FormPage(display, form, [TextInput("Name", suggestion, hide_secret)], read).run() or suggestion
    )


async def ask_secret(display: Display, was_wrong: bool) -> bytes:
    prompt = Span("This server is for those who know its secret.")
    form = _form("udpgame", Span("That was not the secret.", ALARM) if was_wrong else prompt)
    secret = TextInput("Secret", mask=lambda text: "*" * len(text))
    return await FormPage(display, form, [secret], str.encode).run() or b""


async def ask_password(display: Display, error: ConnectError) -> str:
    """A room's password, which is empty if the player went back."""
    form = _form("udpgame", Span(sentence(str(error))), "join (no password: back)")
    password = TextInput("Password", mask=lambda text: "*" * len(text))
    return await FormPage(display, form, [password], str).run() or ""


async def ask_room(display: Display, games: Sequence[str], game: str) -> tuple[str, str, int] | None:
    """A new room's name, game and number of bots, or None if the player went back."""

    def read(name: str, game: str, bots: str) -> tuple[str, str, int] | None:
        return (clean_name(name, "room's name"), game, int(bots)) if name else None

    prompt = Span("It keeps its players' standings. You will be its host, and can start a match.")
    bots = Chooser("Bots", [str(count) for count in range(MAX_BOTS + 1)], "0")
    inputs: list[TextInput | Chooser] = [TextInput("Name"), Chooser("Game", games, game), bots]
    return await FormPage(display, _form("New room", prompt, "create (no name: back)"), inputs, read).run()


async def ask_to_retry(display: Display, error: ConnectError) -> bool:
    form = Form("udpgame", (Span(sentence(str(error)), ALARM),), [("enter", "try again"), ("x", "give up")])
    return await Question(display, form).run()


async def wait_for(display: Display, work: Awaitable[T], what: str) -> T | None:
    """Await something slow, and say what it is. Returns None if the player gives up first."""
    task = asyncio.ensure_future(work)
    try:
        await asyncio.wait([task], timeout=QUICK_SECONDS)
        if not task.done():
            page = Question(display, Form("udpgame", (Span(what, BOLD),), [("x", "give up")]))
            task.add_done_callback(lambda _: page.finish(True))
            await page.run()
        return task.result() if task.done() else None
    finally:
        if task.cancel():
            await asyncio.wait([task])
