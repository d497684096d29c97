"""What every subcommand shares: help with an example, --version, and one-line failures."""

import argparse
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Any, NoReturn, TypeAlias

from netsim.cli.output import write_output


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{"formatter_class": argparse.RawDescriptionHelpFormatter, **options})
        self.add_argument("--version", action="version", version=f"netsim {version('udpgame')}")

    def parse_command(self, arguments: Sequence[str] | None) -> argparse.Namespace:
        """Like `parse_args`, with advice on arguments that are left over."""
        args, extra = self.parse_known_args(arguments)
        if extra:
            message = f"unrecognized arguments: {' '.join(extra)}"
            if not extra[0].startswith("-"):
                message += "; a value of several words goes in quotes"
            elif advice := getattr(args, "unknown_option_advice", ""):
                message += f"; {advice}"
            self.prog += f" {args.subcommand}"
            self.error(message)
        return args

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        write_output("", end="")  # Flushes --help or --version, so that a failure is reported.
        super().exit(status, message)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see `{self.prog} --help`)\n")


Subparsers: TypeAlias = "argparse._SubParsersAction[Parser]"


def add_command(
    subparsers: Subparsers, name: str, run: Callable[[argparse.Namespace], int], summary: str, example: str
) -> Parser:
    parser = subparsers.add_parser(name, help=summary, description=summary, epilog=f"example:\n  {example}")
    parser.set_defaults(run=run)
    return parser
