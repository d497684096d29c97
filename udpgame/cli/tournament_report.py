"""A tournament's results, for people, scripts and spreadsheets."""

import json
import sys
from collections import Counter
from collections.abc import Sequence

from udpgame.cli.table import csv_text, print_table
from udpgame.protocol.text import printable
from udpgame.tournament.heat import Forfeit
from udpgame.tournament.ranking import CONFIDENCE, RankedBot, rank
from udpgame.tournament.tournament import Entry

FAILURES_SHOWN = 3
"""For each bot."""
LINES_SHOWN = 40
"""Of each traceback, counted from its end."""
LINE_COLUMNS = 300


def standings_of(names: Sequence[str], results: Sequence[Entry]) -> list[RankedBot]:
    scores: dict[str, list[float]] = {name: [] for name in names}
    for entry in results:
        scores[names[entry.bot]].append(entry.score)
    return rank(scores, Counter(names[entry.bot] for entry in results if entry.forfeit))


def print_ranking(standings: Sequence[RankedBot]) -> None:
    rows = [
        (each.rank, each.bot, f"{each.mean:.2f}", f"{each.low:.2f}", f"{each.high:.2f}", each.forfeits)
        for each in standings
    ]
    print_table(RankedBot._fields, rows, [field for field in RankedBot._fields if field != "bot"])
    print(f"\nWith {CONFIDENCE:.0%} confidence, every bot's true mean score is between its low and high.")
    if len({each.rank for each in standings}) < len(standings):
        print("Bots of equal rank are too close to tell apart. More --rounds may separate them.")


def print_json(standings: Sequence[RankedBot]) -> None:
    print(json.dumps([each._asdict() for each in standings], indent=2))


def ranking_csv(standings: Sequence[RankedBot]) -> str:
    return csv_text(RankedBot._fields, standings)


def rounds_csv(names: Sequence[str], results: Sequence[Entry]) -> str:
    rows = (
        (round, heat, seat, names[bot], score, forfeit.reason if forfeit else "")
        for round, heat, seat, bot, score, forfeit in results
    )
    return csv_text(Entry._fields, rows)


def print_forfeits(names: Sequence[str], results: Sequence[Entry]) -> None:
    """Each bot's first few reasons for a forfeit, each with the traceback of its first round."""
    failures: dict[int, dict[str, list[tuple[int, Forfeit]]]] = {}
    for entry in results:
        if forfeit := entry.forfeit:
            failures.setdefault(entry.bot, {}).setdefault(forfeit.reason, []).append((entry.round, forfeit))
    for bot, by_reason in sorted(failures.items()):
        for (round, first), *others in list(by_reason.values())[:FAILURES_SHOWN]:
            when = f"round {round} at tick {first.tick}" if first.tick else f"round {round}"
            more = f", and {len(others)} more" if others else ""
            print(printable(f"{names[bot]} forfeits {when}{more}: {first.reason}"), file=sys.stderr)
            print_indented(first.traceback)
        if len(by_reason) > FAILURES_SHOWN:
            print(printable(f"{names[bot]} has other forfeits; --rounds-csv lists them"), file=sys.stderr)
    if failures:
        print(file=sys.stderr)


def print_indented(traceback: str) -> None:
    for line in traceback.splitlines()[-LINES_SHOWN:]:
        print(f"    {printable(line[:LINE_COLUMNS])}", file=sys.stderr)
