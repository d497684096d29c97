"""Whether a score that was told survives kill -9: `python -m tests.bench.kills`.

In each run a real server records four maze rooms of 8 bots, while players join grid and leave with their
scores as fast as they can. It is killed at a random moment. In every third run the database is locked.
"""

import argparse
import asyncio
import os
import random
import sys
import tempfile
from contextlib import nullcontext
from itertools import count

import udpgame
from tests.real_server import real_server
from tests.storage.faults import locked, results
from udpgame.storage.folders import data_folder
from udpgame.storage.scores import FILE_NAME, check_file

MAZE_ROOMS, PLAYERS = 4, 12
LAST_DATAGRAM_SECONDS = 0.1
names = (f"p{number}" for number in count())


async def stay_in_maze(server, room):
    async with udpgame.connect(*server.address, game="maze", room=room, bots=8) as connection:
        async for _ in connection:
            pass


async def come_and_go(server, told):
    for name in names:
        async with udpgame.connect(*server.address, name=name) as connection:
            if not (await connection.leave()).link_lost:
                told.add(name)


async def play_until_killed(server, seconds):
    """The names that were told their scores."""
    told = set()
    tasks = [asyncio.create_task(stay_in_maze(server, f"maze {number}")) for number in range(MAZE_ROOMS)]
    tasks += [asyncio.create_task(come_and_go(server, told)) for _ in range(PLAYERS)]
    await asyncio.sleep(seconds)
    server.process.kill()
    await asyncio.sleep(LAST_DATAGRAM_SECONDS)
    for task in tasks:
        if task.done():
            task.result()
    while tasks := [task for task in tasks if task.cancel()]:  # The second cancel skips saying goodbye.
        await asyncio.sleep(0.01)
    return told


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    generator, path, told = random.Random(arguments.seed), data_folder() / FILE_NAME, set()
    for run in range(arguments.kills):
        with real_server("--record") as server, locked(path) if run % 3 == 2 else nullcontext():
            told |= asyncio.run(play_until_killed(server, generator.uniform(0.5, 2)))
    with real_server():  # It takes in the last pending file.
        check_file(path)
        stored = results(path)
    missing, twice = told - set(stored), [name for name, times in stored.items() if times > 1]
    print(
        f"{arguments.kills} kills: {len(told)} scores told, {len(missing)} missing, {len(twice)} stored twice"
    )
    return bool(missing or twice or not told)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_STATE_HOME=folder, XDG_DATA_HOME=folder)
        sys.exit(main())
