"""Plays a story in three acts: the storm, the calm in which everything owed must arrive, and the parting."""

import math
import traceback
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, TextIO

from netsim.lab.network import Network, Peer, describe_fates
from netsim.lab.swarm.actor import Actor
from netsim.lab.swarm.story import Story, Visitor
from netsim.lab.swarm.witness import Witness, witnessed
from netsim.link.grammar import parse_two_way
from netsim.link.model import Fate
from udpgame.games.game import AnyGame
from udpgame.games.registry import find_game
from udpgame.protocol.handshake import COOKIE_SECONDS
from udpgame.protocol.redundancy import Delivery
from udpgame.protocol.trace import Direction, Trace
from udpgame.server.events import Departed, Joined, RoomFailed

GOOD_LINK = parse_two_way("delay 10ms")
PATIENCE_SECONDS = 60.0
"""For anything that must happen sooner or later. Every timer in the protocol is shorter."""
FOLLOW_SECONDS = 2.0
"""On a good link, a move takes one heartbeat and a round trip."""
GLANCE_SECONDS = 0.1


class Breach(NamedTuple):
    time: float
    promise: str
    evidence: str

    def __str__(self) -> str:
        return f'at {self.time:.3f} s, "{self.promise}" was broken: {self.evidence}'


class Verdict(NamedTuple):
    breach: Breach | None
    """The first, since the rest may be its consequences."""
    seen: Counter[str]
    """What the story really put to the test."""


def perform(story: Story, trace: TextIO | None = None) -> Verdict:
    stage = _Stage(story, find_game(story.settings.game), Trace(trace.write) if trace else None)
    try:
        stage.perform()
    except Exception as error:  # Either core may be at fault, and the other seeds must still run.
        stage.breach("no exceptions", _traceback(error))
    return Verdict(min(stage.breaches, key=lambda breach: breach.time, default=None), stage.seen())


class _Stage:
    def __init__(self, story: Story, game: AnyGame, trace: Trace | None) -> None:
        self.breaches: list[Breach] = []
        self._story = story
        self._game = game
        self._trace = trace
        self._witnesses: list[Witness] = []
        self._actors: dict[Peer, Actor] = {}
        self._events_read = 0
        wrapped = witnessed(game, story.ballast, self._witnesses)
        self._network = Network(story.settings, story.link, story.seed, find_game=lambda name: wrapped)
        self._network.taps.append(self._tap)

    def breach(self, promise: str, evidence: str) -> None:
        self._check_rooms()
        self.breaches.append(Breach(self._network.now, promise, evidence))

    def perform(self) -> None:
        story, network, actors = self._story, self._network, self._actors.values()
        for visitor in story.visitors:
            network.at(visitor.time, self._enter, visitor)
        if story.pause:
            network.at(story.pause[0], network.pause_server, story.pause[1])
        network.run(story.seconds)
        for actor in actors:
            actor.calm()

        shut_down_at = math.inf
        if story.shuts_down:
            shut_down_at = network.server_uptime
            network.shut_down()
        else:
            self._recover()
            for actor in actors:
                actor.leave()
        if not self._wait(lambda: all(actor.over or actor.crashed for actor in actors)):
            self.breach("the score arrives", "a client waits for ever")
        if not self._wait(lambda: not network.server.connections):
            self.breach("liveness", "the server keeps a connection for ever")

        for _ in range(3):
            for actor in actors:
                actor.haunt()
            network.run(0.75 * COOKIE_SECONDS)
        self._wait(lambda: not network.server.connections)
        self._close(shut_down_at)

    def seen(self) -> Counter[str]:
        network = self._network
        seen = Counter(
            {"datagrams": network.up.sent + network.down.sent, "ticks": network.server.counters.ticks}
        )
        seen["actions"] = sum(len(actor.audit.actions) for actor in self._actors.values() if actor.audit)
        seen.update(event.goodbye.reason for event in network.server_events if isinstance(event, Departed))
        return seen

    def _enter(self, visitor: Visitor) -> None:
        actor = Actor(self._network, visitor, self._game, self._witnesses, self.breach)
        self._actors[actor.peer] = actor

    def _tap(self, peer: Peer, direction: Direction, datagram: bytes, fates: list[Fate]) -> None:
        self._actors[peer].tap(direction, datagram, fates)
        if self._trace:
            now = self._network.now
            self._trace.add(now, direction, datagram, peer.number, describe_fates(datagram, fates, now))

    def _recover(self) -> None:
        for peer in self._actors:
            peer.relink(GOOD_LINK)
        debts = {actor: actor.audit.owed() for actor in self._actors.values() if actor.audit}

        def stranded(actor: Actor) -> bool:
            return bool((connection := actor.live_connection) and connection.address != actor.peer.address)

        def lacking(actor: Actor) -> tuple[str, str] | None:
            if not actor.live_connection:
                return None
            commands = actor.peer.session.commands
            if commands and commands.pending and actor.request.delivery != Delivery.ONCE:
                return "a keystroke survives", f"command {commands.sent} was never acknowledged"
            return debts[actor]()

        # This cannot wait with the rest: a stranded client soon gives up, and is then owed nothing.
        present = [actor for actor in debts if actor.live_connection]
        self._wait(lambda: not any(map(stranded, present)), FOLLOW_SECONDS)
        for actor in filter(stranded, present):
            actor.breach("roaming", "the server did not follow it to its new address")
        self._wait(lambda: not any(map(lacking, debts)), PATIENCE_SECONDS + 8 * self._story.period)
        for actor in debts:
            if lack := lacking(actor):
                actor.breach(*lack)

    def _close(self, shut_down_at: float) -> None:
        self._check_rooms()
        events = self._network.server_events
        joins = Counter(event.name for event in events if isinstance(event, Joined))
        endings = {event.name: event.goodbye for event in events if isinstance(event, Departed)}
        for actor in self._actors.values():
            name = actor.request.name
            if joins[name] > 1:
                actor.breach("joining is idempotent", f"it became {joins[name]} players")
            if actor.audit:
                actor.audit.close(shut_down_at)
                if (sent := actor.audit.goodbye) and sent.score != endings[name].score:
                    actor.breach("the score arrives", f"it scored {endings[name].score}, not {sent.score}")
        for witness in self._witnesses:
            if witness.present:
                self.breach("liveness", f"player {min(witness.present)} was never removed from the game")

    def _check_rooms(self) -> None:
        events = self._network.server_events
        for event in events[self._events_read :]:
            if isinstance(event, RoomFailed):
                evidence = f"the room {event.room} failed\n{_traceback(event.error)}"
                self.breaches.append(Breach(self._network.now, "no exceptions", evidence))
        self._events_read = len(events)

    def _wait(self, condition: Callable[[], bool], seconds: float = PATIENCE_SECONDS) -> bool:
        limit = self._network.now + seconds
        while not condition():
            if self._network.now > limit:
                return False
            self._network.run(GLANCE_SECONDS)
        return True


def _traceback(error: Exception) -> str:
    return "".join(traceback.format_exception(error)).rstrip()
