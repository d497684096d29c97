"""What the operator's commands do in a running server. They run in the control socket's thread."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from time import monotonic
from typing import Any, NamedTuple, TypeVar

from udpgame.daemon.control import Command, ControlError, ControlServer
from udpgame.daemon.log import log
from udpgame.daemon.strike import strike
from udpgame.protocol.labels import skeleton
from udpgame.protocol.messages import KICKED_TEXT
from udpgame.protocol.wire import field
from udpgame.server.bans import BANNED_TEXT, Bans, Network, network_text, parse_address, parse_network
from udpgame.server.connection import Connection, State
from udpgame.server.core import Server
from udpgame.storage.bans import Ban, BanFile, BansError
from udpgame.storage.scorekeeper import Scorekeeper

T = TypeVar("T")
Request = Mapping[str, Any]

CONNECTIONS_PER_TURN = 50
"""The loop works on this many at a time, so that a command on a full server delays no tick."""
NAMES_KEPT = 5


class Person(NamedTuple):
    """One row of `udpgame players`."""

    name: str
    room: str
    role: str
    address: str
    round_trip: float | None
    """In seconds, once it has been measured."""
    loss_up: float
    loss_down: float


class Operator:
    def __init__(
        self, server: Server, control: ControlServer, ban_file: BanFile, scorekeeper: Scorekeeper | None
    ) -> None:
        self._server = server
        self._on_loop = control.on_loop
        self._ban_file = ban_file
        self._scorekeeper = scorekeeper
        self.commands: dict[str, Command] = {
            "players": lambda request: [person._asdict() for person in self._people().values()],
            "kick": self._kick,
            "bans": lambda request: ban_file.rows(),
            "ban": self._ban,
            "unban": self._unban,
            "say": self._say,
            "strike": self._strike,
            "drain": lambda request: self._on_loop(self._drain),
        }

    def _drain(self) -> int:
        """Returns the number of players."""
        players = sum(len(room.players) for room in self._server.rooms.numbers)
        log.info("the operator drains the server; players to wait for: %s", players)
        self._server.drain(monotonic())
        return players

    def _kick(self, request: Request) -> object:
        name, room, address = (field(request, key, "") for key in ("name", "room", "address"))
        within = Bans([_network(address)]) if address else None
        people = {
            connection: person
            for connection, person in self._people().items()
            if (not room or _same(room, person.room or "-")) and (within is None or person.address in within)
        }
        exact = {connection: person for connection, person in people.items() if person.name == name}
        found = exact or {
            c: person for c, person in people.items() if skeleton(person.name) == skeleton(name)
        }
        if not found:
            raise ControlError(f"nobody called {name!r} is there; `udpgame players` lists who is")
        places = {f"in {person.room or 'the lobby'} from {person.address}" for person in found.values()}
        if len(places) > 1:
            examples = ", ".join(sorted(places)[:NAMES_KEPT])
            raise ControlError(f"{len(found)} are called {name!r} ({examples}); add --room or --address")
        log.info("the operator removes %r", name)
        return self._remove(found, KICKED_TEXT)

    def _ban(self, request: Request) -> object:
        network = _network(field(request, "address", ""))
        names = sorted({person.name for person in self._people_in(network).values()})[:NAMES_KEPT]
        if network not in self._ban_file.bans:
            now = datetime.now(UTC).isoformat(timespec="seconds")
            self._set_bans({**self._ban_file.bans, network: Ban(now, names)})
            log.info("the operator has banned %s", network_text(network))
        # Listed again, since somebody may have joined while the file was being written.
        return self._remove(self._people_in(network), BANNED_TEXT)

    def _unban(self, request: Request) -> object:
        network, bans = _network(field(request, "address", "")), self._ban_file.bans
        wider = [network_text(other) for other in bans if other != network and _is_within(network, other)]
        if network not in bans:
            why = f"is banned as part of {wider[0]}; unban that" if wider else "is not banned"
            raise ControlError(f"{network_text(network)} {why}")
        self._set_bans({other: ban for other, ban in bans.items() if other != network})
        log.info("the operator has unbanned %s", network_text(network))
        return wider

    def _say(self, request: Request) -> object:
        """Returns how many it was sent to, and how many have no way to show it."""
        chat, text = self._server.chat, field(request, "text", "")
        try:
            line = self._on_loop(lambda: chat.announce(text, monotonic()))
        except ValueError as error:
            raise ControlError(str(error)) from None
        log.info("the operator says %r", line.text)
        sent = self._for_each([*self._people()], lambda each: chat.deliver(line, each, monotonic()))
        return sent.count(True), sent.count(False)

    def _strike(self, request: Request) -> object:
        typed, game = field(request, "name", ""), field(request, "game", "")
        if not self._scorekeeper:
            raise ControlError("this server stores no scores")
        name, struck = strike(self._scorekeeper, typed, game)
        self._on_loop(partial(self._server.rooms.strike, name, game))
        log.info("the operator has struck %r from the scores: %s", name, struck)
        return name, struck

    def _set_bans(self, bans: Mapping[Network, Ban]) -> None:
        try:
            self._ban_file.write(bans)
        except BansError as error:
            raise ControlError(str(error)) from None
        self._on_loop(partial(self._server.set_bans, Bans(bans)))

    def _remove(self, people: Mapping[Connection, Person], why: str) -> object:
        self._for_each([*people], lambda connection: self._server.remove(connection, why, monotonic()))
        return [person._asdict() for person in people.values()]

    def _people_in(self, network: Network) -> dict[Connection, Person]:
        within = Bans([network])
        return {c: person for c, person in self._people().items() if person.address in within}

    def _people(self) -> dict[Connection, Person]:
        connections = self._on_loop(lambda: list(self._server.connections.values()))
        described = zip(connections, self._for_each(connections, self._describe), strict=True)
        return {connection: person for connection, person in described if person}

    def _describe(self, connection: Connection) -> Person | None:
        if connection.state is not State.OPEN:
            return None
        room, channel = self._server.rooms.room_of(connection), connection.channel
        # A player may have moved to another address. A child process's peer has only the one that it named.
        current = parse_address(connection.address.ip)
        return Person(
            connection.label,
            room.name if room else "",
            "play" if connection.player else "watch" if room else "browse",
            str(parse_address(connection.ip) if current.is_loopback else current),
            channel.round_trip,
            channel.loss_in,
            channel.loss_out,
        )

    def _for_each(self, connections: Sequence[Connection], call: Callable[[Connection], T]) -> list[T]:
        results: list[T] = []
        for start in range(0, len(connections), CONNECTIONS_PER_TURN):
            results += self._on_loop(
                partial(list, map(call, connections[start : start + CONNECTIONS_PER_TURN]))
            )
        return results


def _network(text: str) -> Network:
    try:
        return parse_network(text)
    except ValueError as error:
        raise ControlError(str(error)) from None


def _is_within(network: Network, other: Network) -> bool:
    return network.network_address in other and network.prefixlen >= other.prefixlen


def _same(name: str, other: str) -> bool:
    return name.casefold() == other.casefold()
