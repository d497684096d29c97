"""The socket loop: wait, read what has come, tick, send. Nothing in it waits for a disk or a peer."""

import socket
from collections.abc import Callable, Sequence
from functools import lru_cache
from select import select
from time import monotonic, sleep

from udpgame.daemon.load_meter import LoadMeter
from udpgame.daemon.output_commit import POLL_SECONDS, OutputCommit
from udpgame.daemon.sockets import ANCILLARY_BYTES, Ancillary, reply_source
from udpgame.daemon.stats import LoopStats
from udpgame.protocol.wire import MAX_DATAGRAM, is_signed
from udpgame.server.addresses import Address
from udpgame.server.core import Server
from udpgame.server.events import Event

BATCH_SECONDS = 0.007
"""When a deadline is this near, sleep until it and then read in one batch: waking costs more than reading."""
READ_SECONDS = 0.003
"""The longest that reading may delay a tick, even when the socket is flooded. If the last ticks took longer,
reading may take as long as they did: otherwise an overloaded server would never read all its commands."""
READS_PER_TURN = 32
"""Datagrams read from one socket before the next socket is read."""
MAX_WAIT_SECONDS = 3600.0


class Loop:
    def __init__(
        self,
        server: Server,
        sockets: Sequence[socket.socket],
        report: Callable[[Event], None],
        output_commit: OutputCommit | None = None,
    ) -> None:
        self.stats = LoopStats()
        self.watched: dict[int, Callable[[], None]] = {}
        """Other file descriptors, and what to call when each can be read."""
        self._server = server
        self._sockets = {sock.fileno(): sock for sock in sockets}
        self._report = report
        self._output_commit = output_commit
        self._load = LoadMeter(monotonic())
        self._tick_seconds = 0.0

    def run(self) -> None:
        """Serve until the server has been shut down and has sent its goodbyes."""
        server, behind = self._server, False
        while not server.finished:
            # Sleeping with datagrams unread would let a flood queue up ahead of the players' commands.
            ready = self._wait(0 if behind else server.deadline - monotonic())
            if sample := self._load.take_sample(now := monotonic()):
                server.report_load(*sample, now)
            behind = bool(ready) and self._read([self._sockets[fd] for fd in ready if fd in self._sockets])
            self._tick()
            for fd in ready:
                if fd in self.watched:
                    self.watched[fd]()
                    self._send()
            for event in server.events:
                self._report(event)
            server.events.clear()
            if self._output_commit:
                self._output_commit.release(server.outbox, monotonic())
                self._transmit()

    def _wait(self, seconds: float) -> list[int]:
        if self._output_commit and self._output_commit.waiting:
            seconds = min(seconds, POLL_SECONDS)
        if seconds <= BATCH_SECONDS:
            if seconds > 0:
                sleep(seconds)
            seconds = 0
        # Unlike poll and epoll, select does not round its timeout up to a millisecond.
        return select([*self._sockets, *self.watched], (), (), min(seconds, MAX_WAIT_SECONDS))[0]

    def _read(self, sockets: list[socket.socket]) -> bool:
        """Returns whether the time for reading ran out."""
        started, received = monotonic(), self.stats.received
        until = started + max(READ_SECONDS, self._tick_seconds)
        while sockets and monotonic() < until:
            sockets = [sock for sock in sockets if self._read_some(sock, until)]
        if self._server.outbox:
            self._send()
        self._load.add_reading(monotonic() - started, self.stats.received - received)
        return bool(sockets)

    def _read_some(self, sock: socket.socket, until: float) -> bool:
        """Returns whether more may be waiting."""
        receive, stats, plain = self._server.receive, self.stats, (sock, ())
        for _ in range(READS_PER_TURN):
            if (now := monotonic()) >= until:  # Checked every time: a JOIN that opens a room is slow.
                break
            try:
                # One byte extra, so that an oversize datagram is not truncated to a valid size.
                datagram, ancillary, _flags, peer = sock.recvmsg(MAX_DATAGRAM + 1, ANCILLARY_BYTES)
            except OSError:  # Nothing is waiting, or the system is reporting one peer as unreachable.
                return False
            stats.received += 1
            local = _reply_route(sock, *ancillary) if ancillary else plain
            receive(datagram, tuple.__new__(Address, (peer, local)), now)  # Twice as fast as Address(...).
            if not is_signed(datagram):
                self._load.add_handshake(monotonic() - now)
        return True

    def _tick(self) -> None:
        started = monotonic()
        deadlines = self._server.advance(started)
        sent = len(self._server.outbox)
        self._send()
        finished = monotonic()
        self._tick_seconds = finished - started
        self._load.add_ticking(self._tick_seconds, sent)
        for deadline in deadlines:
            self.stats.lateness.add(finished - deadline)
            self.stats.tick_time.add((finished - started) / len(deadlines))

    def _send(self) -> None:
        if self._output_commit:
            self._output_commit.withhold(self._server.events, self._server.outbox, monotonic())
        self._transmit()

    def _transmit(self) -> None:
        outbox, unsent = self._server.outbox, 0
        for datagram, address in outbox:
            sock, source = address.local
            try:
                if source:
                    sock.sendmsg((datagram,), source, 0, address.peer)
                else:
                    sock.sendto(datagram, address.peer)
            except OSError:  # To the client this is loss, which the protocol repairs.
                unsent += 1
        self.stats.sent += len(outbox) - unsent
        self.stats.unsent += unsent
        outbox.clear()


@lru_cache(maxsize=256)
def _reply_route(sock: socket.socket, *ancillary: Ancillary) -> tuple[socket.socket, tuple[Ancillary, ...]]:
    return sock, tuple(map(reply_source, ancillary))
