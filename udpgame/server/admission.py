"""From a proven JOIN to a connection in a room, or to a refusal. The limits on joining are enforced here."""

import secrets
from collections import deque
from dataclasses import replace
from typing import NamedTuple

from udpgame.games import Refusal
from udpgame.protocol.channel import Channel
from udpgame.protocol.handshake import COOKIE_SECONDS, MAX_BOTS, REVISION, Refused, Request, Role
from udpgame.protocol.hosts import host_of
from udpgame.protocol.messages import SHUTTING_DOWN_TEXT
from udpgame.protocol.reliable import MESSAGES_REVISION, add_revision
from udpgame.protocol.resumption import BANNED, STILL_CONNECTED
from udpgame.protocol.room_state import WRONG_PASSWORD
from udpgame.protocol.text import clean_name
from udpgame.server.acceptor import JoinRequest
from udpgame.server.addresses import Host, HostBuckets, HostCounts
from udpgame.server.bans import BANNED_TEXT, Bans
from udpgame.server.connection import Connection, State, Transmitter
from udpgame.server.events import Counters, Event
from udpgame.server.forwarding import client_ip
from udpgame.server.hosting import WrongPassword
from udpgame.server.overload import Busy, OverloadControl
from udpgame.server.password_guesses import PasswordGuesses
from udpgame.server.placement import Placement
from udpgame.server.resumption import REPLACED, Resumptions, StillConnected
from udpgame.server.rooms import Rooms
from udpgame.server.settings import Settings

MEMORY_SECONDS = 2 * COOKIE_SECONDS
"""A join's result is kept this long, since its client may fetch a second cookie during the handshake."""
JOINS_PER_HOST = 1024
JOINS_IN_ALL = 250_000
"""Caps on the joins that are remembered at one time. The first is scaled by `Limits.address_scale`."""


class _Result(NamedTuple):
    """What a repeated JOIN gets: this refusal, or else the welcome of this connection, if it still exists."""

    refusal: bytes = b""
    connection: int = -1


class Admission:
    def __init__(
        self,
        settings: Settings,
        rooms: Rooms,
        transmitter: Transmitter,
        events: list[Event],
        counters: Counters,
    ) -> None:
        self.connections: dict[int, Connection] = {}
        self.accepting = True
        self.draining = False
        self.bans = Bans()
        self._settings = settings
        self._rooms = rooms
        self.overload = OverloadControl()
        self._placement = Placement(settings, rooms, self.overload)
        self._transmitter = transmitter
        self._counters = counters
        self._connections_by_host = HostCounts()
        self._results: dict[bytes, _Result] = {}
        self._expiries: deque[tuple[float, bytes, Host]] = deque()
        self._joins_by_host = HostCounts()
        self._resumptions = Resumptions()
        self._passwords = PasswordGuesses(settings.limits.address_scale, events, counters)
        self._most_joins = JOINS_PER_HOST * settings.limits.address_scale
        # A malformed request is not remembered, but is as expensive to parse. Good ones stay under this.
        self._parses = HostBuckets(self._most_joins / MEMORY_SECONDS, self._most_joins)

    def receive_untrusted(self, join: JoinRequest, now: float) -> None:
        """A repeated JOIN gets the same answer as the first, and creates no second player."""
        result = self._results.get(join.nonce) or self._decide(join, now)
        if result.refusal:
            self._transmitter.outbox.append((result.refusal, join.address))
        elif connection := self.connections.get(result.connection):
            connection.send_welcome(join.address, now)

    def release(self, connection: Connection, now: float) -> None:
        """Forget a connection that has closed."""
        del self.connections[connection.id]
        self._connections_by_host.remove(connection.host)
        self._rooms.release(connection)
        self._resumptions.release(connection)
        if connection.player:
            self.overload.on_player_departed(connection.ip, connection.name, now)

    def forget_expired(self, now: float) -> None:
        while self._expiries and self._expiries[0][0] <= now:
            _, nonce, host = self._expiries.popleft()
            del self._results[nonce]
            self._joins_by_host.remove(host)

    @property
    def remembers_any(self) -> bool:
        return bool(self._expiries)

    def _decide(self, join: JoinRequest, now: float) -> _Result:
        if len(self._results) >= JOINS_IN_ALL or not self._parses.take(host_of(join.address.ip), now):
            return _too_many_joins(join)
        request = Request.decode_untrusted(join.request)
        ip = client_ip(request, join.address.ip, self._settings.forwarding_key)
        if ip in self.bans:
            self._counters.rejections["refused"] += 1
            return _Result(Refused(join.nonce, BANNED, BANNED_TEXT).encode())
        if self._joins_by_host[host := host_of(ip)] >= self._most_joins:
            return _too_many_joins(join)
        try:
            checked = self._passwords.limit(_checked(request), ip, now)
            result = _Result(connection=self._connect(join, checked, ip, now).id)
        except WrongPassword as refusal:
            message = self._passwords.on_refusal(request, refusal, ip, now)
            result = _Result(refusal=Refused(join.nonce, WRONG_PASSWORD, message).encode())
        except StillConnected as refusal:
            result = _Result(refusal=Refused(join.nonce, STILL_CONNECTED, str(refusal)).encode())
        except (Refusal, ValueError) as refusal:
            self._counters.rejections["busy" if isinstance(refusal, Busy) else "refused"] += 1
            result = _Result(refusal=Refused(join.nonce, "refused", str(refusal)).encode())
        self._remember(join.nonce, result, host, now)
        return result

    def _remember(self, nonce: bytes, result: _Result, host: Host, now: float) -> None:
        self._results[nonce] = result
        self._expiries.append((now + MEMORY_SECONDS, nonce, host))
        self._joins_by_host.add(host)

    def _connect(self, join: JoinRequest, request: Request, ip: str, now: float) -> Connection:
        limits, host = self._settings.limits, host_of(ip)
        if not self.accepting:
            raise Refusal(SHUTTING_DOWN_TEXT)
        # Before the limits are checked, so that a player's own old connection never keeps them out.
        if old := self._resumptions.replaced_by(request):
            if old.state is State.OPEN:
                self._rooms.remove(old, "timeout", now, REPLACED)
            self.release(old, now)
        elif self.draining and not self._resumptions.knows(request):
            raise Refusal("the server is closing, and admits nobody new; try again later, or another server")
        if self._resumptions.was_removed(request):  # It enters no room, and its welcome says why.
            request = replace(request, role=Role.BROWSE)
        if not old and request.role != Role.BROWSE:
            self.overload.check_newcomer(ip, request.name, now)
        if len(self.connections) >= limits.connections:
            raise Refusal(f"the server is at its limit of {limits.connections} connections; try again later")
        if self._connections_by_host[host] >= limits.connections_per_address:
            raise Refusal(
                f"your address has reached its limit of {limits.connections_per_address} connections"
            )

        while (id := secrets.randbits(32)) in self.connections:
            pass
        channel = Channel(id, join.keys.server, join.keys.client)
        connection = Connection(
            channel, request, ip, host, join.address, self._settings, self._transmitter, now
        )
        self._placement.place(connection, request, now)
        self._resumptions.add(connection, request)
        if connection.player:
            self.overload.on_player_joined(ip, request.name)
        if request.revision >= MESSAGES_REVISION:
            connection.welcome = add_revision(connection.welcome, REVISION)
        self.connections[id] = connection
        self._connections_by_host.add(host)
        self._counters.joins += 1
        return connection


def _too_many_joins(join: JoinRequest) -> _Result:
    return _Result(Refused(join.nonce, "limit", "too many joins in a short time; wait a minute").encode())


def _checked(request: Request) -> Request:
    if request.role not in tuple(Role):
        raise ValueError("the role must be play, watch or browse")
    if request.bots > MAX_BOTS:
        raise ValueError(f"a room can ask for at most {MAX_BOTS} bots")
    room = request.room and clean_name(request.room, "room's name")
    return replace(request, name=clean_name(request.name), room=room)
