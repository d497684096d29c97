"""One connection to a server, without a socket or a clock. `Client.act` is where a keystroke enters.

A driver hands it each datagram with `receive`, calls `advance` at `deadline`, and after any call
sends and clears `outbox` and `events`. The last event is a `Goodbye` or a `ConnectError`.
"""

import math
import struct
from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from typing import Any

from udpgame.client.commands import Commands
from udpgame.client.events import ConnectError, Event, LinkReport, Named
from udpgame.client.handshake import Handshake
from udpgame.client.requests import Queries
from udpgame.client.transport import Transport
from udpgame.client.views import Views
from udpgame.games import Action, Moment
from udpgame.games.game import AnyGame
from udpgame.games.registry import find_game
from udpgame.protocol.channel import Channel
from udpgame.protocol.client_delivery import Change, ClientDelivery
from udpgame.protocol.delivery import RECEIPT_SECONDS, Delivery
from udpgame.protocol.handshake import Request
from udpgame.protocol.messages import (
    NOTHING,
    Goodbye,
    GoodbyeMessage,
    Welcome,
    decode_untrusted_number,
    says_skipping,
)
from udpgame.protocol.policy import MakePolicy
from udpgame.protocol.reliable import MESSAGES_REVISION, Message, ReliableChannel, holds_messages
from udpgame.protocol.snapshots import NumberedTell, decode_untrusted_tells
from udpgame.protocol.wire import Kind, Rejected

LEAVE_SECONDS = 0.1
STALL_SECONDS = 1.0
_SNAPSHOT, _RECEIPTS = int(Kind.SNAPSHOT), (int(Kind.RECEIPT), int(Kind.HEARTBEAT))


class State(Enum):
    CONNECTING = auto()
    CONNECTED = auto()
    LEAVING = auto()
    """It repeats LEAVE until the goodbye comes."""
    CLOSED = auto()
    """It has a goodbye, and only acknowledges repeats of it."""
    FAILED = auto()
    """It was never welcomed."""


class Client:
    # These two are set by the welcome.
    welcome: Welcome
    transport: Transport

    def __init__(
        self,
        request: Request,
        now: float,
        *,
        secret: bytes = b"",
        lockstep: bool = False,
        back_off: bool = True,
        make_policy: MakePolicy | None = None,
        find_game: Callable[[str], AnyGame] = find_game,
    ) -> None:
        self.outbox: list[bytes] = []
        self.events: list[Event] = []
        self.rejected = 0
        self.state = State.CONNECTING
        self.handshake = Handshake(request, secret, now)
        self.queries = Queries()
        self._messages = ReliableChannel()
        self.game: AnyGame | None = None
        self.views: Views | None = None
        self.commands: Commands | None = None
        """A browser has none of these three, and a spectator no commands."""
        self.goodbye: Goodbye | None = None
        self._options = Delivery(request.delivery), lockstep, back_off
        self._policy = make_policy() if make_policy else None
        self._find_game = find_game
        self._request_at = self._leave_at = math.inf
        self._ending: GoodbyeMessage | None = None

    @property
    def welcomed(self) -> bool:
        return self.state not in (State.CONNECTING, State.FAILED)

    def act(self, action: Action, now: float) -> int:
        """Send an action at once, unless the game has it wait for earlier ones. Returns its number."""
        if not self.commands:
            raise ValueError("only a player can act")
        if self.state is State.CONNECTED:
            self.commands.take(action, now)
        return self.commands.taken

    def ask(self, name: str, of: str, now: float) -> int:
        """Fetch one of the server's lists. An `Answer` with the returned id will follow."""
        self._request_at = now
        return self.queries.add(name, of)

    def cancel(self, query: int) -> None:
        self.queries.cancel(query)

    def send_message(self, message: Message, now: float) -> bool:
        """Send it once and in order. Returns False if that cannot be done on this connection."""
        usable = self.state is State.CONNECTED and self.handshake.server_revision >= MESSAGES_REVISION
        if not usable or self._messages.full:
            return False
        self._messages.add(message, now)
        return True

    def leave(self, now: float) -> None:
        if self.state is State.CONNECTED:
            self.state, self._leave_at = State.LEAVING, now
            self.advance(now)

    def give_up(self) -> None:
        """End without waiting for the server, on the last score seen."""
        if self.welcomed and not self.goodbye:
            score = self.views.score if self.views else 0
            lost = Goodbye(
                "left" if self.state is State.LEAVING else "timeout", score, "the link was lost", (), True
            )
            self._close(self._ending.goodbye if self._ending else lost)

    @property
    def all_sent(self) -> bool:
        """No action is held back for earlier ones."""
        return not self.commands or self.commands.sent == self.commands.taken

    @property
    def all_acknowledged(self) -> bool:
        return not self.commands or self.commands.ack == self.commands.taken

    @property
    def moment(self) -> Moment[Any] | None:
        """The newest view, with the actions that are pending now."""
        newest = self.views.newest if self.views else None
        return replace(newest, pending=self.commands.pending) if newest and self.commands else newest

    def link(self, now: float) -> LinkReport:
        transport, channel, delivery = self.transport, self.transport.channel, self.transport.delivery
        silence = now - transport.heard_at
        late = now - self.views.newest_at - self.welcome.period if self.views else 0
        stalled = silence > STALL_SECONDS + transport.heartbeat_seconds or late > STALL_SECONDS
        reduced = self.views.reduced_rate if self.views and delivery.server_is_skipping(now) else None
        return LinkReport(delivery.round_trip, channel.loss_out, channel.loss_in, silence, stalled, reduced)

    @property
    def deadline(self) -> float:
        if self.state is State.CONNECTING:
            return self.handshake.deadline
        if self.goodbye or self.state is State.FAILED:
            return math.inf
        repeat_at = self.commands.repeat_at if self.commands else math.inf
        return self.transport.next_send_at(
            min(repeat_at, self._request_at, self._messages.due_at, self._leave_at)
        )

    def advance(self, now: float) -> None:
        try:
            if self.state is State.CONNECTING and now >= self.handshake.deadline:
                self.outbox.append(self.handshake.next_datagram(now))
            elif self.state in (State.CONNECTED, State.LEAVING):
                self._send_due(now)
        except ConnectError as error:
            self._fail(error)

    def receive(self, datagram: bytes, now: float, waited: float = 0) -> None:
        """`waited` is how long the datagram may have lain in the socket while this process was stopped."""
        try:
            if self.welcomed:
                self._receive_signed(datagram, now, waited)
            elif self.state is State.CONNECTING and (
                welcome := self.handshake.receive_untrusted(datagram, now)
            ):
                assert self.handshake.channel
                self._accept_welcome(welcome, self.handshake.channel, now)
        except (Rejected, struct.error):
            self.rejected += 1
        except ConnectError as error:
            self._fail(error)

    def _accept_welcome(self, welcome: Welcome, channel: Channel, now: float) -> None:
        mode, lockstep, back_off = self._options
        delivery = ClientDelivery(
            channel, mode, self.handshake.round_trip, now, bool(welcome.game), back_off, self._policy
        )
        self.welcome, self.transport = (
            welcome,
            Transport(channel, delivery, welcome.timeout, self.outbox, now),
        )
        if welcome.game:
            self.game = game = self._game_of(welcome, now)
            self.views = Views(game, welcome, now)
            self.commands = Commands(game, lockstep, self.transport) if welcome.id else None
        self.state = State.CONNECTED
        self.events.append(welcome)

    def _game_of(self, welcome: Welcome, now: float) -> AnyGame:
        try:
            if (game := self._find_game(welcome.game)).codec.version == welcome.codec:
                return game
            versions = f"version {welcome.codec} of {game.name}, and this client {game.codec.version}"
            problem = f"the server has {versions}; upgrade the older"
        except ValueError as error:
            problem = str(error)
        self.transport.send(Kind.LEAVE, NOTHING, now)
        raise ConnectError(f"this client cannot play in the room {welcome.room}: {problem}", "game")

    def _send_due(self, now: float) -> None:
        if self.transport.has_timed_out(now):
            self.give_up()
            return
        room = self.transport.when_room(now) <= now
        if room and self.commands and now >= self.commands.repeat_at:
            self.commands.repeat(now)
        if room and now >= self._request_at:
            self._send_requests(now)
        if room and now >= min(self._messages.due_at, self._leave_at) and not self._messages.idle:
            body = self._messages.next_body(self.transport.delivery.round_trip, now)
            self.transport.send(Kind.MESSAGES, body, now)
        if room and now >= self._leave_at:
            self.transport.send(Kind.LEAVE, NOTHING, now)
            self._leave_at = now + LEAVE_SECONDS
        if now >= self.transport.next_send_at():
            self._send_heartbeat(now)

    def _send_heartbeat(self, now: float) -> None:
        self.transport.send_heartbeat(self.views.tells_seen if self.views else 0, now)

    def _send_requests(self, now: float) -> None:
        delivery = self.transport.delivery
        requests = [*self.queries.requests(), *(self.views.requests(delivery.copies) if self.views else ())]
        for kind, body in requests:
            self.transport.send(kind, body, now)
        self._request_at = now + delivery.request_seconds if requests else math.inf

    def _receive_signed(self, datagram: bytes, now: float, waited: float) -> None:
        transport = self.transport
        kind, body = transport.verify_untrusted(datagram, now, waited)
        if self.goodbye:
            if kind == Kind.GOODBYE:
                transport.send(Kind.GOODBYE_ACK, NOTHING, now)
            return
        transport.heard_at = max(transport.heard_at, now - waited)
        skipping = kind == Kind.HEARTBEAT and says_skipping(body)
        if change := None if waited else transport.delivery.on_receive(skipping, now):
            self._send_heartbeat(now)
        if change is Change.FIRST_LOSS:  # Whatever is waiting to be repeated waits no longer.
            self._request_at = now
            if self.commands:
                self.commands.repeat_at_once(now)

        if kind == _SNAPSHOT and self.views:
            self._receive_snapshot(self.views, body, now)
        elif kind in _RECEIPTS and self.commands:
            self.commands.note_received(decode_untrusted_number(body))
        elif kind == Kind.TELLS and self.views:
            self._receive_tells(self.views, decode_untrusted_tells(body)[0], now)
        elif kind == Kind.MESSAGES:
            self._receive_messages(body, now)
        elif kind == Kind.GOODBYE:
            self._ending = GoodbyeMessage.decode_untrusted(body)
        elif kind == Kind.PATH_CHALLENGE:
            transport.send(Kind.PATH_RESPONSE, body, now)
        elif self._receive_reply(kind, body, now):
            self._request_at = now

        # Until it is acknowledged, the server repeats the goodbye and whatever must come before it.
        if self._ending and not self._lacks(self._ending):
            for _ in range(1 + transport.delivery.copies):
                transport.send(Kind.GOODBYE_ACK, NOTHING, now)
            self._close(self._ending.goodbye)

    def _lacks(self, ending: GoodbyeMessage) -> bool:
        return self._messages.received < ending.final_message or bool(self.views and self.views.lacks(ending))

    def _receive_messages(self, body: bytes, now: float) -> None:
        self.events += self._messages.receive_untrusted(body, now)
        if holds_messages(body):
            self.transport.send(Kind.MESSAGES, self._messages.acknowledgement(), now)

    def _receive_snapshot(self, views: Views, body: bytes, now: float) -> None:
        if (snapshot := views.assembler.add_untrusted(body)) is None:
            return
        if snapshot.tells:
            self._receive_tells(views, snapshot.tells, now)
        if commands := self.commands:
            commands.note_ran(snapshot.ack, now)
            views.add(snapshot, commands.ack, commands.pending)
        else:
            views.add(snapshot, 0, ())
        self._show(views, now)

    def _receive_tells(self, views: Views, tells: list[NumberedTell], now: float) -> None:
        told = list(views.new_tells(tells))
        self.events += told
        self.transport.report_by(now if told else now + RECEIPT_SECONDS)

    def _show(self, views: Views, now: float) -> None:
        if moment := views.take_ready(now):
            self.events.append(moment)
        if self._request_at == math.inf and views.incomplete:
            self._request_at = now

    def _receive_reply(self, kind: int, body: bytes, now: float) -> bool:
        """Whether it held something new, so that whatever is still missing can be asked for at once."""
        views = self.views
        if kind == Kind.NAMES and views and views.names.receive_untrusted(body):
            self.events.append(Named())
            return True
        if kind == Kind.STATIC and views and views.static.receive_untrusted(body):
            self._show(views, now)
            return True
        more = kind == Kind.ANSWER and self.queries.receive_untrusted(body)
        while self.queries.answers:
            self.events.append(self.queries.answers.pop())
        return more

    def _close(self, goodbye: Goodbye) -> None:
        self.state, self.goodbye = State.CLOSED, goodbye
        self.events.append(goodbye)

    def _fail(self, error: ConnectError) -> None:
        self.state = State.FAILED
        self.events.append(error)
