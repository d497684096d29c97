"""The built-in games pass every check of `udpgame check`, even those that would give only a warning."""

import pytest

from udpgame.check import CHECKS
from udpgame.games.registry import find_game, game_names

CASES = [(name, check) for name in game_names() for check in CHECKS if check.applies_to(find_game(name))]


@pytest.mark.parametrize(
    ("name", "check"), CASES, ids=[f"{name}-{c.part}-{c.run.__name__}" for name, c in CASES]
)
def test_a_built_in_game(name, check):
    check.run(find_game(name))
