from dataclasses import replace

import pytest

from tests.virtual import PROBE, ProbeCodec, network, refusal
from udpgame.client import handshake


@pytest.mark.parametrize(("version", "advice"), [(2, "upgrade the server"), (0, "upgrade this client")])
def test_another_protocol_version_is_told_which_side_to_upgrade(monkeypatch, version, advice):
    monkeypatch.setattr(handshake, "VERSION", version)
    assert refusal(network()) == f"the server speaks protocol version 1 and this client {version}; {advice}"


def test_another_version_of_the_game_is_named_and_leaves_no_ghost():
    class NewerCodec(ProbeCodec):
        version = 2

    net = network()
    net.find_game = lambda name: replace(PROBE, codec=NewerCodec())
    assert "the server has version 1 of latest, and this client 2" in refusal(net)
    net.run(0.1)
    assert net.server.rooms.get("main").empty
