"""The web server under load: `python -m tests.bench.web [VISITORS ...]`.

The visitors play crash, and turn three times a second. They share this process, and acknowledge each frame
as the page does. Scenes and bytes are counted only while a visitor's round is being driven, because nothing
moves in between. The processor time is that of the web server's process, from /proc.
"""

import asyncio
import os
import random
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import urlopen

from tests.daemon.players import status_of
from tests.displays.web.visitor import visitor
from tests.real_server import real_server
from udpgame.games.registry import game_names

WARM_UP_SECONDS = 8
MEASURED_SECONDS = 15
RUNS = 3
WEBSOCKET_HEADER_BYTES = 4


async def drive(page, seed):
    generator, turns = random.Random(seed), [("up", "down"), ("left", "right")]
    while True:
        await asyncio.sleep(generator.uniform(0.2, 0.45))
        turns.reverse()
        await page.tap(generator.choice(turns[0]))
        await page.tap(generator.choice(["space", "enter"]))


async def play(port, number, start):
    """Returns scenes a second and bytes a second while driving, and all the frames that came."""
    async with visitor(port, name=f"visitor{number}", game="crash") as page:
        await page.until("bomb")
        driving = asyncio.create_task(drive(page, number))
        seconds = scenes = size = frames = 0
        while (before := time.monotonic()) < start + MEASURED_SECONDS:
            in_round = not page.parts["scene"]["banner"]
            text = await page.receive()
            frames += before > start
            if before > start and in_round:
                seconds += time.monotonic() - before
                scenes += '"entities"' in text
                size += len(text) + WEBSOCKET_HEADER_BYTES
        driving.cancel()
        return scenes / seconds, size / seconds, frames


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


async def measure(server, count):
    start = time.monotonic() + WARM_UP_SECONDS
    playing = asyncio.gather(*(play(server.services["web"], number, start) for number in range(count)))
    await asyncio.sleep(WARM_UP_SECONDS)
    pid = status_of(server.port)["services"]["web"]["pid"]
    cpu = cpu_seconds(pid)
    rates, sizes, frames = zip(*await playing, strict=True)
    cpu = cpu_seconds(pid) - cpu
    return min(rates), statistics.median(rates), max(sizes) / 1000, cpu / MEASURED_SECONDS, cpu / sum(frames)


def first_visit_bytes(port):
    """The page, all that it links to or imports, and every game's sprites."""
    sizes, paths = {}, {"", *(f"games/{game}.json" for game in game_names())}
    while new := paths - sizes.keys():
        with urlopen(f"http://127.0.0.1:{port}/{(path := new.pop())}") as response:
            body = response.read()
        sizes[path] = len(body) + len(str(response.headers))
        paths |= set(re.findall(r'(?:href="|src="|from "\./)([\w.-]+)"', body.decode(errors="replace")))
    return sum(sizes.values())


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_STATE_HOME=home, XDG_DATA_HOME=home, XDG_RUNTIME_DIR=home)
        with real_server("--web", 0) as server:
            print(f"first visit: {first_visit_bytes(server.services['web']) / 1000:.0f} KB")
        print(f"median of {RUNS} runs")
        print("visitors  scenes/s slowest  median  KB/s most  of a core  CPU ms/frame")
        for count in map(int, sys.argv[1:] or (40, 80)):
            runs = []
            for _ in range(RUNS):
                with real_server("--web", 0, "--set", "crash.wait=2") as server:
                    runs.append(asyncio.run(measure(server, count)))
            slowest, median, size, share, cpu = map(statistics.median, zip(*runs, strict=True))
            print(f"{count:8} {slowest:17.1f} {median:7.1f} {size:10.1f} {share:10.0%} {cpu * 1e3:13.2f}")


if __name__ == "__main__":
    main()
