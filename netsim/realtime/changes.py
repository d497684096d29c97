"""A change of link, as it is given to a running proxy or namespace."""

from netsim.link.grammar import LinkError, parse_changes
from netsim.link.spec import DIRECTIONS, LinksByDirection


def parse_change_line(line: str) -> LinksByDirection:
    """A link, after `up` or `down` if it is for one direction. A blank line or a comment changes nothing."""
    line = line.lstrip("\ufeff").strip()
    if line[:1] == line[-1:] == '"':  # as a command line has it
        line = line[1:-1].strip()
    if not line or line.startswith("#"):
        return {}
    first, *rest = line.split(maxsplit=1)
    if first.lower() not in DIRECTIONS:
        return parse_changes(line, None, None)
    if not rest:
        raise LinkError(f"a link must follow {first!r}")
    return parse_changes(None, rest[0], None) if first.lower() == "up" else parse_changes(None, None, rest[0])
