"""The examples and tables of docs/learning.md, and a policy as a bot."""

import dataclasses
import re
import runpy
import subprocess

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test

from tests.checkout import ROOT, command_path
from tests.games.tutorial import SOURCE as SNAKE
from tests.real_server import MAX_WAIT, real_server
from udpgame import rl
from udpgame.games.registry import find_game
from udpgame.simulation import Simulation

MANUAL = (ROOT / "docs" / "learning.md").read_text()
FIRST, LEARNER, OPT_IN = re.findall("```python\n(.*?)```", MANUAL, re.DOTALL)


def test_the_first_example_runs():
    exec(FIRST, names := {})
    assert names["observation"] in names["env"].observation_space


def test_the_table_of_games_is_true():
    rows = re.findall(r"^\| (\w+) \| (\d+) \| (`.*`) \| (\d+) \|", MANUAL, re.MULTILINE)
    assert len(rows) == 3
    for name, ticks, actions, length in rows:
        learning = find_game(name).learning
        assert re.findall("`(.*?)`", actions) == list(map(str, learning.actions))
        assert (int(ticks), (int(length),)) == (
            learning.ticks_per_step,
            rl.gym_env(name).observation_space.shape,
        )


def test_the_tutorials_game_opts_in():
    exec(SNAKE + OPT_IN, snake := {"__name__": __name__})
    game = dataclasses.replace(snake["GAME"], learning=snake["LEARNING"])
    parallel_api_test(rl.parallel_env(game, bots=1, seconds=3))


def test_the_example_learns_and_its_policy_scores_on_a_real_server(tmp_path):
    (file := tmp_path / "learner.py").write_text(
        LEARNER.replace('"size": 8', '"size": 4').replace("2000", "300")
    )
    (tmp_path / "duck.py").write_text("def think(moment): pass")
    learner = runpy.run_path(str(file))
    learner["train"](updates=60)
    env = rl.parallel_env("grid", options={"size": 4})
    env.reset(seed=2)
    env.action_space("player_1").seed(2)
    assert np.mean([learner["play_episode"](env, learner["trained"]())[1] for _ in range(100)]) > 0.7

    with real_server(size=4, period=0.02) as server:
        command = [command_path("udpgame"), "bots", *map(str, server.address), "--bot", tmp_path]
        with subprocess.Popen(
            ["timeout", str(2 * MAX_WAIT), *command], stdout=subprocess.PIPE, text=True
        ) as bots:
            try:
                assert any("shot by learner-1" in line for line in bots.stdout)
            finally:
                bots.terminate()


@pytest.mark.parametrize("name, calls", [("grid", 6), ("shooter", 2)])
def test_a_bot_asks_its_policy_once_a_step_and_not_while_an_action_is_pending(name, calls):
    simulation, seen = Simulation(game := find_game(name)), []
    player = simulation.join("ada")[0]
    bot = rl.as_bot(name, lambda observation: seen.append(observation) or 1)()
    for _ in range(6):
        simulation.run()
        assert bot(dataclasses.replace(simulation.moment(player), pending=("earlier",))) is None
        assert bot(simulation.moment(player)) in (None, game.learning.actions[1])
    assert len(seen) == calls and seen[0] in rl.gym_env(name).observation_space


def test_between_rounds_a_policys_bot_asks_for_the_next():
    game = find_game("crash")
    simulation = Simulation(game, dataclasses.replace(Simulation(game).setup, named=True))
    player = simulation.join("ada")[0]
    assert rl.as_bot(game, lambda observation: 1)()(simulation.moment(player)) == "ready"
