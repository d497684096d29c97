"""The server, without sockets or a clock.

A driver hands it each datagram with `receive`, calls `advance` at `deadline`, and after either
sends and clears `outbox` and `events`. The daemon and the lab's virtual network are two such drivers.
"""

import math
import secrets
import struct
from collections.abc import Callable
from dataclasses import replace

from udpgame.games import Refusal
from udpgame.games.game import AnyGame
from udpgame.games.registry import find_game
from udpgame.protocol import handshake
from udpgame.protocol.channel import Channel, connection_of
from udpgame.protocol.handshake import Request
from udpgame.protocol.messages import NUMBER, Goodbye, Reason, Welcome
from udpgame.protocol.redundancy import (
    RECEIPT_SECONDS,
    REPEAT_SECONDS,
    Delivery,
    Redundancy,
    heartbeat_seconds,
)
from udpgame.protocol.text import clean_name
from udpgame.protocol.wire import FIRST_SEALED, Kind, Rejected
from udpgame.server.connection import Connection, Outbox
from udpgame.server.events import Counters, Event
from udpgame.server.gate import Applicant, Gate
from udpgame.server.hosts import Address, HostCounts
from udpgame.server.replies import HighScores, Replies
from udpgame.server.room import TELLS_OWED
from udpgame.server.rooms import MAX_BOTS_ASKED, Rooms
from udpgame.server.settings import Settings

SWEEP_SECONDS = 0.1
"""How often heartbeats, goodbyes and evictions are seen to."""
SHUTDOWN_SECONDS = 2.0
PAUSE_SECONDS = 0.2
"""A sweep this late means that the process was not running, so the silence was not the clients'.
Under a very short timeout, a fifth of that timeout is late enough."""
_COMMAND, _HEARTBEAT = int(Kind.COMMAND), int(Kind.HEARTBEAT)


class Server:
    def __init__(
        self,
        settings: Settings,
        now: float,
        *,
        high_scores: HighScores = lambda game: (),
        find_game: Callable[[str], AnyGame] = find_game,
    ) -> None:
        self.settings = settings
        self._outbox = Outbox()
        self.outbox = self._outbox.datagrams
        self.events: list[Event] = []
        self.counters = Counters()
        self.connections: dict[int, Connection] = {}
        self.rooms = Rooms(settings, find_game, self.events, self.counters, now)
        self._gate = Gate(settings.secret, settings.forwarding_key, now)
        self._replies = Replies(self.rooms, high_scores)
        self._per_host = HostCounts()
        self._heartbeat_seconds = heartbeat_seconds(settings.timeout)
        self._sweep_at = math.inf
        self._stop_at = math.inf

    @property
    def deadline(self) -> float:
        """When `advance` is next needed. An idle server has no deadline, and costs nothing."""
        return min(self.rooms.schedule.deadline, self._outbox.next_copy, self._sweep_at)

    @property
    def finished(self) -> bool:
        return self._stop_at < math.inf and not self.connections

    def receive(self, datagram: bytes, address: Address, now: float) -> None:
        try:
            if datagram and datagram[0] >= FIRST_SEALED:
                self._receive_sealed(datagram, address, now)
            else:
                self._receive_handshake(datagram, address, now)
        except Rejected as rejection:
            self.counters.rejections[rejection.args[0]] += 1
        except struct.error:
            self.counters.rejections["malformed"] += 1

    def advance(self, now: float) -> list[float]:
        """Do all that is due. Returns the deadlines of the ticks that ran, for measuring lateness."""
        deadlines = self.rooms.tick_due(now)
        self._outbox.send_due_copies(now)
        if now >= self._sweep_at:
            self._sweep(now)
        return deadlines

    def shut_down(self, now: float) -> None:
        """Refuse newcomers and give everyone their score. `finished` follows within SHUTDOWN_SECONDS."""
        self._stop_at = min(self._stop_at, now + SHUTDOWN_SECONDS)
        self._sweep_at = min(self._sweep_at, now + SWEEP_SECONDS)
        for connection in self.connections.values():
            self._end(connection, "shutdown", now)

    def _receive_sealed(self, datagram: bytes, address: Address, now: float) -> None:
        connection = self.connections.get(connection_of(datagram))
        if connection is None:
            raise Rejected("stranger")
        channel = connection.channel
        body = channel.open_untrusted(datagram, now)
        kind = datagram[0]
        connection.heard_at = now
        if connection.redundancy:
            connection.redundancy.update(channel, now)
        if address != connection.address and channel.in_order:
            self._follow(connection, kind, body, address, now)

        if kind == _COMMAND:
            self._receive_command(connection, body, now)
        elif kind == _HEARTBEAT:
            if connection.tells:
                connection.acknowledge_tells(*NUMBER.unpack_from(body))
        elif kind == Kind.LEAVE:
            self._end(connection, "left", now)
        elif kind == Kind.GOODBYE_ACK and connection.goodbye:
            self._forget(connection)
        elif kind != Kind.PATH_RESPONSE:
            self._replies.answer_untrusted(connection, kind, body, now)

    def _receive_command(self, connection: Connection, body: bytes, now: float) -> None:
        room = connection.room
        if connection.goodbye:
            return
        if not (room and connection.player and room.game.action_set.is_command(actions := body[4:])):
            raise Rejected("malformed")
        new = connection.accept_command(int.from_bytes(body[:4]), actions)
        if new:
            room.commanded[connection.player] = connection
        # A receipt stops the client's repeats. It is wasted if a snapshot is about to do the same.
        needed = not new or room.deadline - now > RECEIPT_SECONDS or connection.channel.loss_in
        spacing = RECEIPT_SECONDS if connection.redundancy and not new else REPEAT_SECONDS / 2
        if needed and now - connection.receipt_at > spacing:
            connection.receipt_at = now
            connection.send_received(Kind.RECEIPT, now)

    def _follow(self, connection: Connection, kind: int, body: bytes, address: Address, now: float) -> None:
        """Move to a new address only once it has echoed a token that was sent there and nowhere else."""
        token = self._gate.path_token(connection.channel.connection, connection.moves, address)
        if kind == Kind.PATH_RESPONSE and secrets.compare_digest(body, token):
            connection.address = address
            connection.moves += 1
        elif connection.may_reply(now):
            connection.send(Kind.PATH_CHALLENGE, token, now, to=address)

    def _receive_handshake(self, datagram: bytes, address: Address, now: float) -> None:
        verdict = self._gate.screen_untrusted(datagram, address, now)
        if isinstance(verdict, Applicant):
            applicant = verdict
            try:
                verdict = self._connect(applicant, address, now)
            except (Refusal, ValueError) as refusal:
                self.counters.rejections["refused"] += 1
                verdict = handshake.refused(applicant.nonce, "refused", str(refusal))
            self._gate.remember(applicant, verdict, now)
            self._sweep_at = min(self._sweep_at, now + min(SWEEP_SECONDS, self._heartbeat_seconds))
        # By now it is a datagram to answer with, or the id of the connection that this JOIN made.
        if isinstance(verdict, bytes):
            self.outbox.append((verdict, address))
        elif (connection := self.connections.get(verdict)) and connection.may_reply(now):
            connection.send(Kind.WELCOME, connection.welcome, now, to=address)

    def _connect(self, applicant: Applicant, address: Address, now: float) -> int:
        settings, request = self.settings, _checked(applicant.request)
        if self._stop_at < math.inf:
            raise Refusal("the server is shutting down")
        if len(self.connections) >= (limit := settings.limits.connections):
            raise Refusal(f"the server is at its limit of {limit} connections; try again later")
        if self._per_host[applicant.host] >= (limit := settings.limits.connections_per_address):
            raise Refusal(f"your address has reached its limit of {limit} connections")

        while (id := secrets.randbits(32)) in self.connections:
            pass
        channel = Channel(id, applicant.keys.server, applicant.keys.client)
        adaptive = settings.delivery == request.delivery == Delivery.ADAPTIVE
        redundancy = Redundancy(now, back_off=settings.back_off) if adaptive else None
        connection = Connection(channel, redundancy, request.name, address, applicant.host, self._outbox, now)
        connection.ip = request.forwarded_for or address[0][0]
        if request.role == "browse":
            connection.welcome = Welcome(0, "", "", 1.0, settings.timeout, 0, {}).encode()
        else:
            self.rooms.place(connection, request, now)
        self.connections[id] = connection
        self._per_host.add(connection.host)
        self.counters.joins += 1
        return id

    def _sweep(self, now: float) -> None:
        timeout, stopping = self.settings.timeout, self._stop_at < math.inf
        if (pause := now - self._sweep_at) > min(PAUSE_SECONDS, timeout / 5):
            for connection in self.connections.values():
                connection.heard_at = min(now, connection.heard_at + pause)
                connection.ended_at = min(now, connection.ended_at + pause)

        silent_since, quiet_since = now - timeout, now - self._heartbeat_seconds
        for connection in list(self.connections.values()):
            if connection.goodbye:
                self._pursue_goodbye(connection, now)
            elif connection.heard_at < silent_since:
                self.counters.evictions += 1
                self._end(connection, "timeout", now, f"nothing came from the client for {timeout:g} s")
            elif connection.tells and len(connection.tells) > TELLS_OWED:
                self._end(connection, "timeout", now, "the client acknowledges no tells")
            elif connection.sent_at <= quiet_since:
                connection.send_heartbeat(now)

        self._gate.forget_expired(now)
        self.rooms.close_expired(now)
        if self.connections:
            self._sweep_at = now + min(SWEEP_SECONDS / (2 if stopping else 1), self._heartbeat_seconds)
        else:
            self._sweep_at = now + 1 if self._gate.remembers_any or self.rooms.any_lingering else math.inf

    def _pursue_goodbye(self, connection: Connection, now: float) -> None:
        """Repeat it until it is acknowledged: briskly while the client talks, and then for the timeout.

        One that talks and never acknowledges would hold its place for ever, so it gets three timeouts.
        """
        timeout, channel = self.settings.timeout, connection.channel
        overdue = min((channel.round_trip or 0) + RECEIPT_SECONDS, self._heartbeat_seconds)
        silence = now - max(connection.ended_at, connection.heard_at)
        if now >= self._stop_at or silence > timeout or now - connection.ended_at > 3 * timeout:
            self._forget(connection)
        elif now - connection.ended_at < overdue and not channel.loss_out:
            return  # On a clean link, the acknowledgement is still on its way.
        elif silence < 1 or self._stop_at < math.inf or now - connection.sent_at >= self._heartbeat_seconds:
            connection.repeat_goodbye(now)

    def _end(self, connection: Connection, reason: Reason, now: float, detail: str = "") -> None:
        if connection.goodbye:
            return
        if connection.room:
            self.rooms.remove(connection.room, connection, reason, now, detail)
        else:
            connection.end(Goodbye(reason, 0, detail), now)

    def _forget(self, connection: Connection) -> None:
        del self.connections[connection.channel.connection]
        self._per_host.remove(connection.host)


def _checked(request: Request) -> Request:
    if request.role not in ("play", "watch", "browse"):
        raise ValueError("the role must be play, watch or browse")
    if request.bots > MAX_BOTS_ASKED:
        raise ValueError(f"a room can ask for at most {MAX_BOTS_ASKED} bots")
    room = request.room and clean_name(request.room, "room's name")
    return replace(request, name=clean_name(request.name), room=room)
