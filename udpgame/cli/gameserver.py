"""`gameserver379`: start a server, and say how to join it."""

import argparse
import json
import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import asdict
from functools import partial

from udpgame.cli.command import CommandError
from udpgame.cli.own_address import own_address
from udpgame.cli.server_flags import build_parser, read_config
from udpgame.cli.web_flags import web_link
from udpgame.daemon.config import StartError
from udpgame.daemon.detach import detach
from udpgame.daemon.run import ServerInfo, run
from udpgame.daemon.sockets import EVERYWHERE, LOOPBACK
from udpgame.secret import short_secret_warning


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()

    def start(arguments: argparse.Namespace) -> int:
        config = read_config(parser, arguments)
        describe = (
            _start_json if config.attached else partial(_start_message, arguments, config.settings.secret)
        )
        try:
            if config.attached:
                # Its owner reads only the announcement from standard output. A game may print too.
                announcements = sys.stdout
                with redirect_stdout(sys.stderr):
                    run(config, lambda server: print(describe(server), file=announcements, flush=True))
            elif config.foreground:
                run(config, lambda server: print(describe(server), flush=True))
            else:
                print(detach(lambda announce: run(config, lambda server: announce(describe(server)))))
        except StartError as error:
            raise CommandError(str(error)) from None
        return 0

    return parser.execute(start, parser.parse_args(argv))


def _start_json(server: ServerInfo) -> str:
    return json.dumps(asdict(server), default=str)


def _start_message(arguments: argparse.Namespace, secret: bytes, server: ServerInfo) -> str:
    everywhere = arguments.bind in (EVERYWHERE, "0.0.0.0")
    host, port = LOOPBACK if everywhere else arguments.bind, str(server.port)
    own_secret = ["--secret-file", str(arguments.secret_file)] if arguments.secret_file else []
    pid_file = ["--pidfile", str(arguments.pidfile)] if arguments.pidfile else []
    lines = {
        "log": str(server.log_file or "standard error"),
        "join": shlex.join([_command_path("gameclient379"), host, port, *own_secret]),
    }
    if everywhere:
        their_secret = ["--secret-file", arguments.secret_file.name] if arguments.secret_file else []
        lines["friends"] = shlex.join(["gameclient379", own_address(), port, *their_secret])
    for name, tcp_port in server.services.items():
        lines[name] = f"telnet {host} {tcp_port}" if name == "telnet" else f"TCP port {tcp_port}"
    if "web" in lines:
        lines["web"] = web_link(arguments, own_address() if everywhere else host, server.services["web"])
    lines["stop"] = shlex.join([_command_path("udpgame"), "stop", port, *pid_file])
    if warning := short_secret_warning(secret):
        lines["warning"] = warning
    title = f"Serving {arguments.game.name} on UDP port {port}, pid {server.pid}."
    return "\n".join([title, *(f"  {label + ':':9} {text}" for label, text in lines.items())])


def _command_path(name: str) -> str:
    """How to type another of our commands. In a checkout or a virtual environment, it is not on PATH."""
    folders = ("", os.path.dirname(sys.argv[0]), sysconfig.get_path("scripts"))
    return next(filter(shutil.which, (os.path.join(folder, name) for folder in folders)), name)


if __name__ == "__main__":
    sys.exit(main())
