"""One connection to a server, without a socket or a clock.

A driver hands it each datagram with `receive`, calls `advance` at `deadline`, and after any call
sends and clears `outbox` and `events`. The last event is a `Goodbye` or a `ConnectError`.
"""

import math
import struct
from collections.abc import Callable

from udpgame.client.events import ConnectError, Event
from udpgame.client.joining import Joining
from udpgame.client.session import Session
from udpgame.games.game import AnyGame
from udpgame.games.registry import find_game
from udpgame.protocol.handshake import Request
from udpgame.protocol.messages import NOTHING, Welcome
from udpgame.protocol.redundancy import Delivery
from udpgame.protocol.wire import Kind, Rejected


class Client:
    def __init__(
        self,
        request: Request,
        now: float,
        *,
        secret: bytes = b"",
        lockstep: bool = False,
        back_off: bool = True,
        find_game: Callable[[str], AnyGame] = find_game,
    ) -> None:
        self.outbox: list[bytes] = []
        self.events: list[Event] = []
        self.joining: Joining | None = Joining(request, secret, now)
        self.session: Session | None = None
        """From the welcome on. It takes the player's actions."""
        self.rejected = 0
        self._delivery = Delivery(request.delivery)
        self._lockstep = lockstep
        self._back_off = back_off
        self._find_game = find_game

    @property
    def deadline(self) -> float:
        stage = self.session or self.joining
        return stage.deadline if stage else math.inf

    def receive(self, datagram: bytes, now: float) -> None:
        try:
            if self.session:
                self.session.receive_untrusted(datagram, now)
            elif self.joining and (welcome := self.joining.receive_untrusted(datagram, now)):
                self._begin(self.joining, welcome, now)
        except (Rejected, struct.error):
            self.rejected += 1
        except ConnectError as error:
            self._fail(error)

    def advance(self, now: float) -> None:
        if self.session:
            self.session.advance(now)
        elif self.joining and now >= self.joining.deadline:
            try:
                self.outbox.append(self.joining.next_datagram(now))
            except ConnectError as error:
                self._fail(error)

    def _begin(self, joining: Joining, welcome: Welcome, now: float) -> None:
        assert joining.channel
        try:
            game = self._game_of(welcome)
        except ValueError as error:
            self.outbox.append(joining.channel.seal(Kind.LEAVE, NOTHING, now))
            raise ConnectError(
                f"this client cannot play in the room {welcome.room}: {error}", "game"
            ) from None
        self.joining = None
        self.events.append(welcome)
        self.session = Session(
            joining.channel,
            welcome,
            game,
            self.outbox,
            self.events,
            now,
            round_trip=joining.round_trip,
            delivery=self._delivery,
            lockstep=self._lockstep,
            back_off=self._back_off,
        )

    def _game_of(self, welcome: Welcome) -> AnyGame | None:
        if not welcome.game:
            return None
        game = self._find_game(welcome.game)
        if game.codec.version != welcome.codec:
            versions = f"version {welcome.codec} of {game.name}, and this client {game.codec.version}"
            raise ValueError(f"the server has {versions}; upgrade the older")
        return game

    def _fail(self, error: ConnectError) -> None:
        self.joining = None
        self.events.append(error)
