"""A connection cut down to what a measurement needs: it decodes no views, and repeats no commands."""

import socket
import struct
from collections import deque
from contextlib import suppress

from udpgame.client.joining import Joining
from udpgame.load.measures import Measures, RoomClock
from udpgame.protocol.channel import Channel
from udpgame.protocol.handshake import Request
from udpgame.protocol.messages import NOTHING, NUMBER, Welcome
from udpgame.protocol.snapshots import HEAD
from udpgame.protocol.wire import MAX_DATAGRAM, Kind, Rejected

_SNAPSHOT, _COMMAND = int(Kind.SNAPSHOT), int(Kind.COMMAND)


class LoadPlayer:
    def __init__(
        self, sock: socket.socket, request: Request, secret: bytes, clock: RoomClock, now: float
    ) -> None:
        self.socket = sock
        self.joining = Joining(request, secret, now)
        self.welcome: Welcome | None = None
        self.ended = False
        self.sent_at = now
        self._channel: Channel | None = None
        self._clock = clock
        self._commands = 0
        self._unconfirmed: deque[tuple[int, float]] = deque()
        self._tick = 0
        self._parts = 0

    def retry_handshake(self, now: float) -> None:
        if now >= self.joining.deadline:
            with suppress(OSError):
                self.socket.send(self.joining.next_datagram(now))

    def move(self, action: bytes, measures: Measures, now: float) -> None:
        self._commands += 1
        self._unconfirmed.append((self._commands, now))
        measures.commands_sent += 1
        self.send(_COMMAND, NUMBER.pack(self._commands) + action, now)

    def send(self, kind: int, body: bytes, now: float) -> None:
        if self._channel and not self.ended:
            self.sent_at = now
            try:
                self.socket.send(self._channel.seal(kind, body, now))
            except OSError:
                return

    def read(self, measures: Measures, now: float) -> None:
        """One datagram. ConnectError if it is a refusal."""
        try:
            datagram = self.socket.recv(MAX_DATAGRAM + 1)
            if not self._channel:
                if welcome := self.joining.receive_untrusted(datagram, now):
                    self.welcome, self._channel = welcome, self.joining.channel
                    self._clock.period = welcome.period
                return
            body = self._channel.open_untrusted(datagram, now)
            if datagram[0] == _SNAPSHOT:
                self._count_snapshot(body, measures, now)
            elif datagram[0] == Kind.GOODBYE:
                self.send(Kind.GOODBYE_ACK, NOTHING, now)
                self.ended = True
        except (OSError, Rejected, struct.error):
            return

    def _count_snapshot(self, body: bytes, measures: Measures, now: float) -> None:
        ack, tick, _, part, parts = HEAD.unpack_from(body)
        if tick > self._tick:
            self._tick, self._parts = tick, (1 << parts) - 1
        if tick < self._tick or not self._parts >> part & 1:
            return
        self._parts ^= 1 << part
        if self._parts:
            return
        measures.snapshots += 1
        self._clock.note(tick, measures, now)
        while self._unconfirmed and self._unconfirmed[0][0] <= ack:
            measures.confirmations.append(now - self._unconfirmed.popleft()[1])
