"""Real games, played by bots in virtual time, from which the seeds are made."""

import random
from functools import cache
from typing import NamedTuple

from netsim.lab.network import Network
from netsim.link.grammar import parse_two_way
from tests.virtual import fetch, goodbye, join
from udpgame.games import Moment, Snapshot
from udpgame.games.registry import find_game, game_names
from udpgame.protocol.channel import body_of
from udpgame.protocol.snapshots import Assembler
from udpgame.protocol.wire import Kind
from udpgame.server.events import Ticked
from udpgame.server.settings import Settings

GAMES = game_names()
OPTIONS = {"maze": {"size": (9, 7), "spectators": True}, "henry": {"wait": 0.2}}
SECONDS = {"maze": 0.5, "crash": 8, "shooter": 8}


class Recording(NamedTuple):
    up: list[bytes]
    down: list[bytes]
    """One player's datagrams, from the first HELLO to the last GOODBYE_ACK."""
    played: list[Snapshot]
    watched: list[Snapshot]


@cache
def recording(name):
    game = find_game(name)
    net = Network(Settings(options=OPTIONS, record=True), parse_two_way("delay 5ms"))
    seen = {"up": [], "down": []}
    net.taps.append(lambda peer, way, datagram, fates: seen[way].append(datagram))
    peer = join(net, name="Zoë", game=name, room="den", bots=2)
    for rows in ("rooms", "games", "tally"):
        fetch(net, peer, rows, "den")
    bot = game.bot(random.Random(1))

    def play(event):
        if isinstance(event, Moment) and (words := bot(event)):
            peer.act(words)

    peer.on_event = play
    peer.act(" ".join([game.actions[-1].split()[0], *"1" * game.actions[-1].count(" ")]))
    net.run(SECONDS.get(name, 3))
    peer.leave()
    goodbye(net, peer)

    watched = [event.snapshot for event in net.server_events if isinstance(event, Ticked)]
    static = b"".join({body_of(d)[6:] for d in seen["down"] if d[0] == Kind.STATIC})
    parts = (body_of(datagram) for datagram in seen["down"] if datagram[0] == Kind.SNAPSHOT)
    wholes = filter(None, map(Assembler().add_untrusted, parts))
    played = [Snapshot(whole.tick, whole.shared, whole.private, static) for whole in wholes]
    return Recording(seen["up"], seen["down"], played, watched)


def abridged(datagrams, each=3):
    """The first few of each kind, in their order."""
    return [d for at, d in enumerate(datagrams) if sum(e[0] == d[0] for e in datagrams[:at]) < each]
