"""A shooter room without a network: rules and codec, driven tick by tick."""

import random

from tests.games.room import BaseRoom
from udpgame.games import Moment
from udpgame.games.shooter import GAME
from udpgame.games.shooter.levels import Level, Spawn

NEVER = Spawn(50_000, "dart", 1.5, -1, "")
EMPTY_LEVEL = Level("Empty", "planet", (NEVER,), "warden", 10)
DUEL = Level("Duel", "moon", (), "warden", 10)


class Room(BaseRoom):
    def __init__(self, players=1, seed="test", **options):
        super().__init__(GAME, seed, options)
        for _ in range(players):
            self.join()

    def act(self, *words, player=1):
        self.run_tick({player: words})

    def wait(self, ticks):
        for _ in range(ticks):
            self.run_tick({})

    def wait_for(self, phase, limit=1000):
        for _ in range(limit):
            if self.rules.phase == phase:
                return
            self.run_tick({})
        raise AssertionError(f"still in {self.rules.phase}, not {phase}")

    @property
    def ship(self):
        return self.view.ship(1)

    def play_with_bots(self, seed=0, limit=12_000):
        """Yield each view while a bot flies every ship."""
        bots = {id: GAME.bot(random.Random(f"{seed}/{id}")) for id in self.rules.ships}
        acks = dict.fromkeys(bots, 0)
        for _ in range(limit):
            view = self.view
            yield view
            actions = {
                id: bot(Moment(view, self.tick, GAME.period, id, acks[id])) for id, bot in bots.items()
            }
            commands = {id: [action] for id, action in actions.items() if action}
            acks = {id: ack + (id in commands) for id, ack in acks.items()}
            self.run_tick(commands)
        raise AssertionError(f"no end after {limit} ticks")


def quiet_room(players=1):
    """Past the intro and the immunity after spawning, with no enemy due."""
    room = Room(players, levels=(EMPTY_LEVEL,))
    room.wait_for("waves")
    return room
