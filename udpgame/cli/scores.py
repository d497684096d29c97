"""`udpgame scores`: the score table, for people, scripts and spreadsheets."""

import argparse
import io
import json
import os
import sqlite3
import stat
import sys
from collections.abc import Sequence
from pathlib import Path

from udpgame.cli.command import CommandError, Subparsers, add_command, path
from udpgame.cli.table import csv_text, print_table
from udpgame.games.registry import find_game
from udpgame.protocol.text import printable
from udpgame.storage import pending
from udpgame.storage.folders import data_folder
from udpgame.storage.scores import FILE_NAME, Standing, read_standings
from udpgame.storage.trouble import Cause, ScoresError, diagnose


def register(subparsers: Subparsers) -> None:
    summary, example = (
        "list the high scores stored on this host",
        "udpgame scores --game grid --csv > grid.csv",
    )
    parser = add_command(subparsers, "scores", _run, summary, example)
    parser.add_argument("--data-dir", metavar="D", type=path, help="the server's, if it was given one")
    parser.add_argument("--game", metavar="G", default="", help="this game's only")
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="print an array of objects")
    formats.add_argument("--csv", action="store_true", help="print CSV in UTF-8")


def _run(arguments: argparse.Namespace) -> int:
    if arguments.data_dir and not os.path.isdir(arguments.data_dir):
        raise CommandError(f"{arguments.data_dir} is not a folder; give --data-dir as the server had it")
    try:
        folder = arguments.data_dir or data_folder()
    except OSError as error:
        raise CommandError(f"{error}; give the server's --data-dir") from None
    game = printable(arguments.game.strip().lower())  # SQLite cannot take an argument that is not UTF-8.
    standings = _read(folder / FILE_NAME, game)
    if game and not standings:  # A game that is no longer installed keeps its scores.
        try:
            find_game(game)
        except ValueError as error:
            raise CommandError(str(error)) from None

    if arguments.json:
        print(json.dumps([standing._asdict() for standing in standings]))
    elif arguments.csv:
        _print_csv(standings)
    elif standings:
        print_table(Standing._fields, map(_cells, standings), numbers=("score", "latest", "results"))
    else:
        print(f"No {game and game + ' '}scores yet in {folder}.")
    if waiting := sum(len(batch.results) for batch in pending.pending_batches(folder / pending.FOLDER_NAME)):
        where = folder / pending.FOLDER_NAME
        print(
            f"Not listed: {waiting:,} results that wait in {where} for a server to store them.",
            file=sys.stderr,
        )
    return 0


def _read(file: Path, game: str) -> list[Standing]:
    try:
        if not stat.S_ISREG(file.stat().st_mode):  # Opening a FIFO would wait for a writer.
            raise CommandError(f"{file} is not a score table; move it away")
        return read_standings(file, game)
    except FileNotFoundError:
        return []
    except (ScoresError, sqlite3.Error, OSError) as error:
        if (trouble := diagnose(error, file)).cause is Cause.UNWRITABLE:
            raise CommandError(f"cannot read {file}: {error}; run this as the server's user") from None
        raise CommandError(str(trouble)) from None


def _cells(standing: Standing) -> list[object]:
    game, name, score, latest, results, challenges, updated = standing
    completed = ", ".join(f"{challenge} ({points})" for challenge, points in challenges.items())
    return [game, name, score, "" if latest is None else latest, results, completed, updated]


def _print_csv(standings: Sequence[Standing]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    print(csv_text(Standing._fields, map(_cells, standings)), end="")
