"""What prediction gains, in virtual time: `python -m tests.bench.prediction [links] [bot]`.

links: `netsim run`'s time from key to screen and its corrections, as the median of several seeds.
bot: the damage that the built-in shooter bot takes, alone, on the server's views and on predicted ones.
"""

import random
import statistics
import sys
from dataclasses import replace
from itertools import product

from netsim.lab.experiment import Experiment
from netsim.lab.network import Network
from netsim.lab.parallel import parallel_map
from netsim.link.grammar import parse_two_way
from udpgame.app.prediction import Predictor
from udpgame.games import Moment
from udpgame.games.shooter import GAME
from udpgame.protocol.handshake import Request
from udpgame.server.settings import Settings

LINK_SEEDS, LINK_SECONDS = 5, 60
LOSSY = "delay 100ms 20ms loss 20%"
LINKS = (("delay 100ms", True), (LOSSY, True), (LOSSY, False))
BOT_SEEDS, BOT_SECONDS = 20, 90
CASES = {
    "1 ms": ("delay 1ms", False),
    "100 ms": ("delay 100ms", False),
    "100 ms, predicted views": ("delay 100ms", True),
}


class Pilot:
    def __init__(self, network, bot, predict):
        self.damage = 0
        self._health = 0
        self._network, self._bot = network, bot
        self._predictor = Predictor(GAME) if predict else None
        self._node = network.join(Request("ada"))
        self._node.on_event = self._on_event
        self._waiting_for_tick = False

    def _on_event(self, event):
        if not (isinstance(event, Moment) and (ship := event.view.ship(event.me))):
            return
        self.damage += max(self._health - ship.health, 0)
        self._health = ship.health
        node = self._node
        if not self._predictor:
            self._decide(node.client.moment)
            return
        self._predictor.observe(event, node.client.link(node.now).round_trip, node.now)
        if not self._waiting_for_tick:
            self._on_predicted_tick()

    def _on_predicted_tick(self):
        now = self._node.now
        if moment := self._predictor.moment(now):
            self._decide(moment)
        next_tick_at = self._predictor.next_tick_at
        self._waiting_for_tick = next_tick_at is not None
        if self._waiting_for_tick:
            self._network.at(self._network.now + next_tick_at - now, self._on_predicted_tick)

    def _decide(self, moment):
        if words := self._bot(moment):
            number = self._node.act(words)
            if self._predictor:
                self._predictor.add_action(number, GAME.action_set.parse(words), self._node.now)


def damage_taken(link, predict, seed, seconds=BOT_SECONDS):
    network = Network(Settings(game="shooter", seed=str(seed)), parse_two_way(link), seed)
    pilot = Pilot(network, GAME.bot(random.Random(seed)), predict)
    network.run(seconds)
    return pilot.damage


def compare_bots():
    print(
        f"Health lost in {BOT_SECONDS} s, over {BOT_SEEDS} seeds\n{'':<26}{'mean':>8}{'median':>8}{'most':>8}"
    )
    means = []
    for label, case in CASES.items():
        damage = [damage_taken(*case, seed) for seed in range(1, BOT_SEEDS + 1)]
        means.append(statistics.mean(damage))
        print(f"{label:<26}{means[-1]:>8.1f}{statistics.median(damage):>8.1f}{max(damage):>8}", flush=True)
    near, far, predicted = means
    print(f"Prediction wins back {(far - predicted) / (far - near):.0%} of what the delay costs.")


def measure_links():
    print(f"Median of {LINK_SEEDS} seeds, each with two players for {LINK_SECONDS} s")
    print(f"{'':<36}{'predict':>8}{'p50 ms':>8}{'p99 ms':>8}{'1 cell %':>10}{'2 cells %':>10}")
    for game, (link, predict) in product(("shooter", "crash", "henry"), LINKS):
        run = Experiment(parse_two_way(link), game, 2, seconds=LINK_SECONDS, screens=True, predict=predict)
        reports = list(parallel_map(Experiment.run, (replace(run, seed=n + 1) for n in range(LINK_SEEDS))))
        row = f"{game:<9}{link:<27}{'yes' if predict else 'no':>8}"
        for key in "p50", "p99":
            row += f"{statistics.median(report['response_ms'][key] for report in reports):>8.1f}"
        for key in ("within_1_cell_percent", "within_2_cells_percent") if predict else ():
            row += f"{statistics.median(report['corrections'][key] for report in reports):>10.2f}"
        print(row, flush=True)


if __name__ == "__main__":
    parts = {"links": measure_links, "bot": compare_bots}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"unknown part {min(unknown)!r}; use links or bot")
    for name in sys.argv[1:] or parts:
        parts[name]()
