"""A simulation that checks everything that the game returns, and keeps every snapshot."""

import json
import random
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from udpgame.check.errors import ContractError, noting, require
from udpgame.games import Action, Bot, Ended, Input, Moment, Outcome, Refusal, Setup, Snapshot
from udpgame.games.game import AnyGame
from udpgame.protocol.channel import MAX_BODY
from udpgame.protocol.requests import MAX_STATIC
from udpgame.protocol.snapshots import fragment
from udpgame.simulation import Simulation
from udpgame.simulation.simulation import LAST_STATIC_VERSION

Commands = Mapping[int, Sequence[Action]]

SPECTATOR = 0
WIDE_LETTER = "界"
"""Names are padded with it, to the most bytes and columns that a name can take."""
MAX_WELCOME_INFO = MAX_BODY - 250
"""The bytes of a welcome that are left for the game after the engine's own keys."""
WELCOME_KEYS = {"event", "id", "game", "room", "period"}
STATIC_CHECK_TICKS = 100


def any_action(game: AnyGame, generator: random.Random, arguments: Sequence[float]) -> Action:
    name, *blanks = generator.choice(game.actions).split()
    return Action(name, tuple(float(generator.choice(arguments)) for _ in blanks))


class CheckedSimulation:
    def __init__(self, game: AnyGame, setup: Setup, bots: int = 0) -> None:
        self.game = game
        with noting("as the rules were made"):
            self.simulation = Simulation(game, setup, bots)
        self.history: list[dict[int, Snapshot]] = []
        """Each tick's snapshots, by player."""
        self.outcomes: list[list[Outcome]] = []
        self._own_bots: dict[int, Bot[Any]] = {}
        self._lately_present: set[int] = set()
        """The outcomes of a bot that gave up its seat come with the next step or leave."""

    @property
    def people(self) -> list[int]:
        """The players other than the server's bots."""
        return sorted(self.simulation.players)

    def join(self) -> int | None:
        """The new player's id, or None if the game refused them."""
        simulation, id = self.simulation, self.simulation.roster.next_id
        with noting(f"as player {id} joined, after tick {simulation.tick}"):
            before, bots = self._state(), len(simulation.bots.players)
            self._lately_present |= self._present()
            try:
                id, info = simulation.join(str(id % 50).rjust(25, WIDE_LETTER), f"token {id}")
            except Refusal as refusal:
                require(str(refusal), "a Refusal needs a message for the player")
                require(self.people, f"a room that nobody is in refused a player: {refusal}")
                unchanged = self._state() == before or len(simulation.bots.players) < bots
                require(unchanged, "admit changed the state, and then raised Refusal")
                return None
            _check_welcome(info)
        return id

    def leave(self, player: int) -> None:
        simulation, present = self.simulation, self._present()
        with noting(f"as player {player} left, after tick {simulation.tick}"):
            scores = {id: simulation.score(id) for id in self.people}
            self._check_outcomes(simulation.leave(player), present)
            changed = [id for id in self.people if simulation.score(id) != scores[id]]
            require(not changed, "leave changed another player's score; do that in the next step")
            self._remove_bots_if_empty()

    def empty(self) -> None:
        while self.people:
            self.leave(self.people[0])

    def step(self, commands: Commands) -> None:
        simulation, present, first_new = self.simulation, self._present(), self.simulation.roster.next_id
        in_words = {player: ", ".join(map(str, actions)) for player, actions in commands.items()}
        period = simulation.setup.period
        with noting(
            f"in tick {simulation.tick + 1}, with a period of {period} s and the commands {in_words}"
        ):
            step = simulation.step(commands)
            self._check_outcomes(step.outcomes, present | set(range(first_new, simulation.roster.next_id)))
            snapshots = {player: simulation.snapshot(step, player) for player in [*step.private, SPECTATOR]}
            for snapshot in snapshots.values():
                _check_snapshot(snapshot, step.static_version)
            if step.static_version and step.tick % STATIC_CHECK_TICKS == 0:
                static = self.game.codec.encode_static(simulation.rules, True)
                require(static == snapshots[SPECTATOR].static, "new static data needs a new static_version")
            self.history.append(snapshots)
            self._remove_bots_if_empty()

    def newest_moment(self, player: int) -> Moment[Any]:
        return moment_of(self.game, self.history[-1][player], player)

    def bot_commands(self) -> dict[int, Sequence[Action]]:
        """What the game's bot would do for each of the people."""
        commands: dict[int, Sequence[Action]] = {}
        for player in filter(self.history[-1].__contains__, self.people) if self.history else ():
            if player not in self._own_bots:
                self._own_bots[player] = self.game.bot(random.Random(player))
            if words := self._own_bots[player](self.newest_moment(player)):
                commands[player] = [self.game.action_set.parse(words)]
        return commands

    def random_commands(
        self, generator: random.Random, arguments: Sequence[float], chance: float = 0.3
    ) -> dict[int, Sequence[Action]]:
        most = 3 if self.game.input is Input.EVERY else 1
        return {
            player: [any_action(self.game, generator, arguments) for _ in range(generator.randint(1, most))]
            for player in self.people
            if generator.random() < chance
        }

    def _state(self) -> bytes:
        return self.game.codec.encode(self.simulation.rules)

    def _present(self) -> set[int]:
        return {*self.simulation.players, *self.simulation.bots.players}

    def _remove_bots_if_empty(self) -> None:
        """As a server does."""
        if not self.people:
            present = self._present()
            self._check_outcomes(self.simulation.remove_bots(), present)

    def _check_outcomes(self, outcomes: Iterable[Outcome], present: set[int]) -> None:
        outcomes = sorted(outcomes, key=lambda outcome: outcome.player)
        for outcome in outcomes:
            require(
                outcome.player in present | self._lately_present,
                f"{outcome} is for a player who is not in the room",
            )
        ended = [outcome.player for outcome in outcomes if isinstance(outcome, Ended)]
        require(len(set(ended)) == len(ended), f"a player was ended twice: {outcomes}")
        self.outcomes.append(outcomes)
        self._lately_present = set()


def moment_of(game: AnyGame, snapshot: Snapshot, player: int) -> Moment[Any]:
    with noting(f"as the snapshot of tick {snapshot.tick} was decoded for {who(player)}"):
        view = game.codec.decode(snapshot)
    return Moment(view, snapshot.tick, game.period, player, spectator=snapshot.spectator)


def who(player: int) -> str:
    return "a spectator" if player == SPECTATOR else f"player {player}"


def check_json(value: object, source: str) -> str:
    try:
        return json.dumps(value, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise ContractError(f"what {source} returned is not JSON: {error}") from None


def _check_welcome(info: Mapping[str, object]) -> None:
    require(isinstance(info, Mapping), f"admit must return None or a dict of facts, not {info!r:.40}")
    size = len(check_json(dict(info), "admit"))
    require(
        size <= MAX_WELCOME_INFO, f"admit returned {size} bytes of facts; the limit is {MAX_WELCOME_INFO}"
    )
    require(not WELCOME_KEYS & set(info), f"admit may not return the keys {sorted(WELCOME_KEYS)}")


def _check_snapshot(snapshot: Snapshot, static_version: int) -> None:
    for part in (snapshot.shared, snapshot.private, snapshot.static):
        require(isinstance(part, bytes), f"a codec must encode to bytes, not {type(part).__name__}")
    require(0 <= static_version <= LAST_STATIC_VERSION, f"static_version is over {LAST_STATIC_VERSION}")
    require(len(snapshot.static) <= MAX_STATIC, f"the static data is over the limit of {MAX_STATIC} bytes")
    # This raises if the snapshot is too large.
    fragment(snapshot.tick, static_version, (), snapshot.private, snapshot.shared)
