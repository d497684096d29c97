"""The second part of a scenario: clients that reconnect, through long outages and restarts of the server.

It checks one promise: everyone who keeps trying gets back, once, with their standing. The expected
standings are added up here from the server's `Scored` events, which a restart does not erase.
"""

from collections import Counter
from collections.abc import Callable
from random import Random

from netsim.lab.network import ClientNode, Network
from netsim.lab.swarm.scenario import GOOD_LINK, Interruption, Scenario
from netsim.link.model import Fate
from udpgame.client.events import ConnectError, Event, Paused, Reconnected
from udpgame.client.reconnector import SILENCE_SECONDS, Reconnector, State
from udpgame.protocol.handshake import Request
from udpgame.protocol.messages import Goodbye, Welcome
from udpgame.protocol.trace import Direction
from udpgame.protocol.wire import is_signed
from udpgame.server.connection import State as ConnectionState
from udpgame.server.core import SHUTDOWN_SECONDS
from udpgame.server.events import Departed, Scored
from udpgame.server.resumption import REPLACED

PROMISE = "everyone gets back"
ROOM = "den"
ROLES = ("play", "play", "watch", "browse")
RECONNECT_SECONDS = 20.0
"""On a good link. A client that the server has been refusing waits up to 8 s before it asks again."""
PAUSE_AFTER_SECONDS = 20.0
REPLAY_CHANCE = 0.2


class ReconnectionPhase:
    def __init__(self, network: Network, scenario: Scenario, fail: Callable[[str, str], None]) -> None:
        self._network = network
        self._scenario = scenario
        self._fail = fail
        self._random = Random(f"replays {scenario.seed}")
        self._requests: dict[ClientNode, Request] = {}
        self._cut_off: dict[ClientNode, tuple[float, tuple[Direction, ...]]] = {}
        self._handshakes: list[tuple[ClientNode, bytes]] = []
        self.reconnections = 0
        network.taps.append(self._tap)

    def run(self) -> None:
        network = self._network
        for number, role in enumerate(ROLES, 1):
            name = f"returner-{number}"
            self._join(Request(name, room="" if role == "browse" else ROOM, role=role, identity=name * 2))
            network.run(0.2)
        for node in self._requests:
            node.relink(self._scenario.link)
        for each in self._scenario.interruptions:
            network.at(network.now + each.time, self._inject, each)
        network.run(
            max(each.time + each.seconds for each in self._scenario.interruptions) + SHUTDOWN_SECONDS + 0.5
        )

        for node in self._requests:
            node.relink(GOOD_LINK)
        if not network.run(RECONNECT_SECONDS, until=lambda: not self._missing()):
            self._fail(PROMISE, f"{self._missing()} is still not back")
        self._check_once()
        self._check_standings()
        self._check_healthy_connections()

    def _join(self, request: Request) -> None:
        node = self._network.join(request, link=GOOD_LINK, reconnect=True, pause_after=PAUSE_AFTER_SECONDS)
        self._requests[node] = request
        node.on_event = lambda event: self._on_event(node, event)

    def _on_event(self, node: ClientNode, event: Event) -> None:
        request = self._requests[node]
        if isinstance(event, Paused):
            _reconnector(node).resume(node.now)
            node.flush()
        elif isinstance(event, Reconnected):
            self.reconnections += 1
            if _place(event.welcome) != (request.room, request.role == "play"):
                self._fail(PROMISE, f"{request.name} came back to another room or role: {event.welcome}")
        elif isinstance(event, ConnectError):
            del self._requests[node]  # The game allows no spectators.
        elif isinstance(event, Goodbye):
            del self._requests[node]
            if event.reason not in ("killed", "finished"):
                self._fail(PROMISE, f"{request.name} gave up: {event}")

    def _inject(self, each: Interruption) -> None:
        network = self._network
        node = next((node for node, sent in self._requests.items() if sent.name == each.client), None)
        if each.kind == "is killed":
            network.kill_server()
            network.at(network.now + each.seconds, network.start_server)
        elif each.kind == "is stopped":
            network.shut_down()
            network.at(network.now + SHUTDOWN_SECONDS + 0.1, network.kill_server)
            network.at(network.now + SHUTDOWN_SECONDS + 0.2 + each.seconds, network.start_server)
        elif node and each.kind == "is suspended":
            node.suspend(each.seconds)
        elif node:
            both: tuple[Direction, ...] = ("up", "down")
            self._cut_off[node] = network.now + each.seconds, both if each.kind == "is cut off" else ("down",)

    def _tap(self, node: ClientNode, direction: Direction, datagram: bytes, fates: list[Fate]) -> None:
        until, directions = self._cut_off.get(node, (0, ()))
        if self._network.now < until and direction in directions:
            fates[:] = [Fate(self._network.now, datagram, "outage")]
        if direction == "up" and not is_signed(datagram):
            self._handshakes.append((node, datagram))
            if self._random.random() < REPLAY_CHANCE:
                late = self._network.now + self._random.uniform(0, 5)
                self._network.at(late, self._replay, node, datagram)

    def _replay(self, node: ClientNode, datagram: bytes) -> None:
        if node in self._requests:
            self._network.deliver(datagram, node.address)

    def _missing(self) -> str:
        """The name of a client that has no connection which both ends are using."""
        for node, request in self._requests.items():
            connection = self._network.server.connections.get(node.client.transport.channel.connection)
            is_open = connection and connection.state is ConnectionState.OPEN
            if not (is_open and _reconnector(node).state is State.CONNECTED):
                return request.name
        return ""

    def _check_once(self) -> None:
        connections = self._network.server.connections.values()
        names = Counter(each.name for each in connections if each.state is ConnectionState.OPEN)
        for name, count in names.items():
            if count > 1:
                self._fail(PROMISE, f"{name} has {count} connections")

    def _check_standings(self) -> None:
        network = self._network
        earned: dict[str, list[float]] = {}
        for event in network.server_events:
            if isinstance(event, Scored) and not event.challenge:
                earned.setdefault(event.name, []).append(event.score)
        expected = sorted((name, round(sum(scores), 6), len(scores)) for name, scores in earned.items())
        if room := network.server.rooms.get(ROOM):
            found = sorted((row["name"], round(row["score"], 6), row["rounds"]) for row in room.tally.rows())
            if found != expected:
                self._fail(PROMISE, f"the standings are {found}, and should be {expected}")

    def _check_healthy_connections(self) -> None:
        """Every handshake datagram comes again. Then only new handshakes are answered, for a short time."""
        network = self._network
        seen = len(network.server_events)
        for node, datagram in self._handshakes[:]:
            self._replay(node, datagram)

        def lose_signed(node: ClientNode, direction: Direction, datagram: bytes, fates: list[Fate]) -> None:
            if direction == "down" and is_signed(datagram):
                fates[:] = [Fate(network.now, datagram, "outage")]

        network.taps.insert(0, lose_signed)
        network.run(2 * SILENCE_SECONDS)
        for event in network.server_events[seen:]:
            if isinstance(event, Departed) and event.goodbye.detail == REPLACED:
                self._fail(PROMISE, f"a handshake ended the healthy connection of {event.name}")


def _reconnector(node: ClientNode) -> Reconnector:
    assert isinstance(node.core, Reconnector)
    return node.core


def _place(welcome: Welcome) -> tuple[str, bool]:
    return welcome.room, bool(welcome.id)
