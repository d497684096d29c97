"""One round of a game, as steps of agents among the game's own bots."""

import random
from collections.abc import Mapping

from udpgame.games import Action
from udpgame.rl.adapter import Adapter, Observation
from udpgame.simulation.round import Round, RoundSettings


class Episode:
    def __init__(
        self, adapter: Adapter, settings: RoundSettings, seed: int, agents: list[str], bots: int
    ) -> None:
        game, names = adapter.game, [*agents, *(f"bot_{number}" for number in range(bots))]
        random.Random(seed).shuffle(names)  # So that no agent learns to rely on its seat.
        self._adapter = adapter
        self._round = Round(game, settings, str(seed), names)
        self._players = {agent: names.index(agent) + 1 for agent in agents}
        self._bots = {
            player: game.bot(random.Random(f"{seed}/bot {player}"))
            for player, name in enumerate(names, 1)
            if name not in agents
        }
        self._moments = self._round.moments()
        while not all(map(self.is_playing, agents)):
            if self._round.decided or self._round.out_of_time:
                raise ValueError(f"the round of {game.name} ended before every agent was in play")
            self._tick({})

    @property
    def out_of_time(self) -> bool:
        return self._round.out_of_time

    def step(self, choices: Mapping[str, str | None]) -> bool:
        """Run the agents' actions in the first tick of the step. Returns whether the round is decided."""
        parse = self._adapter.game.action_set.parse
        actions = {self._players[agent]: parse(words) for agent, words in choices.items() if words}
        for _ in range(self._adapter.learning.ticks_per_step):
            self._tick(actions)
            if self._round.decided:
                return True
            actions = {}
        return False

    def is_playing(self, agent: str) -> bool:
        moment = self._moments.get(self._players[agent])
        return moment is not None and self._adapter.learning.is_playing(moment)

    def observe(self, agent: str) -> Observation:
        return self._adapter.observe(self._moments[self._players[agent]])

    def score(self, agent: str) -> float:
        return self._round.score(self._players[agent])

    def _tick(self, actions: dict[int, Action]) -> None:
        for player, bot in self._bots.items():
            if player in self._moments and (words := bot(self._moments[player])):
                actions[player] = self._adapter.game.action_set.parse(words)
        self._round.step(actions)
        self._moments = self._round.moments()
