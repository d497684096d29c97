"""One visitor, acting out their part of a story and reporting all that happens to their audit."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

from netsim.lab.network import Network, Peer
from netsim.lab.swarm.audit import Audit
from netsim.lab.swarm.story import Incident, Visitor
from netsim.lab.swarm.witness import Witness
from netsim.lab.typist import Typist
from netsim.link.model import Fate
from udpgame.client.events import ConnectError, Event, Told
from udpgame.games import Input, Moment
from udpgame.games.actions import MAX_RESTATED
from udpgame.games.game import AnyGame
from udpgame.protocol.channel import connection_of
from udpgame.protocol.messages import Goodbye, Welcome
from udpgame.protocol.trace import Direction
from udpgame.protocol.wire import FIRST_SEALED, MAX_DATAGRAM, Kind
from udpgame.server.connection import Connection
from udpgame.server.hosts import Address

IMITATOR: Address = (("192.0.2.66", 6666), None)
KEYSTROKE_SECONDS = (0.002, 0.02, 0.1, 0.3, 0.6, 1.0)
"""Often several to a tick, so that commands overtake one another."""
LOCKSTEP_BACKLOG = 3


class Actor:
    def __init__(
        self,
        network: Network,
        visitor: Visitor,
        game: AnyGame,
        witnesses: list[Witness],
        breach: Callable[[str, str], None],
    ) -> None:
        self.request = visitor.request
        self.peer: Peer = network.join(visitor.request, lockstep=visitor.lockstep)
        self.peer.on_event, self.peer.on_arrival = self._notice, self._arrive
        self.audit: Audit | None = None
        self._report = breach
        self.crashed = self.over = self.leaving = False
        self._network = network
        self._game = game
        self._witnesses = witnesses
        self._random = Random(f"{network.seed}/{self.request.name}")
        self._typist = Typist(game, self._random)
        self._lockstep = visitor.lockstep or game.input is Input.LOCKSTEP
        self._stormy = True
        self._cut_off_until = self._imitated_until = 0.0
        self._sent: list[tuple[bytes, Address]] = []
        self._genuine: set[bytes] = set()
        self._connection: int | None = None
        for incident in visitor.incidents:
            network.at(incident.time, self._suffer, incident)

    @property
    def _in_game(self) -> bool:
        return bool(self.peer.client.session) and not (self.crashed or self.over or self.leaving)

    @property
    def live_connection(self) -> Connection | None:
        """The server's end, as long as both ends are still playing."""
        found = self._network.server.connections.get(self._connection or 0)
        return found if found and self._in_game and not found.goodbye else None

    def breach(self, promise: str, evidence: str) -> None:
        self._report(promise, f"{self.request.name}: {evidence}")

    def calm(self) -> None:
        """No more keystrokes, and no more mishaps."""
        self._stormy = False
        self._cut_off_until = self._imitated_until = 0.0
        self._resume()

    def leave(self) -> None:
        self.leaving = True
        if self.peer.client.session and self.peer.running:
            self.peer.leave()

    def haunt(self) -> None:
        """Its handshake turns up again, long after it has gone."""
        for datagram, address in self._sent:
            if self.audit and datagram[0] < FIRST_SEALED:
                self._network.deliver(datagram, address)

    def tap(self, direction: Direction, datagram: bytes, fates: list[Fate]) -> None:
        network, up = self._network, direction == "up"
        if len(datagram) > MAX_DATAGRAM:
            self.breach("one truth", f"a datagram of {len(datagram)} bytes went {direction}")
        if network.now < self._cut_off_until:
            fates[:] = [Fate(network.now, datagram, "outage")]
        if up:
            self._sent.append((datagram, self.peer.address))
            if network.now < self._imitated_until:
                # Either an old datagram, or this one, racing the original.
                copy = self._random.choice((datagram, self._random.choice(self._sent)[0]))
                network.at(network.now, self._imitate, copy)
        if datagram[0] < FIRST_SEALED:
            return
        audit = self.audit = self.audit or self._begin_audit(datagram)
        if up:
            audit.client_sent()
            for time, data, drop in fates:
                if not drop and data == datagram:
                    network.at(time, audit.reached_server, datagram)
        else:
            if connection_of(datagram) != self._connection:
                self.breach("joining is idempotent", "the server made it a second connection")
            self._genuine.add(datagram)
            audit.server_sent(datagram)

    def _begin_audit(self, welcome: bytes) -> Audit:
        self._connection = connection_of(welcome)
        seated = self._network.server.connections[self._connection]
        witness = next(found for found in self._witnesses if seated.room and found.setup is seated.room.setup)
        return Audit(self._network, self.peer, witness, seated.player, self._game.input, self.breach)

    def _arrive(self, datagram: bytes) -> None:
        if self.audit and datagram in self._genuine:
            self.audit.reached_client(datagram)

    def _notice(self, event: Event) -> None:
        if isinstance(event, ConnectError):
            self.over = True
        elif not (audit := self.audit):
            self.breach("no strangers", "it was welcomed by something other than the server")
        elif isinstance(event, Moment):
            audit.shown(event)
            if self._stormy and not event.spectator:
                self._typist.see(replace(event, view=event.view.view))
        elif isinstance(event, Told):
            audit.told(event.text)
        elif isinstance(event, Goodbye):
            self.over = True
            audit.client_ended(event)
        elif isinstance(event, Welcome):
            if self.leaving:
                self.peer.leave()
            elif event.id:
                self._press(audit)

    def _press(self, audit: Audit) -> None:
        if not (self._stormy and self._in_game and (commands := self.peer.session.commands)):
            return
        backlog = self._lockstep and len(commands.pending) >= LOCKSTEP_BACKLOG
        if self.peer.running and not backlog and (action := self._typist.press()):
            audit.actions.append(action)
            self.peer.session.act(action, self.peer.now)
            may_wait = self._lockstep or len(commands.pending) > MAX_RESTATED
            if not (may_wait or any(datagram[0] == Kind.COMMAND for datagram in self.peer.client.outbox)):
                self.breach("a keystroke survives", f"{action} was not sent at once")
            self.peer.flush()
        self._network.at(self._network.now + self._random.choice(KEYSTROKE_SECONDS), self._press, audit)

    def _suffer(self, incident: Incident) -> None:
        network, peer = self._network, self.peer
        if not self._stormy:
            return
        match incident.mishap:
            case "leaves":
                self.leave()
            case "crashes":
                self.crashed, peer.running = True, False
            case "roams":
                old = peer.address
                ip = self._random.choice((old[0][0], f"10.1.{self._random.randrange(256)}.{peer.number}"))
                peer.roam(ip, old[0][1] + 1)
                network.routes[old] = peer  # What goes there is still lost, but the audit sees it go.
            case "is cut off":
                self._cut_off_until = network.now + incident.seconds
            case "is suspended":
                peer.running = False
                network.at(network.now + incident.seconds, self._resume)
            case "is imitated":
                self._imitated_until = network.now + incident.seconds

    def _resume(self) -> None:
        if not (self.crashed or self.peer.running):
            self.peer.running = True
            if self.audit and self.peer.client.session:
                self.audit.client_busy_at = self._network.now
            self.peer.flush()
            if self.leaving:
                self.leave()

    def _imitate(self, datagram: bytes) -> None:
        if self.audit and datagram[0] >= FIRST_SEALED:
            self.audit.reached_server(datagram)
        sent = self._network.deliver(datagram, IMITATOR)
        if (size := sum(len(reply) for reply, address in sent if address == IMITATOR)) > len(datagram):
            self.breach("no reflection", f"a copy of {len(datagram)} bytes from elsewhere drew {size}")
        if any(connection.address == IMITATOR for connection in self._network.server.connections.values()):
            self.breach("roaming", "a copy of one of its datagrams moved the connection")
