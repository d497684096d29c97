"""`udpgame.rl`'s environments, by their libraries' own tests and against the rules."""

import copy
import dataclasses
import random
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

from tests.games.grid.test_frontend import moment_of
from tests.games.grid.test_rules import board
from udpgame import rl
from udpgame.games.registry import find_game

pytestmark = pytest.mark.filterwarnings("error")
each_game = pytest.mark.parametrize("game", ["grid", "crash", "shooter"])
GRID = find_game("grid")


def grid_with(**changes):
    return dataclasses.replace(GRID, learning=dataclasses.replace(GRID.learning, **changes))


def history(env, seed):
    generator, steps = random.Random(1), [env.reset(seed=seed)]
    while env.agents:
        steps.append(env.step({each: generator.randrange(env.action_space(each).n) for each in env.agents}))
    return steps


@each_game
def test_pettingzoos_own_tests_pass(game):
    parallel_api_test(rl.parallel_env(game, agents=3, bots=1, seconds=5))
    parallel_seed_test(lambda: rl.parallel_env(game, seconds=5))


@each_game
def test_gymnasiums_own_tests_pass(game):
    check_env(rl.gym_env(game))


@each_game
def test_whole_episodes_repeat_stay_in_their_space_and_add_up_to_the_score(game):
    env = rl.parallel_env(
        game, seconds=200 if game == "crash" else 15, options={"size": 4} if game == "grid" else {}
    )
    _, *steps = played = history(env, seed=3)
    np.testing.assert_equal(played, history(copy.deepcopy(env), seed=3))
    totals = dict.fromkeys(env.possible_agents, 0)
    for observations, rewards, _, _, infos in steps:
        for agent, observation in observations.items():
            totals[agent] += rewards[agent]
            assert (
                env.observation_space(agent).contains(observation) and infos[agent]["score"] == totals[agent]
            )
    assert any(totals.values())


def test_a_kill_is_rewarded_and_terminates_and_the_time_limit_truncates():
    env = rl.parallel_env("grid", options={"size": 3}, seconds=1)
    env.reset(seed=0)
    assert [list(env.step({})[3].values()) for _ in range(5)] == [[False, False]] * 4 + [[True, True]]
    with pytest.raises(RuntimeError, match="call reset"):
        env.step({})

    # Both face up at the start. Wait for an episode with the rival in the cell above.
    while not env.reset()[0]["player_0"][10:].reshape(4, 7, 7)[0, 2, 3]:
        pass
    observations, rewards, terminations, truncations, _ = env.step({"player_0": 5, "player_1": np.int64(0)})
    assert rewards == {"player_0": 1, "player_1": 0}
    assert all(terminations.values()) and not any(truncations.values()) and not env.agents
    assert observations["player_0"].any() and not observations["player_1"].any()


def test_the_games_own_bots_hunt_a_gymnasium_agent_also_in_a_vector():
    envs = gymnasium.vector.SyncVectorEnv([lambda: rl.gym_env("grid", options={"size": 5})] * 2)
    envs.reset(seed=1)
    assert any(envs.step(np.zeros(2, int))[2].any() for _ in range(100))


def test_grids_observation_is_laid_out_as_documented():
    rules = board("..... .>... ..... .^..< .....")
    me = next(fighter.id for fighter in rules.fighters.values() if fighter.cell == (1, 1))
    seen = np.array(GRID.learning.observe(moment_of(rules, me=me)))
    assert list(seen[:4]) == [0, 0, 0, 1] and list(8 * seen[4:10]) == [1, 3, 1, 3, 0, 2]
    assert np.argwhere(seen[10:].reshape(4, 7, 7)).tolist() == [[0, 5, 3], [2, 5, 6]]


def test_a_ship_sees_its_own_controls_and_a_car_its_turn():
    shooter, crash = rl.gym_env("shooter", bots=0), rl.gym_env("crash")
    shooter.reset(seed=1)
    shooter.step(10)
    assert list(shooter.step(2)[0][7:10]) == [0, -1, 1]
    assert not crash.reset(seed=1)[0][:2].any() and crash.step(2)[0][1] == 1


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: rl.parallel_env("chess"), "no game is called"),
        (lambda: rl.parallel_env("maze"), "no `learning`"),
        (lambda: rl.parallel_env("crash", agents=3, bots=3), "5 seats"),
        (lambda: rl.parallel_env("grid", agents=0, bots=2), "at least 1 agent"),
        (lambda: rl.gym_env("grid", bots=0), "at least 2 players"),
        (lambda: rl.gym_env("grid", options={"sise": 3}), "it has: size, period"),
        (lambda: rl.gym_env("grid", options={"size": 0}), "grid.size: expected"),
        (lambda: rl.gym_env("grid", seconds=0), "above 0"),
        (lambda: rl.gym_env(grid_with(observe=lambda moment: [2])), "from -1 to 1"),
        (lambda: rl.gym_env(grid_with(is_playing=lambda moment: False), seconds=1), "ended before"),
        (lambda: history(rl.parallel_env(grid_with(observe=lambda m: [0] * m.tick)), 1), "and now 2"),
        (lambda: grid_with(actions=("jump",)), "unknown action 'jump'"),
        (lambda: grid_with(ticks_per_step=0), "1 or more"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("actions", [*({"player_0": each} for each in (-1, 6, 1.5, "fire")), {"ada": 0}])
def test_a_wrong_action_is_refused(actions):
    env = rl.parallel_env("grid")
    env.reset()
    with pytest.raises(ValueError, match=r"from 0 to 5|no agent is called"):
        env.step(actions)


def test_without_numpy_the_games_load_and_the_error_names_the_extra():
    program = """
import sys
sys.modules["numpy"] = None
from udpgame.games.registry import find_game, game_names
import udpgame.cli.main
print(sum(bool(find_game(name).learning) for name in game_names()))
import udpgame.rl
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "3\n" and "with its rl extra" in done.stderr
