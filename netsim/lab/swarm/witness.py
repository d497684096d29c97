"""A wrapper round any game, which records what the server gave it and what it gave the server.

It also adds what the game itself may never produce in a short story: tells, and snapshots in several parts.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import Any, NamedTuple

from udpgame.games import Action, Bot, Codec, Ended, Outcome, Player, Rules, Setup, Snapshot, Tell
from udpgame.games.game import AnyGame

TELLS_PER_SECOND = 0.5


class Evidence(NamedTuple):
    """A view, with the bytes that it was decoded from."""

    view: Any
    snapshot: Snapshot


class Witness(Rules):
    def __init__(self, setup: Setup, rules: Rules) -> None:
        super().__init__(setup)
        self.rules = rules
        self.tick = 0
        self.names: dict[int, str] = {}
        self.present: set[int] = set()
        self.listeners: dict[int, Callable[[int, Sequence[Action]], None]] = {}
        """By player: told at each tick what ran for them."""
        self.tells: defaultdict[int, list[str]] = defaultdict(list)
        self.shared: dict[int, bytes] = {}
        self.private: dict[tuple[int, int], bytes] = {}
        """By tick and player, who is 0 for spectators."""
        self.static_versions: dict[int, int] = {}
        self.static: dict[tuple[int, bool], bytes] = {}
        self._random = setup.generator("witness")

    def admit(self, player: Player) -> Mapping[str, object] | None:
        info = self.rules.admit(player)
        self.names[player.id] = player.name
        self.present.add(player.id)
        return info

    def leave(self, player: int) -> list[Outcome]:
        self.present.remove(player)
        return self._note_endings(self.rules.leave(player))

    def step(self, tick: int, commands: Mapping[int, Sequence[Action]]) -> list[Outcome]:
        self.tick = tick
        outcomes: list[Outcome] = []
        for player in sorted(self.present):
            if listener := self.listeners.get(player):
                listener(tick, commands.get(player, ()))
                if self._random.random() < TELLS_PER_SECOND * self.setup.period:
                    outcomes.append(Tell(player, f"for player {player} at tick {tick}"))
        outcomes += self.rules.step(tick, commands)
        return self._note_endings(outcomes)

    def score(self, player: int) -> float:
        return self.rules.score(player)

    def admit_spectator(self) -> None:
        self.rules.admit_spectator()

    def fillers_wanted(self, asked: int) -> int:
        return self.rules.fillers_wanted(asked)

    def _note_endings(self, outcomes: Iterable[Outcome]) -> list[Outcome]:
        outcomes = list(outcomes)
        for outcome in outcomes:
            if isinstance(outcome, Ended):
                self.present.discard(outcome.player)
            elif isinstance(outcome, Tell):
                self.tells[outcome.player].append(outcome.text)
        return outcomes


class _WitnessCodec(Codec[Witness, Evidence]):
    def __init__(self, codec: Codec[Any, Any], ballast: int) -> None:
        self._codec = codec
        self._ballast = ballast

    def encode(self, rules: Witness) -> bytes:
        # The ballast differs from tick to tick, so a part from the wrong tick shows.
        shared = bytes([rules.tick % 256]) * self._ballast + self._codec.encode(rules.rules)
        rules.shared[rules.tick] = shared
        return shared

    def encode_private(self, rules: Witness, player: int) -> bytes:
        private = rules.private[rules.tick, player] = self._codec.encode_private(rules.rules, player)
        return private

    def encode_spectator(self, rules: Witness) -> bytes:
        private = rules.private[rules.tick, 0] = self._codec.encode_spectator(rules.rules)
        return private

    def static_version(self, rules: Witness) -> int:
        version = self._codec.static_version(rules.rules)
        rules.static_versions.setdefault(rules.tick, version)
        return version

    def encode_static(self, rules: Witness, spectator: bool) -> bytes:
        static = self._codec.encode_static(rules.rules, spectator)
        rules.static[self._codec.static_version(rules.rules), spectator] = static
        return static

    def decode(self, snapshot: Snapshot) -> Evidence:
        return Evidence(
            self._codec.decode(snapshot._replace(shared=snapshot.shared[self._ballast :])), snapshot
        )

    def to_json(self, view: Evidence) -> dict[str, object]:
        return self._codec.to_json(view.view)

    def scores(self, view: Evidence, me: int) -> Mapping[int, float]:
        return self._codec.scores(view.view, me)


def witnessed(game: AnyGame, ballast: int, witnesses: list[Witness]) -> AnyGame:
    """The same game, which adds a Witness to `witnesses` for each room that opens."""

    def rules(setup: Setup) -> Witness:
        witnesses.append(Witness(setup, game.rules(setup)))
        return witnesses[-1]

    def bot(generator: Random) -> Bot[Evidence]:
        choose = game.bot(generator)
        return lambda moment: choose(replace(moment, view=moment.view.view))

    return replace(game, rules=rules, codec=_WitnessCodec(game.codec, ballast), bot=bot)
