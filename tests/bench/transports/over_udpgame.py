"""The shipped client. Its server is the shipped gameserver379, so there is no `serve` here."""

import asyncio

import udpgame


async def play(host, port, keyboard, delivery="adaptive"):
    async with udpgame.connect(host, port, delivery=delivery) as connection:

        async def watch():
            async for moment in connection:
                keyboard.confirm(moment.ack)

        watching = asyncio.create_task(watch())
        await keyboard.type(lambda _, move: connection.send(move))
        watching.cancel()
