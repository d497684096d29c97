"""`udpgame players`, `kick`, `ban`, `unban`, `say` and `strike`, for a server on this host."""

import argparse
import json
import unicodedata
from collections.abc import Sequence

from udpgame.app.text import plural, score_text
from udpgame.cli.command import Subparsers, add_command, checked
from udpgame.cli.control import add_local_server_arguments, run_on_server
from udpgame.cli.table import print_table
from udpgame.protocol.messages import Row
from udpgame.protocol.text import printable
from udpgame.server.bans import network_text, parse_network

_NUMBERS = ("round trip", "loss up", "loss down")


def register(subparsers: Subparsers) -> None:
    players, kick, ban, unban, say, strike = parsers = [
        add_command(subparsers, name, run, summary, f"udpgame {name} 8989 {example}".strip())
        for name, run, summary, example in (
            ("players", _players, "list who is connected, and how good their links are", ""),
            ("kick", _kick, "remove a player, who is told so", "eve"),
            ("ban", _ban, "remove everyone at an address and keep them out, or list the bans", "192.0.2.7"),
            ("unban", _unban, "let a banned address in again", "192.0.2.7"),
            ("say", _say, "show a message to everyone", "'The final starts at nine'"),
            ("strike", _strike, "delete a name from the high scores and the rooms' tallies", "eve"),
        )
    ]
    for parser in parsers:
        add_local_server_arguments(parser)
    players.add_argument("--json", action="store_true", help="print an array of objects")
    kick.add_argument("name", metavar="NAME", type=_as_stored, help="as `udpgame players` shows it")
    kick.add_argument(
        "--room", metavar="R", type=_as_stored, default="", help="if several have that name; - is the lobby"
    )
    kick.add_argument("--address", metavar="A", type=_address, help="likewise")
    forms = "an IP address, or a network such as 192.0.2.0/24"
    ban.add_argument("address", metavar="ADDRESS", type=_address, nargs="?", help=forms)
    unban.add_argument("address", metavar="ADDRESS", type=_address, help=forms)
    say.add_argument("text", metavar="TEXT", nargs="+", help="one line of plain text")
    strike.add_argument("name", metavar="NAME", type=_as_stored, help="as `udpgame scores` shows it")
    strike.add_argument("--game", metavar="G", type=str.lower, default="", help="from this game's only")


@checked
def _address(text: str) -> str:
    return network_text(parse_network(text))


def _as_stored(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())


def _players(arguments: argparse.Namespace) -> int:
    people = sorted(
        run_on_server(arguments, "players"), key=lambda row: (row["room"], row["name"].casefold())
    )
    if arguments.json:
        print(json.dumps(people))
    elif people:
        print_table(("name", "room", "role", "address", *_NUMBERS), map(_cells, people), _NUMBERS)
    else:
        print("Nobody is connected.")
    return 0


def _cells(row: Row) -> list[str]:
    round_trip = "-" if row["round_trip"] is None else f"{1000 * row['round_trip']:.0f} ms"
    losses = (f"{row[key]:.0%}" for key in ("loss_up", "loss_down"))
    return [row["name"], row["room"] or "-", row["role"], row["address"], round_trip, *losses]


def _kick(arguments: argparse.Namespace) -> int:
    which = {"name": arguments.name, "room": arguments.room, "address": arguments.address or ""}
    _print_removed(removed := run_on_server(arguments, "kick", **which))
    print(f"To keep them out: udpgame ban {arguments.port} {removed[0]['address']}")
    return 0


def _ban(arguments: argparse.Namespace) -> int:
    if arguments.address:
        _print_removed(run_on_server(arguments, "ban", address=arguments.address))
        print(f"Banned {arguments.address}.")
    elif bans := run_on_server(arguments, "bans"):
        rows = ([ban["address"], ban["since"], ", ".join(map(str, ban["names"]))] for ban in bans)
        print_table(("address", "since", "names"), rows, ())
    else:
        print("No address is banned.")
    return 0


def _unban(arguments: argparse.Namespace) -> int:
    wider = run_on_server(arguments, "unban", address=arguments.address)
    print(f"Unbanned {arguments.address}" + (f", but it is part of the ban on {wider[0]}." if wider else "."))
    return 0


def _say(arguments: argparse.Namespace) -> int:
    sent, unable = run_on_server(arguments, "say", text=" ".join(arguments.text))
    print(f"Sent to {plural(sent, 'client')}." + (f" {unable} more cannot show it." if unable else ""))
    return 0


def _strike(arguments: argparse.Namespace) -> int:
    name, struck = run_on_server(arguments, "strike", name=arguments.name, game=arguments.game.strip())
    scores = ", ".join(f"{game} ({score_text(score)})" for game, score in struck)
    print(printable(f"Struck {name} from the scores of {scores}."))
    return 0


def _print_removed(people: Sequence[Row]) -> None:
    for row in people:
        print(printable(f"Removed {row['name']} ({row['address']}) from {row['room'] or 'the lobby'}."))
