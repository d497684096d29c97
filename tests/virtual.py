"""The verbs that the virtual-time tests are written in, and a game that reports what the engine does."""

import json
from dataclasses import replace

from netsim.lab.network import Network
from netsim.link.grammar import parse_two_way
from udpgame.games import Codec, Ended, Frontend, Game, Input, Moment, Refusal, Result, Rules, Scene, Tell
from udpgame.games.registry import find_game
from udpgame.protocol.handshake import Request
from udpgame.protocol.messages import Goodbye
from udpgame.server.addresses import Address
from udpgame.server.settings import Settings

BAD_LINKS = {
    "loss": "delay 50ms loss 30%",
    "bursts": "delay 50ms loss gemodel 5% 25%",
    "reordering": "delay 80ms 70ms",
    "duplication": "delay 50ms 20ms duplicate 40%",
    "corruption": "delay 50ms corrupt 25%",
    "outages": "delay 50ms outage 3s 2s every 6s",
    "everything": "delay 60ms 50ms loss 15% duplicate 15% corrupt 5% outage 4s 1s every 7s",
}
SEEDS = range(6)
STRANGER = Address(("203.0.113.9", 5000))
DEAD = parse_two_way("loss 100%")


class ProbeRules(Rules):
    """Logs every action run. Its actions make it tell, end, fail, or grow its snapshot or its map."""

    def __init__(self, setup):
        super().__init__(setup)
        self.log, self.tick, self.padding, self.map_size = {}, 0, 0, 0

    def admit(self, player):
        if player.name == "unwelcome":
            raise Refusal("not you")
        if player.name == "poison":
            raise RuntimeError("admit failed")
        self.log[player.id] = []

    def leave(self, player):
        return [Result(player, len(self.log.pop(player)))]

    def score(self, player):
        return len(self.log[player])

    def step(self, tick, commands):
        self.tick = tick
        for player, actions in commands.items():
            for name, args in actions:
                if name == "note":
                    self.log[player].append(int(args[0]))
                elif name == "tell":
                    yield Tell(player, f"tell {int(args[0])}")
                elif name == "tells":
                    yield from (Tell(player, f"tell {number}") for number in range(int(args[0])))
                elif name == "pad":
                    self.padding = int(args[0])
                elif name == "map":
                    self.map_size = int(args[0])
                elif name == "fail":
                    raise RuntimeError("step failed")
                else:
                    yield Ended(player, "finished", self.score(player), "done")
                    yield from self.leave(player)
                    break


class ProbeCodec(Codec):
    def encode(self, rules):
        padding = str(rules.tick % 10) * rules.padding
        return json.dumps({"log": rules.log, "padding": padding, "map_size": rules.map_size}).encode()

    def static_version(self, rules):
        return rules.map_size

    def encode_static(self, rules, spectator):
        return probe_map(rules.map_size)

    def decode(self, snapshot):
        return {**json.loads(snapshot.shared), "map": snapshot.static}

    def to_json(self, view):
        return {"log": view["log"]}

    def scores(self, view, me):
        return {int(player): len(notes) for player, notes in view["log"].items()}


class ProbeFrontend(Frontend):
    def scene(self, moment, viewport, now):
        return Scene(1, 1, ())


def probe_map(size):
    return bytes((size + index * index) % 251 for index in range(size))


PROBE = Game(
    name="latest",
    summary="",
    period=0.1,
    actions=("note N", "tell N", "pad N", "tells N", "map N", "fail", "finish"),
    rules=ProbeRules,
    codec=ProbeCodec(),
    frontend=ProbeFrontend,
    bot=lambda generator: lambda moment: None,
)
PROBES = {input.value: replace(PROBE, name=input.value, input=input) for input in Input}


def network(link="", seed=1, *, game="latest", period=None, size=16, **settings):
    options = {game: {"size": size} | ({"period": period} if period else {})}
    return Network(
        Settings(game=game, options=options, **settings),
        parse_two_way(link),
        seed,
        find_game=lambda name: PROBES.get(name) or find_game(name),
    )


def attempt(net, *, link=None, ip="", secret=None, lockstep=False, **request):
    """A client whose handshake has ended, one way or the other."""
    peer = net.join(Request(**request), link=link, ip=ip, secret=secret, lockstep=lockstep)
    assert net.run(20, until=lambda: peer.events)
    return peer


def join(net, **arguments):
    """A client that has its first view."""
    peer = attempt(net, **arguments)
    assert peer.client.welcomed, peer.events
    assert arguments.get("role") == "browse" or net.run(70, until=lambda: peer.client.moment)
    return peer


def refusal(net, **arguments):
    peer = attempt(net, **arguments)
    assert not peer.client.welcomed
    return str(peer.events[0])


def of_type(events, kind):
    return [event for event in events if isinstance(event, kind)]


def moments(peer):
    return of_type(peer.events, Moment)


def notes(peer, seen_by=None):
    """The numbers that the server has run for this player, in order."""
    return (seen_by or peer).client.moment.view["log"][str(peer.client.welcome.id)]


def goodbye(net, peer, within=30) -> Goodbye:
    assert net.run(within, until=lambda: peer.client.goodbye)
    return peer.client.goodbye


def fetch(net, peer, name, of=""):
    id = peer.client.ask(name, of, peer.now)
    peer.flush()
    assert net.run(60, until=lambda: getattr(peer.events[-1], "query", None) == id)
    return list(peer.events[-1].rows)


def record(net, direction, kind=None):
    """A list that fills with (time, datagram) for what is sent from now on."""
    seen = []

    def tap(peer, way, datagram, fates):
        if way == direction and kind in (None, datagram[0]):
            seen.append((net.now, datagram))

    net.taps.append(tap)
    return seen


def drop(net, direction, kind, times=float("inf")):
    """Lose the next datagrams of a kind. Returns a list that fills with them."""
    lost = []

    def tap(peer, way, datagram, fates):
        if way == direction and datagram[0] == kind and len(lost) < times:
            lost.append(datagram)
            fates.clear()

    net.taps.append(tap)
    return lost
