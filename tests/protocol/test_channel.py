import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from udpgame.protocol.channel import WINDOW, Channel
from udpgame.protocol.serial import ahead_by
from udpgame.protocol.wire import Kind, Rejected


def ends():
    return Channel(7, b"a", b"b"), Channel(7, b"b", b"a")


def signed(sender, count):
    return [sender.sign(Kind.HEARTBEAT, bytes(4), 0) for _ in range(count)]


@given(st.lists(st.integers(0, 700), max_size=80))
def test_a_counter_opens_once_unless_it_is_too_old(order):
    sender, receiver = ends()
    datagrams, opened = signed(sender, 701), set()
    for index in order:
        if index in opened or index <= max(opened, default=0) - WINDOW:
            with pytest.raises(Rejected, match="replay"):
                receiver.verify_untrusted(datagrams[index], 0)
        else:
            receiver.verify_untrusted(datagrams[index], 0)
            opened.add(index)


@pytest.mark.parametrize("loss", [0, 0.1, 0.3])
def test_gaps_measure_loss_and_the_peer_is_told(loss):
    sender, receiver = ends()
    generator, measured = random.Random(1), []
    for datagram in signed(sender, 5000):
        if generator.random() >= loss:
            receiver.verify_untrusted(datagram, 0)
            measured.append(receiver.loss_in)
    assert sum(measured) / len(measured) == pytest.approx(loss, abs=0.015)
    sender.verify_untrusted(signed(receiver, 1)[0], 0)
    assert sender.loss_out == receiver.loss_in


def test_mild_reordering_is_not_loss():
    sender, receiver = ends()
    datagrams = signed(sender, 30)
    for start in range(0, 30, 3):
        for datagram in reversed(datagrams[start : start + 3]):
            receiver.verify_untrusted(datagram, 0)
            assert receiver.loss_in == 0


@given(st.floats(0, 1e6), st.floats(0, 1e6))
def test_the_round_trip_is_right_whatever_the_two_clocks_read(ours, theirs):
    us, them = ends()
    assert us.round_trip is None
    them.verify_untrusted(us.sign(Kind.HEARTBEAT, bytes(4), ours), theirs + 0.03)
    us.verify_untrusted(them.sign(Kind.HEARTBEAT, bytes(4), theirs + 5), ours + 5.07)
    assert us.round_trip == pytest.approx(0.1, abs=0.0021)


@given(st.integers(0, 2**34), st.integers(-(2**31), 2**31 - 1))
def test_numbers_compare_the_short_way_round(number, step):
    assert ahead_by((number + step) % 2**32, number) == step
