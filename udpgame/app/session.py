"""Playing or watching on one connection. `GameSession.handle_key` is where a key becomes an action."""

import asyncio
from collections.abc import Sequence
from typing import Any

from udpgame.app.chat import Chat
from udpgame.app.content import Hint, Hud
from udpgame.app.ending import Departure, again_text, game_over_notices
from udpgame.app.game_messages import GameMessages
from udpgame.app.host_menu import HOST_KEY, ask_host
from udpgame.app.interface import Display, Interrupted
from udpgame.app.invitation import Invitation
from udpgame.app.link import POLL_SECONDS, LinkStatus
from udpgame.app.pause import Pause
from udpgame.app.prediction import Predictor
from udpgame.app.reconnection import ASK_AFTER_SECONDS, ReconnectionStatus
from udpgame.app.room_view import RoomView
from udpgame.app.scene_page import ScenePage
from udpgame.app.tally import TallyView
from udpgame.app.text import DIM
from udpgame.client.connection import Connection
from udpgame.client.events import Reconnected, Reconnection, Told
from udpgame.games import Line, Moment, Scene, Span
from udpgame.games.keys import is_game_key
from udpgame.protocol.handshake import MAIN_ROOM
from udpgame.protocol.messages import Goodbye
from udpgame.protocol.room_state import Phase, RoomState

BORDER_ROWS = 2
"""Panels are as tall as the world with its border."""
WIDE_WORLD_COLUMNS = 78
"""The projector adds its panel to a game without panels only if this much is left for the world."""


class GameSession(ScenePage[bool]):
    """Its result is whether the player wants a rematch. It also ends if the client reconnects."""

    def __init__(
        self,
        display: Display,
        connection: Connection,
        invitation: str = "",
        predict: bool = True,
        chat: Chat | None = None,
        room: RoomView | None = None,
    ) -> None:
        super().__init__(display, connection.game)
        self._connection = connection
        self._chat = chat or Chat(display)
        self._room = room or RoomView()
        self._room.name = connection.welcome.room
        self._playing = bool(connection.welcome.id)
        self._predictor = Predictor(self.game) if predict and self._playing and self.game.predict else None
        self._welcome = connection.welcome
        self.reconnection = ReconnectionStatus(self._playing)
        self.reconnection.in_match = bool(self._room.mirror.match)
        self.reconnected: Reconnected | None = None
        """If this is why the page ended, the player goes on in a new one."""
        self._link = LinkStatus(connection.link, self.now(), connection.welcome.period)
        self._messages = GameMessages(display)
        self._tally = TallyView(self._room)
        self._invitation = Invitation(invitation, self.now())
        self._pause = Pause(connection)
        self._has_acted = False
        self._departure = Departure(connection, self.tasks)
        self._game_over: Goodbye | None = None

    @property
    def in_game(self) -> bool:
        return not (self._game_over or self.reconnection.paused)

    @property
    def has_panels(self) -> bool:
        if self.frontend.has_panels or not self._room.projector:
            return self.frontend.has_panels
        viewport = self.display.viewport(has_panels=True)
        return viewport.pixels or viewport.columns >= WIDE_WORLD_COLUMNS

    def start(self) -> None:
        self.tasks.create_task(self._receive())
        self.tasks.create_task(self._watch_link())
        self.tasks.create_task(self._chat.follow(self._connection))
        if self._connection.welcome.room != MAIN_ROOM or not self._playing:
            self.tasks.create_task(self._follow_room())
        if self._connection.welcome.room != MAIN_ROOM:
            self.tasks.create_task(self._tally.poll(self._connection, self.display.redraw))

    def press(self, key: str, repeat: bool = False) -> None:
        if self._chat.press(key, repeat, self._playing):
            self._shows_help = False
        else:
            super().press(key, repeat)
        if self._playing:
            self._pause.set(self._shows_help)

    def type(self, text: str) -> None:
        self._chat.type(text)

    def fill(self, index: int, text: str) -> None:
        self._chat.fill(text)

    def set_chat_open(self, is_open: bool) -> None:
        self._chat.set_open(is_open)

    def handle_key(self, key: str, repeat: bool) -> None:
        if key == "enter" and not repeat:  # Only a player who is out of the game can be not ready.
            self._room.mirror.set_ready()
        if key == HOST_KEY and self._room.mirror.is_host:
            if not repeat:
                self.tasks.create_task(self._show_host_menu())
        elif self._game_over:
            if key in ("enter", "x", "esc") and not repeat:
                self.finish(key == "enter")
        elif key == "x":
            self._departure.press_x(repeat, self.now())
        elif self.reconnection.paused:
            if key == "enter" and not repeat:
                self._connection.resume()
        elif not self._playing:
            self._room.projector ^= key == "p" and not repeat
            self.pan(key)
        elif is_game_key(key) and not (repeat and self.frontend.handles_releases):
            if moment := self.newest():
                self._send(self.frontend.press(key, moment, held=self.display.reports_releases))
            elif not self.frontend.press_needs_view:  # The first view may be a long period away.
                self._send(self.frontend.keys.get(key))

    def binds(self, character: str) -> bool:
        return not character.isascii() and character in self.frontend.keys

    def release(self, key: str) -> None:
        if self._chat.release(key):
            return
        if self._playing and is_game_key(key) and (moment := self.newest()):
            self._send(self.frontend.release(key, moment))

    def click(self, x: float, y: float) -> None:
        if self._playing and (moment := self.newest()):
            self._send(self.frontend.click(x, y, moment))

    def pause(self) -> None:
        self._connection.pause()

    def resume(self, away_seconds: float) -> None:
        if away_seconds < ASK_AFTER_SECONDS or not self._playing:
            self._connection.resume()

    def interrupt(self) -> None:
        if self._game_over:
            self.finish(False)
        else:
            self._departure.interrupt(self.now())

    def newest(self) -> Moment[Any] | None:
        return self._connection.moment if self._connection.welcome is self._welcome else None

    def observe(self, moment: Moment[Any], redraw_delay: float = 0) -> None:
        if self._predictor:
            self._predictor.observe(moment, self._connection.link.round_trip, self.now())
            redraw_delay = self._predictor.redraw_delay
        super().observe(moment, redraw_delay)

    def scene_of(self, moment: Moment[Any]) -> Scene:
        room, draw_game = self._room, super().scene_of

        def draw(moment: Moment[Any]) -> Scene:
            return draw_game(room.add_standings(moment) if room.state and self.has_panels else moment)

        predictor = None if self._game_over else self._predictor
        scene = (predictor and predictor.scene(draw, self.now())) or draw(moment)
        scene = room.add_address(scene)
        if not room.state:
            return scene
        rows = self.display.viewport(has_panels=True).rows + BORDER_ROWS if self.has_panels else 0
        return room.add_to(scene, moment, rows, self.frontend.draws_names)

    def keys(self) -> Sequence[Hint]:
        if not self.in_game:
            return [("enter", again_text(self._playing))]
        if self._playing:
            return [*self.frontend.help, *self._chat.hints(playing=True), *self._room.hints()]
        return [
            ("tab", "follow"),
            *([("arrows", "look around")] if self.display.scrolls else []),
            *self._chat.hints(playing=False),
            ("p", "projector"),
            *self._room.hints(),
        ]

    def help_notes(self) -> Sequence[Line]:
        state, tally = self._room.state, self._tally.lines()
        host = [(Span("Host: ", DIM), Span(state.host))] if state and state.host else []
        standings = [(Span("Tally", DIM),), *tally] if tally else []
        return [*self._pause.notes, *self._invitation.lines, *self._messages.lines, *host, *standings]

    def hud(self) -> Hud:
        return Hud(
            title=(Span(self._room.title),) if self._room.projector else self.title(self._room.title),
            notices=[*self._messages.notices(self.now()), *self._state_notices(self.now())],
            footnotes=self._invitation.lines,
            panels=self._tally.panels(),
            hints=self.hints(),
            status=self._link.line if self.in_game else (),
            chat=self._chat.content(recent_only=True),
            projector=self._room.projector,
            address=self._room.address if self._room.projector else "",
        )

    def _state_notices(self, now: float) -> Sequence[Line]:
        """Only the most urgent kind is shown."""
        if self._game_over:
            tally = [] if self.has_panels else self._tally.lines()
            return game_over_notices(self._game_over, self._playing, bool(self._room.state), tally)
        if notices := self._departure.notices(now) or self.reconnection.notices(self._link.notice, now):
            return notices
        if self._room.mirror.match or self._room.projector:
            return self._room.notices(self.newest())
        return self._invitation.notices(now, is_waiting=self._playing and not self._has_acted)

    def _send(self, action: str | None) -> None:
        if action and not self._room.is_frozen(self.newest()):
            self._has_acted = True
            number = self._connection.send(action)
            if self._predictor and not self._departure.has_started:
                self._predictor.add_action(number, self.game.action_set.parse(action), self.now())

    async def _receive(self) -> None:
        async for event in self._connection.events():
            if isinstance(event, Moment):
                self.observe(event)
                continue
            if isinstance(event, Told):
                self._messages.add(event.text, self.now())
            elif isinstance(event, Goodbye):
                self._end(event)
            elif isinstance(event, Reconnected):
                self.reconnected = event
                self.finish(False)
                return
            elif isinstance(event, Reconnection):
                self.reconnection.update(event, self.now())
                self._link.update(self._connection.link, self.now())
            self.display.redraw()

    def _end(self, goodbye: Goodbye) -> None:
        if goodbye.reason in ("killed", "finished") and not self._departure.has_started:
            self._game_over = goodbye
            self._tally.set_final(goodbye.tally)
        else:
            self.finish(False)

    async def _watch_link(self) -> None:
        while not self._connection.goodbye:
            had_news = self.reconnection.has_news(self.now())
            await asyncio.sleep(POLL_SECONDS)
            changed = self._link.update(self._pause.link(self.now()), self.now())
            has_timed_notice = had_news or self._departure.has_started or self._invitation.lines
            if changed or has_timed_notice:
                self.display.redraw()

    async def _follow_room(self) -> None:
        async for previous, state in self._room.mirror.follow(self._connection):
            self.reconnection.in_match = state.phase is not Phase.NO_MATCH
            if state.phase is not previous.phase and state.phase in (Phase.COUNTDOWN, Phase.NO_MATCH):
                self._reset_for_new_rules()
            # A host who comes back to a match has its key in the banner. A successor needs to be told.
            if state.is_host and not previous.is_host and (previous.host or not self._room.mirror.match):
                choices = "match, bots, password" if state.has_rounds else "bots, password"
                self._messages.add(f"You are the host. {HOST_KEY}: {choices}", self.now())
            self.display.redraw()

    def _reset_for_new_rules(self) -> None:
        """The server has new rules, so nothing of the last round belongs on the screen."""
        self._messages.clear()
        self.reset_frontend()
        if moment := self.newest():
            super().observe(moment)

    async def _show_host_menu(self) -> None:
        mirror = self._room.mirror
        try:
            requests = await ask_host(self.display, self._room.name, mirror.state or RoomState())
        except Interrupted:
            self.interrupt()
            return
        mirror.request(requests)
        self.display.redraw()
        if requests and self._game_over:  # They need a connection to go on.
            self.finish(True)
