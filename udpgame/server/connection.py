"""One client as the server sees it: its commands, what it is owed, and how it ends."""

from collections import deque
from typing import TYPE_CHECKING

from udpgame.games.actions import Action, ActionSet
from udpgame.protocol.channel import Channel
from udpgame.protocol.messages import NUMBER, Goodbye
from udpgame.protocol.redundancy import COPY_SECONDS, Redundancy
from udpgame.protocol.serial import MASK, ahead_by
from udpgame.protocol.snapshots import MAX_TELL_SIZE, NumberedTell, tick_of
from udpgame.protocol.wire import Kind
from udpgame.server.hosts import Address

if TYPE_CHECKING:
    from udpgame.server.room import Room

UNCHANGED_SECONDS = 0.1
"""A lockstep game ticks fast only to answer moves promptly. While nothing changes, this often is enough."""
REPLIES_PER_SECOND = 40
REPLY_BURST = 120
"""Enough to fetch a full room's names or the whole room list at once."""
_SNAPSHOT = int(Kind.SNAPSHOT)  # Looking up an enum's member is slow, and this is needed for every one sent.


class Outbox:
    """Everything that the server has yet to send."""

    def __init__(self) -> None:
        self.datagrams: list[tuple[bytes, Address]] = []
        self._copies: deque[tuple[float, Connection, list[bytes], int]] = deque()

    def copy_later(self, connection: "Connection", count: int, now: float) -> None:
        # Every copy waits equally long, so appending keeps the queue in order of time.
        self._copies.append((now + COPY_SECONDS, connection, connection.snapshot, count))

    @property
    def next_copy(self) -> float:
        return self._copies[0][0] if self._copies else float("inf")

    def send_due_copies(self, now: float) -> None:
        while self._copies and self._copies[0][0] <= now:
            _, connection, snapshot, count = self._copies.popleft()
            if snapshot is connection.snapshot:  # Otherwise a newer tick has made the copy useless.
                connection.send_snapshot(snapshot, now, count - 1)


class Connection:
    """It outlives its player: from `end` on, it only repeats the goodbye."""

    def __init__(
        self,
        channel: Channel,
        redundancy: Redundancy | None,
        name: str,
        address: Address,
        host: str | None,
        outbox: Outbox,
        now: float,
    ) -> None:
        self.channel = channel
        self.redundancy = redundancy
        """None if snapshots are never to be copied."""
        self.name = name
        self.address = address
        self.host = host
        self.ip = ""
        self.moves = 0
        """How often the address has changed."""
        self._outbox = outbox
        self.heard_at = self.sent_at = now
        self.receipt_at = self._replies_spent_until = float("-inf")

        self.room: Room | None = None
        self.player = 0
        self.welcome = b""
        self.received = 0
        """The highest command that has come."""
        self.ran = 0
        """The last command that has run, which each snapshot acknowledges."""
        self._actions = b""
        self.snapshot: list[bytes] = []
        """The parts of the last one sent, kept for copies."""
        self.tells: list[NumberedTell] = []
        self._tells_made = 0
        self._last_state: object = None
        self._unchanged_until = 0.0
        self.goodbye = b""
        """Empty until the connection has been ended."""
        self.ended_at = 0.0

    def accept_command(self, number: int, actions: bytes) -> bool:
        """Keep it for the next tick if it is the highest yet, whatever the order of arrival."""
        if ahead_by(number, self.received) <= 0:
            return False
        self.received, self._actions = number, actions
        return True

    def run_command(self, action_set: ActionSet, restated: bool) -> tuple[Action, ...]:
        """The actions to run now. A restated one that has already run is left out."""
        new = (self.received - self.ran) & MASK if restated else 1
        self.ran = self.received
        return action_set.decode_untrusted(self._actions)[-new:] if new else ()

    def tell(self, text: str) -> None:
        self._tells_made += 1
        whole_characters = text.encode(errors="replace")[:MAX_TELL_SIZE].decode(errors="ignore")
        self.tells.append((self._tells_made, whole_characters.encode()))

    def acknowledge_tells(self, seen: int) -> None:
        self.tells = [tell for tell in self.tells if ahead_by(tell[0], seen) > 0]

    def may_reply(self, now: float) -> bool:
        """A token bucket, kept as the time at which it will be full again."""
        spent_until = max(self._replies_spent_until, now) + 1 / REPLIES_PER_SECOND
        if spent_until - now > REPLY_BURST / REPLIES_PER_SECOND:
            return False
        self._replies_spent_until = spent_until
        return True

    def send(self, kind: Kind, body: bytes, now: float, to: Address | None = None) -> None:
        self._outbox.datagrams.append((self.channel.seal(kind, body, now), to or self.address))
        if to is None:
            self.sent_at = now

    def send_received(self, kind: Kind, now: float) -> None:
        self.send(kind, NUMBER.pack(self.received), now)

    def send_heartbeat(self, now: float) -> None:
        """Ticks are far apart. If the last snapshot may have been lost, it makes the better sign of life."""
        if self.snapshot and self.channel.loss_out and self.redundancy and not self.redundancy.congested:
            self.send_snapshot(self.snapshot, now, 0)
        else:
            self.send_received(Kind.HEARTBEAT, now)

    def has_just_had(self, state: object, now: float) -> bool:
        """Whether a snapshot would only repeat a recent one, on a link that loses nothing."""
        state = self.ran, state
        if state == self._last_state and now < self._unchanged_until:
            return not (self.tells or self.channel.loss_out)
        self._last_state, self._unchanged_until = state, now + UNCHANGED_SECONDS
        return False

    def send_snapshot(self, parts: list[bytes], now: float, copies: int) -> None:
        self.snapshot, self.sent_at = parts, now
        ack = self.ran.to_bytes(4)
        for part in parts:
            self._outbox.datagrams.append((self.channel.seal(_SNAPSHOT, ack + part, now), self.address))
        if copies:
            self._outbox.copy_later(self, copies, now)

    def end(self, goodbye: Goodbye, now: float, *, with_snapshot: bool = False) -> None:
        """Start saying goodbye. If `with_snapshot`, the client must also get the last one sent."""
        if not with_snapshot:
            self.snapshot = []
        self.goodbye = goodbye.encode(tick_of(self.snapshot[0]) if self.snapshot else 0)
        self.ended_at = now
        self.send(Kind.GOODBYE, self.goodbye, now)

    def repeat_goodbye(self, now: float) -> None:
        self.send_snapshot(self.snapshot, now, 0)
        self.send(Kind.GOODBYE, self.goodbye, now)
