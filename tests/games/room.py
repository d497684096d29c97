"""A room without a network, for tests that set a game's state by hand. Each game's room.py extends it."""

from udpgame.games import Moment, Player, Setup, Snapshot


class BaseRoom:
    def __init__(self, game, seed, options, *, period=None, named=False):
        self.game = game
        self.rules = game.rules(Setup(seed, period or game.period, options, named))
        self.tick = 0
        self.names, self.outcomes = {}, []

    def join(self, name=None, token="", filler=False):
        id = len(self.names) + 1
        name = name or f"p{id}"
        self.rules.admit(Player(id, name, token, filler))
        self.names[id] = name
        return id

    def run_tick(self, commands):
        """Run a tick with a list of actions, in words, for each player. Return its outcomes."""
        self.tick += 1
        parse = self.game.action_set.parse
        actions = {id: [parse(words) for words in command] for id, command in commands.items() if command}
        outcomes = self.rules.step(self.tick, actions)
        self.outcomes += outcomes
        return outcomes

    def snapshot(self, player=None, spectator=False):
        codec, rules = self.game.codec, self.rules
        private = codec.encode_spectator(rules) if spectator else codec.encode_private(rules, player)
        static = codec.encode_static(rules, spectator)
        return Snapshot(self.tick, codec.encode(rules), private, static, spectator)

    @property
    def view(self):
        """Only for a game in which every player sees the same."""
        return self.game.decode_untrusted(self.snapshot())

    def moment(self, me=1, pending=(), spectator=False, **fields):
        view = self.game.decode_untrusted(self.snapshot(me, spectator))
        actions = tuple(self.game.action_set.parse(str(action)) for action in pending)
        return Moment(
            view, self.tick, self.rules.setup.period, me, pending=actions, spectator=spectator, **fields
        )
