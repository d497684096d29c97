"""`gameclient379`: find or start a server, and run the chosen display."""

import argparse
import asyncio
import math
import os
import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from types import ModuleType

from udpgame.app.flow import App
from udpgame.app.interface import Display, DisplayError
from udpgame.app.joining import Connector, JoinOptions
from udpgame.app.replay import ReplayPlayer
from udpgame.app.replay_library import ReplayLibrary
from udpgame.app.summary import ExitSummary
from udpgame.cli.client_flags import APP_DISPLAYS, build_parser, parse_arguments
from udpgame.cli.command import CommandError, secret_in
from udpgame.cli.hosting import address_of, find_server
from udpgame.cli.saved_identity import load_identity
from udpgame.cli.saved_name import load_name, save_name
from udpgame.cli.trace_file import open_trace
from udpgame.client.connect import connect
from udpgame.client.events import ConnectError
from udpgame.displays import json
from udpgame.displays.entities import stream
from udpgame.storage.folders import data_folder
from udpgame.storage.replay import Replay, ReplayError


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    return parser.execute(_run, parse_arguments(parser, argv))


def _run(arguments: argparse.Namespace) -> int:
    try:
        if arguments.display in APP_DISPLAYS:
            _display_module(arguments).check_available()
        summary = _replay(arguments) if arguments.replay else _play(arguments)
    except (ConnectError, DisplayError, ReplayError) as error:
        raise CommandError(str(error)) from None
    # A line display has already printed the score in its own format.
    if arguments.display in APP_DISPLAYS and sys.stdout:
        text = "".join(f"{line}\n" for line in summary.lines)
        with suppress(OSError):  # The terminal may have hung up.
            os.write(1, text.encode(sys.stdout.encoding, "replace"))
    if summary.failure:
        raise CommandError(summary.failure)
    return 0


def _play(arguments: argparse.Namespace) -> ExitSummary:
    reconnect = arguments.reconnect or arguments.display in APP_DISPLAYS
    options = JoinOptions(
        arguments.name or load_name(),
        arguments.game,
        arguments.room,
        "watch" if arguments.watch else "play",
        secret=secret_in(arguments.secret_file),
        identity=load_identity() if reconnect else b"",
        reconnect=reconnect,
        password=arguments.password,
    )
    with open_trace(arguments.trace) as trace, find_server(arguments) as server:
        if server.invitation and sys.stderr:
            print(f"Friends join with: {server.invitation}", file=sys.stderr)
        link = {"delivery": arguments.delivery, "lockstep": arguments.lockstep, "trace": trace}
        connector = partial(connect, server.host, server.port, **link)
        if arguments.display not in APP_DISPLAYS:
            return asyncio.run(_play_in_lines(connector, options, arguments.display))

        def run_app(display: Display) -> Awaitable[ExitSummary]:
            # In lockstep an action may wait at the client, so nobody knows in which tick it will run.
            predict = not (arguments.no_predict or arguments.lockstep)
            app = App(display, connector, options, server.invitation, save_name, predict, _local_replays())
            app.server_host = server.host
            app.projector, app.address_of = arguments.projector, partial(address_of, arguments, server)
            if server.solo and (arguments.lobby or not (arguments.game or arguments.room or arguments.watch)):
                return app.browse(solo=True)
            if arguments.lobby:
                return app.browse(server.invitation or f"{server.host} {server.port}")
            return app.play()

        return asyncio.run(_with_display(arguments, run_app))


def _local_replays() -> ReplayLibrary | None:
    """Those that a server of this user's, on this machine, has recorded."""
    try:
        return ReplayLibrary(data_folder() / "replays")
    except OSError:
        return None


async def _play_in_lines(connector: Connector, options: JoinOptions, display: str) -> ExitSummary:
    async with replace(options, pause_after=math.inf, room_state=False).connect(connector) as connection:
        goodbye = await (json if display == "json" else stream).play(connection)
    return ExitSummary.after(goodbye, played=options.role == "play")


def _replay(arguments: argparse.Namespace) -> ExitSummary:
    with Replay(arguments.replay) as replay:
        if arguments.display in APP_DISPLAYS:
            return asyncio.run(_with_display(arguments, lambda display: ReplayPlayer(display, replay).run()))
        if arguments.display == "json":
            json.replay(replay.game, replay.moments(), replay.header.room, replay.header.period)
        else:
            stream.replay(replay.game, replay.moments())
    return ExitSummary()


async def _with_display(
    arguments: argparse.Namespace, run: Callable[[Display], Awaitable[ExitSummary]]
) -> ExitSummary:
    with _display_module(arguments).open_display(arguments.classic) as display:
        return await run(display)


def _display_module(arguments: argparse.Namespace) -> ModuleType:
    """A display is imported only when it is chosen: urwid alone takes a quarter of a second to load."""
    return import_module(APP_DISPLAYS[arguments.display])
