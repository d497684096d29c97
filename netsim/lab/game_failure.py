"""Finding a game's own exceptions in a run. The server and the client both survive them, and so hide them."""

from typing import Any

from netsim.errors import CommandError
from netsim.lab.network import ClientNode
from udpgame.games import Moment, Viewport
from udpgame.games.errors import format_traceback
from udpgame.games.game import AnyGame

VIEWS_FOR_EACH_SCENE = 20
"""Making a scene for every view would take most of a run's time."""


class SceneSampler:
    """Makes a scene now and then, only so that a frontend which raises an exception is noticed."""

    def __init__(self, game: AnyGame) -> None:
        self._frontend = game.frontend()
        self._views = 0

    def see(self, moment: Moment[Any], now: float) -> None:
        if self._views % VIEWS_FOR_EACH_SCENE == 0:
            self._frontend.observe(moment, now)
            self._frontend.scene(moment, Viewport(), now)
        self._views += 1


def codec_error(node: ClientNode) -> Exception | None:
    """In the lab a snapshot with a valid tag is never malformed, so any exception is the game's bug."""
    return node.client.views.codec_error if node.client.views else None


def failure(game: str, error: BaseException) -> CommandError:
    """The traceback is in the message, because only that comes back from a worker process."""
    return CommandError(f"the game {game} failed:\n{format_traceback(error).rstrip()}")
