"""The command lines of the lab.

Each imports its work only when it is chosen, so that the rest of netsim starts without udpgame.
"""

import argparse
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TypeVar

from netsim.cli.command import Parser, Subparsers, add_command
from netsim.cli.link_arguments import add_link_arguments
from netsim.errors import CommandError

Number = TypeVar("Number", int, float)

DELIVERIES = ("once", "repeat", "adaptive")
_POLICIES = f"{', '.join(DELIVERIES)}, or your own as MODULE:CLASS or FILE.py:CLASS"
_EXTRA = ("matplotlib", "tqdm")


def add_commands(subparsers: Subparsers) -> None:
    _add_run(subparsers)
    _add_suite(subparsers)
    _add_timeline(subparsers)
    _add_sweep(subparsers)
    _add_swarm(subparsers)


def _add_run(subparsers: Subparsers) -> None:
    summary = "Play bots against the real server over a link, in virtual time, and report latency and loss."
    example = 'netsim run --link "delay 50ms loss 30%" --period 0.1 --delivery once'
    parser = add_command(subparsers, "run", _import_and_run("run"), summary, example)
    _add_experiment_arguments(parser)
    _add_delivery_and_shared(parser)
    parser.add_argument("--ideal", action="store_true", help="send snapshots only when the queue is empty")
    parser.add_argument("--no-predict", action="store_true", help="show only what the server has confirmed")
    parser.add_argument("--json", action="store_true", help="print the report as one JSON object")
    parser.add_argument("--trace", metavar="FILE", type=Path, help="write each datagram and its fate, as CSV")
    parser.add_argument("--events", action="store_true", help="add each key, tick and view to the trace")
    group = parser.add_argument_group("a sequence diagram")
    group.add_argument("--timeline", metavar="FILE.svg", type=Path, help="draw the slowest keystroke")
    which = group.add_mutually_exclusive_group()
    which.add_argument(
        "--keystroke",
        metavar="CONNECTION:COMMAND",
        type=_keystroke,
        help="or this one, as the trace numbers it",
    )
    which.add_argument(
        "--span",
        metavar=("START", "END"),
        nargs=2,
        type=_within(float, 0, 10**6),
        help="or these seconds of the run",
    )
    group.add_argument("--client", metavar="N", type=_within(int, 1, 1024), help="whose span (default: 1)")


def _add_suite(subparsers: Subparsers) -> None:
    summary = "Play one game over a standard set of links, and compare it with an ideal sender."
    parser = add_command(
        subparsers, "suite", _import_and_run("suite"), summary, "netsim suite --game shooter"
    )
    _add_experiment_arguments(parser)
    _add_delivery_and_shared(parser)
    parser.add_argument("--only", metavar="NAME", nargs="+", default=[], help="run just these standard links")
    parser.add_argument(
        "--recorded",
        metavar=("UP", "DOWN"),
        nargs=2,
        action="append",
        default=[],
        help="a link made of two capacity traces, with a delay of 50 ms; may be given more than once",
    )
    parser.add_argument(
        "--seeds", metavar="N", type=_within(int, 1, 10_000), default=3, help="runs on each link (default: 3)"
    )
    parser.add_argument("--json", action="store_true", help="print the results as one JSON object")


def _add_timeline(subparsers: Subparsers) -> None:
    summary = "Chart latency and send rate over the time of one run, beside an ideal sender's."
    example = (
        'netsim timeline --game shooter --link "delay 50ms rate 200kbit step 40s 30kbit step 80s 200kbit"'
    )
    parser = add_command(subparsers, "timeline", _import_and_run("timeline"), summary, example)
    _add_experiment_arguments(parser)
    _add_delivery_and_shared(parser)
    _add_chart(parser, "timeline.png")


def _add_sweep(subparsers: Subparsers) -> None:
    summary = "Vary one number in a link, and compare the delivery strategies over several seeds."
    example = 'netsim sweep --link "delay 50ms loss {}%" --values 0 10 20 30 --period 0.1 --chart loss.png'
    parser = add_command(subparsers, "sweep", _import_and_run("sweep"), summary, example)
    _add_experiment_arguments(parser)
    parser.add_argument(
        "--values",
        metavar="V",
        nargs="+",
        default=["0", "10", "20", "30", "40"],
        help="the numbers to put in place of {} in the link (default: 0 10 20 30 40)",
    )
    parser.add_argument(
        "--seeds",
        metavar="N",
        type=_within(int, 1, 10_000),
        default=5,
        help="runs at each point (default: 5)",
    )
    parser.add_argument(
        "--delivery",
        metavar="POLICY",
        type=_policy,
        nargs="+",
        default=DELIVERIES,
        help=f"{_POLICIES} (default: the first three)",
    )
    parser.add_argument("--csv", metavar="FILE", type=Path, default="sweep.csv", help="(default: sweep.csv)")
    _add_chart(parser, "sweep.png")


def _add_swarm(subparsers: Subparsers) -> None:
    summary = "Generate a random link and faults from each seed, and check the protocol's promises."
    parser = add_command(subparsers, "swarm", _import_and_run("swarm"), summary, "netsim swarm --seeds 1000")
    parser.add_argument(
        "--seeds", metavar="N", type=_within(int, 1, 10**7), help="how many (default: 200, or with --seed, 1)"
    )
    parser.add_argument(
        "--seed", metavar="N", type=int, help="the first; without --seeds, print its scenario"
    )
    parser.add_argument("--game", metavar="NAME", help="(default: each installed game in turn)")
    parser.add_argument("--trace", metavar="FILE", type=Path, help="write one seed's datagrams, as CSV")


def _add_chart(parser: Parser, default: str) -> None:
    parser.add_argument(
        "--chart",
        metavar="FILE",
        type=Path,
        default=default,
        help=".png, .svg or .pdf (default: %(default)s)",
    )


def _add_delivery_and_shared(parser: Parser) -> None:
    parser.add_argument(
        "--delivery",
        metavar="POLICY",
        type=_policy,
        default="adaptive",
        help=f"{_POLICIES} (default: adaptive)",
    )
    parser.add_argument("--shared", action="store_true", help="put all players behind one link, in one queue")


def _add_experiment_arguments(parser: Parser) -> None:
    add_link_arguments(parser)
    group = parser.add_argument_group("the game")
    group.add_argument("--game", metavar="NAME", help="(default: the server's default game)")
    group.add_argument("--players", metavar="N", type=_within(int, 1, 1024), default=4, help="(default: 4)")
    group.add_argument(
        "--period", metavar="P", type=_within(float, 0.005, 60), help="seconds a tick (default: the game's)"
    )
    group.add_argument(
        "--seconds", metavar="S", type=_within(float, 1, 86_400), default=120.0, help="of play (default: 120)"
    )
    group.add_argument(
        "--set", metavar="GAME.OPTION=VALUE", action="append", default=[], help="as the server takes it"
    )
    group.add_argument(
        "--no-back-off", action="store_true", help="no congestion control: send even into a queue"
    )


def _keystroke(text: str) -> tuple[int, int]:
    connection, _, command = text.strip().partition(":")
    if not (connection.isdecimal() and command.isdecimal()):
        raise argparse.ArgumentTypeError(f"{text!r} is not like 2:5, which is command 5 on connection 2")
    return int(connection), int(command)


def _policy(text: str) -> str:
    if (text := text.strip()).lower() in DELIVERIES:
        return text.lower()
    source, _, name = text.rpartition(":")
    if not (source and name.isidentifier()):
        raise argparse.ArgumentTypeError(f"{text!r} is not {_POLICIES}")
    return text


def _within(convert: Callable[[str], Number], least: Number, most: Number) -> Callable[[str], Number]:
    def number(text: str) -> Number:
        if not least <= (value := convert(text)) <= most:
            raise argparse.ArgumentTypeError(f"{text!r} is not from {least:,} to {most:,}")
        return value

    number.__name__ = "whole number" if convert is int else "number"  # argparse names it in its message.
    return number


def _import_and_run(module: str) -> Callable[[argparse.Namespace], int]:
    def run(args: argparse.Namespace) -> int:
        try:
            main: Callable[[argparse.Namespace], int] = import_module(f"netsim.cli.{module}").main
        except ModuleNotFoundError as error:
            if (missing := str(error.name).partition(".")[0]) in _EXTRA:
                advice = f"{sys.executable} -m pip install 'udpgame[lab]'"
                raise CommandError(f"this needs {missing}; install it with: {advice}") from None
            raise
        return main(args)

    return run
