"""Reads a schedule: a file of changes to a link, with lines such as `10s loss 5%` or `20s up 3g`."""

import os
import re
from dataclasses import replace

from netsim.link.grammar import parse_link
from netsim.link.spec import DIRECTIONS, Change, Direction, LinkSpec, TwoWaySpec
from netsim.link.text_file import read_text
from netsim.link.units import LinkError, format_time, parse_time

_MAX_CHARACTERS = 1_000_000
_LINE = re.compile(r"(\S+)\s*(?:(up|down)(?:\s+|$))?(.*)", re.IGNORECASE)


def add_schedule(link: TwoWaySpec, path: str | os.PathLike[str] | None) -> TwoWaySpec:
    """`link` applies until the first line's time, or throughout if there is no file."""
    if path is None:
        return link
    path = os.fspath(path)
    if link.up.changes or link.down.changes:
        raise LinkError("the link has a schedule of its own, after 'at'; keep one")
    changes: dict[Direction, list[Change]] = {"up": [], "down": []}
    for number, line in enumerate(read_text(path, _MAX_CHARACTERS, "cut it short").split("\n"), start=1):
        if (line := line.strip()) and not line.startswith("#"):
            try:
                _read_line(line, changes)
            except LinkError as error:
                raise LinkError(f"{path!r}, line {number}: {error}") from None
    if not any(changes.values()):
        raise LinkError(f"{path!r} has no changes; a line is a time and a link, as in '10s loss 5%'")
    return TwoWaySpec(_with_changes(link.up, changes["up"]), _with_changes(link.down, changes["down"]))


def _read_line(line: str, changes: dict[Direction, list[Change]]) -> None:
    match = _LINE.fullmatch(line)
    assert match
    word, only, text = match.groups()
    if not re.fullmatch(r"[0-9.]+[a-zA-Z]+|0", word):
        raise LinkError(
            f"{word[:20]!r} is not a time with a unit; "
            "a schedule is UTF-8 text with a time and a link on each line, as in '10s loss 5%'"
        )
    time = parse_time(word)
    if not text or text.startswith("#"):
        raise LinkError("a link must follow the time; for one that does nothing, type 'clean'")
    for direction in DIRECTIONS:
        if only and only.lower() != direction:
            continue
        earlier, spec = changes[direction], parse_link(text, direction)
        if spec.changes:
            raise LinkError("'at' starts another change; give it a line of its own")
        if earlier and time <= earlier[-1].time:
            raise LinkError(
                f"{word} is not later than {format_time(earlier[-1].time)}; times count from the start of "
                "the run, and each line gives the whole link"
            )
        earlier.append(Change(time, spec))


def _with_changes(spec: LinkSpec, changes: list[Change]) -> LinkSpec:
    if changes and not changes[0].time:
        first = changes.pop(0).link
        spec = replace(first, seed=spec.seed if first.seed is None else first.seed)
    return replace(spec, changes=tuple(changes))
