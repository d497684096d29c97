"""The PettingZoo environment, in which every agent acts at each step."""

import random
from collections.abc import Mapping
from typing import Any, SupportsIndex

import numpy as np
from gymnasium.spaces import Box, Discrete, Space
from gymnasium.utils import EzPickle
from pettingzoo import ParallelEnv  # type: ignore[import-untyped]

from udpgame.games.game import AnyGame
from udpgame.games.registry import options_of
from udpgame.rl.adapter import Adapter, Observation
from udpgame.rl.episode import Episode
from udpgame.simulation.round import RoundSettings, count_seats

Infos = dict[str, dict[str, Any]]
StepResult = tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]


def parallel_env(
    game: str | AnyGame,
    *,
    agents: int = 2,
    bots: int = 0,
    options: Mapping[str, object] | None = None,
    seconds: float | None = None,
) -> "GameEnv":
    """`bots` is how many of the game's own bots join the agents. `seconds` limits an episode's game time."""
    return GameEnv(game, agents, bots, dict(options or {}), seconds)


class GameEnv(ParallelEnv, EzPickle):  # type: ignore[misc]
    render_mode = None

    def __init__(
        self, game: str | AnyGame, agents: int, bots: int, options: dict[str, object], seconds: float | None
    ) -> None:
        EzPickle.__init__(self, game, agents, bots, options, seconds)
        self._adapter = adapter = Adapter(game)
        if seconds is not None and not 0 < seconds < np.inf:
            raise ValueError(f"seconds must be a number above 0, not {seconds}")
        self._settings = RoundSettings(_parse_options(adapter.game, options), seconds)
        _check_players(adapter.game, self._settings, agents, bots)
        self._bots = bots
        self._seeds = random.Random()
        self._scores: dict[str, float] = {}
        self.metadata: dict[str, Any] = {"name": f"udpgame_{adapter.game.name}", "render_modes": []}
        self.possible_agents = [f"player_{number}" for number in range(agents)]
        self.agents: list[str] = []

        # A trial episode shows how long an observation is.
        self._episode = Episode(adapter, self._settings, 0, self.possible_agents, bots)
        sample = self._episode.observe(self.possible_agents[0])
        if sample.ndim != 1 or not np.all(np.abs(sample) <= 1):
            raise ValueError(
                f"{adapter.game.name}'s `observe` must return a flat list of numbers from -1 to 1"
            )
        self._shape = sample.shape
        self.observation_spaces = {
            agent: Box(-1, 1, sample.shape, np.float32) for agent in self.possible_agents
        }
        self.action_spaces = {
            agent: Discrete(len(adapter.learning.actions)) for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        if seed is not None:
            self._seeds.seed(int(seed))
        self.agents = self.possible_agents[:]
        self._episode = Episode(
            self._adapter, self._settings, self._seeds.getrandbits(64), self.agents, self._bots
        )
        self._scores = {agent: self._episode.score(agent) for agent in self.agents}
        observations = {agent: self._observe(agent) for agent in self.agents}
        return observations, {agent: {"score": score} for agent, score in self._scores.items()}

    def step(self, actions: Mapping[str, SupportsIndex]) -> StepResult:
        """An agent with no action does nothing, and the action of one that is out is ignored."""
        if not self.agents:
            raise RuntimeError("no episode is in progress; call reset first")
        if unknown := actions.keys() - self._scores.keys():
            raise ValueError(f"no agent is called {unknown.pop()!r}; they are: {', '.join(self._scores)}")
        episode, words = self._episode, self._adapter.words
        decided = episode.step({agent: words(actions[agent]) for agent in self.agents if agent in actions})
        out_of_time = episode.out_of_time

        observations, rewards, terminations, truncations, infos = {}, {}, {}, {}, {}
        for agent in self.agents:
            playing, score = episode.is_playing(agent), episode.score(agent)
            observations[agent] = self._observe(agent) if playing else np.zeros(self._shape, np.float32)
            rewards[agent], self._scores[agent] = float(score - self._scores[agent]), score
            terminations[agent] = decided or not playing
            truncations[agent] = out_of_time and not terminations[agent]
            infos[agent] = {"score": score}
        self.agents = [agent for agent in self.agents if not (terminations[agent] or out_of_time)]
        return observations, rewards, terminations, truncations, infos

    def _observe(self, agent: str) -> Observation:
        if (observation := self._episode.observe(agent)).shape != self._shape:
            raise ValueError(
                f"`observe` returned {self._shape[0]} numbers at first, and now {observation.size}"
            )
        return observation


def _parse_options(game: AnyGame, given: Mapping[str, object]) -> dict[str, object]:
    known, values = options_of(game), {}
    for name, value in given.items():
        if name not in known:
            raise ValueError(f"{game.name} has no option {name!r}; it has: {', '.join(known)}")
        try:
            values[name] = known[name].parse(str(value))
        except ValueError as error:
            raise ValueError(f"{game.name}.{name}: {error}") from None
    return values


def _check_players(game: AnyGame, settings: RoundSettings, agents: int, bots: int) -> None:
    if agents < 1 or bots < 0:
        raise ValueError(f"expected at least 1 agent and 0 bots, not {agents} and {bots}")
    if game.rounds and agents + bots < 2:
        raise ValueError(f"{game.name} needs at least 2 players; add an agent or a bot")
    if (seats := count_seats(game, settings, agents + bots)) < agents + bots:
        raise ValueError(f"{game.name} has {seats} seats, which is too few for {agents + bots} players")
