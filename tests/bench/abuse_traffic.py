"""Each kind of abuse: a generator that prepares, yields once, and then yields after each datagram or join."""

import random
import selectors
import socket
import time
from collections import Counter
from contextlib import suppress
from itertools import count, cycle

from tests.bench.abuse_daemon import ABUSER
from udpgame import ConnectError
from udpgame.client.handshake import Handshake
from udpgame.games import Action
from udpgame.games.actions import MAX_RESTATED
from udpgame.games.registry import find_game
from udpgame.protocol import handshake
from udpgame.protocol.handshake import Request
from udpgame.protocol.messages import NOTHING, NUMBER
from udpgame.protocol.requests import MAX_NAMES_ASKED
from udpgame.protocol.wire import MAX_DATAGRAM, VERSION, Kind, Rejected, encode_json
from udpgame.server.settings import Limits
from udpgame.server.tally import TALLY_KEPT

PLAYERS_ROOM = "load-1"
ALLOWED = Limits()


class Client:
    """A connection. Nothing reads what it is sent, once it has been welcomed."""

    def __init__(self, port, request):
        self.socket = open_socket(port)
        self.socket.settimeout(0.2)
        self.handshake = Handshake(request, b"", time.monotonic())
        self.handshake_sent = []
        self.welcome = None

    def send_handshake(self):
        self.handshake_sent.append(self.handshake.next_datagram(time.monotonic()))
        self.socket.send(self.handshake_sent[-1])

    def receive_handshake(self):
        """Returns whether the handshake has yet to end."""
        try:
            self.welcome = self.handshake.receive_untrusted(self.socket.recv(2048), time.monotonic())
        except ConnectError:
            return False
        except (TimeoutError, Rejected):
            pass
        return not self.welcome

    def sign(self, kind, body):
        return self.handshake.channel.sign(kind, body, time.monotonic())

    def send(self, kind, body):
        self.socket.send(self.sign(kind, body))


def open_socket(port):
    sock = socket.socket(type=socket.SOCK_DGRAM)
    sock.bind((ABUSER, 0))
    sock.connect(("127.0.0.1", port))
    return sock


def connect(port, requests):
    """All handshakes run together, so that the JOINs arrive at once. Returns the accepted clients."""
    clients = waiting = [Client(port, request) for request in requests]
    while waiting:
        for client in waiting:
            client.send_handshake()
        waiting = [client for client in waiting if client.receive_handshake()]
    return [client for client in clients if client.welcome]


def join_and_leave(port, requests):
    for client in connect(port, requests):
        client.send(Kind.LEAVE, NOTHING)
        client.send(Kind.GOODBYE_ACK, NOTHING)


class UnverifiedSenders:
    """Addresses that never complete a handshake, and the bytes that each sent and got."""

    def __init__(self, port):
        self.sent, self.returned = Counter(), Counter()
        self._sockets = [open_socket(port) for _ in range(64)]
        self._selector = selectors.DefaultSelector()
        for sock in self._sockets:
            sock.setblocking(False)
            self._selector.register(sock, selectors.EVENT_READ)

    def flood(self, datagrams):
        yield
        for number, sock, datagram in zip(count(), cycle(self._sockets), cycle(datagrams)):
            self.sent[sock] += sock.send(datagram)
            if number % 1024 == 0:  # Long before any of their buffers could fill.
                self.collect()
            yield

    def collect(self):
        for key, _ in self._selector.select(0):
            with suppress(BlockingIOError):
                while True:
                    self.returned[key.fileobj] += len(key.fileobj.recv(2048))


def captured(port):
    """What somebody on the path could copy: the handshake and the heartbeats of an open connection."""
    [client] = connect(port, [Request(role="browse")])
    signed = [client.sign(Kind.HEARTBEAT, NOTHING) for _ in range(4)]
    for datagram in signed:
        client.socket.send(datagram)
    return [*client.handshake_sent, *signed]


def junk(port):
    return [random.randbytes(random.randrange(MAX_DATAGRAM + 1)) for _ in range(4096)]


def truncated(port):
    return [datagram[:size] for datagram in captured(port) for size in range(len(datagram))]


def oversize(port):
    return [datagram.ljust(size, b"\0") for datagram in captured(port) for size in (1201, 1472, 9000)]


def forged(port):
    """A live connection's header on the longest body, so that the whole tag has to be worked out."""
    header = captured(port)[-1][:5]
    return [header + random.randbytes(MAX_DATAGRAM - len(header)) for _ in range(4096)]


def replayed(port):
    return captured(port)


def handshakes(port):
    nonces = [random.randbytes(handshake.NONCE_SIZE) for _ in range(60_000)]
    keys = handshake.Keys.derive(b"", b"", b"")
    return [
        d
        for n in nonces
        for d in (handshake.Hello(n).encode(), handshake.Join(n, b"\xff" * 16, b"{}").signed(keys).encode())
    ]


def _flood(clients, kind, bodies):
    assert clients, "the abuser was not let in"
    yield
    for client, body in zip(cycle(clients), bodies):
        client.send(kind, body)
        yield


def _all_allowed(port, most=ALLOWED.connections_per_address, **request):
    return connect(port, [Request(f"{n:界>25}", **request) for n in range(most)])


def commands(port, most=ALLOWED.connections_per_address):
    """The longest possible command, each with a higher number than the last."""
    actions = find_game("henry").action_set.encode([Action("goto", (5, 5))] * MAX_RESTATED)
    bodies = (NUMBER.pack(number) + actions for number in count(1))
    return _flood(_all_allowed(port, most, game="henry"), Kind.COMMAND, bodies)


def one_client(port):
    return commands(port, most=1)


def names(port):
    body = b"".join(map(NUMBER.pack, range(MAX_NAMES_ASKED)))
    return _flood(_all_allowed(port, room=PLAYERS_ROOM, role="watch"), Kind.ASK_NAMES, cycle([body]))


def queries(port):
    for start in range(0, TALLY_KEPT, 32):
        join_and_leave(port, [Request(str(start + n), room=PLAYERS_ROOM) for n in range(32)])
    lists = [{"list": "tally", "of": PLAYERS_ROOM}, {"list": "scores", "of": "grid"}, {"list": "rooms"}]
    return _flood(_all_allowed(port, role="browse"), Kind.QUERY, cycle(map(encode_json, lists)))


def rooms(port):
    """Maze rooms, which are the most expensive to open."""
    for batch in count():
        yield
        names = (f"{batch}-{n}" for n in range(ALLOWED.rooms_per_address))
        join_and_leave(port, [Request(game="maze", room=name, bots=8) for name in names])
        yield from range(ALLOWED.rooms_per_address - 1)


def bots(port):
    """As many as an address can have, in the game that ticks fastest, with a heartbeat flood to keep them."""
    requests = [Request(game="maze", room=str(n), bots=8) for n in range(ALLOWED.rooms_per_address)]
    return _flood(connect(port, requests), Kind.HEARTBEAT, cycle([NOTHING]))


def joins(port):
    for batch in count():
        yield
        join_and_leave(port, [Request(f"{batch}-{n}", room=PLAYERS_ROOM) for n in range(32)])
        yield from range(31)


def garbled(port):
    """A correctly signed JOIN whose request is slow to parse, and then turns out not to be JSON."""
    sock, nonce = open_socket(port), random.randbytes(handshake.NONCE_SIZE)
    sock.settimeout(10)
    sock.send(handshake.Hello(nonce).encode())
    _, _, salt, cookie = handshake.CHALLENGE.unpack_from(sock.recv(2048))
    body = handshake.JOIN.pack(Kind.JOIN, VERSION, nonce, cookie) + b"[" + b"1," * 570
    join = handshake.tagged(handshake.tagged(body, handshake.Keys.derive(b"", nonce, salt).client))
    while True:
        yield
        sock.send(join)


def liar(port):
    clients = _all_allowed(port, room=PLAYERS_ROOM)
    yield
    for client in cycle(clients):
        client.handshake.channel._loss_seen = 254
        client.send(Kind.HEARTBEAT, NOTHING)
        yield


UNVERIFIED = (junk, truncated, oversize, forged, replayed, handshakes)
CONNECTED = (one_client, commands, names, queries, rooms, bots, joins, garbled, liar)
