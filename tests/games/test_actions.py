import random

import pytest

from udpgame.check.checked_simulation import any_action
from udpgame.check.rules import EXTREMES
from udpgame.games import Action, ActionSet
from udpgame.games.actions import MAX_RESTATED
from udpgame.games.registry import find_game, game_names


@pytest.mark.parametrize("typed", ["moveLeft 2", "moveleft 2", " MOVELEFT  2\r\n"])
def test_an_action_is_read_in_any_letter_case_and_keeps_its_declared_name(typed):
    actions = ActionSet(["fire", "moveLeft N"])
    assert actions.parse(typed) == Action("moveLeft", (2,))
    assert actions.decode_untrusted(actions.encode([actions.parse(typed)])) == (Action("moveLeft", (2,)),)


def test_names_that_differ_only_in_case_stay_apart():
    actions = ActionSet(["fire", "Fire"])
    assert [actions.parse(typed).name for typed in ("fire", "Fire", "FIRE")] == ["fire", "Fire", "fire"]


def test_an_action_needs_a_name():
    with pytest.raises(ValueError, match="needs a name"):
        ActionSet(["fire", " "])


@pytest.mark.parametrize("name", game_names())
def test_any_command_bytes_are_dropped_or_are_actions(name):
    game, rng, accepted = find_game(name), random.Random(2), 0
    actions = game.action_set
    for _ in range(200):
        payload = bytearray(actions.encode([any_action(game, rng, EXTREMES)]) * rng.choice([1, 1, 64, 65]))
        for _ in range(rng.randrange(3)):
            payload[rng.randrange(len(payload))] = rng.choice([0, 1, 0x7F, 0xF0, 0xFF])
        command = actions.decode_untrusted(bytes(payload[: rng.choice([None, None, -1])]))
        assert len(command) <= MAX_RESTATED
        assert all(actions.parse(str(action)) == action for action in command)
        accepted += bool(command)
    assert 0 < accepted < 200
