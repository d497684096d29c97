from contextlib import ExitStack
from dataclasses import dataclass

import pytest

from udpgame.tcp import pending
from udpgame.tcp.connection import Disconnect
from udpgame.tcp.pending import PendingLimit


@dataclass(eq=False)
class Peer:
    ip: str
    joined: bool = False


def test_an_address_is_limited_by_its_network_and_loopback_only_by_the_total(monkeypatch):
    monkeypatch.setattr(pending, "MAX_PENDING", 4)
    limit = PendingLimit(per_address=1)
    with ExitStack() as held:
        for first, second in [("192.0.2.1", "::ffff:192.0.2.1"), ("2001:db8::1", "2001:db8::2")]:
            held.enter_context(limit.admit(Peer(first)))
            with pytest.raises(Disconnect, match="your address is at its limit of 1"):
                held.enter_context(limit.admit(Peer(second)))
        held.enter_context(limit.admit(Peer("127.0.0.1")))
        held.enter_context(limit.admit(Peer("127.0.0.1")))
        with pytest.raises(Disconnect, match="limit of 4"):
            held.enter_context(limit.admit(Peer("127.0.0.1")))
    with limit.admit(Peer("192.0.2.1")):
        pass
    assert not limit._open_by_host


def test_a_peer_is_not_counted_while_the_game_server_counts_it():
    limit, first = PendingLimit(per_address=1), Peer("192.0.2.1", joined=True)
    with limit.admit(first):
        with limit.admit(Peer("192.0.2.1")):
            pass
        first.joined = False
        with pytest.raises(Disconnect, match="waiting to join"), limit.admit(Peer("192.0.2.1")):
            pass
