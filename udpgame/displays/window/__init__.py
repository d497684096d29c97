"""`--display window`: any game in pixels (docs/displays.md). pygame is imported only once it is needed.

`dial` is `udpgame.connect` with the address, the name and the secret already given.
"""

import os
import sys
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from importlib.util import find_spec
from pathlib import Path

from udpgame.client.connection import Connection
from udpgame.protocol.messages import Goodbye

__all__ = ["WindowError", "lobby", "play", "replay", "require"]

Dial = Callable[..., AbstractAsyncContextManager[Connection]]


class WindowError(Exception):
    """No window can be shown. The message is one line, which names the cause and the cure."""


def require() -> None:
    """Raise WindowError unless there is pygame, and a screen for it."""
    if not find_spec("pygame"):
        cure = f"{sys.executable} -m pip install 'udpgame[window]'"
        raise WindowError(f"the window needs pygame-ce; install it with: {cure}")
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    from udpgame.displays.window.screen import find_screen

    find_screen()


async def play(dial: Dial, *, game: str = "", room: str = "", watch: bool = False) -> Goodbye | None:
    """Join, and play for as many lives as the player wants. Returns the last goodbye, if there was one."""
    require()
    from udpgame.displays.window.live import play_lives
    from udpgame.displays.window.screen import Screen

    with Screen() as screen:
        return await play_lives(screen, dial, game=game, room=room, watch=watch)


async def lobby(
    dial: Dial, name: str, *, remember: Callable[[str], object] = lambda name: None, solo: bool = False
) -> Goodbye | None:
    """The server's rooms or, if `solo`, a menu of games against bots."""
    require()
    from udpgame.displays.window.front_page import Lobby
    from udpgame.displays.window.screen import Screen

    with Screen() as screen:
        visit = Lobby(screen, dial, name, remember)
        await (visit.offer_games() if solo else visit.offer_rooms())
        return visit.goodbye


async def replay(path: Path) -> None:
    require()
    from udpgame.displays.window.playback import play_back

    await play_back(path)
