"""`udpgame tournament`: rank bots by playing them in the simulation (docs/tournaments.md)."""

import argparse
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from udpgame.cli import tournament_report as report
from udpgame.cli.command import CommandError, Subparsers, add_command, checked, path
from udpgame.cli.progress import ProgressBar
from udpgame.cli.user_bot import add_bot_argument, references_in
from udpgame.games import real, whole
from udpgame.games.game import AnyGame
from udpgame.games.registry import DEFAULT_GAME, find_game, parse_options
from udpgame.simulation.round import count_seats
from udpgame.tournament.heat import HeatResult
from udpgame.tournament.plan import Plan
from udpgame.tournament.replay import encode_replay
from udpgame.tournament.tournament import Entry, entries, play_rounds
from udpgame.tournament.watchdog import HeatFailed
from udpgame.user_bots import numbered

MAX_BOTS = 1000
MAX_ROUNDS = 100_000
MAX_ENTRIES = 2_000_000
"""Bots times rounds. Every result is kept in memory, at about 200 bytes."""
DEFAULT_ROUNDS = 100


def register(subparsers: Subparsers) -> None:
    example = (
        "udpgame tournament --game grid --bot hunter.py:think --bot builtin\n"
        "  udpgame tournament --game grid --bot class/ --rounds 1000 --csv ranking.csv\n\n"
        "This is no sandbox: a bot can do anything that you can."
    )
    parser = add_command(subparsers, "tournament", _run, "rank bots, with no server", example)
    add, round_number = parser.add_argument, checked(whole(1, MAX_ROUNDS))
    add("--game", metavar="G", type=checked(find_game), default=DEFAULT_GAME, help="default: %(default)s")
    add_bot_argument(parser, required=True, several_per_flag=True)
    add("--rounds", metavar="N", type=round_number, default=DEFAULT_ROUNDS, help="default: %(default)s")
    add("--seed", metavar="S", type=checked(whole(0, 2**64 - 1)), default=1, help="default: 1")
    add("--set", metavar="GAME.OPTION=VALUE", action="append", default=[], help="as for gameserver379")
    add("--seconds", metavar="S", type=checked(real(0.1, 3600)), help="the most game time in a round")
    limit = "the seconds that one call to a bot may take (default: 1)"
    add("--time-limit", metavar="S", type=checked(real(0.01, 600)), default=1, help=limit)
    add("--jobs", metavar="N", type=checked(whole(1, 256)), help="cores to use (default: all)")
    add("--json", action="store_true", help="print the ranking as an array of objects")
    add("--csv", metavar="F", type=path, help="write the ranking")
    add("--rounds-csv", metavar="F", type=path, help="write each bot's score in each round")
    add("--only", metavar="ROUND", type=round_number, help="play just this round, and show what bots print")
    add("--replay", metavar="F", type=path, help="with --only: write the round's replay")


def _run(arguments: argparse.Namespace) -> int:
    game, plan = arguments.game, _read_plan(arguments)
    rounds = [arguments.only] if arguments.only else range(1, arguments.rounds + 1)
    for file in filter(None, (arguments.csv, arguments.rounds_csv, arguments.replay)):
        _check_writable(file)
    try:
        results, recorded = _play(game, plan, rounds, arguments.jobs or _cores(), bool(arguments.only))
    except HeatFailed as failure:
        report.print_indented(str(failure))
        raise CommandError(f"{game.name} could not be played; see above") from None

    names = numbered(map(str, plan.bots))
    standings = report.standings_of(names, results)
    report.print_forfeits(names, results)
    try:
        if arguments.csv:
            _write(arguments.csv, report.ranking_csv(standings).encode())
        if arguments.rounds_csv:
            _write(arguments.rounds_csv, report.rounds_csv(names, results).encode())
        if arguments.replay:
            period = plan.settings().setup(game, "").period
            _write(arguments.replay, encode_replay(game, period, f"round {arguments.only}", recorded))
    finally:  # A full disk must not lose the ranking too.
        (report.print_json if arguments.json else report.print_ranking)(standings)
    return 0


def _read_plan(arguments: argparse.Namespace) -> Plan:
    error, name = arguments.parser.error, arguments.game.name
    bots = tuple(sorted(references_in(arguments)))  # So that the order of the flags changes nothing.
    if not 2 <= len(bots) <= MAX_BOTS:
        error(f"a tournament has 2 to {MAX_BOTS} bots, not {len(bots)}; `--bot builtin` adds the game's own")
    if len(bots) * arguments.rounds > MAX_ENTRIES:
        error(f"{len(bots)} bots can play at most {MAX_ENTRIES // len(bots)} rounds")
    if arguments.replay and not arguments.only:
        error("--replay needs --only ROUND, to say which round")
    try:
        if others := parse_options(arguments.set).keys() - {name}:
            error(f"--set names {min(others)}, but the game is {name}")
    except ValueError as problem:
        error(str(problem))
    return Plan(name, bots, arguments.seed, arguments.time_limit, tuple(arguments.set), arguments.seconds)


def _play(
    game: AnyGame, plan: Plan, rounds: Sequence[int], cores: int, inspect: bool
) -> tuple[list[Entry], list[HeatResult]]:
    """Every entry, and the heats that were recorded, both in order."""
    seats = count_seats(game, plan.settings(), len(plan.bots))
    if seats < (2 if game.rounds else 1):
        raise CommandError(f"with these options, {game.name} has too few seats for a round")
    results: list[Entry] = []
    recorded: dict[int, HeatResult] = {}
    with (
        _exit_on_sigterm(),
        ProgressBar(len(rounds), "rounds", shown=not inspect) as progress,
        closing(play_rounds(plan, seats, rounds, cores, inspect)) as heats,
    ):
        for heat, result in heats:
            results += entries(heat, result)
            progress.update(len(results) // len(plan.bots))
            if inspect:
                recorded[heat.number] = result
    return sorted(results), [recorded[number] for number in sorted(recorded)]


@contextmanager
def _exit_on_sigterm() -> Iterator[None]:
    """By default SIGTERM would end this process at once, and leave the workers to finish their heats."""
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _check_writable(file: Path) -> None:
    """Say so now, and not after the last round."""
    if file.is_dir() or not os.access(file if file.exists() else file.parent, os.W_OK):
        raise CommandError(f"cannot write {file}; give a file in a folder that exists, and that is yours")


def _write(file: Path, data: bytes) -> None:
    try:
        file.write_bytes(data)
    except OSError as error:
        raise CommandError(f"cannot write {file}: {error.strerror}") from None
