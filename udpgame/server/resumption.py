"""Recognising a client that returns, by the `resume_token` that it sends with each of its joins.

A client that hears nothing joins again beside its old connection, in case the server has restarted. So a
join must not replace a connection that its client still has, and neither must an old join that comes late.
"""

from collections import OrderedDict
from dataclasses import dataclass, replace

from udpgame.games import Refusal
from udpgame.protocol.handshake import Request
from udpgame.protocol.messages import Goodbye, forbids_rejoining
from udpgame.protocol.resumption import Resume
from udpgame.server.connection import Connection, State
from udpgame.server.tally import fingerprint

REPLACED = "the client has joined again"
ENDED_KEPT = 10_000
"""How many clients are remembered after their connections have gone. Each takes about 500 bytes."""


class StillConnected(Refusal):
    """The client has no need of another connection."""


@dataclass(slots=True)
class _Client:
    """A client's newest connection."""

    attempt: int
    connection: Connection | None
    previous: Goodbye | None
    """How the connection before it ended, in case the welcome that said so was lost."""
    goodbye: Goodbye | None = None
    acknowledged: bool = False

    def ending_for(self, request: Request) -> Goodbye | None:
        """How the connection that the client had last ended."""
        return self.goodbye if self.attempt == request.previous else self.previous


class Resumptions:
    def __init__(self) -> None:
        self._tokens: dict[Connection, str] = {}
        self._connected: dict[str, _Client] = {}
        self._ended: OrderedDict[str, _Client] = OrderedDict()

    def replaced_by(self, request: Request) -> Connection | None:
        """The connection that must make way for this join. Raises Refusal if the join must not succeed."""
        if not (client := self._find(request)):
            return None
        if request.attempt <= client.attempt:
            raise Refusal("this client has joined again since")
        still_wanted = request.previous == client.attempt and not request.replace
        if still_wanted and (client.connection or client.acknowledged):
            raise StillConnected("the server still has this client's connection")
        return client.connection

    def knows(self, request: Request) -> bool:
        """Whether this client has had a connection here, even one that has timed out since."""
        return self._find(request) is not None

    def was_removed(self, request: Request) -> bool:
        """Whether it is rejoining only because it missed a goodbye that forbade it to."""
        client = self._find(request)
        goodbye = client.ending_for(request) if client else None
        return bool(goodbye and forbids_rejoining(goodbye))

    def add(self, connection: Connection, request: Request) -> None:
        """Call this when the connection has its welcome, and the one that it replaces has been released."""
        if not request.resume_token:
            return
        token, previous = fingerprint(request.resume_token), None
        if client := self._ended.pop(token, None):
            previous = client.ending_for(request)
        self._tokens[connection] = token
        self._connected[token] = _Client(request.attempt, connection, previous)
        connection.welcome = Resume(previous).add_to(connection.welcome)

    def release(self, connection: Connection) -> None:
        if token := self._tokens.pop(connection, None):
            client = self._ended[token] = self._connected.pop(token)
            client.connection, client.acknowledged = None, connection.state is State.CLOSED
            if goodbye := connection.goodbye:
                client.goodbye = replace(goodbye, detail=goodbye.detail[:200], tally=())
            if len(self._ended) > ENDED_KEPT:
                self._ended.popitem(last=False)

    def _find(self, request: Request) -> _Client | None:
        token = fingerprint(request.resume_token)
        return self._connected.get(token) or self._ended.get(token)
