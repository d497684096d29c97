"""The README's pictures: `python -m tests.captures [GAME...]` writes docs/images/GAME-{terminal,window}.png.

For each game a real server runs, and two real clients play on it through a link that loses a tenth of
the datagrams: gameclient379 on a pseudo-terminal, and the window. Both are captured at the same instant.
"""

import asyncio
import math
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from unittest import mock

os.environ |= {"SDL_VIDEODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}

import pygame
from PIL import Image

import netsim
from tests.captures.autopilot import connect_with_pilot
from tests.captures.terminal import photograph
from tests.client_urwid import pty_client
from tests.real_server import MAX_WAIT, real_server
from udpgame.app.session import GameSession
from udpgame.displays.window.display import Window

FOLDER = Path(__file__).parents[2] / "docs" / "images"
LINK = "delay 20ms loss 10%"
WINDOW = (936, 572)
SEEDS = range(1, 13)


@dataclass
class Setup:
    flags: str
    after_seconds: float
    worth_it: Callable[[list[str]], object]
    """Given the object type of each entity in the window."""
    terminal_shows: str = ""
    """A pattern, in which a dot also matches the end of a row."""


SETUPS = {
    "grid": Setup("--bots 8", 1.5, lambda types: "shot" in types, r"^(?=.*oooo).* [1-9] #\w+-bot"),
    "crash": Setup("--set crash.wait=3", 9, lambda types: {"explosion", "bomb"} <= set(types)),
    "maze": Setup("", 15, lambda types: types.count("wall") > 200, "^([^█]*█){520}"),
    "henry": Setup(
        "--bots 3 --set henry.wait=3", 3, lambda types: "dot" in types and types.count("cupcake") > 12
    ),
    "shooter": Setup("", 65, lambda types: "warden" in types and types.count("bullet") > 7),
}


def apart(entities):
    """Whether no player hides another."""
    players = [entity for entity in entities if entity.sprite in ("player", "ship")]
    return all(math.dist((a.x, a.y), (b.x, b.y)) >= 1.4 * a.width for a, b in combinations(players, 2))


async def capture(game, setup, seed):
    """Both pictures, or None if either player was out before there was a good picture."""
    with ExitStack() as stack:
        server = stack.enter_context(real_server("--game", game, *setup.flags.split(), period=0.2, seed=seed))
        address = stack.enter_context(netsim.lossy_link(server.address, LINK, seed=seed)).address
        terminal = stack.enter_context(pty_client.pty_client(*address, "--name", "terminal"))
        terminal.until("help")
        loop = asyncio.get_running_loop()
        loop.add_reader(terminal.master, lambda: terminal.feed(os.read(terminal.master, 65536)))
        stack.callback(loop.remove_reader, terminal.master)
        window = stack.enter_context(Window())
        window.resize(WINDOW)
        async with connect_with_pilot(*address, name="window") as connection:
            playing = asyncio.create_task(GameSession(window, connection).run())
            stack.callback(playing.cancel)
            start = time.monotonic() + setup.after_seconds
            while not (playing.done() or "again" in terminal.text or time.monotonic() > start + MAX_WAIT):
                await asyncio.sleep(0.05)
                entities = window.world.scene.entities if window.world else ()
                types = [entity.sprite for entity in entities]
                shown = re.search(setup.terminal_shows, terminal.text, re.DOTALL)
                ready = shown and setup.worth_it(types) and apart(entities)
                both_playing = not connection.goodbye and "again" not in terminal.text
                if time.monotonic() > start and ready and both_playing:
                    pixels = pygame.image.tobytes(window.canvas.surface, "RGB")
                    return photograph(terminal.emulator), Image.frombytes(
                        "RGB", window.canvas.surface.size, pixels
                    )
    return None


def main(games):
    for game in games:
        tries = (asyncio.run(capture(game, SETUPS[game], seed)) for seed in SEEDS)
        if (pictures := next(filter(None, tries), None)) is None:
            sys.exit(f"{game}: no good picture came in {len(SEEDS)} tries")
        for display, picture in zip(("terminal", "window"), pictures, strict=True):
            path = FOLDER / f"{game}-{display}.png"
            picture.save(path, optimize=True)
            print(f"{path.name}: {path.stat().st_size // 1000} kB")


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(SETUPS):
        sys.exit(f"no capture of {min(unknown)}; choose from: {', '.join(SETUPS)}")
    autopilot = [sys.executable, "-m", "tests.captures.autopilot"]
    with tempfile.TemporaryDirectory() as home, mock.patch.object(pty_client, "COMMAND", autopilot):
        os.environ |= {f"XDG_{kind}_HOME": home for kind in ("CONFIG", "DATA", "STATE")}
        os.environ["XDG_RUNTIME_DIR"] = home
        main(sys.argv[1:] or SETUPS)
