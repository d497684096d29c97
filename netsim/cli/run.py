"""`netsim run`."""

import argparse
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TextIO, cast

from netsim.cli.link_arguments import read_link_arguments
from netsim.errors import CommandError
from netsim.lab.experiment import Experiment
from netsim.lab.games import choose_game
from netsim.lab.report import as_text


def main(args: argparse.Namespace) -> int:
    experiment = replace(read_experiment(args), delivery=args.delivery)
    with tracing(args.trace) as trace:
        report = experiment.run(trace)
    print(json.dumps(report) if args.json else as_text(report))
    return 0


def read_experiment(args: argparse.Namespace) -> Experiment:
    link, seed = read_link_arguments(args)
    game, options = choose_game(args.game, args.set)
    period = args.period or cast(float | None, options.get("period"))
    return Experiment(
        link,
        game,
        args.players,
        period,
        args.seconds,
        seed,
        back_off=not args.no_back_off,
        options=options,
    )


@contextmanager
def tracing(path: Path | None) -> Iterator[TextIO | None]:
    if path is None:
        yield None
        return
    try:
        file = path.open("w")
    except OSError as error:
        raise CommandError(f"cannot write the trace {path}: {error.strerror}; choose another file") from None
    with file:
        yield file
