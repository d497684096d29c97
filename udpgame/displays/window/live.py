"""Playing or watching on a server: keys become actions, and each life ends on its score."""

import asyncio
import math
import time
from collections import deque
from contextlib import AsyncExitStack

from udpgame.client.connection import Connection
from udpgame.client.events import ConnectError, LinkReport, Told
from udpgame.displays.text import ACCENT, ALARM, BOLD, DIM, score_text, sentence
from udpgame.displays.window import Dial
from udpgame.displays.window.lettering import padded
from udpgame.displays.window.menu import wait_for
from udpgame.displays.window.screen import Click, Input, Press, Release, Screen
from udpgame.displays.window.stage import Stage
from udpgame.displays.window.trim import Trim
from udpgame.games import Frontend, Line, Moment, Span, Style
from udpgame.protocol.messages import Goodbye

TELL_SECONDS = 5.0
LAST_WORDS_SECONDS = 0.5
"""A tell this close to the end stays, beside the score."""
LEAVE_SECONDS = 2.0
SETTLE_SECONDS = 0.5
"""Just after the end, a key that was meant for the game must not start another."""
TALLY_ROWS = 5
ENDINGS = {
    "killed": "Game over",
    "finished": "The game is over",
    "shutdown": "The server has shut down",
    "timeout": "The connection timed out",
}


async def play_lives(
    screen: Screen,
    dial: Dial,
    *,
    game: str = "",
    room: str = "",
    watch: bool = False,
    bots: int | None = None,
) -> Goodbye | None:
    """ConnectError if the first join fails. A later one is shown beside the score, to be tried again."""
    life: Life | None = None
    while life is None or await life.offer_another():
        async with AsyncExitStack() as stack:
            joining = dial(game=game, room=room, role="watch" if watch else "play", bots=bots)
            try:
                connection = await wait_for(screen, stack.enter_async_context(joining), "Joining…")
            except ConnectError as error:
                if life is None:
                    raise
                life.problem = str(error)
                continue
            if connection is None:
                break
            game = connection.game.name if room else game  # The room may close before the next life.
            life = Life(screen, connection)
            await life.run()
    return life.connection.goodbye if life else None


class Life:
    """One connection, from its welcome to the screen that shows its score."""

    def __init__(self, screen: Screen, connection: Connection) -> None:
        self.connection = connection
        self.problem = ""
        self._screen = screen
        self.stage = Stage(screen, connection.game)
        self._playing = bool(connection.welcome.id)
        self._tells: deque[tuple[float, str]] = deque(maxlen=3)
        self._ended_at = math.inf
        self._leaving: asyncio.Task[Goodbye] | None = None
        # A game that never hears of releases gets a held key again and again, as from a terminal.
        self._wants_repeats = type(self.stage.frontend).release is Frontend.release

    async def run(self) -> None:
        self._screen.name(self.connection.game.name)
        listener = asyncio.create_task(self._listen())
        try:
            while not listener.done():
                for input in await self._screen.inputs():
                    self._obey(input)
                if self._screen.closed:
                    self._leave()
                self._draw()
            listener.result()
        finally:
            listener.cancel()

    async def offer_another(self) -> bool:
        self.stage.helping = False
        while not (self._leaving or self._screen.closed):
            inputs = await self._screen.inputs()
            if Press("x") in inputs or Press("esc") in inputs:
                break
            if Press("enter") in inputs and time.monotonic() > self._ended_at + SETTLE_SECONDS:
                return True
            self._draw()
        return False

    async def _listen(self) -> None:
        async for event in self.connection.events():
            if isinstance(event, Moment):
                self.stage.observe(event, time.monotonic())
            elif isinstance(event, Told):
                self._tells.append((time.monotonic(), event.text))
            self.stage.stale = True
        self._ended_at = time.monotonic()

    def _obey(self, input: Input) -> None:
        stage, moment, action = self.stage, self.connection.moment, None
        match input:
            case Press("x", repeat=False):
                self._leave()
            case Press("?" | "esc" as key, repeat=False):
                stage.helping = key == "?" and not stage.helping
            case Press(key) if not self._playing:
                stage.look(key, moment)
            case Press(key, repeat) if moment and _is_for_games(key) and (self._wants_repeats or not repeat):
                action = stage.frontend.press(key, moment, held=True)
            case Release(key) if moment and self._playing and _is_for_games(key):
                action = stage.frontend.release(key, moment)
            case Click(x, y) if (
                moment and self._playing and (point := stage.world.point_at(x, y)) is not None
            ):
                action = stage.frontend.click(point.real, point.imag, moment)
        if action:
            self.connection.send(action)
        stage.stale = True

    def _leave(self) -> None:
        self._leaving = self._leaving or asyncio.create_task(self.connection.leave(LEAVE_SECONDS))

    def _draw(self) -> None:
        if self._screen.begin_frame():
            keys = self.stage.frontend.help if self._playing else (("tab", "follow"), ("arrows", "look"))
            now = time.monotonic()
            self.stage.draw(
                self.connection.moment, now, self._trim(now), () if self.connection.goodbye else keys
            )
            self._screen.show()

    def _trim(self, now: float) -> Trim:
        connection, welcome = self.connection, self.connection.welcome
        title = (Span(welcome.game, ACCENT), Span(f"  {welcome.room}", DIM))
        notes: list[Line] = [(Span(text),) for at, text in self._tells if now < at + TELL_SECONDS]
        if connection.goodbye and not self._leaving:
            hints = (("enter", "play again" if self._playing else "watch again"), ("x", "leave"))
            return Trim(title, hints=hints, dialog=self._ending(connection.goodbye, hints[0][1]))
        if self._leaving or not connection.moment:
            notes.append((Span("Leaving…" if self._leaving else "Waiting for the first tick…"),))
        return Trim(title, link_line(connection.link), (("?", "help"), ("x", "leave")), notes)

    def _ending(self, goodbye: Goodbye, again: str) -> list[Line]:
        lines: list[Line] = [(Span(ENDINGS.get(goodbye.reason, "You left"), ACCENT),)]
        last_words = [text for at, text in self._tells if at > self._ended_at - LAST_WORDS_SECONDS]
        lines += [(Span(sentence(text)),) for text in dict.fromkeys([*last_words, goodbye.detail]) if text]
        if self._playing:
            lines.append((Span(f"Final score: {score_text(goodbye.score)}", BOLD),))
        if goodbye.tally:
            lines += [(), (Span(f"{'In this room':<16} score rounds", DIM),)]
        for row in goodbye.tally[:TALLY_ROWS]:
            name, score, rounds = (str(row.get(key, "")) for key in ("name", "score", "rounds"))
            lines.append((*padded(Span(name), 17), Span(f"{score:>5} {rounds:>6}")))
        if self.problem:
            lines.append((Span(self.problem, ALARM),))
        return [
            *lines,
            (),
            (Span("enter", BOLD), Span(f" {again}   ", DIM), Span("x", BOLD), Span(" leave", DIM)),
        ]


def link_line(link: LinkReport) -> Line:
    if link.stalled:
        return (Span(f"no signal for {max(link.silence, 1):.0f} s", ALARM),)
    loss = max(link.loss_up, link.loss_down)
    light = Style("red" if loss >= 0.25 else "yellow" if loss >= 0.02 else "green")
    losses = f"  loss ↑{link.loss_up:.0%} ↓{link.loss_down:.0%}" if loss >= 0.005 else ""
    return Span("● ", light), Span(f"{link.round_trip * 1000:.0f} ms{losses}", DIM)


def _is_for_games(key: str) -> bool:
    return key not in ("x", "?") and (
        len(key) == 1 or key in ("up", "down", "left", "right", "space", "enter")
    )
