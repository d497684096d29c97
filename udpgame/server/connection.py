"""One client as the server sees it: the messages that it sends, what it is owed, and how it ends."""

import secrets
from collections import deque
from enum import Enum, auto
from hashlib import blake2s
from itertools import islice

from udpgame.games import Action, Input
from udpgame.games.game import AnyGame
from udpgame.protocol import messages
from udpgame.protocol.channel import Channel
from udpgame.protocol.delivery import COPY_SECONDS, Delivery, ServerDelivery, heartbeat_seconds
from udpgame.protocol.handshake import Request
from udpgame.protocol.messages import PATH_TOKEN_SIZE, Goodbye, GoodbyeMessage
from udpgame.protocol.serial import MASK, ahead_by
from udpgame.protocol.snapshots import Fragmented, encode_tells
from udpgame.protocol.token_bucket import TokenBucket
from udpgame.protocol.wire import Kind, Rejected
from udpgame.server.addresses import Address, Host, Outbox
from udpgame.server.schedule import Ticker
from udpgame.server.settings import Settings
from udpgame.server.tells import MAX_UNACKNOWLEDGED, TellQueue

REPLIES_PER_SECOND = 40
REPLY_BURST = 120
"""Enough to fetch a full room's names or the whole room list at once."""
TELL_DATAGRAMS = 8
"""The most that go with each goodbye."""
# Looking up an enum's member is slow, and these are needed for nearly every datagram.
_COMMAND, _HEARTBEAT, _SNAPSHOT = int(Kind.COMMAND), int(Kind.HEARTBEAT), int(Kind.SNAPSHOT)


class State(Enum):
    OPEN = auto()
    CLOSING = auto()
    """Its player has gone, and the goodbye is repeated until the client acknowledges it."""
    CLOSED = auto()


_OPEN = State.OPEN


class Transmitter:
    """Everything that the server has yet to send: datagrams for now, and copies of snapshots for later."""

    def __init__(self) -> None:
        self.outbox: Outbox = []
        self._copies: deque[tuple[float, Connection, Fragmented, int]] = deque()

    def copy_later(self, connection: "Connection", snapshot: Fragmented, count: int, now: float) -> None:
        # Every copy waits equally long, so appending keeps the queue in order of time.
        self._copies.append((now + COPY_SECONDS, connection, snapshot, count))

    @property
    def deadline(self) -> float:
        return self._copies[0][0] if self._copies else float("inf")

    def send_due(self, now: float) -> None:
        while self._copies and self._copies[0][0] <= now:
            _, connection, snapshot, count = self._copies.popleft()
            if snapshot is connection.snapshot:  # Otherwise a newer tick has made the copy useless.
                connection.send_snapshot(snapshot, now, count - 1)


class Connection:
    def __init__(
        self,
        channel: Channel,
        request: Request,
        ip: str,
        host: Host,
        address: Address,
        settings: Settings,
        transmitter: Transmitter,
        now: float,
    ) -> None:
        self.id = channel.connection
        self.name = request.name
        self.ip, self.host = ip, host
        """Of the person who joined, who may be the peer of a telnet server or a gateway."""
        self.address = address
        self.state = State.OPEN
        self.channel = channel
        adaptive = settings.delivery == request.delivery == Delivery.ADAPTIVE
        mode = Delivery.ADAPTIVE if adaptive else Delivery.ONCE
        self.delivery = ServerDelivery(channel, mode, now, back_off=settings.back_off)
        self.replies = TokenBucket(REPLIES_PER_SECOND, REPLY_BURST)
        self._revision = request.revision
        self._timeout = settings.timeout
        self._transmitter = transmitter
        self._path_key = secrets.token_bytes(16)
        self._heard_at = self._sent_at = self._closing_since = now
        self._welcome = self._goodbye = b""

        self.player = 0
        """Its player's id, if it has one."""
        self._playing: tuple[AnyGame, Ticker] | None = None
        self.received = 0
        """The highest command that has come."""
        self.ran = 0
        """The last command that has run, which each snapshot acknowledges."""
        self._actions = b""
        self.tells = TellQueue()
        self.snapshot: Fragmented | None = None
        """The last one sent, kept for copies."""

    def accept(self, welcome: bytes, player: int = 0, playing: tuple[AnyGame, Ticker] | None = None) -> None:
        self._welcome, self.player, self._playing = welcome, player, playing

    def send_welcome(self, address: Address, now: float) -> None:
        if self.replies.take(now):
            self._transmitter.outbox.append((self.channel.sign(Kind.WELCOME, self._welcome, now), address))

    def receive_untrusted(self, datagram: bytes, address: Address, now: float) -> tuple[int, bytes] | None:
        """Handle a datagram. If it concerns more than this connection, return its kind and body."""
        kind, body = self.channel.verify_untrusted(datagram, now)
        self._heard_at = now
        self.delivery.on_receive(now)
        if address != self.address and self.channel.in_order:
            self._migrate(kind, body, address, now)

        if kind == _COMMAND:
            self._receive_command(body, now)
        elif kind == _HEARTBEAT:
            if self.tells:
                self.tells.acknowledge(messages.decode_untrusted_number(body))
        elif kind == Kind.GOODBYE_ACK and self.state is State.CLOSING:
            self.state = State.CLOSED
            return kind, body
        elif kind != Kind.PATH_RESPONSE:
            return kind, body
        return None

    def _receive_command(self, body: bytes, now: float) -> None:
        if self.state is not _OPEN:
            return
        number, actions = messages.decode_untrusted_command(body)
        if not (self._playing and self._playing[0].action_set.is_command(actions)):
            raise Rejected("malformed")
        new = self.keep_command(number, actions)
        if self.delivery.take_receipt(new, self._playing[1].deadline - now, now):
            self.send(Kind.RECEIPT, messages.encode_number(self.received), now)

    def keep_command(self, number: int, actions: bytes) -> bool:
        """Keep it for the next tick if it is the highest yet, whatever the order of arrival."""
        if ahead_by(number, self.received) <= 0:
            return False
        self.received, self._actions = number, actions
        return True

    def take_command(self, game: AnyGame) -> tuple[Action, ...]:
        """The actions to run now. A restated one that has already run is left out."""
        new = (self.received - self.ran) & MASK if game.input is Input.EVERY else 1
        self.ran = self.received
        return game.action_set.decode_untrusted(self._actions)[-new:]

    def _migrate(self, kind: int, body: bytes, address: Address, now: float) -> None:
        """Move to a new address only once it has echoed a token that was sent there and nowhere else."""
        token = blake2s(address.encode(), key=self._path_key, digest_size=PATH_TOKEN_SIZE).digest()
        if kind == Kind.PATH_RESPONSE and secrets.compare_digest(body, token):
            self.address = address
            self._path_key = secrets.token_bytes(16)  # So that a token is good for one migration.
        elif self.replies.take(now):
            self._transmitter.outbox.append((self.channel.sign(Kind.PATH_CHALLENGE, token, now), address))

    def send(self, kind: int, body: bytes, now: float) -> None:
        self._transmitter.outbox.append((self.channel.sign(kind, body, now), self.address))
        self._sent_at = now

    def send_snapshot(self, snapshot: Fragmented, now: float, copies: int) -> None:
        self.snapshot = snapshot
        for body in snapshot.bodies(self.ran):
            self.send(_SNAPSHOT, body, now)
        if copies:
            self._transmitter.copy_later(self, snapshot, copies, now)

    def close(self, goodbye: Goodbye, now: float) -> None:
        """Start saying goodbye. The last snapshot is owed too if it shows the ending or holds tells."""
        if len(self.tells) > MAX_UNACKNOWLEDGED and goodbye.reason == "timeout":
            self.tells = TellQueue()  # It is being evicted for not acknowledging them.
        if not (goodbye.reason in ("killed", "finished") or self.tells):
            self.snapshot = None
        final_tell = self.tells.made if self.tells and self._revision else 0
        self._goodbye = GoodbyeMessage(
            goodbye, self.snapshot.tick if self.snapshot else 0, final_tell
        ).encode()
        self.state, self._closing_since = State.CLOSING, now
        self._send_goodbye(now)

    def repeat_goodbye(self, now: float) -> None:
        if self.snapshot:
            self.send_snapshot(self.snapshot, now, 0)
        self._send_goodbye(now)

    def _send_goodbye(self, now: float) -> None:
        if self._revision:
            for tells in islice(self.tells.for_datagrams(), TELL_DATAGRAMS):
                self.send(Kind.TELLS, encode_tells(tells), now)
        self.send(Kind.GOODBYE, self._goodbye, now)

    def discount_pause(self, seconds: float, now: float) -> None:
        """Time during which the server was paused does not count toward a timeout."""
        self._heard_at = min(now, self._heard_at + seconds)
        self._closing_since = min(now, self._closing_since + seconds)

    def reason_to_evict(self, now: float) -> str:
        if now - self._heard_at > self._timeout:
            return f"nothing came from the client for {self._timeout:g} s"
        return "the client acknowledges no tells" if len(self.tells) > MAX_UNACKNOWLEDGED else ""

    def send_due_heartbeat(self, interval: float, now: float) -> None:
        if self._sent_at > now - interval:
            return
        if self.snapshot and self.delivery.snapshot_as_heartbeat:
            self.send_snapshot(self.snapshot, now, 0)
        else:
            self.send(Kind.HEARTBEAT, messages.encode_number(self.received), now)

    def continue_closing(self, now: float, *, hurry: bool) -> bool:
        """Repeat the goodbye: often while the client is heard, and then as a heartbeat until the timeout.

        Returns False when it is time to give up: after three timeouts, even if the client is still heard.
        """
        heartbeat, waited = heartbeat_seconds(self._timeout), now - self._closing_since
        silence = min(waited, now - self._heard_at)
        if silence > self._timeout or waited > 3 * self._timeout:
            return False
        if waited >= min(self.delivery.goodbye_wait, heartbeat) and (
            silence < 1 or hurry or now - self._sent_at >= heartbeat
        ):
            self.repeat_goodbye(now)
        return True
