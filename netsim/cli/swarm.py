"""`netsim swarm`."""

import argparse
import sys
from collections import Counter

from netsim.cli.experiment_arguments import open_trace
from netsim.cli.output import write_output
from netsim.errors import UsageError
from netsim.lab.games import choose_games
from netsim.lab.parallel import parallel_map
from netsim.lab.swarm.runner import Result, run_scenario
from netsim.lab.swarm.scenario import draw_scenario

DEFAULT_SEEDS = 200
FAILURES_PRINTED = 20
PROGRESS_EVERY = 500


def main(args: argparse.Namespace) -> int:
    games = choose_games(args.game)
    first = 1 if args.seed is None else args.seed
    seeds = range(first, first + (args.seeds or (DEFAULT_SEEDS if args.seed is None else 1)))
    if len(seeds) == 1:
        scenario = draw_scenario(games[first % len(games)], first)
        write_output(str(scenario))
        with open_trace(args.trace) as trace:
            violation = run_scenario(scenario, trace).violation
        write_output(f"\nFAILED {violation}" if violation else "\nEvery promise held.")
        return 1 if violation else 0
    if args.trace:
        raise UsageError("--trace is for one seed; choose it with --seed N, and leave out --seeds")
    return _swarm(games, seeds)


def _swarm(games: list[str], seeds: range) -> int:
    failures, seen = 0, Counter[str]()
    results = parallel_map(_run_seed, ((games[seed % len(games)], seed) for seed in seeds))
    for done, (seed, result) in enumerate(zip(seeds, results, strict=True), 1):
        seen += result.seen
        if result.violation and (failures := failures + 1) <= FAILURES_PRINTED:
            replay = f"netsim swarm --game {games[seed % len(games)]} --seed {seed}"
            write_output(f"FAILED seed {seed} {result.violation}\n  replay it: {replay}")
        if done % PROGRESS_EVERY == 0 and done < len(seeds):
            print(f"{done:,} of {len(seeds):,} seeds, {failures:,} failed", file=sys.stderr)

    totals = ", ".join(
        f"{seen.pop(what, 0):,} {what}" for what in ("datagrams", "ticks", "actions", "reconnections")
    )
    endings = ", ".join(f"{count:,} {reason}" for reason, count in seen.most_common())
    write_output(f"Seeds {seeds[0]} to {seeds[-1]} of {', '.join(games)}: {totals}.\nGoodbyes: {endings}.")
    write_output(f"{failures:,} of {len(seeds):,} seeds failed." if failures else "Every promise held.")
    return 1 if failures else 0


def _run_seed(job: tuple[str, int]) -> Result:
    return run_scenario(draw_scenario(*job))
