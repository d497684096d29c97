"""The `--bot` flag, which `udpgame bots` and `udpgame tournament` share."""

import argparse

from udpgame.cli.command import CommandError, Parser, checked, print_error
from udpgame.user_bots import BotError, Reference, check_exists, parse_references, users_traceback


def add_bot_argument(parser: Parser, *, required: bool, several_per_flag: bool) -> None:
    """`several_per_flag` allows `--bot *.py`, but would swallow any positional arguments after it."""
    parser.add_argument(
        "--bot",
        metavar="BOT",
        type=checked(parse_references),
        action="extend",
        nargs="+" if several_per_flag else 1,
        default=[],
        required=required,
        help="FILE.py:FUNCTION, MODULE:FUNCTION, a folder of bots, or `builtin`; give it once for each",
    )


def references_in(arguments: argparse.Namespace) -> list[Reference]:
    references = [reference for given in arguments.bot for reference in given]
    try:
        for reference in references:
            check_exists(reference)
    except BotError as error:
        raise CommandError(str(error)) from None
    return references


def report_bot_error(what: str, error: BaseException | None) -> CommandError:
    if error is None:
        return CommandError(what)
    print_error(users_traceback(error))
    return CommandError(f"{what}; see above")
