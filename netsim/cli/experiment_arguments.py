"""Turns the arguments that the lab's commands share into an experiment and its trace file."""

import argparse
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TextIO, cast

from netsim.cli.link_arguments import read_link_arguments
from netsim.files import create_text
from netsim.lab.experiment import Experiment
from netsim.lab.games import choose_game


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
