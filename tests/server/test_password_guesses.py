import pytest

from tests.server.test_matches import host, person
from tests.server.test_secret_check import GUESSER, direct, forwarded
from tests.virtual import attempt, network, of_type, refusal
from udpgame.server.events import PasswordGuessed
from udpgame.server.secret_check import GUESS_BURST


def locked():
    net = network(game="grid", forwarding_key=b"key")
    host(net, person(net, "ada"), set_password=True, password="open")
    return net


@pytest.mark.parametrize("route", [direct, forwarded])
def test_wrong_passwords_are_counted_reported_and_held_to_one_a_second(route):
    net = locked()
    refusal(net, room="den", **route(GUESSER))
    for number in range(200):
        refusal(net, room="DEN", password=f"guess {number}", **route(GUESSER))
        net.run(0.02)
    checked = GUESS_BURST + 3  # The last guess comes just before the fourth second ends.
    assert net.server.counters.rejections == {"refused": 1, "password": checked, "guesses": 200 - checked}
    assert of_type(net.server_events, PasswordGuessed) == [PasswordGuessed(GUESSER, "den")] * checked


def test_past_the_limit_right_and_wrong_get_one_answer_and_those_who_need_no_password_get_in():
    net = locked()
    bo = {"name": "bo", "identity": "bo", "room": "den", "password": "open", "ip": GUESSER}
    assert attempt(net, **bo).client.welcomed
    for _ in range(GUESS_BURST):
        assert "not the password" in refusal(net, room="den", password="guess", ip=GUESSER)
    right, wrong = (refusal(net, room="den", password=each, ip=GUESSER) for each in ("open", "guess"))
    assert right == wrong and "too many wrong passwords" in right
    assert attempt(net, **bo, role="watch").client.welcomed
    assert attempt(net, room="den", password="open", ip="192.0.2.2").client.welcomed
    net.run(1)
    assert attempt(net, room="den", password="open", ip=GUESSER).client.welcomed
