"""`udpgame load`: measure a server under many grid players."""

import argparse
import json
import socket
from collections.abc import Sequence
from typing import Any

from udpgame.cli.command import (
    CommandError,
    Subparsers,
    add_command,
    add_server_arguments,
    checked,
    secret_in,
)
from udpgame.cli.open_files import require_sockets
from udpgame.client.events import ConnectError
from udpgame.games import Action, real, whole
from udpgame.games.registry import find_game
from udpgame.load.generator import JOIN_SECONDS, LoadGenerator
from udpgame.protocol.handshake import Request

GAME = "grid"
WARM_UP_SECONDS = 1.0
BUSY_SHARE = 0.9


def register(subparsers: Subparsers) -> None:
    example = "udpgame load 127.0.0.1 8989 --players 800 --room-size 16 --rate 5 --seconds 10"
    parser = add_command(subparsers, "load", _run, "measure a server of yours under many players", example)
    add_server_arguments(parser)
    for flag, metavar, parse, default, meaning in (
        ("--players", "N", whole(1, 20_000), 100, "connections, each with its own socket"),
        ("--room-size", "K", whole(1, 20_000), 16, "players in each room"),
        ("--rate", "R", real(0, 100), 5, "moves a second from each player"),
        ("--seconds", "S", real(0.1, 3600), 10, "how long to measure"),
        ("--join-seconds", "S", real(0.1, 3600), JOIN_SECONDS, "the longest that joining may take"),
    ):
        text = f"{meaning} (default: {default:g})"
        parser.add_argument(flag, metavar=metavar, type=checked(parse), default=default, help=text)
    parser.add_argument("--json", action="store_true", help="print one object")


def requests(players: int, room_size: int) -> list[Request]:
    rooms = (f"load-{number // room_size + 1}" for number in range(players))
    return [Request(f"load-{number}", game=GAME, room=room, bots=0) for number, room in enumerate(rooms, 1)]


def moves() -> Sequence[bytes]:
    return [find_game(GAME).action_set.encode([Action(name)]) for name in ("up", "down", "left", "right")]


def _run(arguments: argparse.Namespace) -> int:
    failure = f"cannot join {arguments.players} players to {arguments.host} port {arguments.port}"
    require_sockets(arguments.players, "--players")
    secret = secret_in(arguments.secret_file)
    try:
        found = socket.getaddrinfo(arguments.host, arguments.port, type=socket.SOCK_DGRAM)
        family, _, _, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        with LoadGenerator(family, address, secret) as generator:
            everyone = requests(arguments.players, arguments.room_size)
            generator.join(everyone, arguments.join_seconds, moves(), arguments.rate)
            if generator.players:
                generator.play(moves(), arguments.rate, min(WARM_UP_SECONDS, arguments.seconds))
                report = generator.play(moves(), arguments.rate, arguments.seconds)
    except (ValueError, ConnectError, OSError) as error:
        raise CommandError(f"{failure}: {error}") from None
    if generator.players:
        print(json.dumps(report) if arguments.json else _format_report(report), flush=True)
    if len(generator.players) < arguments.players:
        raise CommandError(f"{failure}: {_describe_joins(generator)}")
    return 0


def _describe_joins(generator: LoadGenerator) -> str:
    counts = [
        (generator.unanswered, "got no answer in time"),
        (generator.not_tried, "were not tried within --join-seconds"),
        *((count, f"were refused: {reason}") for reason, count in generator.refused.most_common()),
    ]
    return ", ".join([f"{len(generator.players)} joined", *(f"{n} {what}" for n, what in counts if n)])


def _format_report(report: dict[str, Any]) -> str:
    def times(key: str) -> str:
        return "  ".join(f"{name} {ms:g} ms" for name, ms in (report[key] or {}).items()) or "none measured"

    received, expected = report["snapshots_received"], report["snapshots_expected"]
    lines = [
        f"players        {report['players']} in {report['rooms']} rooms, for {report['seconds']:.1f} s",
        f"snapshots      {received:,} received of {expected:,} expected ({received / max(expected, 1):.2%})",
        f"commands       {report['commands_sent']:,} sent, {report['commands_confirmed']:,} confirmed",
        f"tick lateness  {times('tick_lateness_ms')}",
        f"confirmation   {times('confirmation_ms')}",
    ]
    if report["commands_confirmed"] > report["commands_sent"]:
        lines.append("Some of the confirmed commands were sent before the measurement began.")
    if report["players_ended"]:
        lines.append(f"{report['players_ended']} players were ended by the server.")
    if report["own_cpu_share"] > BUSY_SHARE:
        lines.append("This process was fully busy, so the figures may show its limit and not the server's.")
    return "\n".join(lines)
