"""The server, without sockets or a clock.

A driver hands it each datagram with `receive`, calls `advance` at `deadline`, and after either
sends and clears `outbox` and `events`. The daemon and the lab's virtual network are two such drivers.
"""

import math
import struct
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from udpgame.games.game import AnyGame
from udpgame.games.registry import find_game
from udpgame.protocol.channel import connection_of
from udpgame.protocol.delivery import heartbeat_seconds
from udpgame.protocol.outage import PROBE_SECONDS
from udpgame.protocol.reliable import MessageKind
from udpgame.protocol.wire import Kind, Rejected, is_signed
from udpgame.server.acceptor import HandshakeAcceptor
from udpgame.server.addresses import Address
from udpgame.server.admission import Admission
from udpgame.server.bans import Bans
from udpgame.server.chat import Chat
from udpgame.server.connection import Connection, State, Transmitter
from udpgame.server.events import Counters, Event, LoadChanged, RoomRecord
from udpgame.server.rejections import RejectionReporter
from udpgame.server.replies import HighScores, Replays, Replies
from udpgame.server.room_requests import RoomRequests
from udpgame.server.rooms import Rooms
from udpgame.server.secret_check import SecretCheck
from udpgame.server.settings import Settings

SWEEP_SECONDS = 0.1
"""How often the timers for heartbeats, goodbyes and evictions are checked."""
SHUTDOWN_SECONDS = 2.0
PAUSE_SECONDS = 0.2
"""A sweep this late means that the process was not running, so the silence was not the clients'.
Under a very short timeout, a fifth of that timeout is late enough."""

MessageHandler = Callable[[Connection, Mapping[str, Any], float], None]
"""Given the sender, the untrusted body of a reliable message, and the time. It may raise Rejected."""


class Server:
    def __init__(
        self,
        settings: Settings,
        now: float,
        *,
        high_scores: HighScores = lambda game: (),
        replays: Replays = lambda: (),
        stored_rooms: Iterable[RoomRecord] = (),
        find_game: Callable[[str], AnyGame] = find_game,
    ) -> None:
        self.settings = settings
        self.events: list[Event] = []
        self.counters = Counters()
        self.rooms = Rooms(settings, find_game, self.events, self.counters, stored_rooms, now)
        self._reporter = RejectionReporter(self.events) if settings.log_rejections else None
        self._transmitter = Transmitter()
        self.outbox = self._transmitter.outbox
        secret_check = SecretCheck(settings, self.outbox, self.events)
        self._acceptor = HandshakeAcceptor(secret_check, self.outbox, now, settings.limits.address_scale)
        self._admission = Admission(settings, self.rooms, self._transmitter, self.events, self.counters)
        self.connections = self._admission.connections
        self.overload = self._admission.overload
        self._replies = Replies(self.rooms, high_scores, replays)
        self.chat = Chat(self.rooms)
        requests = RoomRequests(self.rooms)
        self.handlers: dict[int, MessageHandler] = {
            MessageKind.READY: requests.on_ready,
            MessageKind.PAUSE: requests.on_pause,
            MessageKind.HOST_REQUEST: requests.on_host_request,
            MessageKind.CHAT_LISTEN: self.chat.listen_untrusted,
            MessageKind.CHAT_SAY: self.chat.say_untrusted,
        }
        """By `MessageKind`."""
        self._heartbeat_seconds = heartbeat_seconds(settings.timeout)
        self._sweep_at = self._stop_at = math.inf

    @property
    def deadline(self) -> float:
        """When `advance` is next needed. An idle server has no deadline, and costs nothing."""
        return min(self.rooms.schedule.deadline, self._transmitter.deadline, self._sweep_at)

    @property
    def finished(self) -> bool:
        return not (self._admission.accepting or self.connections)

    @property
    def draining(self) -> bool:
        return self._admission.draining

    def receive(self, datagram: bytes, address: Address, now: float) -> None:
        try:
            if is_signed(datagram):
                self._receive_signed(datagram, address, now)
            elif join := self._acceptor.receive_untrusted(datagram, address, now):
                self._admission.receive_untrusted(join, now)
                self._sweep_at = min(self._sweep_at, now + min(SWEEP_SECONDS, self._heartbeat_seconds))
        except Rejected as rejection:
            self._reject(datagram, address, rejection, now)
        except struct.error:
            self._reject(datagram, address, Rejected("malformed"), now)

    def advance(self, now: float) -> list[float]:
        """Do all that is due. Returns the deadlines of the ticks that ran, for measuring lateness."""
        deadlines = self.rooms.tick_due(now)
        self._transmitter.send_due(now)
        if now >= self._sweep_at:
            self._sweep(now)
        return deadlines

    def report_load(self, busy_seconds: float, seconds: float, now: float) -> None:
        """Of the last `seconds`, the driver spent that many on players. Without this, no server is busy."""
        overload, before = self.overload, self.overload.measures
        has_bots = any(room.simulation.bots.players for room in self.rooms.numbers)
        overload.add_sample(busy_seconds, seconds, has_bots, now)
        if (measures := overload.measures) != before:
            self.events.append(LoadChanged(overload.load, measures))
            for room in self.rooms.numbers:
                room.simulation.bots.slowdown = measures.bot_slowdown
                room.broadcaster.ticks_per_snapshot = measures.ticks_per_snapshot

    def shut_down(self, now: float) -> None:
        """Refuse newcomers and give everyone their score. `finished` follows within SHUTDOWN_SECONDS."""
        self._admission.accepting = False
        self.rooms.stopping = True
        self._stop_at = min(self._stop_at, now + SHUTDOWN_SECONDS)
        self._sweep_at = min(self._sweep_at, now + SWEEP_SECONDS)
        for connection in self.connections.values():
            if connection.state is State.OPEN:
                self.rooms.remove(connection, "shutdown", now)

    def drain(self, now: float) -> None:
        """Refuse newcomers, and shut down when the last player has left. Spectators are not waited for."""
        self._admission.draining = True
        self._sweep_at = min(self._sweep_at, now + SWEEP_SECONDS)

    def set_bans(self, bans: Bans) -> None:
        """Refuse later joins from these addresses."""
        self._admission.bans = bans

    def remove(self, connection: Connection, why: str, now: float) -> None:
        """Remove a client, with their score. They are shown `why`, and do not rejoin by themselves."""
        if connection.state is State.OPEN:
            self.rooms.remove(connection, "shutdown", now, why)

    def _reject(self, datagram: bytes, address: Address, rejection: Rejected, now: float) -> None:
        self.counters.rejections[rejection.args[0]] += 1
        if self._reporter:
            self._reporter.report(datagram, address, rejection, now)

    def _receive_signed(self, datagram: bytes, address: Address, now: float) -> None:
        connection = self.connections.get(connection_of(datagram))
        if connection is None:
            raise Rejected("stranger")
        if message := connection.receive_untrusted(datagram, address, now):
            kind, body = message
            if connection.state is State.CLOSED:
                self._admission.release(connection, now)
            elif kind == Kind.MESSAGES:
                for rejection in self._receive_messages(connection, body, now):
                    self._reject(datagram, address, rejection, now)
            elif kind != Kind.LEAVE:
                self._replies.answer_untrusted(connection, kind, body, now)
            elif connection.state is State.OPEN:
                self.rooms.remove(connection, "left", now)

    def _receive_messages(self, connection: Connection, body: bytes, now: float) -> list[Rejected]:
        rejections = []
        for message in connection.receive_untrusted_messages(body, now):
            if (handler := self.handlers.get(message.kind)) and connection.state is State.OPEN:
                try:
                    handler(connection, message.body, now)
                except Rejected as rejection:  # The messages after it have been acknowledged too.
                    rejections.append(rejection)
        return rejections

    def _sweep(self, now: float) -> None:
        stopping, heartbeat = not self._admission.accepting, self._heartbeat_seconds
        if (pause := now - self._sweep_at) > min(PAUSE_SECONDS, self.settings.timeout / 5):
            for connection in self.connections.values():
                connection.discount_pause(pause, now)

        heard_since, sent_since = now - self.settings.timeout, now - min(heartbeat, PROBE_SECONDS)
        for connection in [
            c for c in self.connections.values() if c.needs_timer_check(heard_since, sent_since)
        ]:
            if connection.state is not State.OPEN:
                if now >= self._stop_at or not connection.continue_closing(now, stopping=stopping):
                    self._admission.release(connection, now)
            elif reason := connection.reason_to_evict(now):
                self.counters.evictions += 1
                self.rooms.remove(connection, "timeout", now, reason)
            else:
                connection.send_due_messages(now)
                connection.send_due_heartbeat(heartbeat, now)

        self._admission.forget_expired(now)
        self.rooms.close_expired(now)
        if self.draining and not stopping and not any(room.players for room in self.rooms.numbers):
            self.shut_down(now)
        if self.connections:
            self._sweep_at = now + min(SWEEP_SECONDS / (2 if stopping else 1), heartbeat)
        else:
            self._sweep_at = (
                now + 1 if self._admission.remembers_any or self.rooms.any_lingering else math.inf
            )
