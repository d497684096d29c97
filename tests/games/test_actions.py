import pytest

from udpgame.games import Action, ActionSet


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
