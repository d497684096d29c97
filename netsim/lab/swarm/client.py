"""One client of a scenario: it presses keys, injects its planned faults and feeds its checker."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

from netsim.lab.game_failure import SceneSampler, codec_error
from netsim.lab.keystrokes import KeystrokeGenerator
from netsim.lab.network import ClientNode, Network
from netsim.lab.swarm.checker import Checker
from netsim.lab.swarm.recorder import Recorder
from netsim.lab.swarm.scenario import ClientPlan, Fault
from netsim.link.model import Fate
from udpgame.client.events import ConnectError, Event, Told
from udpgame.games import Input, Moment
from udpgame.games.actions import MAX_RESTATED
from udpgame.games.errors import format_traceback
from udpgame.games.game import AnyGame
from udpgame.protocol.channel import connection_of
from udpgame.protocol.messages import Goodbye, Welcome
from udpgame.protocol.trace import Direction
from udpgame.protocol.wire import MAX_DATAGRAM, Kind, is_signed, kind_of
from udpgame.server.addresses import Address
from udpgame.server.connection import Connection, State

ATTACKER = Address(("192.0.2.66", 6666))
KEYSTROKE_SECONDS = (0.002, 0.02, 0.1, 0.3, 0.6, 1.0)
"""Often several to a tick, so that commands overtake one another."""
LOCKSTEP_BACKLOG = 3


class ScriptedClient:
    def __init__(
        self,
        network: Network,
        plan: ClientPlan,
        game: AnyGame,
        recorders: list[Recorder],
        fail: Callable[[str, str], None],
    ) -> None:
        self.request = plan.request
        self.node: ClientNode = network.join(plan.request, lockstep=plan.lockstep)
        self.node.on_event, self.node.on_arrival = self._on_event, self._on_arrival
        self.checker: Checker | None = None
        self._report = fail
        self.crashed = self.ended = self.leaving = False
        self._network = network
        self._game = game
        self._recorders = recorders
        self._random = Random(f"{network.seed}/{self.request.name}")
        self._keys = KeystrokeGenerator(game, self._random)
        self._scenes = SceneSampler(game)
        self._lockstep = plan.lockstep or game.input is Input.LOCKSTEP
        self._active = True
        self._codec_failed = False
        self._cut_off_until = self._attacked_until = 0.0
        self._sent: list[tuple[bytes, Address]] = []
        self._genuine: set[bytes] = set()
        self._connection: int | None = None
        for fault in plan.faults:
            network.at(fault.time, self._inject, fault)

    @property
    def _in_game(self) -> bool:
        return self.node.client.welcomed and not (self.crashed or self.ended or self.leaving)

    @property
    def live_connection(self) -> Connection | None:
        """The server's end, as long as both ends are still playing."""
        found = self._network.server.connections.get(self._connection or 0)
        return found if found and self._in_game and found.state is State.OPEN else None

    def fail(self, promise: str, evidence: str) -> None:
        self._report(promise, f"{self.request.name}: {evidence}")

    def stop_faults(self) -> None:
        """Stop pressing keys and injecting faults."""
        self._active = False
        self._cut_off_until = self._attacked_until = 0.0
        self._resume()

    def leave(self) -> None:
        self.leaving = True
        if self.node.client.welcomed and self.node.running:
            self.node.leave()

    def replay_handshake(self) -> None:
        """Deliver its handshake datagrams again, long after it has left."""
        for datagram, address in self._sent:
            if self.checker and not is_signed(datagram):
                self._network.deliver(datagram, address)

    def tap(self, direction: Direction, datagram: bytes, fates: list[Fate]) -> None:
        network, up = self._network, direction == "up"
        if len(datagram) > MAX_DATAGRAM:
            self.fail("consistent snapshots", f"a datagram of {len(datagram)} bytes went {direction}")
        if network.now < self._cut_off_until:
            fates[:] = [Fate(network.now, datagram, "outage")]
        if up:
            self._sent.append((datagram, self.node.address))
            if network.now < self._attacked_until:
                # Either an old datagram, or this one, racing the original.
                copy = self._random.choice((datagram, self._random.choice(self._sent)[0]))
                network.at(network.now, self._replay_from_attacker, copy)
        if not is_signed(datagram):
            return
        checker = self.checker = self.checker or self._start_checker(datagram)
        if up:
            checker.client_sent()
            for time, data, drop in fates:
                if not drop and data == datagram:
                    network.at(time, checker.reached_server, datagram)
        else:
            if connection_of(datagram) != self._connection:
                self.fail("joining is idempotent", "the server made it a second connection")
            self._genuine.add(datagram)
            checker.server_sent(datagram)

    def _start_checker(self, welcome: bytes) -> Checker:
        self._connection = connection_of(welcome)
        connection = self._network.server.connections[self._connection]
        room = self._network.server.rooms.room_of(connection)
        recorder = next(found for found in self._recorders if room and found is room.simulation.rules)
        return Checker(self._network, self.node, recorder, connection.player, self._game.input, self.fail)

    def _on_arrival(self, datagram: bytes) -> None:
        if (error := codec_error(self.node)) and not self._codec_failed:
            self._codec_failed = True
            self.fail("no exceptions", f"its codec failed\n{format_traceback(error).rstrip()}")
        if self.checker and datagram in self._genuine:
            self.checker.reached_client(datagram)

    def _on_event(self, event: Event) -> None:
        if isinstance(event, ConnectError):
            self.ended = True
        elif not (checker := self.checker):
            self.fail("authentication", "it was welcomed by something other than the server")
        elif isinstance(event, Moment):
            checker.on_view(event)
            moment = replace(event, view=event.view.view)
            self._scenes.see(moment, self.node.now)
            if self._active and not event.spectator:
                self._keys.see(moment)
        elif isinstance(event, Told):
            checker.on_tell(event.text)
        elif isinstance(event, Goodbye):
            self.ended = True
            checker.client_ended(event)
        elif isinstance(event, Welcome):
            if self.leaving:
                self.node.leave()
            elif event.id:
                self._press(checker)

    def _press(self, checker: Checker) -> None:
        if not (self._active and self._in_game and (commands := self.node.client.commands)):
            return
        backlog = self._lockstep and len(commands.pending) >= LOCKSTEP_BACKLOG
        if self.node.running and not backlog and (action := self._keys.press()):
            checker.actions.append(action)
            self.node.client.act(action, self.node.now)
            may_wait = self._lockstep or len(commands.pending) > MAX_RESTATED
            if not (
                may_wait or any(kind_of(datagram) == Kind.COMMAND for datagram in self.node.client.outbox)
            ):
                self.fail("a keystroke survives", f"{action} was not sent at once")
            self.node.flush()
        self._network.at(self._network.now + self._random.choice(KEYSTROKE_SECONDS), self._press, checker)

    def _inject(self, fault: Fault) -> None:
        network, node = self._network, self.node
        if not self._active:
            return
        match fault.kind:
            case "leaves":
                self.leave()
            case "crashes":
                self.crashed, node.running = True, False
            case "roams":
                old = node.address
                ip = self._random.choice((old.ip, f"10.1.{self._random.randrange(256)}.{node.number}"))
                node.roam(ip, old.peer[1] + 1)
                network.routes[old] = node  # Datagrams to it are still lost, but the checker sees them.
            case "is cut off":
                self._cut_off_until = network.now + fault.seconds
            case "is suspended":
                node.running = False
                network.at(network.now + fault.seconds, self._resume)
            case "is under a replay attack":
                self._attacked_until = network.now + fault.seconds

    def _resume(self) -> None:
        if not (self.crashed or self.node.running):
            self.node.running = True
            if self.checker and self.node.client.welcomed:
                self.checker.client_busy_at = self._network.now
            self.node.flush()
            if self.leaving:
                self.leave()

    def _replay_from_attacker(self, datagram: bytes) -> None:
        if self.checker and is_signed(datagram):
            self.checker.reached_server(datagram)
        sent = self._network.deliver(datagram, ATTACKER)
        if (size := sum(len(reply) for reply, address in sent if address == ATTACKER)) > len(datagram):
            self.fail(
                "no reflection",
                f"a copy of {len(datagram)} bytes from another address was answered with {size}",
            )
        if any(connection.address == ATTACKER for connection in self._network.server.connections.values()):
            self.fail("roaming", "a copy of one of its datagrams moved the connection")
