"""`--display entities`: any game as create, move and dead events, one a line (docs/displays.md)."""

from udpgame.displays.entities.differ import Differ
from udpgame.displays.entities.events import Create, Dead, Event, Move, apply, parse_untrusted
from udpgame.displays.entities.stream import StreamError, play, replay

__all__ = [
    "Create",
    "Dead",
    "Differ",
    "Event",
    "Move",
    "StreamError",
    "apply",
    "parse_untrusted",
    "play",
    "replay",
]
