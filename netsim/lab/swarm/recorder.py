"""A wrapper around any game, which records what the server gave it and what it gave the server.

It also adds what the game may never produce in a short scenario: tells, and fragmented snapshots.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import Any, NamedTuple

from udpgame.games import Action, Bot, Codec, Ended, Outcome, Player, Rules, Setup, Snapshot, Tell
from udpgame.games.game import AnyGame
from udpgame.simulation.seats import TRIAL_SEED

TELLS_PER_SECOND = 0.5


class RecordedView(NamedTuple):
    """A view, with the bytes that it was decoded from."""

    view: Any
    snapshot: Snapshot


class Recorder(Rules):
    def __init__(self, setup: Setup, rules: Rules) -> None:
        super().__init__(setup)
        self.rules = rules
        self.tick = 0
        self.names: dict[int, str] = {}
        self.present: set[int] = set()
        self.listeners: dict[int, Callable[[int, Sequence[Action]], None]] = {}
        """By player. Each is called at every tick with the actions that ran for that player."""
        self.tells: defaultdict[int, list[str]] = defaultdict(list)
        self.shared: dict[int, bytes] = {}
        self.private: dict[tuple[int, int], bytes] = {}
        """By tick and player, who is 0 for spectators."""
        self.static_versions: dict[int, int] = {}
        self.static: dict[tuple[int, bool], bytes] = {}
        self._random = setup.generator("witness")

    def admit(self, player: Player) -> Mapping[str, object] | None:
        info = self.rules.admit(player)
        self.names[player.id] = player.label
        self.present.add(player.id)
        return info

    def leave(self, player: int) -> list[Outcome]:
        self.present.remove(player)
        return self._record_outcomes(self.rules.leave(player))

    def step(self, tick: int, commands: Mapping[int, Sequence[Action]]) -> list[Outcome]:
        self.tick = tick
        outcomes: list[Outcome] = []
        for player in sorted(self.present):
            if listener := self.listeners.get(player):
                listener(tick, commands.get(player, ()))
                if self._random.random() < TELLS_PER_SECOND * self.setup.period:
                    outcomes.append(Tell(player, f"for player {player} at tick {tick}"))
        outcomes += self.rules.step(tick, commands)
        return self._record_outcomes(outcomes)

    def score(self, player: int) -> float:
        return self.rules.score(player)

    def admit_spectator(self) -> None:
        self.rules.admit_spectator()

    def fillers_wanted(self, asked: int) -> int:
        return self.rules.fillers_wanted(asked)

    def _record_outcomes(self, outcomes: Iterable[Outcome]) -> list[Outcome]:
        outcomes = list(outcomes)
        for outcome in outcomes:
            if isinstance(outcome, Ended):
                self.present.discard(outcome.player)
            elif isinstance(outcome, Tell):
                self.tells[outcome.player].append(outcome.text)
        return outcomes


class _RecorderCodec(Codec[Recorder, RecordedView]):
    def __init__(self, codec: Codec[Any, Any], padding: int) -> None:
        self._codec = codec
        self._padding = padding

    def encode(self, rules: Recorder) -> bytes:
        # The padding differs from tick to tick, so a fragment from the wrong tick is detected.
        shared = bytes([rules.tick % 256]) * self._padding + self._codec.encode(rules.rules)
        rules.shared[rules.tick] = shared
        return shared

    def encode_private(self, rules: Recorder, player: int) -> bytes:
        private = rules.private[rules.tick, player] = self._codec.encode_private(rules.rules, player)
        return private

    def encode_spectator(self, rules: Recorder) -> bytes:
        private = rules.private[rules.tick, 0] = self._codec.encode_spectator(rules.rules)
        return private

    def static_version(self, rules: Recorder) -> int:
        version = self._codec.static_version(rules.rules)
        rules.static_versions.setdefault(rules.tick, version)
        return version

    def encode_static(self, rules: Recorder, spectator: bool) -> bytes:
        static = self._codec.encode_static(rules.rules, spectator)
        rules.static[self._codec.static_version(rules.rules), spectator] = static
        return static

    def decode(self, snapshot: Snapshot) -> RecordedView:
        return RecordedView(
            self._codec.decode(snapshot._replace(shared=snapshot.shared[self._padding :])), snapshot
        )

    def to_json(self, view: RecordedView) -> dict[str, object]:
        return self._codec.to_json(view.view)

    def scores(self, view: RecordedView, me: int) -> Mapping[int, float]:
        return self._codec.scores(view.view, me)


def with_recorder(game: AnyGame, padding: int, recorders: list[Recorder]) -> AnyGame:
    """The same game, which adds a Recorder to `recorders` for each room that opens."""

    def rules(setup: Setup) -> Recorder:
        recorder = Recorder(setup, game.rules(setup))
        if setup.seed != TRIAL_SEED:  # Those rules belong to no room.
            recorders.append(recorder)
        return recorder

    def bot(generator: Random) -> Bot[RecordedView]:
        choose = game.bot(generator)
        return lambda moment: choose(replace(moment, view=moment.view.view))

    return replace(game, rules=rules, codec=_RecorderCodec(game.codec, padding), bot=bot)
