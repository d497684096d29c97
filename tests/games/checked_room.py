"""Any game's rules, called in the same order as the server calls them, with every result checked."""

import json
import math
import random
import zlib

from udpgame.games import Action, Ended, Input, Moment, Player, Refusal, Result, Setup, Snapshot, Tell
from udpgame.protocol.channel import MAX_BODY

MAX_TICKS = 800
MAX_WELCOME_INFO = MAX_BODY - 250
"""The bytes of a welcome that are left for the game after the engine's own keys."""


def any_action(game, rng, arguments):
    name, *blanks = rng.choice(game.actions).split()
    return Action(name, tuple(float(rng.choice(arguments)) for _ in blanks))


def ticks(game, seconds):
    return min(MAX_TICKS, math.ceil(seconds / game.period))


def session(game, seconds, order=1):
    """Yield the room after each tick of a game that bots play as clients. A few of them join and leave.

    They also press a key at random now and then, which gets them through any lobby.
    """
    room, rng = CheckedRoom(game, "session", fillers=1), random.Random(1)
    for tick in range(ticks(game, seconds)):
        if tick % 307 == 306 and room.humans:
            room.leave(min(room.humans))
        if len(room.humans) < 2 or tick % 211 == 210:
            room.admit()
        commands = room.ask_bots(room.humans) | room.random_commands(rng, range(400), chance=game.period)
        room.step(dict(sorted(commands.items())[::order]))
        yield room


def fingerprint(game, order=1):
    *_, room = session(game, 15, order)
    return zlib.crc32(repr([room.history, room.outcomes]).encode())


class CheckedRoom:
    def __init__(self, game, seed, *, period=None, named=False, fillers=0):
        self.game, self.asked = game, fillers
        self.setup = Setup(seed, period or game.period, named=named)
        self.rules = game.rules(self.setup)
        self.humans, self.fillers, self.bots = set(), set(), {}
        self.last_id = self.bot_actions = 0
        self.history, self.outcomes, self.views, self.statics = [], [], {}, {}

    def admit(self, *, filler=False):
        id = self.last_id + 1
        before = self.game.codec.encode(self.rules)
        try:
            info = self.rules.admit(Player(id, f"{id % 50}".rjust(25, "界"), f"t{id}", filler))
        except Refusal as refusal:
            assert str(refusal)
            assert self.game.codec.encode(self.rules) == before, "a refusal must change nothing"
            return None
        assert len(json.dumps(info, allow_nan=False)) <= MAX_WELCOME_INFO
        assert not {"event", "id", "game", "room", "period"} & set(info or ())
        self.last_id = id
        (self.fillers if filler else self.humans).add(id)
        self.bots[id] = self.game.bot(self.setup.generator(f"bot {id}"))
        return id

    def leave(self, player):
        assert math.isfinite(self.rules.score(player))
        before = {other: self.rules.score(other) for other in self.humans}
        self._remove([player, *self._check_outcomes(self.rules.leave(player))])
        assert all(self.rules.score(other) == before[other] for other in self.humans), (
            "others keep their scores"
        )
        while self.fillers and not self.humans:
            self._remove([newest := max(self.fillers), *self._check_outcomes(self.rules.leave(newest))])

    def empty(self):
        while self.humans:
            self.leave(min(self.humans))

    def step(self, commands):
        wanted = max(0, self.rules.fillers_wanted(self.asked))
        while len(self.fillers) > wanted:
            self.leave(max(self.fillers))
        while len(self.fillers) < wanted and self.admit(filler=True):
            pass
        commands = {player: actions for player, actions in commands.items() if player in self.humans}
        commands |= self.ask_bots(self.fillers)
        tick, codec = len(self.history) + 1, self.game.codec
        ended = self._check_outcomes(self.rules.step(tick, commands))

        shared, version = codec.encode(self.rules), codec.static_version(self.rules)
        assert 0 <= version <= 0xFFFF
        snapshots = {
            player: Snapshot(
                tick, shared, codec.encode_private(self.rules, player), self._static(version, False)
            )
            for player in sorted(self.humans | self.fillers)
        }
        snapshots[0] = Snapshot(
            tick, shared, codec.encode_spectator(self.rules), self._static(version, True), True
        )
        self.history.append(snapshots)
        self.views = {}
        self._remove(ended)

    def view(self, player):
        snapshot = self.history[-1][player]
        if snapshot not in self.views:
            self.views[snapshot] = self.game.codec.decode(snapshot)
        return self.views[snapshot]

    def ask_bots(self, players):
        commands = {}
        for player in sorted(players):
            if self.history and player in self.history[-1]:
                moment = Moment(self.view(player), len(self.history), self.setup.period, player)
                if words := self.bots[player](moment):
                    commands[player] = [self.game.action_set.parse(words)]
                    self.bot_actions += player in self.humans
        return commands

    def random_commands(self, rng, arguments, chance=0.3):
        """Commands from humans who press random keys."""
        most = 3 if self.game.input is Input.EVERY else 1
        return {
            player: [any_action(self.game, rng, arguments) for _ in range(rng.randint(1, most))]
            for player in sorted(self.humans)
            if rng.random() < chance
        }

    def _static(self, version, spectator):
        if version and ((version, spectator) not in self.statics or len(self.history) % 100 == 0):
            data = self.game.codec.encode_static(self.rules, spectator)
            assert self.statics.setdefault((version, spectator), data) == data, "new data needs a new version"
        return self.statics.get((version, spectator), b"")

    def _check_outcomes(self, outcomes):
        outcomes = list(outcomes)
        for outcome in outcomes:
            assert outcome.player in self.humans | self.fillers, f"{outcome} is for nobody in the room"
            assert isinstance(outcome, Tell) or math.isfinite(outcome.score)
            assert isinstance(outcome, Tell | Result) or outcome.reason in ("killed", "finished")
        self.outcomes.append(sorted(outcomes, key=lambda outcome: outcome.player))
        ended = [outcome.player for outcome in outcomes if isinstance(outcome, Ended)]
        assert len(set(ended)) == len(ended), "a player ends once"
        return ended

    def _remove(self, players):
        self.humans.difference_update(players)
        self.fillers.difference_update(players)
