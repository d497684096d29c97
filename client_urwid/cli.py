"""`gameclient379`: find or start a server, and hand the connection to a display.

Each display is imported only once it is chosen: urwid alone takes a quarter of a second to load.
"""

import argparse
import asyncio
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from client_urwid.arguments import LINE_DISPLAYS, build_parser, parse_arguments
from client_urwid.hosting import Venue, find_venue
from client_urwid.parting import Parting
from client_urwid.remembered import recall_name, remember_name
from client_urwid.seat import Dial, Seat
from client_urwid.tracing import tracing
from udpgame import ConnectError, connect
from udpgame.cli.command import CommandError, secret_in
from udpgame.displays import json, window
from udpgame.displays.entities import stream


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    return parser.execute(_run, parse_arguments(parser, argv))


def _run(arguments: argparse.Namespace) -> int:
    if arguments.display == "urwid" and not (
        os.isatty(0) and os.isatty(1) and os.environ.get("TERM") != "dumb"
    ):
        raise CommandError(
            "this is not a terminal that can show a game; run it in one, or use --display json"
        )
    try:
        if arguments.display == "window":
            window.require()
        parting = _replay(arguments) if arguments.replay else _play(arguments)
    except (ConnectError, stream.StreamError, window.WindowError) as error:
        raise CommandError(str(error)) from None
    # A line display has said it all in its own format, and after a hang-up there is nobody to tell.
    if parting.lines and arguments.display not in LINE_DISPLAYS:
        with suppress(OSError):
            os.write(1, "".join(f"{line}\n" for line in parting.lines).encode(sys.stdout.encoding, "replace"))
    if parting.failure:
        raise CommandError(parting.failure)
    return 0


def _play(arguments: argparse.Namespace) -> Parting:
    secret = secret_in(arguments.secret_file)
    name = arguments.name or recall_name()
    seat = Seat(name, arguments.game, arguments.room, "watch" if arguments.watch else "play", secret=secret)
    with tracing(arguments.trace) as trace, find_venue(arguments) as venue:
        if venue.invitation:
            print(f"Friends join with: {venue.invitation}", file=sys.stderr)
        link = {"delivery": arguments.delivery, "lockstep": arguments.lockstep, "trace": trace}
        dial = partial(connect, venue.host, venue.port, **link)
        browse = arguments.lobby or (venue.solo and not (arguments.game or arguments.room or arguments.watch))
        if arguments.display == "urwid":
            return asyncio.run(_in_terminal(dial, seat, venue, browse, arguments.classic))
        if arguments.display == "window":
            return asyncio.run(_in_window(dial, seat, venue, browse))
        return asyncio.run(_in_lines(dial, seat, arguments.display))


async def _in_terminal(dial: Dial, seat: Seat, venue: Venue, browse: bool, classic: bool) -> Parting:
    from client_urwid.arcade import Arcade
    from client_urwid.screen.local import local_terminal

    with local_terminal(classic) as terminal:
        arcade = Arcade(terminal, dial, seat, venue.invitation)
        title = "" if venue.solo else venue.invitation or f"{venue.host} {venue.port}"
        with arcade.ending():
            await (arcade.lobby(title, venue.solo, remember_name) if browse else arcade.play(seat))
    return arcade.parting


async def _in_window(dial: Dial, seat: Seat, venue: Venue, browse: bool) -> Parting:
    dial = partial(dial, name=seat.name, secret=seat.secret)
    if browse:
        goodbye = await window.lobby(dial, seat.name, remember=remember_name, solo=venue.solo)
    else:
        goodbye = await window.play(dial, game=seat.game, room=seat.room, watch=seat.role == "watch")
    return Parting.after(goodbye, played=seat.role == "play")


async def _in_lines(dial: Dial, seat: Seat, display: str) -> Parting:
    async with seat.take(dial) as connection:
        goodbye = await (json if display == "json" else stream).play(connection)
    return Parting.after(goodbye, played=seat.role == "play")


def _replay(arguments: argparse.Namespace) -> Parting:
    from udpgame.storage.replay import Replay, ReplayError

    try:
        if arguments.display == "window":
            asyncio.run(window.replay(arguments.replay))
            return Parting()
        with Replay(arguments.replay) as replay:
            if arguments.display == "json":
                json.replay(replay.game, replay.moments(), replay.header.room, replay.header.period)
                return Parting()
            if arguments.display == "entities":
                stream.replay(replay.game, replay.moments())
                return Parting()
            from client_urwid.play.replay import watch_replay

            return Parting(failure=asyncio.run(watch_replay(replay, arguments.classic)))
    except ReplayError as error:
        raise CommandError(str(error)) from None
