import random

from tests.games.henry.room import Room
from udpgame.games.henry import GAME


def test_a_bot_that_joined_as_a_client_neither_starts_a_game_nor_holds_one_up():
    room, bot = Room(players=2, wait=25), GAME.bot(random.Random(1))
    room.step()
    assert bot(room.moment(2)) is None
    room.step({1: "ready"})
    room.step({2: bot(room.moment(2))})
    room.step()
    assert room.rules.eaters.keys() == {1, 2}
