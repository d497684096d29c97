"""The `netsim` command."""

import argparse
import sys
from collections.abc import Sequence

from netsim.cli.command import Parser, add_command
from netsim.cli.control import add_control_commands
from netsim.cli.exec import add_exec_command
from netsim.cli.lab_arguments import add_commands as add_lab_commands
from netsim.cli.output import prepare_streams, write_output
from netsim.cli.proxy import add_proxy_command
from netsim.errors import CommandError, UsageError
from netsim.link.grammar import LinkError, parse_two_way
from netsim.link.presets import PRESETS

_WORK_WITHOUT_OUTPUT = ("proxy", "exec")


def main(arguments: Sequence[str] | None = None) -> int:
    prepare_streams()
    command = "netsim"
    try:
        args = _parser().parse_command(arguments)
        command = f"netsim {args.subcommand}"
        if sys.stdout is None and args.subcommand not in _WORK_WITHOUT_OUTPUT:
            raise CommandError("standard output is closed; to discard it, use >/dev/null")
        status: int = args.run(args)
    except BrokenPipeError:  # The reader of standard output has read all that it wants, as `head` does.
        return 0
    except (LinkError, CommandError, OSError) as error:
        print(f"{command}: {error}", file=sys.stderr)
        return 2 if isinstance(error, LinkError | UsageError) else 1
    except KeyboardInterrupt:
        print(f"{command}: interrupted", file=sys.stderr)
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
    add_control_commands(subparsers)
    add_lab_commands(subparsers)
    add_command(subparsers, "presets", _list_presets, "List the named links.", "netsim presets")
    return parser


def _list_presets(_: argparse.Namespace) -> int:
    for name, preset in PRESETS.items():
        up, down = parse_two_way(name)
        write_output(
            f"{name:<10} {preset.title} ({preset.source})\n{'':<10} up:   {up}\n{'':<10} down: {down}"
        )
    write_output('\nUse one as --link 3g, or amend it as --link "3g loss 5%".')
    return 0
