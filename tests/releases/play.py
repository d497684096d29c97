"""play.py PORT GAME...: play and watch each game, and print a JSON report of what the client saw.

Every release runs this file, so it uses only the public names of the first release.
"""

import asyncio
import json
import random
import sys
from dataclasses import asdict

import udpgame
from udpgame.games import Viewport

ACTIONS = {
    "grid": ["up", "left", "fire"],
    "crash": ["ready", "left", "bomb"],
    "henry": ["ready", "goto 100 200", "goto 30.5 40"],
    "maze": ["stay", "stay", "stay"],
    "shooter": ["fire", "steer 1 -1", "trigger 1"],
    "snake": [],
}
STORE_A_SCORE = ("grid", "maze", "snake")
"""The games in which so short a visit is sure to reach the high scores."""
WATCHED_TICKS = 10
MAZE_GEMS = 10


async def collect_messages(connection):
    return [event.text async for event in connection.events() if isinstance(event, udpgame.Told)]


async def until(connection, condition):
    while not (connection.moment and condition(connection.moment)):
        assert not connection.goodbye, connection.goodbye
        await asyncio.sleep(0.005)
    return connection.moment


async def act(player, action):
    """Return the action's number, and the number that the server then confirmed."""
    number = player.send(action)
    await player.acknowledged()
    return number, (await until(player, lambda moment: moment.ack >= number)).ack


async def watch(spectator, player):
    """Return the views by tick, once there are enough of them and the player's name has come."""
    views = {}
    async for moment in spectator:
        views[moment.tick] = spectator.game.codec.to_json(moment.view)
        if len(views) >= WATCHED_TICKS and player in moment.names:
            break
    return views


async def score_with_bot(player, wanted):
    bot = player.game.bot(random.Random(1))
    while player.game.codec.scores(player.moment.view, player.moment.me)[player.moment.me] < wanted:
        assert not player.goodbye, player.goodbye
        await act(player, bot(player.moment) or "stay")


async def play(port, game):
    join = {"host": "127.0.0.1", "port": port, "game": game, "room": f"{game}-room", "bots": 0}
    async with udpgame.connect(**join, name="Zoë") as player:
        messages = asyncio.create_task(collect_messages(player))
        await until(player, lambda moment: True)
        report = {"welcome": asdict(player.welcome)}
        report["confirmed"] = [await act(player, action) for action in ACTIONS[game]]
        async with udpgame.connect(**join, role="watch") as spectator:
            report["watched"] = await watch(spectator, player.welcome.id)
            report["name"] = spectator.moment.name(player.welcome.id)
            report["rooms"] = await spectator.fetch("rooms")
        if game == "maze":
            await score_with_bot(player, MAZE_GEMS)
        moment = player.moment
        report["view"] = player.game.codec.to_json(moment.view)
        report["score_seen"] = player.game.codec.scores(moment.view, moment.me)[moment.me]
        report["entities"] = len(player.game.frontend().scene(moment, Viewport(), 0.0).entities)
        report["bot"] = player.game.bot(random.Random(1))(moment)
        report["goodbye"] = asdict(await player.leave())
        report["messages"] = await messages
    async with udpgame.connect("127.0.0.1", port, role="browse") as lobby:
        report["games"] = await lobby.fetch("games")
        while game in STORE_A_SCORE and not report.get("scores"):  # Another thread stores them.
            await asyncio.sleep(0.05)
            report["scores"] = await lobby.fetch("scores", game)
    return report


async def main(port, *games):
    for report in await asyncio.gather(*(play(int(port), game) for game in games)):
        print(json.dumps(report))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
