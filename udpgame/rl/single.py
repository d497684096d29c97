"""The Gymnasium environment: the parallel one, with a single agent."""

from collections.abc import Mapping
from typing import Any, SupportsIndex

from gymnasium import Env
from gymnasium.envs.registration import EnvSpec

from udpgame.games.game import AnyGame
from udpgame.rl.adapter import Observation
from udpgame.rl.parallel import GameEnv, parallel_env


def gym_env(
    game: str | AnyGame,
    *,
    bots: int = 1,
    options: Mapping[str, object] | None = None,
    seconds: float | None = None,
) -> Env[Observation, SupportsIndex]:
    """One agent among this many of the game's own bots."""
    parallel = parallel_env(game, agents=1, bots=bots, options=options, seconds=seconds)
    env = SingleAgentEnv(parallel)
    if isinstance(game, str):  # Gymnasium copies a spec, and a Game cannot be copied.
        arguments = {"game": game, "bots": bots, "options": options, "seconds": seconds}
        env.spec = EnvSpec(parallel.metadata["name"], "udpgame.rl:gym_env", kwargs=arguments)
    return env


class SingleAgentEnv(Env[Observation, SupportsIndex]):
    def __init__(self, parallel: GameEnv) -> None:
        self._parallel = parallel
        (self._agent,) = parallel.possible_agents
        self.observation_space = parallel.observation_space(self._agent)
        self.action_space = parallel.action_space(self._agent)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        observations, infos = self._parallel.reset(seed=int(self.np_random.integers(2**63)))
        return observations[self._agent], infos[self._agent]

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        agent = self._agent
        observations, rewards, terminations, truncations, infos = self._parallel.step({agent: action})
        return observations[agent], rewards[agent], terminations[agent], truncations[agent], infos[agent]
