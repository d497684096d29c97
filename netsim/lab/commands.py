"""The subcommands that play games in virtual time."""

from netsim.command import Subparsers


def add_commands(subparsers: Subparsers) -> None:
    pass
