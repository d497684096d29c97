"""What prediction is worth to a shooter bot: `python -m tests.bench.prediction [SEEDS]`.

The built-in bot flies alone, in virtual time, and the damage that it takes is added up. It
plays with 1 ms of delay each way, then with 100 ms on the server's views, then on predicted views.
"""

import random
import statistics
import sys

from netsim.lab.network import Network
from netsim.link.grammar import parse_two_way
from udpgame.app.prediction import Predictor
from udpgame.games import Moment
from udpgame.games.shooter import GAME
from udpgame.protocol.handshake import Request
from udpgame.server.settings import Settings

SECONDS = 90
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


def damage_taken(link, predict, seed, seconds=SECONDS):
    network = Network(Settings(game="shooter", seed=str(seed)), parse_two_way(link), seed)
    pilot = Pilot(network, GAME.bot(random.Random(seed)), predict)
    network.run(seconds)
    return pilot.damage


def main(seeds):
    print(f"Health lost in {SECONDS} s, over {seeds} seeds\n{'':<26}{'mean':>8}{'median':>8}{'most':>8}")
    means = []
    for label, case in CASES.items():
        damage = [damage_taken(*case, seed) for seed in range(1, seeds + 1)]
        means.append(statistics.mean(damage))
        print(f"{label:<26}{means[-1]:>8.1f}{statistics.median(damage):>8.1f}{max(damage):>8}", flush=True)
    near, far, predicted = means
    print(f"Prediction wins back {(far - predicted) / (far - near):.0%} of what the delay costs.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
