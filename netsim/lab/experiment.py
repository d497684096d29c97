"""One experiment: players behind a link, against the real server, in virtual time."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from random import Random

from netsim.lab.events import ConnectionEvents, Listener
from netsim.lab.game_failure import codec_error, failure
from netsim.lab.ideal import IdealSender
from netsim.lab.keystrokes import KEYSTROKE_SECONDS, KeystrokeGenerator
from netsim.lab.meter import Meter, Samples
from netsim.lab.network import ClientNode, Network
from netsim.lab.policies import PolicyError, load_policy
from netsim.lab.report import Report, Traffic, shares, summarize, summarize_screens, summarize_views
from netsim.lab.screen import Screen
from netsim.link.model import Fate
from netsim.link.spec import TwoWaySpec
from udpgame.client.events import ConnectError, Event
from udpgame.games import Moment
from udpgame.games.errors import GameError
from udpgame.games.registry import DEFAULT_GAME, find_game
from udpgame.protocol.delivery import Delivery
from udpgame.protocol.handshake import Request
from udpgame.protocol.messages import Goodbye, Welcome
from udpgame.protocol.trace import Direction
from udpgame.protocol.wire import kind_of
from udpgame.server.events import Departed, RoomFailed
from udpgame.server.settings import Settings

REJOIN_SECONDS = 1.0
SETTLE_SECONDS = 5.0
"""After the last keystroke, players wait up to this long, and a period, for it to be confirmed."""
LEAVE_SECONDS = 60.0
"""Longer than any client waits for a welcome and then a goodbye."""


@dataclass(frozen=True)
class Experiment:
    link: TwoWaySpec
    game: str = DEFAULT_GAME
    players: int = 4
    period: float | None = None
    """By default, the game's own."""
    seconds: float = 60.0
    seed: int = 1
    delivery: str = Delivery.ADAPTIVE
    """A built-in policy's name, or MODULE:CLASS."""
    back_off: bool = True
    options: Mapping[str, object] = field(default_factory=dict)
    shared: bool = False
    """Whether all players are behind one link, with one queue each way."""
    ideal: bool = False
    """Whether IdealSender decides when snapshots are sent. `delivery` then applies only to the clients."""
    screens: bool = False
    """Whether to measure what players see. Making their scenes takes most of a run's time."""
    predict: bool = True

    def run(self, listeners: Sequence[Listener] = ()) -> Report:
        with redirect_stdout(sys.stderr):  # What a game or a policy prints must not spoil the JSON.
            return _Run(self, listeners).finish()

    def samples(self) -> Samples:
        """Run it, and return the individual measurements in place of a report."""
        run = _Run(self, ())
        samples, network = run.samples, run.network

        def record(node: ClientNode, direction: Direction, datagram: bytes, fates: list[Fate]) -> None:
            if direction == "down":
                samples.datagrams_down.append((network.now, len(datagram)))

        network.taps.append(record)
        run.finish()
        return samples


class _Run:
    def __init__(self, experiment: Experiment, listeners: Sequence[Listener]) -> None:
        self.experiment = experiment
        self.game = game = find_game(experiment.game)
        self.period = experiment.period or game.period
        self.make_policy = load_policy(experiment.delivery)
        self.mode = Delivery.ADAPTIVE if self.make_policy else Delivery(experiment.delivery)
        settings = Settings(
            seed=str(experiment.seed),
            game=game.name,
            options={game.name: {**experiment.options, "period": self.period}},
            delivery=Delivery.ONCE if experiment.ideal else self.mode,
            make_policy=None if experiment.ideal else self.make_policy,
            back_off=experiment.back_off,
        )
        try:
            self.network = Network(settings, experiment.link, experiment.seed)
        except GameError as error:
            raise failure(game.name, error.__cause__ or error) from None
        self.network.taps.append(self._tap)
        if experiment.ideal:
            self.network.intercept_down = IdealSender(self.network).send
        self.samples = Samples()
        self._bytes_delivered_down = [0] * experiment.players
        self.typing = True
        self.leaving = False
        self.meters: dict[ClientNode, tuple[int, Meter]] = {}
        self._kinds: dict[Direction, list[int]] = {"up": [0] * 256, "down": [0] * 256}
        self.listeners = listeners
        self.events: dict[ClientNode, ConnectionEvents] = {}
        """Empty if there is no listener."""
        self.network.after_advance = self._report_ticks if listeners else None
        self._players = [_Player(self, number + 1) for number in range(experiment.players)]

    def finish(self) -> Report:
        experiment, network, players = self.experiment, self.network, self._players
        network.run(experiment.seconds)
        self.typing = False
        settled_by = network.now + SETTLE_SECONDS + self.period
        while network.now < settled_by and any(player.waiting for player in players):
            network.run(self.period)
        self.leaving = True
        for player in players:
            player.leave()
        seconds = network.now
        network.run(LEAVE_SECONDS)

        for event in network.server_events:
            if isinstance(event, RoomFailed) and isinstance(event.error, PolicyError):
                raise event.error
            if isinstance(event, RoomFailed):
                raise failure(self.game.name, event.error)
        if error := next(filter(None, map(codec_error, network.nodes)), None):
            raise failure(self.game.name, error)
        endings = [event.goodbye for event in network.server_events if isinstance(event, Departed)]
        setting = {
            "seed": experiment.seed,
            "game": self.game.name,
            "players": experiment.players,
            "period": self.period,
            "seconds": experiment.seconds,
            "delivery": str(experiment.delivery),
            "back_off": experiment.back_off,
        }
        up = Traffic(experiment.link.up, network.up, self._kinds["up"])
        down = Traffic(experiment.link.down, network.down, self._kinds["down"])
        report = summarize(setting, self.samples, endings, up, down, seconds * experiment.players)
        if experiment.screens:
            report |= summarize_screens(self.samples, experiment.predict and bool(self.game.predict))
        return report | {
            "views": summarize_views(self.samples),
            "down_share_percent": shares(self._bytes_delivered_down),
            "shared": experiment.shared,
            "ideal": experiment.ideal,
        }

    def _tap(self, node: ClientNode, direction: Direction, datagram: bytes, fates: list[Fate]) -> None:
        now = self.network.now
        player, meter = self.meters[node]
        meter.on_datagram(datagram, fates, now)
        self._kinds[direction][kind_of(datagram)] += 1
        if direction == "down":
            for _, data, drop in fates:
                self._bytes_delivered_down[player - 1] += 0 if drop else len(data)
        if self.events:
            self.events[node].on_datagram(direction, datagram, fates)

    def _report_ticks(self) -> None:
        for player in self._players:
            if player.events:
                player.events.on_server_advanced()


class _Player:
    """A simulated player, who joins again over the same link whenever their game ends."""

    def __init__(self, run: _Run, number: int) -> None:
        self._run = run
        self._network = run.network
        self._number = number
        self._timing = Random(f"{run.experiment.seed}/player {number} pace")
        self._choices = Random(f"{run.experiment.seed}/player {number} keys")
        self._node: ClientNode | None = None
        self._playing = False
        self.events: ConnectionEvents | None = None
        self._join()

    @property
    def waiting(self) -> bool:
        commands = self._node.client.commands if self._node and self._playing else None
        return bool(commands and commands.pending)

    def leave(self) -> None:
        if self._node and self._playing:
            self._node.leave()

    def _join(self) -> None:
        run = self._run
        if not run.typing:
            return
        request = Request(f"bot-{self._number}", delivery=run.mode)
        nodes = self._network.nodes
        sharing = nodes[0] if nodes and run.experiment.shared else None
        node = self._network.join(request, sharing=sharing, make_policy=run.make_policy)
        if self._node:
            node.up, node.down = self._node.up, self._node.down
        self._node, node.on_event = node, self._on_event
        self._keys = KeystrokeGenerator(run.game, self._choices)
        self._meter = Meter(run.samples, run.game.input, self._network.now)
        self._screen = None
        if run.experiment.screens:
            self._screen = Screen(self._network, node, run.game, run.samples, run.experiment.predict)
        run.meters[node] = self._number, self._meter
        if run.listeners:
            self.events = run.events[node] = ConnectionEvents(
                self._network, self._number, node, run.listeners
            )

    def _plan_keystroke(self) -> None:
        self._network.at(
            self._network.now + self._timing.uniform(*KEYSTROKE_SECONDS), self._press, self._node
        )

    def _press(self, node: ClientNode) -> None:
        if self._run.typing and not node.client.goodbye:
            if action := self._keys.press():
                number = node.client.act(action, node.now)
                self._meter.on_keystroke(number, self._network.now)
                if self.events:
                    self.events.on_key(number, str(action))
                if self._screen:
                    self._screen.on_keystroke(number, action)
                node.flush()
            self._plan_keystroke()

    def _on_event(self, event: Event) -> None:
        now = self._network.now
        if isinstance(event, Moment):
            self._meter.on_view(event, now)
            self._keys.see(event)
            if self.events:
                self.events.on_view(event)
            if self._screen:
                self._screen.on_view(event)
        elif isinstance(event, Welcome):
            self._meter.on_welcome(now)
            self._playing = True
            self._plan_keystroke()
            if self._run.leaving:
                self.leave()
        elif isinstance(event, Goodbye):
            self._meter.on_goodbye(event, now)
            self._playing = False
            self._network.at(now + REJOIN_SECONDS, self._join)
        elif isinstance(event, ConnectError):
            self._run.samples.failed_joins += 1
            self._network.at(now + REJOIN_SECONDS, self._join)
