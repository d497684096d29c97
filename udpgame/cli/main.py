"""`udpgame`: inspect and stop servers, read their scores, and run bots against them."""

import sys
from collections.abc import Sequence

from udpgame.cli import bots, check, control, export, load, operator, rooms, scores, tournament
from udpgame.cli.command import Parser

COMMANDS = (control, operator, rooms, scores, export, bots, tournament, load, check)
"""Modules that each have `register(subparsers)`."""


def main(argv: Sequence[str] | None = None) -> int:
    summary = "Look after udpgame servers. gameserver379 starts one, and gameclient379 plays."
    parser = Parser(prog="udpgame", description=summary, epilog="example:\n  udpgame status 8989")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for module in COMMANDS:
        module.register(subparsers)
    arguments, unknown = parser.parse_known_args(argv)
    if unknown:  # The command's own parser knows its flags, and names its own help.
        arguments.parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    return parser.execute(arguments.run, arguments)


if __name__ == "__main__":
    sys.exit(main())
