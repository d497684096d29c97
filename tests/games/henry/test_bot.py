import random

from tests.games.henry.table import Table
from udpgame.games.henry import GAME


def test_a_bot_that_joined_as_a_client_neither_starts_a_game_nor_holds_one_up():
    table, bot = Table(players=2, wait=25), GAME.bot(random.Random(1))
    table.step()
    assert bot(table.moment(2)) is None
    table.step({1: "ready"})
    table.step({2: bot(table.moment(2))})
    table.step()
    assert table.rules.eaters.keys() == {1, 2}
