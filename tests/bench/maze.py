"""How many moves a second each of many maze bots gets from a real server: `python -m tests.bench.maze`.

The bots run in this one process, on the same machine as the server.
"""

import argparse
import asyncio
import os
import random
import statistics
import tempfile
import time

import udpgame
from tests.real_server import real_server

SETTLE_SECONDS = 2
VIEW_INDEXES = {b"N": 1, b"W": 3, b"E": 5, b"S": 7}


async def udp_bot(server, moves, number):
    async with udpgame.connect(*server.address, name=f"bot {number}") as connection:
        bot = connection.game.bot(random.Random(number))
        async for moment in connection:
            moves[number] = moment.view.moves
            if move := bot(moment):
                connection.send(move)


async def tcp_bot(server, moves, number):
    generator = random.Random(number)
    reader, writer = await asyncio.open_connection(server.host, server.services["maze"])
    try:
        writer.write(b"H\x03bot")
        while True:
            kind, length = await reader.readexactly(2)
            payload = await reader.readexactly(length)
            if kind == ord("V"):
                moves[number] = moves.get(number, -1) + 1
                ways = [move for move, index in VIEW_INDEXES.items() if payload[index] == ord(" ")]
                writer.write(b"M\x01" + generator.choice(ways))
    finally:
        writer.close()


async def measure(server, bot, count, seconds):
    moves = {}
    async with asyncio.TaskGroup() as group:
        bots = [group.create_task(bot(server, moves, number)) for number in range(count)]
        while len(moves) < count:
            await asyncio.sleep(0.1)
        await asyncio.sleep(SETTLE_SECONDS)
        before, started = dict(moves), time.monotonic()
        await asyncio.sleep(seconds)
        rates = [(moves[number] - before[number]) / (time.monotonic() - started) for number in range(count)]
        for task in bots:
            task.cancel()
    return rates


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=10)
    arguments = parser.parse_args()
    print(f"{arguments.bots} bots, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}; moves a second:")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_STATE_HOME=folder, XDG_DATA_HOME=folder)
        for route, bot in (("UDP", udp_bot), ("TCP, through the gateway", tcp_bot)):
            with real_server("--game", "maze", "--maze-port", 0) as server:
                rates = asyncio.run(measure(server, bot, arguments.bots, arguments.seconds))
            print(f"  {route}: slowest bot {min(rates):.1f}, median {statistics.median(rates):.1f}")


if __name__ == "__main__":
    main()
