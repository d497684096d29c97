"""One client as the server sees it: the messages that it sends, what it is owed, and how it ends."""

import math
import secrets
from collections.abc import Iterable
from enum import Enum, auto
from hashlib import blake2s
from heapq import heappop, heappush
from itertools import count, islice

from udpgame.games import Action, Input
from udpgame.games.game import AnyGame
from udpgame.protocol import messages
from udpgame.protocol.channel import Channel
from udpgame.protocol.delivery import Delivery, heartbeat_seconds
from udpgame.protocol.handshake import Request
from udpgame.protocol.messages import PATH_TOKEN_SIZE, Goodbye, GoodbyeMessage, Heartbeat
from udpgame.protocol.outage import PROBE_SECONDS
from udpgame.protocol.reliable import MESSAGES_REVISION, Message, ReliableChannel, holds_messages
from udpgame.protocol.serial import MASK, ahead_by
from udpgame.protocol.server_delivery import REPLY_BACKLOG_SECONDS, ServerDelivery
from udpgame.protocol.snapshots import Fragmented, encode_ack, encode_tells
from udpgame.protocol.token_bucket import TokenBucket
from udpgame.protocol.wire import Kind, Rejected
from udpgame.server.addresses import Address, Host, Outbox
from udpgame.server.schedule import Ticker
from udpgame.server.settings import Settings
from udpgame.server.tells import MAX_UNACKNOWLEDGED, TellQueue

REPLIES_PER_SECOND = 40
REPLY_BURST = 120
"""Enough to fetch a full room's names or the whole room list at once."""
MESSAGES_PER_DATAGRAM = 4
"""The most that are taken from one. Each datagram uses up a reply, which limits their rate."""
TELL_DATAGRAMS = 8
"""The most that go with each goodbye."""
LONGEST_TIMER_SECONDS = 1.0
"""So that a timer does not keep a closed connection in memory, whatever delays its client reported."""
# Looking up an enum's member is slow, and these are needed for nearly every datagram.
_COMMAND, _HEARTBEAT, _SNAPSHOT = int(Kind.COMMAND), int(Kind.HEARTBEAT), int(Kind.SNAPSHOT)


class State(Enum):
    OPEN = auto()
    CLOSING = auto()
    """Its player has gone, and the goodbye is repeated until the client acknowledges it."""
    CLOSED = auto()


_OPEN, _EVERY = State.OPEN, Input.EVERY


class Transmitter:
    """Everything that the server has yet to send: datagrams for now, and snapshots for later."""

    def __init__(self) -> None:
        self.outbox: Outbox = []
        self._timers: list[tuple[float, int, Connection]] = []
        self._order = count()

    def wake(self, connection: "Connection", at: float) -> None:
        heappush(self._timers, (at, next(self._order), connection))

    @property
    def deadline(self) -> float:
        return self._timers[0][0] if self._timers else math.inf

    def send_due(self, now: float) -> None:
        while self._timers and self._timers[0][0] <= now:
            at, _, connection = heappop(self._timers)
            if at == connection.wakes_at:
                connection.wakes_at = math.inf
                connection.send_due_snapshot(now)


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
        self.name = self.label = request.name
        """As given, and as its room shows it."""
        self.ip, self.host = ip, host
        """Of the person who joined, who may be the peer of a telnet server or a gateway."""
        self.address = address
        self.state = State.OPEN
        self.channel = channel
        adaptive = settings.delivery == request.delivery == Delivery.ADAPTIVE
        policy = settings.make_policy() if settings.make_policy else None
        self.delivery = ServerDelivery(channel, adaptive, adaptive and settings.back_off, now, policy)
        self.replies = TokenBucket(REPLIES_PER_SECOND, REPLY_BURST)
        self._revision = request.revision
        self._timeout = settings.timeout
        self._transmitter, self._outbox = transmitter, transmitter.outbox
        self._path_key = secrets.token_bytes(16)
        self._heard_at = self._sent_at = self._closing_since = now
        self.welcome = self._goodbye = b""
        self.goodbye: Goodbye | None = None

        self.player = 0
        """Its player's id, if it has one."""
        self._playing: tuple[AnyGame, Ticker] | None = None
        self.received = 0
        """The highest command that has come."""
        self.ran = 0
        """The last command that has run, which each snapshot acknowledges."""
        self._actions = b""
        self.tells = TellQueue()
        self._messages: ReliableChannel | None = None
        """Made when the first reliable message is sent or received."""
        self.snapshot: Fragmented | None = None
        """The newest, which may be waiting for room on the link."""
        self._snapshot_ack = 0
        self.wakes_at = math.inf

    def accept(self, welcome: bytes, player: int = 0, playing: tuple[AnyGame, Ticker] | None = None) -> None:
        self.welcome, self.player, self._playing = welcome, player, playing

    def send_welcome(self, address: Address, now: float) -> None:
        if self.replies.take(now):
            self.send(Kind.WELCOME, self.welcome, now, address)

    def receive_untrusted(self, datagram: bytes, address: Address, now: float) -> tuple[int, bytes] | None:
        """Handle a datagram. If it concerns more than this connection, return its kind and body."""
        kind, body = self.channel.verify_untrusted(datagram, now)
        self._heard_at = now
        heartbeat = Heartbeat.decode_untrusted(body) if kind == _HEARTBEAT else None
        self.delivery.on_receive(heartbeat, now)
        if self.delivery.unsent:
            self.send_due_snapshot(now)
        if address != self.address and self.channel.in_order:
            self._migrate(kind, body, address, now)

        if kind == _COMMAND:
            self._receive_command(body, now)
        elif heartbeat:
            if self.tells:
                self.tells.acknowledge(heartbeat.tells_seen)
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
        if not self._playing:
            raise Rejected("malformed", "only a player may send commands")
        if not (game := self._playing[0]).action_set.is_command(actions):
            raise Rejected(
                "malformed", f"its number must be followed by 1 to 64 whole actions of {game.name}"
            )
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
        new = (self.received - self.ran) & MASK if game.input is _EVERY else 1
        self.ran = self.received
        return game.action_set.decode_untrusted(self._actions)[-new:]

    def _migrate(self, kind: int, body: bytes, address: Address, now: float) -> None:
        """Move to a new address only once it has echoed a token that was sent there and nowhere else."""
        token = blake2s(address.encode(), key=self._path_key, digest_size=PATH_TOKEN_SIZE).digest()
        if kind == Kind.PATH_RESPONSE and secrets.compare_digest(body, token):
            self.address = address
            self._path_key = secrets.token_bytes(16)  # So that a token is good for one migration.
        elif self.replies.take(now):
            self.send(Kind.PATH_CHALLENGE, token, now, address)

    def send(self, kind: int, body: bytes, now: float, to: Address | None = None) -> None:
        self._outbox.append((self.channel.sign(kind, body, now), to or self.address))
        if to is None:
            self._sent_at = now

    def send_message(self, message: Message, now: float) -> None:
        """Send it once and in order, unless the client is too old for messages or is being closed."""
        self.send_messages((message,), now)

    def send_messages(self, messages: Iterable[Message], now: float) -> None:
        """As `send_message`, in as few datagrams as they fit."""
        if self._revision >= MESSAGES_REVISION and self.state is _OPEN:
            self._messages = self._messages or ReliableChannel()
            for message in messages:
                self._messages.add(message, now)  # If the queue overflows, the next sweep evicts the client.
            self.send_due_messages(now)

    @property
    def messages_acknowledged(self) -> bool:
        return not self._messages or self._messages.idle

    def receive_untrusted_messages(self, body: bytes, now: float) -> list[Message]:
        """The new ones in a MESSAGES datagram. Over the rate they are not acknowledged, and come again."""
        self._messages = self._messages or ReliableChannel()
        answer = holds_messages(body) and self.state is _OPEN and self.replies.take(now)
        new = self._messages.receive_untrusted(body, now, MESSAGES_PER_DATAGRAM if answer else 0)
        if answer:
            self.send(Kind.MESSAGES, self._messages.acknowledgement(), now)
        self.send_due_messages(now)
        return new

    def send_due_messages(self, now: float) -> None:
        """Snapshots are skipped to make room for them, so they wait only behind a long queue."""
        if (
            self._messages
            and self._messages.due_at <= now
            and self.delivery.has_room(now, REPLY_BACKLOG_SECONDS)
            and self.delivery.outage.may_send(now)
        ):
            self.send(Kind.MESSAGES, self._messages.next_body(self.channel.round_trip or 0, now), now)

    @property
    def is_waiting(self) -> bool:
        """Whether the next snapshot is its first, or will confirm a command or carry a tell."""
        return self.ran != self._snapshot_ack or bool(self.tells) or not self.snapshot

    def offer_snapshot(self, snapshot: Fragmented, interval: float, now: float, changed: bool = True) -> None:
        """It is sent as soon as the link has room, unless a newer one has replaced it by then."""
        self.snapshot, self._snapshot_ack = snapshot, self.ran
        delivery, channel = self.delivery, self.channel
        if now < delivery.clear_until and len(channel.log or ()) * snapshot.size < delivery.clear_bytes:
            self._sent_at = now
            for part in snapshot.parts:  # Written out, since the server spends most of its time here.
                self._outbox.append((channel.sign(_SNAPSHOT, encode_ack(self.ran) + part, now), self.address))
        else:
            delivery.on_snapshot(snapshot.size, self.ran, interval, changed, now)
            self.send_due_snapshot(now)

    def send_due_snapshot(self, now: float) -> None:
        delivery = self.delivery
        if delivery.due_at <= now:
            if delivery.take_probe():
                self._send_heartbeat(now)
            self._send_snapshot(now)
            delivery.on_snapshot_sent(now)
        if (
            delivery.due_at < math.inf
            and (at := min(delivery.due_at, now + LONGEST_TIMER_SECONDS)) < self.wakes_at
        ):
            self.wakes_at = at
            self._transmitter.wake(self, at)

    def _send_snapshot(self, now: float) -> None:
        for body in self.snapshot.bodies(self._snapshot_ack) if self.snapshot else ():
            self.send(_SNAPSHOT, body, now)

    def _send_heartbeat(self, now: float) -> None:
        skipping = bool(self._revision) and self.delivery.is_skipping(now)
        self.send(Kind.HEARTBEAT, messages.encode_server_heartbeat(self.received, skipping), now)

    def close(self, goodbye: Goodbye, now: float) -> None:
        """Start saying goodbye. The last snapshot is owed too if it shows the ending or holds tells."""
        if len(self.tells) > MAX_UNACKNOWLEDGED and goodbye.reason == "timeout":
            self.tells = TellQueue()  # It is being evicted for not acknowledging them.
        if not (goodbye.reason in ("killed", "finished") or self.tells):
            self.snapshot = None
        elif self.delivery.unsent:
            self._send_snapshot(now)
        self.delivery.cancel()
        final_tell = self.tells.made if self.tells and self._revision else 0
        final_message = (
            self._messages.last_unacknowledged if self._messages and not self._messages.overflowed else 0
        )
        final_tick = self.snapshot.tick if self.snapshot else 0
        self._goodbye = GoodbyeMessage(goodbye, final_tick, final_tell, final_message).encode()
        self.state, self.goodbye, self._closing_since = State.CLOSING, goodbye, now
        self._send_goodbye(now)

    def repeat_goodbye(self, now: float) -> None:
        if self.delivery.has_room(now) and self.delivery.outage.may_send(now):
            self._send_snapshot(now)
            self._send_goodbye(now)
        else:
            self.send(Kind.GOODBYE, self._goodbye, now)

    def _send_goodbye(self, now: float) -> None:
        if self._revision:
            for tells in islice(self.tells.for_datagrams(), TELL_DATAGRAMS):
                self.send(Kind.TELLS, encode_tells(tells), now)
        self.send_due_messages(now)
        self.send(Kind.GOODBYE, self._goodbye, now)

    def discount_pause(self, seconds: float, now: float) -> None:
        """Time during which the server was paused does not count toward a timeout."""
        self._heard_at = min(now, self._heard_at + seconds)
        self._closing_since = min(now, self._closing_since + seconds)

    def needs_timer_check(self, heard_since: float, sent_since: float) -> bool:
        return (
            self._heard_at < heard_since
            or self._sent_at <= sent_since
            or self.state is not _OPEN
            or bool(self.tells)
            or (self._messages is not None and not self._messages.idle)
        )

    def silence(self, now: float) -> float:
        return now - self._heard_at

    def reason_to_evict(self, now: float) -> str:
        if now - self._heard_at > self._timeout:
            return f"nothing came from the client for {self._timeout:g} s"
        if self._messages and self._messages.overflowed:
            return "the client acknowledges no messages"
        return "the client acknowledges no tells" if len(self.tells) > MAX_UNACKNOWLEDGED else ""

    def send_due_heartbeat(self, interval: float, now: float) -> None:
        quiet = now - self._sent_at
        if quiet < interval and (quiet < PROBE_SECONDS or self.delivery.outage.may_send(now)):
            return
        if self.snapshot and self.delivery.snapshot_as_heartbeat(now):
            self._send_snapshot(now)
        else:
            self._send_heartbeat(now)

    def continue_closing(self, now: float, *, stopping: bool) -> bool:
        """Repeat the goodbye: often while the client is heard, and then as a heartbeat until the timeout.

        Returns False when it is time to give up: after three timeouts, even if the client is still heard.
        """
        heartbeat, waited = heartbeat_seconds(self._timeout), now - self._closing_since
        silence = min(waited, now - self._heard_at)
        if silence > self._timeout or waited > 3 * self._timeout:
            return False
        often = (silence < 1 or stopping) and self.delivery.has_room(now)
        if waited >= min(self.delivery.goodbye_wait, heartbeat) and (
            often or now - self._sent_at >= heartbeat
        ):
            self.repeat_goodbye(now)
        return True
