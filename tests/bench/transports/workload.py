"""What every transport carries: grid's commands and snapshots. Nobody fires, so every player lasts."""

import asyncio
import struct
import time
from collections import deque
from itertools import count
from random import Random

from netsim.lab.keystrokes import KEYSTROKE_SECONDS
from tests.bench.transports import padded_grid
from udpgame.games import Player, Setup
from udpgame.games.grid import GAME
from udpgame.protocol.messages import NUMBER

PERIODS = {"grid": 0.1, "padded": padded_grid.GAME.period}
SIZE = 1024
MOVES = ("up", "down", "left", "right")
SNAPSHOT_HEAD = struct.Struct(">II")  # ack, tick
SETTLE_SECONDS = 30
"""For the last keystrokes. One that is still unconfirmed counts with the time that it has waited."""


def command(number, move):
    return NUMBER.pack(number) + GAME.action_set.encode([GAME.action_set.parse(move)])


class Room:
    """The server's tick, for a transport that has no server of its own."""

    def __init__(self, game):
        self._codec = padded_grid.GAME.codec if game == "padded" else GAME.codec
        self._period = PERIODS[game]
        self._rules = GAME.rules(Setup("1", self._period, {"size": SIZE}))
        self._senders, self._acks, self._commands = {}, {}, {}

    def admit(self, send):
        player = len(self._senders) + 1
        self._rules.admit(Player(player, f"bot-{player}"))
        self._senders[player], self._acks[player] = send, 0
        return player

    def receive(self, player, message):
        (self._acks[player],) = NUMBER.unpack_from(message)
        self._commands[player] = GAME.action_set.decode_untrusted(message[NUMBER.size :])

    async def run(self):
        start = time.monotonic()
        for tick in count(1):
            await asyncio.sleep(start + tick * self._period - time.monotonic())
            self._rules.step(tick, self._commands)
            self._commands = {}
            shared = self._codec.encode(self._rules)
            for player, send in self._senders.items():
                private = self._codec.encode_private(self._rules, player)
                send(SNAPSHOT_HEAD.pack(self._acks[player], tick) + shared + private)


class Keyboard:
    """One player's keystrokes, which are the same on every transport, and how long each waited."""

    def __init__(self, seed, seconds):
        self.waits = []
        self.unconfirmed = deque()
        self._random = Random(seed)
        self._seconds = seconds

    def confirm(self, ack):
        while self.unconfirmed and self.unconfirmed[0][0] <= ack:
            self.waits.append(time.monotonic() - self.unconfirmed.popleft()[1])

    async def type(self, send):
        start = due = time.monotonic()
        for number in count(1):
            if (due := due + self._random.uniform(*KEYSTROKE_SECONDS)) > start + self._seconds:
                break
            await asyncio.sleep(due - time.monotonic())
            self.unconfirmed.append((number, time.monotonic()))
            send(number, self._random.choice(MOVES))
        while self.unconfirmed and time.monotonic() < due + SETTLE_SECONDS:
            await asyncio.sleep(0.1)
        self.waits += [time.monotonic() - pressed for _, pressed in self.unconfirmed]
