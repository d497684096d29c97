"""The real client with the game's own bot at the controls: `python -m tests.captures.autopilot ARGUMENTS`."""

import random
import sys
from contextlib import asynccontextmanager

from udpgame import Moment, connect
from udpgame.cli import gameclient


@asynccontextmanager
async def connect_with_pilot(*address, **options):
    async with connect(*address, **options) as connection:
        events, bot = connection.events, connection.game.bot(random.Random(options["name"]))

        async def piloted_events():
            async for event in events():
                newest = isinstance(event, Moment) and event.tick == connection.moment.tick
                if newest and (action := bot(connection.moment)):
                    connection.send(action)
                yield event

        connection.events = piloted_events
        yield connection


if __name__ == "__main__":
    gameclient.connect = connect_with_pilot
    sys.exit(gameclient.main())
