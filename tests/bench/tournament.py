"""How long thirty grid bots take to rank, and whether seeds agree: `python -m tests.bench.tournament`.

Each bot is the hunter of docs/bots.md, which in a share of the ticks, from 0 to 87%, acts at random instead.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
from itertools import combinations
from pathlib import Path

from tests.checkout import ROOT, command_path

BOTS = 30
HUNTER = re.search("```python\n(.*?)```", (ROOT / "docs" / "bots.md").read_text(), re.DOTALL)[1]
CARELESS = """
hunt = think

def think(moment):
    return random.choice([*STEPS, "fire"]) if random.random() < {share} else hunt(moment)
"""


def tournament(bots, rounds, seed):
    """The ranking, the seconds that it took, and the seconds of CPU."""
    command = [command_path("udpgame"), "tournament", "--json", f"--rounds={rounds}", f"--seed={seed}"]
    before = os.times()
    output = subprocess.run([*command, "--bot", *bots], check=True, stdout=subprocess.PIPE).stdout
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return json.loads(output), after.elapsed - before.elapsed, cpu


def spearman(first, second):
    places = {row["bot"]: place for place, row in enumerate(second)}
    return statistics.correlation(range(len(first)), [places[row["bot"]] for row in first])


def separated(ranking):
    return {(a["bot"], b["bot"]) for a, b in combinations(ranking, 2) if a["low"] > b["high"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1000)
    rounds = parser.parse_args().rounds
    print(f"{BOTS} bots, {rounds} rounds, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as folder:
        for number in range(BOTS):
            Path(folder, f"{number:02}.py").write_text(HUNTER + CARELESS.format(share=0.03 * number))
        rankings, seconds, cpu = zip(*(tournament([folder], rounds, seed) for seed in (1, 2, 3)), strict=True)
        identical = tournament([f"{folder}/00.py"] * BOTS, rounds, 1)[0]
    pairs = list(combinations(rankings, 2))
    print(f"median time {statistics.median(seconds):.1f} s, CPU {statistics.median(cpu):.1f} s")
    print("Spearman's correlation between seeds:", *(f"{spearman(*pair):.3f}" for pair in pairs))
    print(f"pairs of bots told apart, of {BOTS * (BOTS - 1) // 2}:", *(len(separated(r)) for r in rankings))
    opposed = sum((b, a) in separated(second) for first, second in pairs for a, b in separated(first))
    print("pairs that two seeds tell apart in opposite ways:", opposed)
    print(f"identical bots with rank 1: {sum(row['rank'] == 1 for row in identical)} of {BOTS}")


if __name__ == "__main__":
    main()
