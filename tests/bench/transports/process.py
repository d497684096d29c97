"""One end of one transport, as a process of its own.

serve TRANSPORT HOST GAME                                     prints its port, and runs until its input ends
play TRANSPORT HOST PORT PLAYERS SECONDS SEED [DELIVERY]      prints what the players waited, as JSON
"""

import asyncio
import json
import sys
from importlib import import_module

from tests.bench.transports.workload import SETTLE_SECONDS, Keyboard, Room

JOIN_SECONDS = 60


def command_line(*arguments):
    return [sys.executable, "-m", "tests.bench.transports.process", *map(str, arguments)]


async def serve(transport, host, game):
    room = Room(game)
    print(await transport.serve(host, room), flush=True)
    ticking = asyncio.create_task(room.run())
    await asyncio.to_thread(sys.stdin.read)
    ticking.cancel()


async def play(transport, host, port, players, seconds, first_seed, *options):
    keyboards = [Keyboard(int(first_seed) + offset, float(seconds)) for offset in range(int(players))]
    games = [asyncio.create_task(transport.play(host, int(port), keys, *options)) for keys in keyboards]
    done, unfinished = await asyncio.wait(games, timeout=JOIN_SECONDS + float(seconds) + SETTLE_SECONDS)
    for game in done:
        game.result()
    found = {
        "waits": [wait for keys in keyboards for wait in keys.waits],
        "unconfirmed": sum(len(keys.unconfirmed) for keys in keyboards),
        "unfinished": len(unfinished),
    }
    print(json.dumps(found))


if __name__ == "__main__":
    role, name, *rest = sys.argv[1:]
    asyncio.run(
        {"serve": serve, "play": play}[role](import_module(f"tests.bench.transports.over_{name}"), *rest)
    )
