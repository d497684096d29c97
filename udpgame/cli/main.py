"""`udpgame`: look at and stop servers, and read their scores."""

import io
import sys
from collections.abc import Sequence

from udpgame.cli import control, load, rooms, scores
from udpgame.cli.command import Parser

COMMANDS = (control, rooms, scores, load)
"""Modules that each have `register(subparsers)`."""


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Names come in any script, and terminals do not.
    summary = "Look after udpgame servers. gameserver379 starts one, and gameclient379 plays."
    parser = Parser(prog="udpgame", description=summary, epilog="example:\n  udpgame status 8989")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for module in COMMANDS:
        module.register(subparsers)
    arguments = parser.parse_args(argv)
    return parser.execute(arguments.run, arguments)


if __name__ == "__main__":
    sys.exit(main())
