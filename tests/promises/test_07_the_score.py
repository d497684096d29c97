import pytest

from netsim.lab.network import Network
from netsim.link.grammar import parse_two_way
from tests.virtual import DEAD, drop, goodbye, join, moments, network, record, refusal
from udpgame.games.registry import game_names
from udpgame.protocol.wire import Kind
from udpgame.server.settings import Settings


def score_three(net):
    player = join(net)
    for number in range(3):
        player.act(f"note {number}")
        assert net.run(9, until=lambda: not player.client.commands.pending)
    return player


@pytest.mark.parametrize("reason", ["left", "finished"])
def test_the_score_arrives(bad_networks, reason):
    for net in bad_networks():
        player = score_three(net)
        player.leave() if reason == "left" else player.act("finish")
        said = goodbye(net, player)
        assert (said.reason, said.score, said.link_lost) == (reason, 3, False)
        net.run(12)
        assert not net.server.connections


def test_the_last_snapshot_comes_before_the_goodbye_even_if_it_was_lost():
    net = network()
    player = join(net)
    drop(net, "down", Kind.SNAPSHOT, times=4)
    player.act("finish")
    goodbye(net, player)
    assert moments(player)[-1].view["log"] == {}


@pytest.mark.parametrize("seed", range(20))
def test_a_shutdown_gives_everyone_their_score_within_two_seconds(seed):
    net = network("delay 50ms loss 30%", seed)
    players = [score_three(net), score_three(net)]
    net.shut_down()
    assert net.run(2.1, until=lambda: net.server.finished)
    assert [(said.reason, said.score) for p in players if (said := goodbye(net, p))] == [("shutdown", 3)] * 2


def test_a_shutdown_refuses_newcomers_and_waits_only_two_seconds_for_the_dead():
    net = network()
    join(net).running = False
    net.shut_down()
    assert "shutting down" in refusal(net)
    assert not net.run(1.9, until=lambda: net.server.finished)
    assert net.run(0.2, until=lambda: net.server.finished)


def test_a_goodbye_is_repeated_past_the_timeout_to_a_client_that_still_talks():
    net = network(timeout=2)
    player = score_three(net)
    drop(net, "down", Kind.GOODBYE, times=35)
    player.leave()
    left = net.now
    assert not goodbye(net, player).link_lost
    assert net.now - left > 2


def test_an_acknowledged_goodbye_is_not_repeated():
    net = network()
    player = join(net)
    sent = record(net, "down", Kind.GOODBYE)
    player.leave()
    net.run(5)
    assert len(sent) == 1


def test_a_client_that_gets_no_goodbye_says_so_and_gives_its_last_score():
    net = network()
    player = score_three(net)
    player.relink(DEAD)
    said = goodbye(net, player)
    assert (said.reason, said.score, said.link_lost, said.detail) == ("timeout", 3, True, "the link was lost")


@pytest.mark.parametrize("game", game_names())
def test_the_order_of_goodbyes_at_a_shutdown_earns_nobody_a_point(game):
    net = Network(Settings(game=game), parse_two_way())
    players = [join(net, name=name) for name in ("Ada", "Bo", "Cy")]
    net.run(8.5)
    rules = net.server.rooms.get("main").simulation.rules
    scores = [rules.score(player.client.welcome.id) for player in players]
    net.shut_down()
    assert [goodbye(net, player).score for player in players] == scores
