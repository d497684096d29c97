"""What a frame of the window costs: `python -m tests.bench.window`.

A bot plays each game against the real server on a virtual network, and 60 frames are drawn for each
of its seconds. A frame is the scene, its events and all the drawing, but not the copy to a screen.
"""

import asyncio
import os
import random
import statistics
import time

os.environ |= {"SDL_VIDEODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}

from netsim.lab.network import Network
from netsim.link.grammar import parse_two_way
from tests.bench.frame import VirtualConnection
from tests.virtual import join
from udpgame import Moment
from udpgame.app.session import GameSession
from udpgame.displays.window.display import FRAME_SECONDS, SIZE, Window
from udpgame.games.registry import find_game, game_names
from udpgame.server.settings import Settings

FRAMES = 1200
NO_WAITING = {"crash": {"wait": 0.1}, "henry": {"wait": 0.1}}


def frame_costs(window, game):
    net = Network(Settings(game=game.name, bots=3, options=NO_WAITING), parse_two_way(""))
    peer, bot = join(net), game.bot(random.Random(1))
    page = GameSession(window, VirtualConnection(peer))
    page.now = lambda: net.now

    def act(event):
        if isinstance(event, Moment):
            page.observe(event)
            if action := bot(event):
                peer.act(action)

    act(peer.client.moment)
    peer.on_event = act
    for _ in range(FRAMES):
        net.run(FRAME_SECONDS)
        start = time.process_time()
        window.draw(page)
        yield 1000 * (time.process_time() - start)


async def main():
    print(f"CPU milliseconds a frame, of the {1000 * FRAME_SECONDS:.1f} that 60 frames a second allow")
    print(f"{'game':<10}{'window':>10}{'median':>8}{'99%':>8}")
    for size in (SIZE, (1920, 1080)):
        with Window() as window:
            window.resize(size)
            for name in game_names():
                cuts = statistics.quantiles(frame_costs(window, find_game(name)), n=100)
                print(
                    f"{name:<10}{'{}x{}'.format(*window.canvas.surface.size):>10}{cuts[49]:>8.1f}{cuts[98]:>8.1f}"
                )


if __name__ == "__main__":
    asyncio.run(main())
