"""Datagrams at the server: as they are, and with whatever tags let their bodies be reached."""

from hashlib import blake2s

from tests.fuzz.steps import Target, script, steps_of
from tests.fuzz.traffic import GAMES, OPTIONS, abridged, recording
from udpgame.protocol import handshake
from udpgame.protocol.channel import HEADER, body_of, connection_of
from udpgame.protocol.handshake import Keys, tagged
from udpgame.protocol.trace import describe
from udpgame.protocol.wire import MAX_DATAGRAM, TAG_SIZE, VERSION, Kind
from udpgame.server.addresses import Address
from udpgame.server.core import Server
from udpgame.server.events import RoomFailed
from udpgame.server.settings import Limits, Settings

RAW, CHECKED, JOIN, SIGNED, ROAMED, WAIT, SWITCH, SHUT_DOWN = range(8)
SETTINGS = Settings(options=OPTIONS, timeout=1.0, limits=Limits(3, 4, 6, 5, 2))
HOME, ELSEWHERE, STRANGER = (Address((f"192.0.2.{n}", 5000)) for n in (1, 2, 3))
REPORT_SIZE = 5
"""The header's stamp, transit and loss."""


class Forger:
    """Signs anything, under any counter and report."""

    def __init__(self, connection, key):
        self._connection, self._key, self._counter = connection, key, 0

    def sign(self, payload):
        """`payload` is the kind, a signed change of the counter, the report and the body."""
        kind, step = payload.ljust(2, b"\1")[:2]
        self._counter = (self._counter + int.from_bytes([step], signed=True) ** 3) % 2**64
        head = bytes([kind]) + self._connection.to_bytes(4) + self._counter.to_bytes(8)
        return tagged(head + payload[2:], self._key)

    @staticmethod
    def payload_of(datagram):
        return bytes([datagram[0], 1]) + datagram[HEADER.size - REPORT_SIZE : HEADER.size] + body_of(datagram)


class Visit:
    def __init__(self):
        self.now = 100.0
        self.server = Server(SETTINGS, self.now)
        self.forgers = []
        self._nonces = (blake2s(bytes([n]), digest_size=16).digest() for n in range(256))

    def take(self, code, payload):
        if code in (RAW, CHECKED):
            self._send_unproven(payload if code == RAW else tagged(payload), STRANGER)
        elif code == JOIN:
            self._join(payload)
        elif code == WAIT:
            self._wait(sum(payload[:1]) / 200)
        elif code == SHUT_DOWN:
            self.server.shut_down(self.now)
        elif self.forgers and code == SWITCH:
            self.forgers.append(self.forgers.pop(0))
        elif self.forgers and code == ROAMED:
            self._send_unproven(self.forgers[-1].sign(payload), ELSEWHERE)
        elif self.forgers:
            self._send(self.forgers[-1].sign(payload), HOME)

    def _join(self, request):
        nonce = next(self._nonces)
        [(challenge, _)] = self._send(handshake.Hello(nonce).encode(), HOME)
        _, _, salt, cookie = handshake.CHALLENGE.unpack_from(challenge)
        key = Keys.derive(b"", nonce, salt).client
        join = tagged(tagged(handshake.JOIN.pack(Kind.JOIN, VERSION, nonce, cookie) + request, key))
        for answer, _ in self._send(join, HOME):
            if answer[0] == Kind.WELCOME:
                self.forgers.append(Forger(connection_of(answer), key))

    def _wait(self, seconds):
        end = self.now + seconds
        while self.server.deadline <= end:
            self.now = max(self.now + 0.02, self.server.deadline)
            self.server.advance(self.now)
            assert self.server.deadline > self.now, "the server would spin"
            self._sent()
        self.now = max(self.now, end)

    def _send_unproven(self, datagram, address):
        returned = sum(len(answer) for answer, to in self._send(datagram, address) if to == address)
        assert returned <= len(datagram), "an unproven address got more than it sent"

    def _send(self, datagram, address):
        describe(datagram)
        self._sent()
        self.server.receive(datagram, address, self.now)
        return self._sent()

    def _sent(self):
        sent = self.server.outbox[:]
        self.server.outbox.clear()
        assert all(len(datagram) <= MAX_DATAGRAM for datagram, _ in sent)
        for event in self.server.events:
            if isinstance(event, RoomFailed):
                raise event.error
        self.server.events.clear()
        return sent


def run(data):
    visit = Visit()
    for code, payload in steps_of(data):
        visit.take(code % 8, payload)
    visit.take(WAIT, b"\x14")
    return visit.forgers


def seeds():
    for name in GAMES:
        hello, join, *signed = abridged(recording(name).up)
        request = join[handshake.JOIN.size : -2 * TAG_SIZE]
        steps = [(RAW, hello), (CHECKED, hello[:-TAG_SIZE]), (CHECKED, join[:-TAG_SIZE]), (JOIN, request)]
        for datagram in signed:
            steps += [(SIGNED, Forger.payload_of(datagram)), (WAIT, b"\x18")]
        yield script(steps)
        watcher = handshake.Request(role="watch", game=name, room="den", token="t", delivery="once").encode()
        roamed = [(ROAMED, Forger.payload_of(datagram)) for datagram in signed[:4]]
        yield script(
            [(JOIN, request), (JOIN, watcher), *steps[4:16], (SWITCH, b""), *roamed, (SHUT_DOWN, b"")]
        )
    yield script([(JOIN, b'{"role":"browse"}'), (JOIN, b"{}"), (JOIN, b'{"game":"maze"}'), (WAIT, b"\xff")])


TARGETS = {"server": Target(run, seeds)}
