"""`--display window`: any game in pixels (docs/displays.md). pygame is imported only when it is needed."""

import os
import sys
from contextlib import AbstractContextManager
from importlib.util import find_spec

from udpgame.app.interface import Display, DisplayError


def check_available() -> None:
    """Raise DisplayError unless there is pygame, and a screen for it."""
    if not find_spec("pygame"):
        cure = f"{sys.executable} -m pip install 'udpgame[window]'"
        raise DisplayError(f"the window needs pygame-ce; install it with: {cure}")
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    from udpgame.displays.window.display import find_screen

    find_screen()


def open_display(classic: bool) -> AbstractContextManager[Display]:
    """The window has only one look, so it ignores `classic`."""
    from udpgame.displays.window.display import Window

    return Window()
