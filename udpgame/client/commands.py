"""A player's actions, from the keystroke until a snapshot acknowledges them."""

import math
from collections import deque
from itertools import islice

from udpgame.client.transport import Transport
from udpgame.games import Action, Input
from udpgame.games.actions import MAX_RESTATED
from udpgame.games.game import AnyGame
from udpgame.protocol.messages import encode_command
from udpgame.protocol.serial import MASK, ahead_by
from udpgame.protocol.wire import Kind


class Commands:
    """Action number n travels in command number n. Only the newest command is ever repeated."""

    def __init__(self, game: AnyGame, lockstep: bool, transport: Transport) -> None:
        self._transport = transport
        self._action_set = game.action_set
        self._input = Input.LOCKSTEP if lockstep else game.input
        self._pending: deque[Action] = deque()
        self.taken = 0
        self.sent = 0
        self.ack = 0
        """These three count actions, and do not wrap as the wire's numbers do."""
        self._body = b""
        self.repeat_at = math.inf
        self._waiting_since = 0.0

    @property
    def pending(self) -> tuple[Action, ...]:
        return tuple(self._pending)

    def take(self, action: Action, now: float) -> None:
        if self._input is Input.LATEST and len(self._pending) == MAX_RESTATED:
            self._pending.popleft()  # Long superseded.
        self._pending.append(action)
        self.taken += 1
        self._send_next(now)

    def repeat(self, now: float) -> None:
        """Send the newest command, and plan its next repeat."""
        self._transport.send(Kind.COMMAND, self._body, now)
        self.repeat_at = self._transport.delivery.repeat_at(self._waiting_since, now)

    def repeat_at_once(self, now: float) -> None:
        """The link has just turned out to be lossy, so a planned repeat waits no longer."""
        if self.repeat_at < math.inf and self._transport.delivery.built_in:
            self.repeat_at = now

    def note_received(self, number: int) -> None:
        """The server has it, so the repeats stop. It stays pending until it has run."""
        if number == self.sent & MASK:
            self.repeat_at = math.inf

    def note_ran(self, number: int, now: float) -> None:
        self.note_received(number)
        self.ack = min(self.sent, self.ack + max(0, ahead_by(number, self.ack)))
        while len(self._pending) > self.taken - self.ack:
            self._pending.popleft()
        self._send_next(now)

    def _send_next(self, now: float) -> None:
        """Send a new command, if there is one that may go now."""
        if self._input is Input.LATEST:
            number, start = self.taken, len(self._pending) - 1
        else:
            window = 1 if self._input is Input.LOCKSTEP else MAX_RESTATED
            number, start = min(self.taken, self.ack + window), 0
        if number != self.sent:
            # The actions from `start` up to `number`. Any beyond the window wait for an acknowledgement.
            actions = list(islice(self._pending, start, len(self._pending) - (self.taken - number)))
            self._body = encode_command(number, self._action_set.encode(actions))
            self.sent, self._waiting_since = number, now
            self.repeat(now)
