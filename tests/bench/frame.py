"""What a frame of the terminal client costs at 80x24: `python -m tests.bench.frame`.

A bot plays each game against the real server on a virtual network. Each frame is everything from the
newest view to the bytes for the terminal, through the page that a player sees. The link has
100 ms of delay each way, so a frame includes predicting some seven ticks, and measuring the correction.
"""

import asyncio
import random
import statistics
import time

from client_urwid.screen.diff import TerminalOptions
from client_urwid.screen.terminal import FRAME_SECONDS, Terminal
from netsim.lab.network import Network
from netsim.link.grammar import parse_two_way
from udpgame import Moment
from udpgame.app.session import GameSession
from udpgame.games.registry import find_game, game_names
from udpgame.protocol.handshake import Request
from udpgame.server.settings import Settings

FRAMES = 1500
SIZE = (80, 24)
NO_WAITING = {"crash": {"wait": 0.1}, "henry": {"wait": 0.1}}
TELNET_FRAME_SECONDS = 1 / 15


class VirtualConnection:
    """As much of a Connection as a page reads while it draws."""

    def __init__(self, peer):
        self._peer = peer
        self.game, self.welcome = peer.client.game, peer.client.welcome

    def send(self, action):
        return self._peer.act(action)

    @property
    def moment(self):
        return self._peer.client.moment

    @property
    def link(self):
        return self._peer.client.link(self._peer.now)


def frames(name, count=FRAMES, interval=FRAME_SECONDS, bots=None, options=None):
    """(CPU seconds, bytes) of each frame, over as many lives or rounds as it takes. Needs a running loop."""
    game = find_game(name)
    options = {name: {**NO_WAITING.get(name, {}), **(options or {})}}
    settings = Settings(game=name, bots=bots or game.solo_fillers, options=options)
    network = Network(settings, parse_two_way("delay 100ms"))
    sent = bytearray()
    terminal = Terminal(sent.extend, SIZE, TerminalOptions())
    while count:
        peer = network.join(Request(name="ada"))
        network.run(5, until=lambda: peer.client.welcomed)  # noqa: B023
        page = GameSession(terminal, VirtualConnection(peer))
        page.now = lambda: network.now
        bot = game.bot(random.Random(count))
        while count and not peer.client.goodbye:
            network.run(max(interval, game.period))
            moments = [event for event in peer.events if isinstance(event, Moment)]
            peer.events.clear()
            sent.clear()
            started = time.process_time()
            for moment in moments:
                page.observe(moment)
            terminal.draw(page)
            yield time.process_time() - started, len(sent)
            count -= 1
            if moments and (action := bot(peer.client.moment)):
                page._send(action)


async def main():
    cases = [(name, name, {}) for name in game_names()]
    cases.append(("crash, 15 frames/s", "crash", {"interval": TELNET_FRAME_SECONDS}))
    cases.append(("grid 200x200", "grid", {"bots": 8, "options": {"size": 200}}))
    cases.append(("grid, 200 bots", "grid", {"bots": 200, "options": {"size": 20}, "count": 100}))
    print(f"{'game':<20}{'mean ms':>9}{'p99 ms':>9}{'mean bytes':>12}")
    for label, name, how in cases:
        seconds, sizes = zip(*frames(name, **how), strict=True)
        mean, p99 = statistics.mean(seconds), statistics.quantiles(seconds, n=100)[98]
        print(f"{label:<20}{mean * 1000:>9.2f}{p99 * 1000:>9.2f}{statistics.mean(sizes):>12.0f}")


if __name__ == "__main__":
    asyncio.run(main())
