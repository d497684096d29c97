"""One round between a fixed set of players, from its first tick to its scores."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from udpgame.games import Action, Ended, Moment, Outcome, Refusal, Result, Setup, Snapshot
from udpgame.games.game import AnyGame
from udpgame.simulation.simulation import Simulation

DEFAULT_TICKS = 3000
"""The length of a round in a game that does not declare `rounds`."""


class RoundSettings(NamedTuple):
    options: Mapping[str, object]
    """The values of the game's options, and perhaps "period"."""
    seconds: float | None = None
    """The time limit, if it is not the game's own."""

    def setup(self, game: AnyGame, seed: str) -> Setup:
        period = self.options.get("period", game.period)
        assert isinstance(period, int | float)
        in_match = game.rounds is not None  # A match is always played in a named room.
        return Setup(seed, period, self.options, named=in_match, in_match=in_match, exact_bots=True)


def count_seats(game: AnyGame, settings: RoundSettings, wanted: int) -> int:
    """How many of that many players fit in one round."""
    wanted = min(wanted, game.rounds.seats) if game.rounds else wanted
    names = [f"player {number}" for number in range(wanted)]
    return len(_seat(game, settings.setup(game, "seats"), names).players)


def _seat(game: AnyGame, setup: Setup, names: Sequence[str]) -> Simulation:
    simulation = Simulation(game, setup)
    for name in names:
        try:
            simulation.join(name)
        except Refusal:
            break
    if setup.in_match:
        simulation.restart(list(simulation.waiting), in_match=True)
    return simulation


class Round:
    """The players' ids count from 1, in the order of `names`. There is no delay and no loss."""

    def __init__(self, game: AnyGame, settings: RoundSettings, seed: str, names: Sequence[str]) -> None:
        setup = settings.setup(game, seed)
        seconds = settings.seconds or (game.rounds.seconds if game.rounds else DEFAULT_TICKS * setup.period)
        self.simulation = _seat(game, setup, names)
        self._last_tick = 1 + setup.ticks(seconds)
        self._acks = dict.fromkeys(range(1, len(names) + 1), 0)
        self._ended: dict[int, float] = {id: 0 for id in self._acks if id not in self.simulation.players}
        self._results: dict[int, float] = {}
        self.step({})  # The rules set the round up in their first step.

    @property
    def players(self) -> Mapping[int, object]:
        """Those who are still in the round, by id."""
        return self.simulation.players

    @property
    def decided(self) -> bool:
        if not self.simulation.setup.in_match:
            return not self.players
        return len(self.players) <= 1 or self.simulation.round_winner() is not None

    @property
    def out_of_time(self) -> bool:
        return self.simulation.tick >= self._last_tick

    def step(self, actions: Mapping[int, Action]) -> None:
        for player in actions:
            self._acks[player] += 1
        self._step = self.simulation.step({player: (action,) for player, action in actions.items()})
        self._note(self._step.outcomes)

    def moments(self) -> dict[int, Moment[Any]]:
        """What each player who is still in would get from a server. Equal snapshots share one view."""
        simulation, step = self.simulation, self._step
        static, names = simulation.static(spectator=False)[1], simulation.roster.names
        views: dict[bytes, object] = {}
        moments = {}
        for id in simulation.players:
            if (private := step.private[id]) not in views:
                views[private] = simulation.game.codec.decode(
                    Snapshot(step.tick, step.shared, private, static)
                )
            moments[id] = Moment(
                views[private], step.tick, simulation.setup.period, id, self._acks[id], (), names
            )
        return moments

    def spectator_snapshot(self) -> Snapshot:
        return self.simulation.snapshot(self._step)

    def score(self, player: int) -> float:
        return self._ended[player] if player in self._ended else self.simulation.score(player)

    def finish(self) -> list[float]:
        """Everyone leaves. Each gets the sum of their results, as in a room's tally, or else their score."""
        scores = {player: self.score(player) for player in self._acks}
        while self.players:
            self._note(self.simulation.leave(min(self.players)))
        return [self._results.get(player, score) for player, score in scores.items()]

    def _note(self, outcomes: Iterable[Outcome]) -> None:
        for outcome in outcomes:
            if isinstance(outcome, Ended):
                self._ended[outcome.player] = outcome.score
            elif isinstance(outcome, Result) and not outcome.challenge:
                self._results[outcome.player] = self._results.get(outcome.player, 0) + outcome.score
