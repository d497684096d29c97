"""What every subcommand shares: help with an example, --version, and one-line failures."""

import argparse
from collections.abc import Callable
from importlib.metadata import version
from typing import Any, NoReturn, TypeAlias

from netsim.cli.output import write_output


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{"formatter_class": argparse.RawDescriptionHelpFormatter, **options})
        self.add_argument("--version", action="version", version=f"netsim {version('udpgame')}")

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        write_output("", end="")  # Flushes --help or --version, so that a failure is reported.
        super().exit(status, message)

    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized arguments: ") and ": -" not in message:
            message += "; a value of several words goes in quotes"
        self.exit(2, f"{self.prog}: {message} (see `{self.prog} --help`)\n")


Subparsers: TypeAlias = "argparse._SubParsersAction[Parser]"


def add_command(
    subparsers: Subparsers, name: str, run: Callable[[argparse.Namespace], int], summary: str, example: str
) -> Parser:
    parser = subparsers.add_parser(name, help=summary, description=summary, epilog=f"example:\n  {example}")
    parser.set_defaults(run=run)
    return parser
