"""Runs a scenario in three phases: faults, recovery on a good link, and disconnection.

During recovery, everything that the server has produced must reach the clients. returns.py runs the
second part that some scenarios have.
"""

import math
import traceback
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, TextIO

from netsim.files import WriteError
from netsim.lab.datagram_log import DatagramLog
from netsim.lab.events import Datagram
from netsim.lab.network import ClientNode, Network
from netsim.lab.swarm.client import ScriptedClient
from netsim.lab.swarm.reconnection import ReconnectionPhase
from netsim.lab.swarm.recorder import Recorder, with_recorder
from netsim.lab.swarm.scenario import GOOD_LINK, ClientPlan, Scenario
from netsim.link.model import Fate
from udpgame.games.game import AnyGame
from udpgame.games.registry import find_game
from udpgame.protocol.channel import connection_of
from udpgame.protocol.delivery import Delivery
from udpgame.protocol.handshake import COOKIE_SECONDS
from udpgame.protocol.trace import Direction
from udpgame.protocol.wire import is_signed
from udpgame.server.events import Departed, Joined, RoomFailed

WAIT_SECONDS = 60.0
"""For anything that must happen sooner or later. Every timer in the protocol is shorter."""
MIGRATION_SECONDS = 2.0
"""On a good link, a change of address takes one heartbeat and a round trip."""
POLL_SECONDS = 0.1


class Violation(NamedTuple):
    time: float
    promise: str
    evidence: str

    def __str__(self) -> str:
        return f'at {self.time:.3f} s, "{self.promise}" was broken: {self.evidence}'


class Result(NamedTuple):
    violation: Violation | None
    """The first, since the rest may be its consequences."""
    seen: Counter[str]
    """How many datagrams, ticks, actions and goodbyes of each reason the scenario produced."""


def run_scenario(scenario: Scenario, trace: TextIO | None = None) -> Result:
    runner = _Runner(scenario, find_game(scenario.settings.game), DatagramLog(trace) if trace else None)
    try:
        runner.run()
        if scenario.interruptions:
            runner.run_reconnection_phase()
    except WriteError:  # A log that cannot be written is no fault of the protocol.
        raise
    except Exception as error:  # The server or a client may be at fault, and the other seeds must still run.
        runner.fail("no exceptions", _traceback(error))
    return Result(min(runner.violations, key=lambda violation: violation.time, default=None), runner.seen())


class _Runner:
    def __init__(self, scenario: Scenario, game: AnyGame, log: DatagramLog | None) -> None:
        self.violations: list[Violation] = []
        self._scenario = scenario
        self._game = game
        self._log = log
        self._connection_numbers: dict[int, int] = {}
        self._recorders: list[Recorder] = []
        self._clients: dict[ClientNode, ScriptedClient] = {}
        self._events_read = 0
        self._seen: Counter[str] = Counter()
        wrapped = with_recorder(game, scenario.padding, self._recorders)
        self._network = Network(
            scenario.settings, scenario.link, scenario.seed, find_game=lambda name: wrapped
        )
        self._network.taps.append(self._tap)

    def fail(self, promise: str, evidence: str) -> None:
        self._check_rooms()
        self.violations.append(Violation(self._network.now, promise, evidence))

    def run(self) -> None:
        scenario, network, clients = self._scenario, self._network, self._clients.values()
        for plan in scenario.clients:
            network.at(plan.time, self._add_client, plan)
        if scenario.pause:
            network.at(scenario.pause[0], network.pause_server, scenario.pause[1])
        network.run(scenario.seconds)
        for client in clients:
            client.stop_faults()

        shut_down_at = math.inf
        if scenario.shuts_down:
            shut_down_at = network.server_uptime
            network.shut_down()
        else:
            self._recover()
            for client in clients:
                client.leave()
        if not self._wait(lambda: all(client.ended or client.crashed for client in clients)):
            self.fail("the score arrives", "a client waits for ever")
        if not self._wait(lambda: not network.server.connections):
            self.fail("liveness", "the server keeps a connection for ever")

        for _ in range(3):
            for client in clients:
                client.replay_handshake()
            network.run(0.75 * COOKIE_SECONDS)
        self._wait(lambda: not network.server.connections)
        self._close(shut_down_at)

    def run_reconnection_phase(self) -> None:
        scenario = self._scenario
        self._seen = self.seen()
        self._clients, self._events_read, started = {}, 0, self._network.now
        self._network = Network(scenario.settings, scenario.link, scenario.seed)
        self._network.run(started)  # So that the times in the log and in a violation go on rising.
        phase = ReconnectionPhase(self._network, scenario, self.fail)
        self._network.taps.append(self._tap)
        phase.run()
        self._check_rooms()
        self._seen["reconnections"] = phase.reconnections

    def seen(self) -> Counter[str]:
        network = self._network
        seen = Counter(
            {"datagrams": network.up.sent + network.down.sent, "ticks": network.server.counters.ticks}
        )
        seen["actions"] = sum(
            len(client.checker.actions) for client in self._clients.values() if client.checker
        )
        seen.update(event.goodbye.reason for event in network.server_events if isinstance(event, Departed))
        return seen + self._seen

    def _add_client(self, plan: ClientPlan) -> None:
        client = ScriptedClient(self._network, plan, self._game, self._recorders, self.fail)
        self._clients[client.node] = client

    def _tap(self, node: ClientNode, direction: Direction, datagram: bytes, fates: list[Fate]) -> None:
        if client := self._clients.get(node):
            client.tap(direction, datagram, fates)
            queue = (node.up if direction == "up" else node.down).queue_empty_at - self._network.now
            if queue > self._scenario.longest_queue:
                client.fail("a short queue", f"its queue on the way {direction} held {queue:.1f} s")
        if self._log:
            # The ids on the wire are random, and a seed must give the same trace each time.
            numbers, id = self._connection_numbers, connection_of(datagram)
            connection = numbers.setdefault(id, len(numbers) + 1) if is_signed(datagram) else 0
            self._log.add(Datagram(self._network.now, node.number, connection, direction, datagram, fates))

    def _recover(self) -> None:
        for node in self._clients:
            node.relink(GOOD_LINK)
        checks = {
            client: client.checker.catch_up_check() for client in self._clients.values() if client.checker
        }

        def at_old_address(client: ScriptedClient) -> bool:
            return bool((connection := client.live_connection) and connection.address != client.node.address)

        def lacking(client: ScriptedClient) -> tuple[str, str] | None:
            if not client.live_connection:
                return None
            commands = client.node.client.commands
            if commands and commands.pending and client.request.delivery != Delivery.ONCE:
                return "a keystroke survives", f"command {commands.sent} was never acknowledged"
            return checks[client]()

        # Check this first: a client that is not migrated soon times out, and is then checked no further.
        present = [client for client in checks if client.live_connection]
        self._wait(lambda: not any(map(at_old_address, present)), MIGRATION_SECONDS)
        for client in filter(at_old_address, present):
            client.fail("roaming", "the server did not migrate it to its new address")
        self._wait(lambda: not any(map(lacking, checks)), WAIT_SECONDS + 8 * self._scenario.period)
        for client in checks:
            if missing := lacking(client):
                client.fail(*missing)

    def _close(self, shut_down_at: float) -> None:
        self._check_rooms()
        events = self._network.server_events
        joins = Counter(event.name for event in events if isinstance(event, Joined))
        endings = {event.name: event.goodbye for event in events if isinstance(event, Departed)}
        for client in self._clients.values():
            name = client.request.name
            if joins[name] > 1:
                client.fail("joining is idempotent", f"it became {joins[name]} players")
            if client.checker:
                client.checker.close(shut_down_at)
                if (sent := client.checker.goodbye) and sent.score != endings[name].score:
                    client.fail("the score arrives", f"it scored {endings[name].score}, not {sent.score}")
        for recorder in self._recorders:
            if recorder.present:
                self.fail("liveness", f"player {min(recorder.present)} was never removed from the game")

    def _check_rooms(self) -> None:
        events = self._network.server_events
        for event in events[self._events_read :]:
            if isinstance(event, RoomFailed):
                evidence = f"the room {event.room} failed\n{_traceback(event.error)}"
                self.violations.append(Violation(self._network.now, "no exceptions", evidence))
        self._events_read = len(events)

    def _wait(self, condition: Callable[[], bool], seconds: float = WAIT_SECONDS) -> bool:
        limit = self._network.now + seconds
        while not condition():
            if self._network.now > limit:
                return False
            self._network.run(POLL_SECONDS)
        return True


def _traceback(error: Exception) -> str:
    return "".join(traceback.format_exception(error)).rstrip()
