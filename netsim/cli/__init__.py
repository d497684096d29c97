"""The `netsim` command."""

import argparse
import os
import sys
from collections.abc import Sequence

from netsim.cli.command import Parser, add_command
from netsim.cli.exec import add_exec_command
from netsim.cli.lab_arguments import add_commands as add_lab_commands
from netsim.cli.proxy import add_proxy_command
from netsim.errors import CommandError, UsageError
from netsim.link.grammar import LinkError, parse_two_way
from netsim.link.presets import PRESETS


def main(arguments: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(arguments)
    try:
        status: int = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has had enough, as `head` does. Python would complain again on flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (LinkError, CommandError, OSError) as error:
        print(f"netsim {args.subcommand}: {error}", file=sys.stderr)
        return 2 if isinstance(error, LinkError | UsageError) else 1
    except KeyboardInterrupt:
        print(f"netsim {args.subcommand}: interrupted", file=sys.stderr)
        return 1
    return status


def _parser() -> Parser:
    parser = Parser(
        prog="netsim",
        description="A repeatable bad network link, for real programs or in virtual time.",
        epilog='example:\n  netsim proxy --listen 9001 --to localhost:9000 --link "delay 50ms 10ms loss 10%"',
    )
    subparsers = parser.add_subparsers(dest="subcommand", metavar="COMMAND", required=True)
    add_proxy_command(subparsers)
    add_exec_command(subparsers)
    add_lab_commands(subparsers)
    add_command(subparsers, "presets", _list_presets, "List the named links.", "netsim presets")
    return parser


def _list_presets(_: argparse.Namespace) -> int:
    for name, preset in PRESETS.items():
        up, down = parse_two_way(name)
        print(f"{name:<10} {preset.title} ({preset.source})\n{'':<10} up:   {up}\n{'':<10} down: {down}")
    print('\nUse one as --link 3g, or amend it as --link "3g loss 5%".')
    return 0
