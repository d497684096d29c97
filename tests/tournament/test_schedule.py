from collections import Counter

import pytest

from udpgame.tournament.schedule import heats_of


@pytest.mark.parametrize("bots, seats", [(2, 2), (3, 2), (7, 5), (30, 32), (33, 32), (31, 5), (4, 1)])
def test_everyone_counts_once_a_round_in_equal_heats_and_has_each_place_in_turn(bots, seats):
    places = Counter()
    for round in range(1, 2 * bots + 1):
        heats = heats_of(round, bots, seats, seed=1)
        assert len({len(heat.bots) for heat in heats}) == 1
        assert all(min(2, seats) <= len(set(heat.bots)) == len(heat.bots) <= seats for heat in heats)
        counted = [bot for heat in heats for bot in heat.bots[: heat.counted]]
        assert sorted(counted) == list(range(bots))
        places.update(enumerate(counted))
    assert set(places.values()) == {2}


def test_a_bot_meets_every_other():
    heats = [heat for round in range(1, 101) for heat in heats_of(round, 20, 5, seed=1)]
    assert {bot for heat in heats if 0 in heat.bots for bot in heat.bots} == set(range(20))
