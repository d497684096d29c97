"""A game on a connection. `LivePage.act` is where a key becomes an action."""

import asyncio
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from client_urwid.menus.widgets import Hints
from client_urwid.play.page import ScenePage
from client_urwid.play.stage import Trim
from client_urwid.play.wording import ending_lines, link_line, ranking
from client_urwid.screen.keys import Click
from client_urwid.screen.terminal import Terminal
from udpgame import ConnectError, Connection, Goodbye, Moment, Told
from udpgame.displays.text import ACCENT, DIM, WARNING
from udpgame.games import Frontend, Line, Panel, Span, Style

LEFT_BUTTON = 1
WATCH_LINK_SECONDS = 0.25
LINK_LINE_SECONDS = 1.0
"""Figures that changed in every frame could not be read."""
TALLY_SECONDS = 2.0
TELL_SECONDS = 6.0
INVITATION_SECONDS = 12.0
RECOVERY_SECONDS = 2.5
SCORE_PATIENCE_SECONDS = 6.0
INTERRUPTED_PATIENCE_SECONDS = 1.5


class LivePage(ScenePage[bool]):
    """Its answer is whether to play again."""

    def __init__(self, terminal: Terminal, connection: Connection, has_tally: bool, invitation: str) -> None:
        super().__init__(terminal, connection.game)
        self._connection = connection
        self._has_tally = has_tally
        self._watching = not connection.welcome.id
        self._invitation: list[Line] = []
        self._invites_until = self.now() + INVITATION_SECONDS
        self._idle = not self._watching
        """A host who has yet to play is waiting for friends, and keeps the invitation in sight."""
        self._tells: deque[Line] = deque(maxlen=5)
        self._tally: tuple[Line, ...] = ()
        self._link = link_line(connection.link)
        self._stalled_at: float | None = None
        self._left_at: float | None = None
        self._ending: Sequence[Line] = ()
        if invitation:
            self._invitation = [(Span("Friends join with  "), Span(invitation, ACCENT))]
            self._invitation.append((Span("The server stops when you quit.", DIM),))

    async def run(self) -> bool:
        self.start(self._receive())
        self.start(self._watch_link())
        if self._has_tally:
            self.start(self._fetch_tally())
        self.terminal.in_game = True
        try:
            return await self.terminal.show(self)
        finally:
            self.terminal.in_game = False

    def act(self, key: str) -> None:
        if self._ending:
            if key in ("enter", "x"):
                self.finish(key == "enter")
        elif key == "x":
            # A second x gives up on the score, but not one that is only the first, held down.
            impatient = self._left_at is not None and self.now() - self._left_at > 1
            self._leave(0 if impatient else SCORE_PATIENCE_SECONDS)
        elif self._watching:
            return
        elif moment := self.newest():
            self._send(self.frontend.press(key, moment, held=False))
        elif type(self.frontend).press is Frontend.press:
            # The first view may be a long period away, and a plain table of keys has no need of it.
            self._send(self.frontend.keys.get(key))

    def click(self, click: Click) -> None:
        super().click(click)
        moment, point = self.newest(), self.stage.point_at(click.x, click.y)
        if click.button == LEFT_BUTTON and moment and point and not self._watching:
            self._send(self.frontend.click(*point, moment))

    def interrupt(self) -> None:
        if self._ending:
            self.finish(False)
        else:
            self._leave(INTERRUPTED_PATIENCE_SECONDS)

    def newest(self) -> Moment[Any] | None:
        return self._connection.moment

    def keys(self) -> Hints:
        if self._ending:
            return [("enter", "play again")]
        return [("tab", "follow")] if self._watching else self.frontend.help

    def help_notes(self) -> Sequence[Line]:
        tally = [(Span("Tally", DIM),), *self._tally] if self._tally else []
        return [*self._invitation, *self._tells, *tally]

    def trim(self) -> Trim:
        notes = self._ending
        if not notes and self._left_at is not None and self.now() - self._left_at > 0.5:
            notes = [(Span("Asking the server for your score. x again stops waiting.", WARNING),)]
        elif not notes and self._stalled_at is not None:
            notes = [(Span(f"No snapshots for {self._stalled_seconds():.0f} s. Still trying.", WARNING),)]
        elif not notes and (self._idle or self.now() < self._invites_until):
            notes = self._invitation[:1]
        return Trim(
            title=self.title(self._connection.welcome.room),
            notes=notes,
            aside=self._invitation,
            panels=(Panel("Tally", self._tally),) if self._tally else (),
            hints=self.hints(),
            status=() if self._ending else self._link,
        )

    def _send(self, action: str | None) -> None:
        if action:
            self._idle = False
            self._connection.send(action)

    def _leave(self, patience: float) -> None:
        if self._left_at is None or patience < SCORE_PATIENCE_SECONDS:
            self._left_at = self._left_at or self.now()
            self.start(self._connection.leave(patience))

    async def _receive(self) -> None:
        async for event in self._connection.events():
            if isinstance(event, Moment):
                self.observe(event)
            elif isinstance(event, Told):
                self._tells.append((Span(event.text),))
                self.notify(self._tells[-1], TELL_SECONDS)
            elif isinstance(event, Goodbye):
                self._end(event)
            self.terminal.redraw()

    def _end(self, goodbye: Goodbye) -> None:
        if goodbye.reason in ("killed", "finished") and self._left_at is None:
            self.terminal.in_game = False
            self._ending = ending_lines(goodbye)
            self._tally = ranking(goodbye.tally[:5]) or self._tally
        else:
            self.finish(False)

    async def _watch_link(self) -> None:
        shown_at = self.now()
        while not self._connection.goodbye:
            await asyncio.sleep(WATCH_LINK_SECONDS)
            link = self._connection.link
            if link.stalled and self._stalled_at is None:
                self._stalled_at = self.now() - max(link.silence, 1)
            elif self._stalled_at is not None and not link.stalled:
                back = f"Snapshots are back, after {self._stalled_seconds():.0f} s."
                self.notify((Span(back, Style("green")),), RECOVERY_SECONDS)
                self._stalled_at = None
            if self.now() - shown_at >= LINK_LINE_SECONDS or link.stalled or self._left_at:
                self._link, shown_at = link_line(link), self.now()
                self.terminal.redraw()

    def _stalled_seconds(self) -> float:
        return self.now() - (self._stalled_at or 0)

    async def _fetch_tally(self) -> None:
        with suppress(ConnectError):
            while not self._connection.goodbye:
                self._tally = ranking(
                    (await self._connection.fetch("tally", self._connection.welcome.room))[:5]
                )
                await asyncio.sleep(TALLY_SECONDS)
