"""`netsim proxy`."""

import argparse
import re
import signal
import sys
from contextlib import suppress

from netsim.cli.command import Subparsers, add_command
from netsim.cli.console import owns_terminal, run_console
from netsim.cli.link_arguments import add_link_arguments, read_link_arguments
from netsim.cli.output import write_diagnostic, write_output
from netsim.cli.piped_links import PipedLinks
from netsim.cli.scripting import OverloadAlarm, add_script_arguments, running
from netsim.link.description import describe
from netsim.proxy.emulator import LOOPBACK, ProxyEmulator
from netsim.proxy.relay import DEFAULT_IDLE_SECONDS, MOST_CLIENTS
from netsim.proxy.udp import Address, format_address

USUAL_SERVER_PORT = 8989
_ADDRESS = re.compile(r"(?:\[(?P<ipv6>.+)\]:|(?P<host>[^:]+):)?(?P<port>[0-9]{1,5})")
_POLL_SECONDS = 0.25


def add_proxy_command(subparsers: Subparsers) -> None:
    parser = add_command(
        subparsers,
        "proxy",
        _run,
        "Put a link in front of any UDP server. Needs no root.",
        'netsim proxy --listen 9001 --to localhost:9000 --link "delay 50ms 10ms loss 10%"',
    )
    parser.add_argument(
        "--listen",
        metavar="[ADDR:]PORT",
        type=_address,
        required=True,
        help=f"where clients send; ADDR is {LOOPBACK} unless given, and port 0 picks a free one",
    )
    parser.add_argument(
        "--to",
        metavar="HOST:PORT",
        type=_server_address,
        required=True,
        help=f"the server; HOST alone means port {USUAL_SERVER_PORT}",
    )
    parser.add_argument("--pcap", metavar="FILE", help="record both sides of the link, for Wireshark")
    parser.add_argument(
        "--idle",
        metavar="SECONDS",
        type=_seconds,
        default=DEFAULT_IDLE_SECONDS,
        help="forget a client after this long without traffic (default: %(default)g)",
    )
    parser.add_argument(
        "--max-clients",
        metavar="N",
        type=_count,
        help=f"refuse clients beyond this many (default: past {MOST_CLIENTS:,}, forget the quietest)",
    )
    parser.add_argument(
        "--shared", action="store_true", help="put all clients on one link, with one queue and one clock"
    )
    add_link_arguments(parser)
    add_script_arguments(parser)


def _run(args: argparse.Namespace) -> int:
    link, seed = read_link_arguments(args)
    # SIGINT too: a shell starts its background jobs with that one ignored.
    for stop in signal.SIGINT, signal.SIGTERM:
        signal.signal(stop, _stop)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup ignores it on purpose
        signal.signal(signal.SIGHUP, _stop)
    options = {name: getattr(args, name) for name in ("listen", "pcap", "idle", "max_clients", "shared")}
    proxy = ProxyEmulator(args.to, link, seed, **options)
    gap = "" if args.json else "\n"
    with running(proxy, args, lambda summary: write_output(gap + summary)), suppress(KeyboardInterrupt):
        title = f"listening on {format_address(proxy.address)} for {format_address(args.to)}, seed {seed}"
        (write_diagnostic if args.json else write_output)(f"{title}\n{describe(link)}")
        piped_links, alarm = PipedLinks(proxy, is_open=sys.stdin is not None), OverloadAlarm(proxy)
        while proxy.running:
            if owns_terminal():
                run_console(proxy, f"netsim proxy: {title}")
            else:
                piped_links.follow(_POLL_SECONDS)
                alarm.check()
    return 0


def _stop(*_: object) -> None:
    # timeout(1) sends SIGTERM twice, and the second must not interrupt the summary.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt


def _address(text: str) -> Address:
    if not (match := _ADDRESS.fullmatch(text.strip())) or int(match["port"]) > 65535:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not like 9000, localhost:9000 or [::1]:9000, with a port up to 65535"
        )
    return match["ipv6"] or match["host"] or LOOPBACK, int(match["port"])


def _server_address(text: str) -> Address:
    text = text.strip()
    if not _ADDRESS.fullmatch(text) and _ADDRESS.fullmatch(f"{text}:{USUAL_SERVER_PORT}"):
        text = f"{text}:{USUAL_SERVER_PORT}"
    if (address := _address(text))[1] == 0:
        raise argparse.ArgumentTypeError("no server has port 0; give the port that yours listens on")
    return address


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if (seconds := float(text.lower().removesuffix("s"))) > 0:
            return seconds
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds above 0")


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
