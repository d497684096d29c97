import pytest

from tests.games.room import BaseRoom
from udpgame.games import Action
from udpgame.games.henry import GAME


def test_players_follow_their_waypoints_as_on_the_server_but_eat_nothing():
    room = BaseRoom(GAME, "s", {"wait": 0})
    room.join(), room.join()
    assert GAME.predict([room.moment()], [[]]) is None
    while not room.rules.eaters:
        room.run_tick({})
    room.rules.eaters[1].position, room.rules.eaters[2].position = 100 + 100j, 500 + 500j
    room.rules.cupcakes = [220 + 100j, 900 + 10j]
    room.run_tick({2: ["goto 500 600"]})

    view = GAME.predict([room.moment()], [[Action("goto", (400, 100))], [], []])
    for command in ["goto 400 100"], [], []:
        room.run_tick({1: command})
    for predicted, actual in zip(view.eaters, room.view.eaters, strict=True):
        assert predicted.position == pytest.approx(actual.position, abs=0.05)
        assert predicted.waypoints == actual.waypoints != ()
    assert (view.eater(1).score, len(view.cupcakes), room.view.eater(1).score) == (0, 2, 1)
