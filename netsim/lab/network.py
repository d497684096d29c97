"""The real server and client cores, joined by simulated links, on a clock that jumps from event to event."""

import heapq
import math
from collections.abc import Callable
from functools import partial
from ipaddress import IPv4Address
from itertools import count
from random import Random
from typing import Any

from netsim.link.model import Counters, Fate, Link
from netsim.link.spec import TwoWaySpec
from udpgame.client.core import Client
from udpgame.client.events import Event
from udpgame.client.reconnector import Reconnector
from udpgame.games.game import AnyGame
from udpgame.games.registry import find_game
from udpgame.protocol.handshake import Request
from udpgame.protocol.policy import MakePolicy
from udpgame.protocol.trace import Direction
from udpgame.server.addresses import Address
from udpgame.server.core import Server
from udpgame.server.events import Event as ServerEvent
from udpgame.server.events import RoomForgotten, RoomRecord, RoomStored
from udpgame.server.settings import Settings

SERVER_CLOCK = 7_654.321
CLIENT_CLOCK = 91_234.567
"""Each machine's clock starts at a different reading, which exposes any code that mixes clocks."""
SOCKET_DATAGRAMS = 256
"""About as many small datagrams as Linux's default receive buffer holds."""
FIRST_ADDRESS = IPv4Address("10.0.0.0")

Tap = Callable[["ClientNode", Direction, bytes, list[Fate]], None]
"""Sees each datagram as it enters a link. It may change the list of fates."""


class Network:
    """`now` counts seconds from 0."""

    def __init__(
        self,
        settings: Settings,
        link: TwoWaySpec,
        seed: int = 1,
        *,
        find_game: Callable[[str], AnyGame] = find_game,
    ) -> None:
        self.link = link
        self.seed = seed
        self.find_game = find_game
        self.now = 0.0
        self.server = Server(settings, SERVER_CLOCK, find_game=find_game)
        self.server_events: list[ServerEvent] = []
        self.stored_rooms: dict[str, RoomRecord] = {}
        """The server's disk."""
        self.nodes: list[ClientNode] = []
        self.routes: dict[Address, ClientNode] = {}
        self.up, self.down = Counters(), Counters()
        self.taps: list[Tap] = []
        self.intercept_down: Callable[[ClientNode, bytes], None] | None = None
        """If set, it gets the server's datagrams, and decides when to `transmit` them."""
        self.after_advance: Callable[[], None] | None = None
        """Called when the server has run its ticks, before their snapshots enter the links."""
        self._scheduled: list[tuple[float, int, Callable[..., object], tuple[Any, ...]]] = []
        self._order = count()
        self._server_wakes_at = math.inf
        self._server_paused_until = self._server_paused_seconds = 0.0

    def join(
        self,
        request: Request,
        *,
        link: TwoWaySpec | None = None,
        ip: str = "",
        secret: bytes | None = None,
        lockstep: bool = False,
        sharing: "ClientNode | None" = None,
        reconnect: bool = False,
        pause_after: float = math.inf,
        make_policy: MakePolicy | None = None,
    ) -> "ClientNode":
        """Start a client. By default it has the network's link, the server's secret and its own address.

        With `sharing`, its datagrams pass through that node's links, and so wait in the same queues.
        """
        number, settings = len(self.nodes) + 1, self.server.settings
        make_client = partial(
            Client,
            secret=settings.secret if secret is None else secret,
            lockstep=lockstep,
            back_off=settings.back_off,
            make_policy=make_policy,
            find_game=self.find_game,
        )
        now, random = self.now + CLIENT_CLOCK * number, Random(f"{self.seed}/back-off {number}")
        core = (
            Reconnector(request, now, make_client, pause_after, random)
            if reconnect
            else make_client(request, now)
        )
        node = ClientNode(self, number, core, link or self.link, ip or str(FIRST_ADDRESS + number))
        if sharing:
            node.up, node.down = sharing.up, sharing.down
        self.nodes.append(node)
        node.flush()
        return node

    def at(self, time: float, action: Callable[..., object], *arguments: object) -> None:
        heapq.heappush(self._scheduled, (time, next(self._order), action, arguments))

    def run(self, seconds: float, until: Callable[[], object] | None = None) -> bool:
        """Let time pass. Returns whether `until` became true, which stops it early."""
        end, scheduled = self.now + seconds, self._scheduled
        while not (until and until()):
            if not scheduled or scheduled[0][0] > end:
                self.now = end
                return False
            time, _, action, arguments = heapq.heappop(scheduled)
            if time > self.now:
                self.now = time
            action(*arguments)
        return True

    def pause_server(self, seconds: float) -> None:
        """As SIGSTOP would. What arrives meanwhile is lost, as if the socket's buffer were full."""
        self._server_paused_seconds += self.now + seconds - max(self.now, self._server_paused_until)
        self._server_paused_until = self.now + seconds

    @property
    def server_paused(self) -> bool:
        return self.now < self._server_paused_until

    @property
    def server_uptime(self) -> float:
        """`now`, less the time that the server has spent paused."""
        return max(self.now, self._server_paused_until) - self._server_paused_seconds

    def shut_down(self) -> None:
        self.server.shut_down(self.now + SERVER_CLOCK)
        self._flush_server()

    def drain(self) -> None:
        self.server.drain(self.now + SERVER_CLOCK)
        self._flush_server()

    def kill_server(self) -> None:
        """As `kill -9` would. Nothing answers until `start_server`."""
        self._server_paused_until = self._server_wakes_at = math.inf

    def start_server(self) -> None:
        """A new process, which has only the stored rooms of the one before."""
        settings, rooms = self.server.settings, list(self.stored_rooms.values())
        self.server = Server(settings, self.now + SERVER_CLOCK, stored_rooms=rooms, find_game=self.find_game)
        self._server_paused_until, self._server_wakes_at = self.now, math.inf
        self._flush_server()

    def deliver(self, datagram: bytes, address: Address) -> list[tuple[bytes, Address]]:
        """Hand the server a datagram now, from anywhere. Returns what it sends in response."""
        if self.now < self._server_paused_until:
            return []
        self.server.receive(datagram, address, self.now + SERVER_CLOCK)
        return self._flush_server()

    def transmit(self, node: "ClientNode", direction: Direction, datagram: bytes, address: Address) -> None:
        up = direction == "up"
        fates = (node.up if up else node.down).send(datagram, self.now)
        for tap in self.taps:
            tap(node, direction, datagram, fates)
        for time, data, drop in fates:
            if not drop:
                arrive = self.deliver if up else node.deliver
                heapq.heappush(self._scheduled, (time, next(self._order), arrive, (data, address)))

    def _wake_server(self, deadline: float) -> None:
        if deadline != self._server_wakes_at:
            return
        if self.now < self._server_paused_until:
            self.at(self._server_paused_until, self._wake_server, deadline)
            return
        self._server_wakes_at = math.inf
        # Rounding between the two clocks must not leave the deadline slightly in the future.
        self.server.advance(max(self.now + SERVER_CLOCK, deadline))
        if self.after_advance:
            self.after_advance()
        self._flush_server()

    def _flush_server(self) -> list[tuple[bytes, Address]]:
        server = self.server
        sent = server.outbox[:]
        server.outbox.clear()
        for datagram, address in sent:
            node = self.routes.get(address)
            if node and self.intercept_down:
                self.intercept_down(node, datagram)
            elif node:
                self.transmit(node, "down", datagram, address)
        if server.events:
            for event in server.events:
                if isinstance(event, RoomStored):
                    self.stored_rooms[event.record.name.casefold()] = event.record
                elif isinstance(event, RoomForgotten):
                    del self.stored_rooms[event.room.casefold()]
            self.server_events += server.events
            server.events.clear()
        if (deadline := server.deadline) < self._server_wakes_at:
            self._server_wakes_at = deadline
            self.at(deadline - SERVER_CLOCK, self._wake_server, deadline)
        return sent


class ClientNode:
    """One client's machine: its client core, its clock, its address and its two links."""

    def __init__(
        self, network: Network, number: int, core: Client | Reconnector, link: TwoWaySpec, ip: str
    ) -> None:
        self.number = number
        self.core = core
        self.events: list[Event] = []
        self.on_event: Callable[[Event], object] = self.events.append
        self.on_arrival: Callable[[bytes], object] | None = None
        """Sees each datagram just before the client does."""
        self.running = True
        """Set it to False to crash the client: it sends and receives nothing until this is True again."""
        self._waiting: list[bytes] | None = None
        self._network = network
        self._clock = CLIENT_CLOCK * number
        self._wakes_at = math.inf
        self.address = Address((ip, 40_000))
        network.routes[self.address] = self
        self.relink(link)

    @property
    def client(self) -> Client:
        return self.core.client if isinstance(self.core, Reconnector) else self.core

    @property
    def now(self) -> float:
        return self._network.now + self._clock

    def relink(self, link: TwoWaySpec) -> None:
        network = self._network
        self.up = Link(link.up, network.seed, f"player {self.number} up", counters=network.up)
        self.down = Link(link.down, network.seed, f"player {self.number} down", counters=network.down)

    def roam(self, ip: str, port: int) -> None:
        """Take a new address. Whatever is sent to the old one is lost."""
        del self._network.routes[self.address]
        self.address = Address((ip, port))
        self._network.routes[self.address] = self

    def act(self, words: str) -> int:
        assert self.client.game
        number = self.core.act(self.client.game.action_set.parse(words), self.now)
        self.flush()
        return number

    def leave(self) -> None:
        self.core.leave(self.now)
        self.flush()

    def suspend(self, seconds: float) -> None:
        """As Ctrl-Z would. The first datagrams that come meanwhile wait in the socket."""
        if self.running:
            self.running, self._waiting = False, []
            self._network.at(self._network.now + seconds, self._end_suspension, seconds)

    def _end_suspension(self, seconds: float) -> None:
        waiting, self._waiting, self.running = self._waiting or [], None, True
        for datagram in waiting:
            self.core.receive(datagram, self.now, seconds)
        self.flush()

    def deliver(self, datagram: bytes, address: Address) -> None:
        if self._waiting is not None and len(self._waiting) < SOCKET_DATAGRAMS and address == self.address:
            self._waiting.append(datagram)
        if self.running and address == self.address:
            if self.on_arrival:
                self.on_arrival(datagram)
            self.core.receive(datagram, self.now)
            self.flush()

    def flush(self) -> None:
        """Call this after calling the client directly."""
        client = self.core
        if client.outbox:
            for datagram in client.outbox:
                self._network.transmit(self, "up", datagram, self.address)
            client.outbox.clear()
        if (deadline := client.deadline) < self._wakes_at:
            self._wakes_at = deadline
            self._network.at(deadline - self._clock, self._wake, deadline)
        while client.events:
            self.on_event(client.events.pop(0))

    def _wake(self, deadline: float) -> None:
        if deadline == self._wakes_at:
            self._wakes_at = math.inf
            if self.running:
                self.core.advance(max(self.now, deadline))
                self.flush()
