import pytest

from udpgame.protocol.labels import Labels, person_label, without_marks
from udpgame.protocol.text import clean_name, clean_stored_name

INVISIBLE = ["\u3164", "\u2800", "\xad", "\u200b \u200d", "\uffa0\u115f", "\u0301", "\ufe0f", "\U000e0041"]


@pytest.mark.parametrize("name", INVISIBLE)
def test_an_invisible_name_is_refused_when_new_and_kept_when_stored(name):
    with pytest.raises(ValueError, match="can be seen"):
        clean_name(name)
    assert clean_stored_name(name) == name
    assert clean_name(f"x{name}y").endswith("y")


@pytest.mark.parametrize("twin", ["ada", "ADA", "a d\u3000a", "ad\u200ba", "\uff41da", "\U0001d400da\u3164"])
def test_a_name_that_looks_the_same_is_numbered(twin):
    labels = Labels(["ada"])
    assert [labels.take(twin), labels.take(twin)] == [f"{twin} (2)", f"{twin} (3)"]


def test_a_number_cannot_be_imitated_and_different_names_get_none():
    labels = Labels()
    wanted = ["ada", "Ada(2)", "ada", "ada (3)", "adà"]
    assert list(map(labels.take, wanted)) == ["ada", "Ada(2)", "ada (3)", "ada (3) (2)", "adà"]


def test_no_person_can_have_the_mark_of_a_bot():
    assert {person_label(f"{mark}Cog-bot") for mark in "#\uff03\ufe5f\u266f"} == {"?Cog-bot"}
    assert [without_marks(label) for label in ("#Cog-bot", "ada (12)")] == ["Cog-bot", "ada"]
