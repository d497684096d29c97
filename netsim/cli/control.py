"""`netsim set` and `netsim stats`."""

import argparse
import json

from netsim.cli.command import Subparsers, add_command
from netsim.cli.output import write_output
from netsim.errors import UsageError
from netsim.realtime.control import request

_SOCKET_HELP = "the path given to the proxy or exec as --control"


def add_control_commands(subparsers: Subparsers) -> None:
    parser = add_command(
        subparsers,
        "set",
        _set,
        "Change the link of a running proxy or exec.",
        "netsim set link.sock loss 30%",
    )
    parser.add_argument("socket", metavar="SOCKET", help=_SOCKET_HELP)
    parser.add_argument(
        "link", metavar="LINK", nargs="+", help="the whole new link, after `up` or `down` for one direction"
    )
    parser.set_defaults(unknown_option_advice="type the link itself, after `up` or `down` for one direction")
    parser = add_command(
        subparsers,
        "stats",
        _stats,
        "Print the summary of a running proxy or exec.",
        "netsim stats link.sock --json",
    )
    parser.add_argument("socket", metavar="SOCKET", help=_SOCKET_HELP)
    parser.add_argument("--json", action="store_true", help="as one line of JSON")


def _set(args: argparse.Namespace) -> int:
    if not (changed := request(args.socket, " ".join(args.link))["changed"]):
        raise UsageError("the link is empty; for one that does nothing, type 'clean'")
    write_output(changed)
    return 0


def _stats(args: argparse.Namespace) -> int:
    reply = request(args.socket)
    write_output(json.dumps(reply["stats"]) if args.json else reply["text"])
    return 0
