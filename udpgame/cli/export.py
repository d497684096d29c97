"""`udpgame export`: a replay as one HTML file."""

import argparse
import math
import os
import re
from contextlib import suppress
from pathlib import Path

from udpgame.app.text import duration_text, plural
from udpgame.cli.command import CommandError, Subparsers, add_command, checked, path
from udpgame.displays.web.export import replay_page
from udpgame.displays.web.timeline import Timeline
from udpgame.storage.replay import Replay, ReplayError

_TIME = re.compile(r"(?:(\d{1,6}):(?=[0-5]\d(?!\d)))?(\d{1,9}(?:\.\d*)?)\s*s?")


def register(subparsers: Subparsers) -> None:
    summary = "write a replay as one HTML file, which plays in a browser"
    example = "udpgame export den.replay final.html --from 1:30 --to 2:15"
    add = add_command(subparsers, "export", _run, summary, example).add_argument
    add("replay", metavar="REPLAY", type=path, help="a recording made by gameserver379 --record")
    add("output", metavar="OUT.html", type=path)
    add("--from", dest="start", metavar="S", type=checked(_seconds), default=0.0,
        help="start this far into the recording: seconds, or minutes:seconds")  # fmt: skip
    add("--to", dest="end", metavar="S", type=checked(_seconds), default=math.inf, help="and end here")
    add(
        "--keep-waiting",
        action="store_true",
        help="keep the time between rounds, which is otherwise left out",
    )


def _run(arguments: argparse.Namespace) -> int:
    output: Path = arguments.output
    if output.suffix.lower() not in (".html", ".htm"):  # Nor can swapped arguments then destroy a replay.
        arguments.parser.error(f"the output's name must end in .html, and {output.name} does not")
    if arguments.start >= arguments.end:
        arguments.parser.error("--to must be later than --from")
    if output.exists() and not output.is_file():
        raise CommandError(f"{output} is not a file; choose another name")
    try:
        with Replay(arguments.replay) as replay:
            length = (replay.last_tick - replay.first_tick) * replay.header.period
            if arguments.start > length:
                raise CommandError(
                    f"--from is past the end of the recording, which lasts {duration_text(length)}"
                )
            timeline = Timeline(replay, arguments.start, arguments.end, arguments.keep_waiting)
            title = f"{replay.header.game} · {replay.header.room}"
            page = replay_page(title, replay.game.name, replay.header.period, timeline, timeline.rounds)
    except ReplayError as error:
        raise CommandError(str(error)) from None
    except ValueError as error:
        raise CommandError(f"cannot export {arguments.replay}: {error}") from None
    _write(output, page)
    rounds = f" in {plural(len(timeline.rounds), 'round')}" if timeline.rounds else ""
    print(
        f"Wrote {output}: {duration_text(timeline.seconds)}{rounds}, {output.stat().st_size / 1000:,.0f} KB."
    )
    if timeline.skipped_seconds >= 1:
        print(f"Left out {duration_text(timeline.skipped_seconds)} of waiting; --keep-waiting keeps it.")
    return 0


def _write(output: Path, page: str) -> None:
    """Under another name first, so that a full disk cannot leave half a page in place of a good one."""
    unfinished = output.with_name(f".{os.getpid()}.export")
    try:
        unfinished.write_text(page, "utf-8")
        unfinished.replace(output)
    except OSError as error:
        with suppress(OSError):
            unfinished.unlink()
        raise CommandError(f"cannot write {output}: {error.strerror}; choose another place") from None


def _seconds(text: str) -> float:
    if not (match := _TIME.fullmatch(text.strip())):
        raise ValueError(
            f"expected seconds such as 90, or minutes and seconds such as 1:30, not {text[:40]!r}"
        )
    return 60 * int(match[1] or 0) + float(match[2])
