"""`gameclient379`'s command line."""

import argparse
from collections.abc import Sequence
from shlex import quote

from udpgame.cli.address import HOST_HELP, PORT_HELP, USUAL_PORT, split_address
from udpgame.cli.command import Parser, checked, path, port
from udpgame.cli.web_flags import add_web_flags, check_web_flags
from udpgame.games.registry import find_game, game_names
from udpgame.protocol.delivery import Delivery
from udpgame.protocol.text import check_typed_name, clean_name

PROGRAM = "gameclient379"
APP_DISPLAYS = {"urwid": "client_urwid.screen.local", "window": "udpgame.displays.window"}
"""The module of each display that shows udpgame.app. It has `check_available` and `open_display`."""
LINE_DISPLAYS = ("json", "entities")
DISPLAYS = (*APP_DISPLAYS, *LINE_DISPLAYS)
EXAMPLES = f"""examples:
  {PROGRAM}                          pick a game, and play it against bots
  {PROGRAM} --serve                  host a game for friends, and join it
  {PROGRAM} --serve --web 8080       the same, and friends need only a browser
  {PROGRAM} 127.0.0.1 8989           join a server's main room
  {PROGRAM} 127.0.0.1 8989 --lobby   see its rooms and high scores

In a game, ? lists the keys and x leaves."""

FRIENDS_ROOM = "friends"
"""A room without a name may start its round at once, and send whoever comes later to another."""

CONFLICTS = {
    "replay": ("host", "serve", "lobby", "watch", "game", "room", "lockstep", "trace", "reconnect"),
    "projector": ("lobby", "replay", "lockstep"),
    "lobby": ("watch",),
    "watch": ("lockstep",),
}


def parse_arguments(parser: Parser, argv: Sequence[str] | None) -> argparse.Namespace:
    arguments = parser.parse_intermixed_args(argv)
    if arguments.host is not None:
        try:
            arguments.host, arguments.port = _address(arguments.host, arguments.port, arguments.serve)
        except (ValueError, argparse.ArgumentTypeError) as error:
            parser.error(str(error))
    for flag, others in CONFLICTS.items():
        for other in others:
            if getattr(arguments, flag) and getattr(arguments, other):
                parser.error(f"--{flag} cannot go with {'an address' if other == 'host' else '--' + other}")
    check_web_flags(parser, arguments)
    if arguments.web and not arguments.serve:
        parser.error(f"--web is for the host: {PROGRAM} --serve --web {arguments.web}")
    if arguments.lobby and arguments.display in LINE_DISPLAYS:
        parser.error(
            "--lobby needs a screen; for a script, list the rooms with `udpgame rooms HOST PORT --json`"
        )
    if arguments.projector and arguments.display in LINE_DISPLAYS:
        parser.error("--projector needs a screen; for a script, use --watch")
    needs_room = arguments.projector or (arguments.game and not (arguments.lobby or arguments.watch))
    if arguments.serve and needs_room and not arguments.room:
        arguments.room = FRIENDS_ROOM
    arguments.watch |= arguments.projector
    return arguments


def _address(word: str, given_port: int | None, serve: bool) -> tuple[str | None, int]:
    if given_port is None:
        if serve and word.isdecimal():
            return None, port(word)
        if word.lower() in game_names():
            raise ValueError(f"to choose a game: {PROGRAM} --game {word.lower()}")
        if word.endswith(".replay"):
            raise ValueError(f"to play a recording: {PROGRAM} --replay {quote(word)}")
    host, found_port = split_address(word, given_port)
    return host, found_port or USUAL_PORT


def build_parser() -> Parser:
    parser = Parser(
        prog=PROGRAM,
        description="Play udpgame. With no address, play against bots on a private server.",
        epilog=EXAMPLES,
    )
    parser.add_argument("host", nargs="?", metavar="HOST", help=HOST_HELP)
    parser.add_argument("port", nargs="?", metavar="PORT", type=port, help=PORT_HELP)

    add = parser.add_argument_group("what to do").add_argument
    add("--game", metavar="G", type=checked(_game), default="", help="find or open a room of this game")
    add("--room", metavar="R", type=checked(_room), default="", help="join this room, or create it")
    add("--lobby", action="store_true", help="start at the list of games, rooms and high scores")
    add("--watch", action="store_true", help="join without a player; tab follows one")
    add("--projector", action="store_true", help="watch, with names, standings and the address to join")
    add("--replay", metavar="FILE", type=path, help="play a recording made by gameserver379 --record")
    add("--serve", action="store_true", help="also run the server, for friends (on [HOST] PORT, if given)")

    add_web_flags(parser, any_port=False)

    add = parser.add_argument_group("who you are").add_argument
    add("--name", metavar="N", type=checked(_name), help="default: the last one chosen, or your login")
    add("--password", metavar="P", default="", help="the room's, if it has one; otherwise you are asked")
    add("--secret-file", metavar="F", type=path, help="the secret of a server that has one")

    add = parser.add_argument_group("how it looks").add_argument
    add("--display", type=str.lower, choices=DISPLAYS, default="urwid", help="default: urwid, the terminal")
    add("--classic", action="store_true", help="the plainest look: one column a cell, in a frame of + - |")

    add = parser.add_argument_group("the link").add_argument
    add("--no-predict", action="store_true", help="show your moves only when the server confirms them")
    add("--reconnect", action="store_true", help="make json and entities rejoin, as the other displays do")
    add("--lockstep", action="store_true", help="hold each action until the one before is acknowledged")
    modes = [str(mode) for mode in Delivery]
    add("--delivery", type=str.lower, choices=modes, default="adaptive", help="how loss is repaired")
    add("--trace", metavar="F", type=path, help="write a line of CSV for each datagram")
    return parser


def _game(text: str) -> str:
    return text and find_game(text).name


def _room(text: str) -> str:
    return text and clean_name(text, "room's name")


def _name(text: str) -> str:
    check_typed_name(text)
    return text
