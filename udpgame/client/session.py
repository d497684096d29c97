"""A connection from its welcome to its goodbye, at the client. `Session.act` is where a keystroke starts."""

import math
from dataclasses import replace
from typing import Any

from udpgame.client.commands import Commands
from udpgame.client.events import Answer, Event, LinkReport, Named
from udpgame.client.fetches import Queries
from udpgame.client.views import Views
from udpgame.games import Action, Moment
from udpgame.games.game import AnyGame
from udpgame.protocol.channel import Channel
from udpgame.protocol.messages import NOTHING, NUMBER, Goodbye, Welcome
from udpgame.protocol.redundancy import (
    RECEIPT_SECONDS,
    REPEAT_SECONDS,
    Delivery,
    Redundancy,
    copies_for,
    heartbeat_seconds,
)
from udpgame.protocol.serial import ahead_by
from udpgame.protocol.snapshots import Assembler
from udpgame.protocol.wire import Kind

REPORT_SECONDS = 0.15
"""Heartbeats carry the reports that steer the server's copies, so under loss they come faster."""
PROBES, PROBE_SECONDS = 16, 0.04
"""A connection's first heartbeats come this fast, to find any loss before the first keystroke does."""
LEAVE_SECONDS = 0.1
GRACE_SECONDS = 5.0
"""How long a client outwaits the server's timeout, in case the goodbye that evicts it gets through."""
STALL_SECONDS = 1.0
_SNAPSHOT, _RECEIPTS = int(Kind.SNAPSHOT), (int(Kind.RECEIPT), int(Kind.HEARTBEAT))


class Session:
    def __init__(
        self,
        channel: Channel,
        welcome: Welcome,
        game: AnyGame | None,
        outbox: list[bytes],
        events: list[Event],
        now: float,
        *,
        round_trip: float,
        delivery: Delivery,
        lockstep: bool,
        back_off: bool,
    ) -> None:
        self.welcome = welcome
        self.game = game
        self.commands = Commands(game, lockstep) if game and welcome.id else None
        self.queries = Queries()
        self.goodbye: Goodbye | None = None
        self._views = Views(game, welcome) if game else None
        self._assembler = Assembler()
        self._channel = channel
        self._redundancy = Redundancy(now, back_off=back_off)
        self._delivery = delivery
        self._steers_copies = delivery is Delivery.ADAPTIVE and game is not None
        self._outbox = outbox
        self._events = events
        self._round_trip = round_trip
        self._heard_at = self._snapshot_at = now
        self._heartbeat_at = now
        self._usual_heartbeat = heartbeat_seconds(welcome.timeout)
        self._probing_until = now + PROBES * PROBE_SECONDS
        self._ask_at = math.inf
        self._leaving = self._lossy = False
        self._awaited: tuple[Goodbye, int] | None = None

    def act(self, action: Action, now: float) -> int:
        """Send an action at once, unless the game has it wait for earlier ones. Returns its number."""
        if not self.commands:
            raise ValueError("only a player can act")
        if not (self._leaving or self.goodbye):
            self.commands.take(action)
            self._send_new_command(self.commands, now)
        return self.commands.taken

    def ask(self, name: str, of: str, now: float) -> int:
        """Fetch one of the server's lists. An `Answer` with the returned id will follow."""
        id = self.queries.add(name, of)
        self._ask_at = now
        return id

    def leave(self, now: float) -> None:
        if not (self._leaving or self.goodbye):
            self._leaving, self._heartbeat_at = True, now
            self.advance(now)

    @property
    def moment(self) -> Moment[Any] | None:
        """The newest view, with the actions that are pending now."""
        newest = self._views.newest if self._views else None
        return replace(newest, pending=self.commands.pending) if newest and self.commands else newest

    def link(self, now: float) -> LinkReport:
        silence = now - self._heard_at
        late = now - self._snapshot_at - self.welcome.period if self.game else 0
        stalled = silence > STALL_SECONDS + self._usual_heartbeat or late > STALL_SECONDS
        return LinkReport(self._round_trip, self._channel.loss_out, self._channel.loss_in, silence, stalled)

    @property
    def deadline(self) -> float:
        if self.goodbye:
            return math.inf
        return min(self._heartbeat_at, self._ask_at, self.commands.repeat_at if self.commands else math.inf)

    def advance(self, now: float) -> None:
        if self.goodbye:
            return
        if (pause := now - self._heartbeat_at) > STALL_SECONDS:
            self._heard_at = min(now, self._heard_at + pause)  # It was this process that stopped listening.
        if now - self._heard_at > self.welcome.timeout + GRACE_SECONDS:
            self.give_up()
            return
        if self.commands and now >= self.commands.repeat_at:
            self._send_command(self.commands, now)
        if now >= self._ask_at:
            self._send_asks(now)
        if now >= self._heartbeat_at:
            self._send_heartbeat(now)

    def give_up(self) -> None:
        """End without the server's word, on the last score seen."""
        if not self.goodbye:
            score = self._views.score if self._views else 0
            lost = Goodbye("left" if self._leaving else "timeout", score, "the link was lost", link_lost=True)
            self._finish(self._awaited[0] if self._awaited else lost)

    def receive_untrusted(self, datagram: bytes, now: float) -> None:
        body = self._channel.open_untrusted(datagram, now)
        kind = datagram[0]
        if self.goodbye:
            if kind == Kind.GOODBYE:
                self._send(Kind.GOODBYE_ACK, NOTHING, now)
            return
        self._heard_at = now
        self._redundancy.update(self._channel, now)
        # Loss on the way down counts too: it is seen sooner, and a bad link is seldom bad one way.
        was_lossy, self._lossy = self._lossy, bool(self._channel.loss_out or self._channel.loss_in)
        if self._lossy and not was_lossy and self._steers_copies:
            self._react_to_loss(now)
        if (sample := self._channel.round_trip) is not None:
            self._round_trip += (sample - self._round_trip) / 8

        if kind == _SNAPSHOT and self._views:
            self._receive_snapshot(self._views, body, now)
        elif kind in _RECEIPTS and self.commands:
            self.commands.note_received(*NUMBER.unpack_from(body))
        elif kind == Kind.GOODBYE:
            self._awaited = Goodbye.decode_untrusted(body)
        elif kind == Kind.PATH_CHALLENGE:
            self._send(Kind.PATH_RESPONSE, body, now)
        elif self._receive_reply(kind, body, now):
            self._ask_at = now

        if self._awaited:
            self._accept_goodbye(*self._awaited, now)

    def _react_to_loss(self, now: float) -> None:
        """The first loss is news: the server is told at once, and a command in doubt waits no longer."""
        self._heartbeat_at = now
        if self.commands and self.commands.repeat_at < math.inf:
            self.commands.repeat_at = now

    def _receive_snapshot(self, views: Views, body: bytes, now: float) -> None:
        if (snapshot := self._assembler.add_untrusted(body)) is None:
            return
        self._snapshot_at = now
        self._events += views.add(snapshot)
        if snapshot.tells:
            self._send_heartbeat(now)
        if self.commands:
            self.commands.note_ran(snapshot.ack)
            self._send_new_command(self.commands, now)
        self._show(views, now)

    def _show(self, views: Views, now: float) -> None:
        commands = self.commands
        if moment := views.decode(commands.ack, commands.pending) if commands else views.decode(0, ()):
            self._events.append(moment)
        if self._ask_at == math.inf and (views.names.unknown or views.static.data is None):
            self._ask_at = now

    def _receive_reply(self, kind: int, body: bytes, now: float) -> bool:
        """Whether it was news, so that whatever is still missing can be asked for at once."""
        views = self._views
        if kind == Kind.NAMES and views and views.names.receive_untrusted(body):
            self._events.append(Named())
            return True
        if kind == Kind.STATIC and views and views.static.receive_untrusted(body):
            self._show(views, now)
            return True
        if kind == Kind.ANSWER and (answer := self.queries.receive_untrusted(body)):
            if isinstance(answer, Answer):
                self._events.append(answer)
            return answer is True
        return False

    def _accept_goodbye(self, goodbye: Goodbye, final_tick: int, now: float) -> None:
        # Unacknowledged, the server goes on repeating the goodbye and the final snapshot with it.
        if final_tick and (not self._assembler.tick or ahead_by(final_tick, self._assembler.tick) > 0):
            return
        for _ in range(1 + copies_for(self._channel.loss_out)):
            self._send(Kind.GOODBYE_ACK, NOTHING, now)
        self._finish(goodbye)

    def _finish(self, goodbye: Goodbye) -> None:
        self.goodbye = goodbye
        self._events.append(goodbye)

    def _send_new_command(self, commands: Commands, now: float) -> None:
        if commands.release(now):
            self._send_command(commands, now)

    def _send_command(self, commands: Commands, now: float) -> None:
        self._send(Kind.COMMAND, commands.body, now)
        if self._delivery is not Delivery.ONCE:
            commands.plan_repeat(self._repeat_seconds, now)

    def _send_asks(self, now: float) -> None:
        asks = list(self.queries.asks())
        if self._views:
            asks += [*self._views.names.asks(), *self._views.static.asks()]
        for kind, body in asks:
            self._send(kind, body, now)
        self._ask_at = now + max(self._overdue_seconds, 0.2) if asks else math.inf

    def _send_heartbeat(self, now: float) -> None:
        if self._leaving:
            self._send(Kind.LEAVE, NOTHING, now)
        else:
            self._send(Kind.HEARTBEAT, NUMBER.pack(self._views.tells_seen if self._views else 0), now)

    def _send(self, kind: Kind, body: bytes, now: float) -> None:
        self._outbox.append(self._channel.seal(kind, body, now))
        # Any datagram proves that the client lives, so a busy one sends no heartbeats.
        if not self._leaving:
            self._heartbeat_at = now + self._heartbeat_seconds(now)
        elif kind is Kind.LEAVE:
            self._heartbeat_at = now + LEAVE_SECONDS

    def _heartbeat_seconds(self, now: float) -> float:
        usual = self._usual_heartbeat
        if not self._steers_copies:
            return usual
        if self._lossy:
            return min(usual, REPORT_SECONDS)
        return min(usual, PROBE_SECONDS) if now < self._probing_until else usual

    @property
    def _repeat_seconds(self) -> float:
        if self._delivery is Delivery.REPEAT:
            return REPEAT_SECONDS
        if not self._lossy:
            return self._overdue_seconds
        # Twice a round trip slows down by itself as a queue grows, which a fixed pace does not.
        return max(REPEAT_SECONDS, self._round_trip / 2) if self._redundancy.congested else REPEAT_SECONDS

    @property
    def _overdue_seconds(self) -> float:
        """A round trip and a margin, plus the wait for a snapshot that may stand in for the receipt."""
        return 1.25 * self._round_trip + RECEIPT_SECONDS + REPEAT_SECONDS
