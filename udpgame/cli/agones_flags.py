"""gameserver379's arguments for running under Agones (docs/agones.md)."""

import argparse
import os

from udpgame.cli.command import CommandError, Parser, checked
from udpgame.daemon.config import AgonesConfig
from udpgame.games import real, whole

PORT_VARIABLE, DEFAULT_PORT = "AGONES_SDK_HTTP_PORT", "9358"
IDLE_SECONDS = 60.0
"""As long as an empty room stays open for a rematch."""


def add_agones_flags(parser: Parser) -> None:
    add = parser.add_argument_group("Agones").add_argument
    add("--agones", action="store_true", help=f"report to the Agones sidecar, at TCP port ${PORT_VARIABLE}")
    add("--agones-idle", metavar="SECONDS", type=checked(real(1, 86_400)),
        help=f"once allocated, stop after this long with nobody (default: {IDLE_SECONDS:g})")  # fmt: skip


def agones_config(parser: Parser, arguments: argparse.Namespace) -> AgonesConfig | None:
    if not arguments.agones:
        if arguments.agones_idle:
            parser.error("--agones-idle needs --agones")
        return None
    try:
        port = whole(1, 65535)(os.environ.get(PORT_VARIABLE, DEFAULT_PORT))
    except ValueError as error:
        raise CommandError(f"{PORT_VARIABLE}: {error}") from None
    return AgonesConfig(port, arguments.agones_idle or IDLE_SECONDS)
