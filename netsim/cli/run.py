"""`netsim run`."""

import argparse
import json
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TextIO, cast

from netsim.cli.link_arguments import read_link_arguments
from netsim.cli.output import write_output
from netsim.files import create_text
from netsim.lab.experiment import Experiment
from netsim.lab.games import choose_game
from netsim.lab.report import as_text
from netsim.link.description import describe


def main(args: argparse.Namespace) -> int:
    experiment = replace(read_experiment(args), delivery=args.delivery, shared=args.shared, ideal=args.ideal)
    experiment = replace(experiment, screens=True, predict=not args.no_predict)
    with open_trace(args.trace) as trace:
        report = experiment.run(trace)
    write_output(json.dumps(report) if args.json else f"{describe(experiment.link)}\n{as_text(report)}")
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


def open_trace(path: Path | None) -> AbstractContextManager[TextIO | None]:
    return create_text(path, "the trace") if path else nullcontext()
