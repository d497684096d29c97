"""The environments' speed, and how well the example learns: `python -m tests.bench.learning [--train]`.

Times are CPU times of one core. An agent step is one agent's action, observation and reward.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.checkout import ROOT, command_path
from udpgame import rl

CASES = [("grid", 2, 0), ("grid", 8, 0), ("grid", 1, 1), ("crash", 2, 0), ("shooter", 2, 0)]


def example(page, containing):
    blocks = re.findall("```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    return next(block for block in blocks if containing in block)


def steps_a_second(game, agents, bots, seconds):
    """With random actions, and including the resets."""
    env, generator = rl.parallel_env(game, agents=agents, bots=bots), random.Random(1)
    env.reset(seed=1)
    choices, steps, started = range(env.action_space("player_0").n), 0, time.process_time()
    while (spent := time.process_time() - started) < seconds:
        for _ in range(100):
            if not env.agents:
                env.reset()
            steps += len(env.agents)
            env.step({agent: generator.choice(choices) for agent in env.agents})
    return steps / spent


def train_and_play(seed):
    """The CPU seconds of training, and the mean kills of the learner and a random player in 500 duels."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "learner.py").write_text(example("learning.md", "def train"))
        Path(folder, "wanderer.py").write_text(example("tournaments.md", "def think"))
        options = {"cwd": folder, "check": True, "stdout": subprocess.PIPE}
        before = sum(os.times()[2:4])
        subprocess.run([sys.executable, "-c", f"import learner; learner.train(seed={seed})"], **options)
        seconds = sum(os.times()[2:4]) - before
        command = [command_path("udpgame"), "tournament", "--bot", ".", "--rounds", "500", "--json"]
        means = {row["bot"]: row["mean"] for row in json.loads(subprocess.run(command, **options).stdout)}
    return seconds, means["./learner.py"], means["./wanderer.py"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=2, help="for each of three runs of each case")
    parser.add_argument("--train", action="store_true", help="train the example with three seeds instead")
    arguments = parser.parse_args()
    if arguments.train:
        os.environ["OMP_NUM_THREADS"] = "1"
        for seed in (1, 2, 3):
            print(
                "{:.0f} s; kills a duel: learner {:.2f}, random player {:.2f}".format(*train_and_play(seed))
            )
        return
    for game, agents, bots in CASES:
        rate = statistics.median(steps_a_second(game, agents, bots, arguments.seconds) for _ in range(3))
        print(f"{game}, agents={agents}, bots={bots}: {rate:,.0f} agent steps a second")


if __name__ == "__main__":
    main()
