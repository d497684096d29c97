"""A shooter room without a network: rules and codec, driven tick by tick."""

import random

from udpgame.games import Moment, Player, Setup, Snapshot
from udpgame.games.shooter import GAME
from udpgame.games.shooter.levels import Entrance, Level

NEVER = Entrance(50_000, "dart", 1.5, -1, "")
EMPTY_SKY = Level("Empty", "planet", (NEVER,), "warden", 10)
DUEL = Level("Duel", "moon", (), "warden", 10)


class Room:
    def __init__(self, players=1, seed="test", **options):
        self.rules = GAME.rules(Setup(seed, GAME.period, options))
        self.tick = 0
        self.outcomes = []
        self._joins = 0
        for _ in range(players):
            self.join()

    def join(self, filler=False):
        self._joins += 1
        self.rules.admit(Player(self._joins, f"pilot{self._joins}", filler=filler))
        return self._joins

    def act(self, *words, player=1):
        self.step({player: words})

    def step(self, commands):
        self.tick += 1
        parsed = {id: [GAME.action_set.parse(w) for w in words] for id, words in commands.items() if words}
        self.outcomes += self.rules.step(self.tick, parsed)

    def wait(self, ticks):
        for _ in range(ticks):
            self.step({})

    def wait_for(self, phase, limit=1000):
        for _ in range(limit):
            if self.rules.phase == phase:
                return
            self.step({})
        raise AssertionError(f"still in {self.rules.phase}, not {phase}")

    def snapshot(self):
        static = GAME.codec.encode_static(self.rules, False)
        return Snapshot(self.tick, GAME.codec.encode(self.rules), static=static)

    @property
    def view(self):
        return GAME.decode_untrusted(self.snapshot())

    @property
    def ship(self):
        return self.view.ship(1)

    def moment(self, me=1, **known):
        return Moment(self.view, self.tick, GAME.period, me, **known)

    def flown_by_bots(self, seed=0, limit=12_000):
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
            self.step(commands)
        raise AssertionError(f"no end after {limit} ticks")


def quiet_room(players=1):
    """Past the intro and the arrival's grace, with no enemy due."""
    room = Room(players, levels=(EMPTY_SKY,))
    room.wait_for("waves")
    return room
