"""A change of link, as it is given to a running proxy or namespace."""

from netsim.link.description import brief, notes
from netsim.link.grammar import LinkError, parse_link
from netsim.link.spec import DIRECTION_TITLES, Direction, LinkSpec

Changes = dict[Direction, LinkSpec]


def parse_changes(link: str | None, up: str | None, down: str | None) -> Changes:
    """`link` applies to each direction that has no text of its own. A direction with neither is left out."""
    texts: dict[Direction, str | None] = {
        "up": link if up is None else up,
        "down": link if down is None else down,
    }
    return {direction: parse_link(text, direction) for direction, text in texts.items() if text is not None}


def parse_change_line(line: str) -> Changes:
    """A link, after `up` or `down` if it is for one direction. A blank line or a comment changes nothing."""
    line = line.lstrip("\ufeff").strip()
    if line[:1] == line[-1:] == '"':  # as a command line has it
        line = line[1:-1].strip()
    if not line or line.startswith("#"):
        return {}
    first, *rest = line.split(maxsplit=1)
    if first.lower() not in ("up", "down"):
        return parse_changes(line, None, None)
    if not rest:
        raise LinkError(f"a link must follow {first!r}")
    return parse_changes(None, rest[0], None) if first.lower() == "up" else parse_changes(None, None, rest[0])


def describe_changes(changes: Changes) -> str:
    lines = [f"{DIRECTION_TITLES[direction]}: {brief(spec)}" for direction, spec in changes.items()]
    return "\n".join([*lines, *(f"note: {note}" for note in notes(*changes.values()))])
