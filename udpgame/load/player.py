"""A connection cut down to what a measurement needs: it decodes no views, and repeats no commands."""

import socket
import struct
from collections import deque

from udpgame.client.events import ConnectError
from udpgame.client.handshake import Handshake
from udpgame.load.measures import Measures, RoomClock
from udpgame.protocol.channel import Channel
from udpgame.protocol.handshake import Request
from udpgame.protocol.messages import NOTHING, Heartbeat, Welcome, encode_command
from udpgame.protocol.outage import USUAL_REPORT_SECONDS
from udpgame.protocol.snapshots import Assembler
from udpgame.protocol.wire import MAX_DATAGRAM, Kind, Rejected

_SNAPSHOT, _COMMAND = int(Kind.SNAPSHOT), int(Kind.COMMAND)


class LoadPlayer:
    def __init__(
        self, sock: socket.socket, request: Request, secret: bytes, clock: RoomClock, now: float
    ) -> None:
        self.socket = sock
        self._handshake = Handshake(request, secret, now)
        self.welcome: Welcome | None = None
        self.failure: ConnectError | None = None
        """Why the handshake failed, if it did."""
        self.abandoned = False
        """The generator stopped waiting for its welcome. If that still comes, the player leaves."""
        self.ended = False
        self.heartbeat_at = now
        self._channel: Channel | None = None
        self._clock = clock
        self._commands = 0
        self._unconfirmed: deque[tuple[int, float]] = deque()
        self._assembler = Assembler()

    @property
    def challenged(self) -> bool:
        return self._handshake.challenged

    def retry_handshake(self, now: float) -> None:
        try:
            if now >= self._handshake.deadline:
                self.socket.send(self._handshake.next_datagram(now))
        except ConnectError as error:
            self.failure = error
        except OSError:
            return

    def leave(self, now: float) -> None:
        self.send(Kind.LEAVE, NOTHING, now)

    def move(self, action: bytes, measures: Measures, now: float) -> None:
        self._commands += 1
        self._unconfirmed.append((self._commands, now))
        measures.commands_sent += 1
        self.send(_COMMAND, encode_command(self._commands, action), now)

    def send(self, kind: int, body: bytes, now: float) -> None:
        if self._channel and not self.ended:
            try:
                self.socket.send(self._channel.sign(kind, body, now))
            except OSError:
                return

    def send_heartbeat(self, now: float) -> None:
        if self._channel:
            self.heartbeat_at = now
            self.send(Kind.HEARTBEAT, Heartbeat(0, self._channel.highest, USUAL_REPORT_SECONDS).encode(), now)

    def read(self, measures: Measures, now: float) -> None:
        """Read one datagram."""
        try:
            datagram = self.socket.recv(MAX_DATAGRAM + 1)
            if not self._channel:
                if welcome := self._handshake.receive_untrusted(datagram, now):
                    self.welcome, self._channel = welcome, self._handshake.channel
                    self._clock.period = welcome.period
                return
            kind, body = self._channel.verify_untrusted(datagram, now)
            if kind == _SNAPSHOT and self.abandoned:
                self.leave(now)
            elif kind == _SNAPSHOT:
                self._count_snapshot(body, measures, now)
            elif kind == Kind.GOODBYE:
                self.send(Kind.GOODBYE_ACK, NOTHING, now)
                self.ended = True
        except ConnectError as error:
            self.failure = error
        except (OSError, Rejected, struct.error):
            return

    def _count_snapshot(self, body: bytes, measures: Measures, now: float) -> None:
        if (snapshot := self._assembler.add_untrusted(body)) is None:
            return
        measures.snapshots += 1
        self._clock.note(snapshot.tick, measures, now)
        while self._unconfirmed and self._unconfirmed[0][0] <= snapshot.ack:
            measures.confirmations.append(now - self._unconfirmed.popleft()[1])
