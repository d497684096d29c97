"""What `udpgame status` and `udpgame stop` say about storage."""

import json

from udpgame.cli.command import CommandError, print_error
from udpgame.daemon.status import Status

_COUNTS = {
    "results_pending": "results waiting in a pending file",
    "results_lost": "results LOST",
    "results_told_unsaved": "results told before they were saved",
    "database_replacements": "times the score file was replaced",
    "replays_deleted": "replays deleted",
}


def status_lines(storage: Status) -> dict[str, str]:
    """By label."""
    troubles = storage["trouble"]
    # A few results are in memory at any busy moment, which is worth saying only if they are stuck there.
    counts = _COUNTS | ({"results_unsaved": "results only in memory"} if "scores" in troubles else {})
    figures = [f"{text} {storage[key]:,}" for key, text in counts.items() if storage[key]]
    lines = {"storage": ", ".join(["IN TROUBLE" if troubles else "ok", *figures])}
    return lines | {part: f"{each['problem']}; {each['cure']}" for part, each in troubles.items()}


def report_unstored(report: str) -> None:
    """Once the server has stopped, say what it could not store. Raises CommandError if anything is lost."""
    try:
        storage = json.loads(report)
    except ValueError:  # It was killed, or is of an older release.
        return
    trouble = storage["trouble"].get("scores")
    why = f"{trouble['problem']}; {trouble['cure']}" if trouble else ""
    if pending := storage["results_pending"]:
        where = storage["pending_folder"]
        print_error(f"{pending:,} results wait in {where} for the next start{why and ', because '}{why}.")
    if lost := storage["results_lost"] + storage["results_unsaved"]:
        raise CommandError(f"{lost:,} results were not stored (see the log){why and ': '}{why}")
