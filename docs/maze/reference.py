"""Complete both maze challenges over UDP, with two clients of one name.

    python reference.py HOST PORT NAME

The algorithm is in udpgame/games/maze/bot.py. This file only connects it to the server.
"""

import argparse
import asyncio
import random
import sys
from contextlib import suppress

import udpgame
from udpgame.games.maze.bot import Teammate


async def drive(connection: udpgame.Connection, bot: Teammate, *, leads: bool) -> None:
    async for event in connection.events():
        if isinstance(event, udpgame.Told) and leads:
            print(event.text, flush=True)
        elif isinstance(event, udpgame.Goodbye):
            raise udpgame.ConnectError(f"the connection ended early: {event.detail or event.reason}")
        elif isinstance(event, udpgame.Moment) and (moment := connection.moment):
            if leads and moment.view.challenges == [1, 2] and moment.tick == event.tick:
                return
            if move := bot(moment):
                connection.send(move)


async def main(host: str, port: int, name: str) -> None:
    team: list[Teammate] = []
    bots = [Teammate(random.Random(), team) for _ in range(2)]
    async with (
        udpgame.connect(host, port, name=name, game="maze") as first,
        udpgame.connect(host, port, name=name, game="maze", room=first.welcome.room) as second,
    ):
        mate = asyncio.create_task(drive(second, bots[1], leads=False))
        leader = asyncio.create_task(drive(first, bots[0], leads=True))
        done, _ = await asyncio.wait([leader, mate], return_when=asyncio.FIRST_COMPLETED)
        leader.cancel()
        mate.cancel()
        await asyncio.gather(*done)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Complete both maze challenges.")
    parser.add_argument("host")
    parser.add_argument("port", type=int, help="the server's UDP port")
    parser.add_argument("name", help="a name, or name#secret")
    arguments = parser.parse_args()
    try:
        with suppress(KeyboardInterrupt):
            asyncio.run(main(arguments.host, arguments.port, arguments.name))
    except udpgame.ConnectError as error:
        sys.exit(str(error))
