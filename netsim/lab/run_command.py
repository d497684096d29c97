"""`netsim run`."""

import argparse
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import cast

from netsim.arguments import read_link_arguments
from netsim.command import CommandError, UsageError
from netsim.lab.experiment import Experiment
from netsim.lab.report import as_text
from udpgame.games.registry import DEFAULT_GAME, find_game, parse_options
from udpgame.protocol.redundancy import Delivery
from udpgame.protocol.trace import Trace


def main(args: argparse.Namespace) -> int:
    experiment = replace(read_experiment(args), delivery=Delivery(args.delivery))
    with tracing(args.trace) as trace:
        report = experiment.run(trace)
    print(json.dumps(report) if args.json else as_text(report))
    return 0


def read_experiment(args: argparse.Namespace) -> Experiment:
    link, seed = read_link_arguments(args)
    try:
        game, by_game = find_game(args.game or DEFAULT_GAME), parse_options(args.set)
    except ValueError as error:
        raise UsageError(str(error)) from None
    options = by_game.pop(game.name, {})
    if other := next(iter(by_game), None):
        raise UsageError(f"--set is for {other}, but the game is {game.name}; add --game {other}")
    period = args.period or cast(float | None, options.get("period"))
    return Experiment(
        link,
        game.name,
        args.players,
        period,
        args.seconds,
        seed,
        back_off=not args.no_back_off,
        options=options,
    )


@contextmanager
def tracing(path: Path | None) -> Iterator[Trace | None]:
    if path is None:
        yield None
        return
    try:
        file = path.open("w")
    except OSError as error:
        raise CommandError(f"cannot write the trace {path}: {error.strerror}; choose another file") from None
    with file:
        yield Trace(file.write)
