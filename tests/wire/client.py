"""The simple client that docs/protocol.md describes, on a blocking socket. It imports nothing of udpgame."""

import os
import select
import socket
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

from tests.wire import layers as wire

MAX_WAIT = 30
RESEND = 0.2


@dataclass
class Tick:
    tick: int
    ack: int
    static_version: int
    content: wire.Content

    @property
    def grid(self):
        return wire.exactly(wire.Grid, self.content.shared)


class Client:
    def __init__(self, server, secret=b""):
        self.server, self.secret = server, secret
        self.nonce = os.urandom(16)
        self.key = self.server_key = b""
        self.connection = self.counter = self.number = 0
        self.sent, self.sockets = [], []
        self.pieces = defaultdict(dict)
        self.move()

    def move(self):
        """Go on from a new port, as after a router forgets its mapping."""
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.connect(self.server)
        self.socket.settimeout(RESEND)
        self.sockets.append(self.socket)

    def close(self):
        if self.connection:
            with suppress(ConnectionRefusedError):
                self.say(wire.Leave())
                self.say(wire.GoodbyeAck())
        for each in self.sockets:
            each.close()

    def send(self, data):
        self.sent.append(data)
        self.socket.send(data)

    def signed(self, body, **header):
        self.counter += 1
        header = {"connection": self.connection, "counter": self.counter, **header}
        return wire.sign(self.key, wire.Signed(**header) / body)

    def say(self, body):
        self.send(self.signed(body))

    def until(self, *kinds, where=bool, repeat=lambda: None):
        """Call `repeat` every 0.2 s until a datagram of one of these kinds comes, and return its body."""
        deadline, due = time.monotonic() + MAX_WAIT, 0
        while (now := time.monotonic()) < deadline:
            if now >= due:
                repeat()
                due = now + RESEND
            try:
                packet = wire.parse(self.socket.recv(2048), self.server_key)
            except TimeoutError:
                continue
            if isinstance(packet, wire.Signed):
                self.connection = packet.connection
            if isinstance(packet.payload, kinds) and where(packet.payload):
                return packet.payload
        raise AssertionError(f"no {[kind.__name__ for kind in kinds]} came")

    def waiting(self, at=None):
        """Whatever has already come."""
        at, packets = at or self.socket, []
        while select.select([at], [], [], 0)[0]:
            packets.append(wire.parse(at.recv(2048), self.server_key))
        return packets

    def ask(self, body, *kinds, where=bool):
        return self.until(*kinds, where=where, repeat=lambda: self.say(body))

    def hello(self, version=1):
        hello = wire.sign(b"", wire.Handshake() / wire.Hello(version=version, nonce=self.nonce))
        answer = self.until(
            wire.Challenge,
            wire.Mismatch,
            where=lambda answer: answer.nonce == self.nonce,
            repeat=lambda: self.send(hello),
        )
        if isinstance(answer, wire.Challenge):
            self.cookie = answer.cookie
            self.key, self.server_key = wire.derive_keys(self.secret, self.nonce, answer.salt)
        return answer

    def join_datagram(self, text=b"{}", **fields):
        fields = {"nonce": self.nonce, "cookie": self.cookie, "text": text, **fields}
        unproven = bytes(wire.Handshake() / wire.Join(**fields))[: -wire.TAG]
        return wire.sign(b"", wire.sign(self.key, unproven))

    def join(self, **request):
        """Return the JSON of the WELCOME, or of the refusal."""
        self.hello()
        self.joined_with = self.join_datagram(wire.Json.of(**request).text)
        answer = self.until(wire.Welcome, wire.Refused, repeat=lambda: self.send(self.joined_with)).json
        self.id = answer.get("id")
        return answer

    def tick(self, where=bool, repeat=None):
        """The next whole tick that meets the condition."""
        part = self.until(
            wire.Snapshot,
            where=lambda part: (whole := self._assemble(part)) and where(whole),
            repeat=repeat or (lambda: self.say(wire.Heartbeat())),
        )
        return self._assemble(part)

    def _assemble(self, part):
        pieces = self.pieces[part.tick]
        pieces[part.part] = part.piece
        if len(pieces) < part.parts:
            return None
        content = wire.exactly(wire.Content, b"".join(pieces[index] for index in range(part.parts)))
        return Tick(part.tick, part.ack, part.static_version, content)

    def command(self, action):
        self.number += 1
        return wire.Command(number=self.number, actions=[wire.Action(action=action)])

    def act(self, action):
        """Return a tick on which the action has run."""
        command = self.command(action)
        return self.tick(lambda tick: tick.ack == command.number, lambda: self.say(command))

    def me(self, tick):
        (player,) = (player for player in tick.grid.players if player.id == self.id)
        return player

    def fetch(self, what, of=""):
        """The pages of a list."""
        pages, after = [], 0
        while not pages or after:
            asked = self.counter + 1
            query = wire.Query.of(id=asked, list=what, of=of, after=after)
            answer = self.ask(query, wire.Answer, where=lambda a, asked=asked: a.json["id"] == asked).json
            assert answer["after"] == after
            pages.append(answer["rows"])
            after = answer["next"]
        return pages

    def leave(self):
        goodbye = self.ask(wire.Leave(), wire.Goodbye).json
        self.say(wire.GoodbyeAck())
        return goodbye
