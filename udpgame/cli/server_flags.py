"""gameserver379's arguments, and the configuration that they make."""

import argparse
import secrets
import sys
from dataclasses import fields
from importlib.util import find_spec

from udpgame.cli.address import USUAL_PORT
from udpgame.cli.agones_flags import add_agones_flags, agones_config
from udpgame.cli.command import CommandError, Parser, checked, path, secret_in
from udpgame.cli.web_flags import add_web_flags, check_web_flags, own_address_flag, web_service
from udpgame.daemon.config import Config, Service
from udpgame.daemon.sockets import EVERYWHERE, LOOPBACK
from udpgame.games import real, whole
from udpgame.games.grid.rules import SIZE
from udpgame.games.registry import DEFAULT_GAME, find_game, game_names, parse_options, parse_period
from udpgame.protocol.delivery import Delivery
from udpgame.server.settings import Limits, Settings

MAX_BOTS = 255
_EXAMPLE = """example:
  gameserver379 --game crash                then: gameclient379 127.0.0.1
  gameserver379 16 0.2 8989 1547543314      then: gameclient379 127.0.0.1 8989
  udpgame status 8989; udpgame stop 8989"""
_ONLY_PORT = "to choose only the port, use --port"
_LIMITS = {
    "players_per_room": ("players in one room", 1024),
    "rooms": ("rooms", 100_000),
    "connections": ("connections", 1_000_000),
    "connections_per_address": ("connections from one address", 1_000_000),
    "rooms_per_address": ("rooms opened by one address", 100_000),
    "stored_rooms": ("named rooms that are stored", 100_000),
}
_port = checked(whole(0, 65535))


def build_parser() -> Parser:
    summary = "Start a game server as a daemon, and return once it is serving."
    usage = "%(prog)s [SIZE PERIOD PORT SEED] [options]"
    parser = Parser(prog="gameserver379", usage=usage, description=summary, epilog=_EXAMPLE)
    for name, parse, meaning in (
        ("size", _size, "cells along each side of grid's board"),
        ("period", checked(parse_period), "seconds between grid's ticks"),
        ("port", _port, "the UDP port; 0 picks a free one"),
        ("seed", _seed, "a whole number that seeds every room's randomness"),
    ):
        # With nargs="?", argparse would not look for it after a flag.
        parser.add_argument(name, metavar=name.upper(), type=parse, help=meaning).required = False

    add = parser.add_argument_group("games").add_argument
    games = ", ".join(game_names())
    add(
        "--game",
        metavar="NAME",
        type=checked(find_game),
        default=DEFAULT_GAME,
        help=f"in the room main: {games}",
    )
    add("--bots", metavar="N", type=checked(whole(0, MAX_BOTS)), default=0, help="bots in each room")
    add("--set", metavar="GAME.OPTION=VALUE", action="append", default=[], help="a game's option; repeatable")

    add = parser.add_argument_group("network").add_argument
    add("--port", metavar="PORT", dest="named_port", type=_port,
        help=f"in place of the four arguments (default: {USUAL_PORT}, and a random seed)")  # fmt: skip
    add("--bind", metavar="ADDR", type=_address, default=EVERYWHERE, help="listen only at this address")
    add("--secret-file", metavar="F", type=path, help="let in only those who have this file")
    add("--timeout", metavar="SECONDS", type=checked(real(0.1, 3600)), default=Settings.timeout,
        help="evict a client that is silent for this long (default: %(default)g)")  # fmt: skip
    add("--delivery", metavar="MODE", type=str.lower, choices=[mode.value for mode in Delivery],
        default=Settings.delivery, help="%(choices)s (default: %(default)s)")  # fmt: skip

    add = parser.add_argument_group("process and files").add_argument
    add("--foreground", action="store_true", help="do not detach, and log to standard error")
    # For private_server: announce in JSON, and stop when standard input closes.
    add("--attached", action="store_true", help=argparse.SUPPRESS)
    add("--default-room", default="", help=argparse.SUPPRESS)  # The room of the host of `--serve`.
    add("--pidfile", metavar="F", type=path, help="default: ~/.local/state/udpgame/PORT.pid")
    add("--log", metavar="F", type=path, help="rotated; default: ~/.local/state/udpgame/PORT.log")
    add("--log-rejections", action="store_true", help="log why datagrams are dropped, four a second at most")
    add("--data-dir", metavar="D", type=path, help="scores and replays; default: ~/.local/share/udpgame")
    add("--keep-rooms", metavar="HOURS", type=checked(real(0, 1e5)),
        default=Settings.keep_rooms_seconds / 3600,
        help="store a named room this long after its last use (default: %(default)g)")  # fmt: skip
    add("--record", action="store_true", help="keep a replay of every room")
    add("--replay-budget", metavar="MB", type=checked(real(0.1, 1e7)), default=1000,
        help="delete the oldest replays beyond this (default: %(default)s)")  # fmt: skip

    add_web_flags(parser, any_port=True)

    add = parser.add_argument_group("TCP services").add_argument
    add("--telnet", metavar="PORT", type=_port, help="serve the terminal client over telnet")
    add("--maze-port", metavar="PORT", type=_port, help="the gateway for maze's own protocol")
    add("--universe-port", metavar="PORT", type=_port, help="the gateway for henry's universe protocol")
    add("--metrics-port", metavar="PORT", type=_port, help="Prometheus metrics, at /metrics")
    add("--metrics-bind", metavar="ADDR", type=_address, default=LOOPBACK, help="default: %(default)s")

    add_agones_flags(parser)

    add = parser.add_argument_group("limits").add_argument
    for limit in fields(Limits):
        what, most = _LIMITS[limit.name]
        add(f"--max-{limit.name.replace('_', '-')}", metavar="N", dest=limit.name, default=limit.default,
            type=checked(whole(1, most)), help=f"{what} (default: %(default)s)")  # fmt: skip
    return parser


def read_config(parser: Parser, arguments: argparse.Namespace) -> Config:
    positional, port, seed = _read_positional(parser, arguments)
    try:
        options = parse_options([*positional, *arguments.set])
    except ValueError as error:
        parser.error(f"--set: {error}")
    if arguments.log and arguments.log in (arguments.pidfile, arguments.secret_file):
        parser.error("--log needs a file of its own")
    if arguments.secret_file and (arguments.maze_port is not None or arguments.universe_port is not None):
        parser.error("a gateway's protocol cannot carry a secret; drop --secret-file or the gateway's port")
    check_web_flags(parser, arguments)
    secret = secret_in(arguments.secret_file)
    settings = Settings(
        seed=str(seed),
        game=arguments.game.name,
        default_room=arguments.default_room,
        options=options,
        timeout=arguments.timeout,
        secret=secret,
        bots=arguments.bots,
        delivery=Delivery(arguments.delivery),
        record=arguments.record,
        log_rejections=arguments.log_rejections,
        keep_rooms_seconds=arguments.keep_rooms * 3600,
        limits=Limits(**{name: getattr(arguments, name) for name in _LIMITS}),
    )
    return Config(
        settings=settings,
        port=port,
        bind=arguments.bind,
        data_folder=arguments.data_dir,
        pid_file=arguments.pidfile,
        log_file=arguments.log,
        foreground=arguments.foreground or arguments.attached,
        attached=arguments.attached,
        replay_budget=int(arguments.replay_budget * 1e6),
        services=_services(arguments),
        agones=agones_config(parser, arguments),
    )


def _read_positional(parser: Parser, arguments: argparse.Namespace) -> tuple[list[str], int, int]:
    """grid's options, the port and the seed. The four arguments are given together or not at all."""
    if arguments.size is None:
        return [], USUAL_PORT if arguments.named_port is None else arguments.named_port, secrets.randbits(32)
    if missing := [name.upper() for name in ("period", "port", "seed") if getattr(arguments, name) is None]:
        parser.error(f"the following arguments are required: {', '.join(missing)}; {_ONLY_PORT}")
    if arguments.named_port is not None:
        parser.error("give --port or the four arguments, and not both")
    return [f"grid.size={arguments.size}", f"grid.period={arguments.period}"], arguments.port, arguments.seed


def _services(arguments: argparse.Namespace) -> tuple[Service, ...]:
    services, bind = [], arguments.bind
    if arguments.web is not None:
        for module in ("aiohttp", "segno"):
            _require(module, "--web", extra="web")
        services.append(web_service(arguments))
    if arguments.telnet is not None:
        _require("telnetlib3", "--telnet", extra="telnet")
        telnet = ("client_urwid.telnet", *own_address_flag(bind))
        services.append(Service("telnet", "--telnet", arguments.telnet, bind, telnet))
    for name, port in (("maze", arguments.maze_port), ("universe", arguments.universe_port)):
        if port is not None:
            services.append(Service(name, f"--{name}-port", port, bind, ("udpgame.gateways", name)))
    if (port := arguments.metrics_port) is not None:
        _require("prometheus_client", "--metrics-port", extra="metrics")
        bind, command = arguments.metrics_bind, ("udpgame.cli.metrics",)
        services.append(Service("metrics", "--metrics-port", port, bind, command, forwards=False))
    return tuple(services)


def _require(module: str, flag: str, extra: str) -> None:
    if not find_spec(module):
        install = f"{sys.executable} -m pip install 'udpgame[{extra}]'"
        raise CommandError(f"{flag} needs the {extra} extra; install it with: {install}")


@checked
def _size(text: str) -> int:
    try:
        return SIZE.parse(text)
    except ValueError as error:
        raise ValueError(f"{error}; {_ONLY_PORT}") from None


def _seed(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected a whole number, not {text[:40]!r}") from None


def _address(text: str) -> str:
    if not (address := text.strip(" []")):  # An unset shell variable must not mean "everywhere".
        raise argparse.ArgumentTypeError("expected an address, not an empty text")
    return address
