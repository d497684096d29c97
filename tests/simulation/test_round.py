import random

import pytest

from udpgame.games import Action
from udpgame.games.registry import find_game
from udpgame.simulation.round import Round, RoundSettings, count_seats


@pytest.mark.parametrize(
    "name, seats, options",
    [
        ("grid", 32, {}),
        ("crash", 5, {}),
        ("henry", 16, {}),
        ("shooter", 4, {}),
        ("maze", 40, {"size": (7, 7)}),
    ],
)
def test_in_every_game_its_own_bot_outscores_a_player_who_does_nothing(name, seats, options):
    game, settings = find_game(name), RoundSettings(options, seconds=2 if name == "maze" else None)
    assert count_seats(game, settings, 40) == seats
    round = Round(game, settings._replace(seconds=15) if name == "shooter" else settings, "1", ["a", "b"])
    bot = game.bot(random.Random(1))
    while not (round.decided or round.out_of_time):
        words = 2 in round.players and bot(round.moments()[2])
        round.step({2: game.action_set.parse(words)} if words else {})
    idle, active = round.finish()
    assert active > idle


def test_a_round_counts_each_players_actions_and_ends_at_its_time_limit():
    round = Round(find_game("grid"), RoundSettings({"period": 0.5}, seconds=1), "1", ["a", "b"])
    round.step({1: Action("up")})
    assert not round.out_of_time
    round.step({1: Action("up"), 2: Action("up")})
    assert round.out_of_time and not round.decided
    assert [(each.me, each.ack, each.name(each.me)) for each in round.moments().values()] == [
        (1, 2, "a"),
        (2, 1, "b"),
    ]
