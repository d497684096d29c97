"""What happens on each connection of a run, in order: for the trace and for the sequence diagram."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from netsim.lab.network import ClientNode, Network
from netsim.link.model import Fate
from udpgame.games import Moment
from udpgame.protocol.channel import connection_of
from udpgame.protocol.trace import Direction
from udpgame.protocol.wire import is_signed


class Datagram(NamedTuple):
    time: float
    client: int
    connection: int
    """Counts all the run's connections from 1."""
    direction: Direction
    data: bytes
    fates: Sequence[Fate]


class Step(NamedTuple):
    """A key is pressed, the server runs a tick, or the client shows a view."""

    time: float
    client: int
    connection: int
    kind: Literal["key", "tick", "view"]
    command: int
    """The key's, the one that the tick ran, or the newest that the view is the first to confirm. Else 0."""
    tick: int = 0
    action: str = ""


Event = Datagram | Step
Listener = Callable[[Event], object]


class ConnectionEvents:
    """Reports one connection's events to the listeners."""

    def __init__(
        self, network: Network, client: int, node: ClientNode, listeners: Sequence[Listener]
    ) -> None:
        self._network = network
        self._who = client, node.number
        self._listeners = listeners
        self._id = self._tick = self._ran = self._confirmed = 0

    def on_datagram(self, direction: Direction, datagram: bytes, fates: Sequence[Fate]) -> None:
        if not self._id and is_signed(datagram):
            self._id = connection_of(datagram)
        self._report(Datagram(self._network.now, *self._who, direction, datagram, fates))

    def on_key(self, number: int, action: str) -> None:
        self._report(Step(self._network.now, *self._who, "key", number, action=action))

    def on_server_advanced(self) -> None:
        """A tick counts if it made a snapshot for this client, whether or not that is sent."""
        connection = self._network.server.connections.get(self._id)
        if connection and connection.snapshot and connection.snapshot.tick != self._tick:
            ran = 0 if connection.ran == self._ran else connection.ran
            self._tick, self._ran = connection.snapshot.tick, connection.ran
            self._report(Step(self._network.now, *self._who, "tick", ran, self._tick))

    def on_view(self, moment: Moment[Any]) -> None:
        confirmed, self._confirmed = 0 if moment.ack == self._confirmed else moment.ack, moment.ack
        self._report(Step(self._network.now, *self._who, "view", confirmed, moment.tick))

    def _report(self, event: Event) -> None:
        for listener in self._listeners:
            listener(event)
