"""`--display entities`: any game as create, move and dead events, one a line (docs/displays.md)."""

from udpgame.displays.entities.differ import Differ
from udpgame.displays.entities.events import Create, Dead, Event, Move, apply, parse_untrusted
from udpgame.games.sprites import ASSETS

__all__ = ["ASSETS", "Create", "Dead", "Differ", "Event", "Move", "apply", "parse_untrusted"]
