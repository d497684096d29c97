from dataclasses import replace

import pytest

from tests.virtual import attempt, join, network, notes, of_type, refusal
from udpgame.protocol.handshake import Request, forwarding_proof
from udpgame.protocol.messages import Goodbye
from udpgame.server.events import WrongSecret
from udpgame.server.secret_check import GUESS_BURST

GUESSER = "192.0.2.1"


def direct(ip):
    return {"ip": ip}


def forwarded(ip):
    return {"ip": "127.0.0.1", "forwarded_for": ip, "forwarding_proof": forwarding_proof(b"key", ip)}


def guarded():
    return network(secret=b"sesame", forwarding_key=b"key")


@pytest.mark.parametrize("route", [direct, forwarded])
def test_wrong_secrets_are_counted_reported_and_held_to_one_a_second(route):
    net = guarded()
    for number in range(500):
        refusal(net, secret=b"guess %d" % number, **route(GUESSER))
        net.run(0.02)
    checked = GUESS_BURST + 9  # The last guess comes just before the tenth second ends.
    assert net.server.counters.rejections == {"secret": checked, "guesses": 500 - checked}
    assert of_type(net.server_events, WrongSecret) == [WrongSecret(GUESSER)] * checked


@pytest.mark.parametrize("route", [direct, forwarded])
def test_past_the_limit_right_and_wrong_get_one_answer_and_only_that_address_waits(route):
    net = guarded()
    neighbour = join(net, **route(GUESSER))
    neighbour.roam(neighbour.address.ip, 5000)  # The guesses come from the default port.
    for _ in range(GUESS_BURST):
        assert "wrong or missing" in refusal(net, secret=b"guess", **route(GUESSER))
    right, wrong = (refusal(net, secret=secret, **route(GUESSER)) for secret in (b"sesame", b"guess"))
    assert right == wrong and "too many wrong secrets" in right
    assert attempt(net, **route("192.0.2.2")).client.welcomed
    neighbour.act("note 1")
    net.run(1)
    assert notes(neighbour) == [1]
    assert attempt(net, **route(GUESSER)).client.welcomed


def test_one_ipv6_subscriber_has_one_allowance():
    net = guarded()
    for number in range(GUESS_BURST):
        refusal(net, secret=b"guess", ip=f"2001:db8::{number + 1}")
    assert "too many wrong secrets" in refusal(net, ip="2001:db8::ffff")


@pytest.mark.parametrize("secret", [b"", b"sesame"])
def test_no_secret_and_the_right_secret_are_not_guesses(secret):
    net = guarded()
    for _ in range(GUESS_BURST - 1):
        attempt(net, secret=secret, ip=GUESSER, role="browse")
    for _ in range(2):
        assert "wrong or missing" in refusal(net, secret=b"guess", ip=GUESSER)
    assert net.server.counters.rejections == {"secret": 2}


def test_a_client_stops_reconnecting_when_the_secret_has_changed():
    """Otherwise a class's old clients would use up the allowance of those who have the new secret."""
    net = guarded()
    ada = net.join(Request(name="ada"), secret=b"sesame", reconnect=True)
    net.run(1)
    net.shut_down()
    net.run(1)
    net.server.settings = replace(net.server.settings, secret=b"changed")
    net.start_server()
    net.run(60)
    assert "wrong or missing secret" in of_type(ada.events, Goodbye)[-1].detail
    assert net.server.counters.rejections == {"secret": 1}
