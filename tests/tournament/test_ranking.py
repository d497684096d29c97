import random

import pytest

from udpgame.tournament.ranking import _t_quantile, rank


def kills(generator, rounds):
    """Skewed, as grid's scores are. The mean is 1."""
    return [generator.choice((0, 0, 0, 0, 0, 1, 1, 1, 2, 5)) for _ in range(rounds)]


@pytest.mark.parametrize("bots, rounds", [(30, 3), (30, 20), (5, 100)])
def test_identical_bots_tie_and_their_intervals_hold_the_true_mean(bots, rounds):
    generator = random.Random(1)
    trials = [rank({str(n): kills(generator, rounds) for n in range(bots)}, {}) for _ in range(60)]
    assert sum(any(each.rank > 1 for each in trial) for trial in trials) <= 3
    assert sum(any(not each.low <= 1 <= each.high for each in trial) for trial in trials) <= 3


@pytest.mark.parametrize("rounds, ranks", [(1, [1, 1]), (5, [1, 1]), (6, [1, 2])])
def test_winning_every_duel_is_evidence_once_a_coin_would_rarely_do_it(rounds, ranks):
    assert [each.rank for each in rank({"a": [1] * rounds, "b": [0] * rounds}, {})] == ranks


def test_an_interval_is_about_as_wide_as_the_textbooks():
    best, _ = rank({"a": [0, 2] * 200, "b": [0, 1] * 200}, {})
    assert (best.mean, best.high - best.mean) == (1, pytest.approx(2.25 / 400**0.5, rel=0.01))
    assert _t_quantile(0.975, 9) == pytest.approx(2.262, abs=0.005)


def test_a_higher_mean_never_has_a_worse_rank_and_forfeits_break_ties():
    scores = {"top": [60] * 100, "steady": [50] * 100, "wild": [0, 98] * 50, "a": [0] * 100, "b": [0] * 100}
    order = [(each.bot, each.rank) for each in rank(scores, {"a": 100})]
    assert order == [("top", 1), ("steady", 1), ("wild", 1), ("b", 4), ("a", 4)]
