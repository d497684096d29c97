import pytest

from tests.virtual import drop, goodbye, join, moments, network, probe_map, record
from udpgame.protocol.messages import NUMBER
from udpgame.protocol.wire import Kind
from udpgame.server.connection import REPLIES_PER_SECOND, REPLY_BURST


def test_names_arrive_and_are_then_never_asked_for_again(bad_networks):
    for net in bad_networks():
        names = {join(net, name=name).client.welcome.id: name for name in ("Ada", "李雷", "Ωμέγα")}
        net.run(8)
        asked = record(net, "up", Kind.ASK_NAMES)
        net.run(3)
        assert all(peer.client.moment.names == names for peer in net.nodes)
        assert asked == []


def test_play_does_not_wait_for_a_name():
    net = network()
    drop(net, "down", Kind.NAMES)
    player = join(net, name="Ada")
    net.run(1)
    assert len(moments(player)) >= 10
    assert player.client.moment.name(1) == "#1"


def test_an_id_is_never_reused():
    net = network()
    ids = []
    for _ in range(5):
        player = join(net)
        ids.append(player.client.welcome.id)
        player.leave()
        goodbye(net, player)
    assert ids == [1, 2, 3, 4, 5]


def test_a_view_always_has_the_static_data_of_its_own_version(bad_networks):
    for net in bad_networks():
        player = join(net)
        for size in (14_000, 10, 3000):
            player.act(f"map {size}")
            assert net.run(20, until=lambda p=player, size=size: p.client.moment.view["map_size"] == size)
        maps = {moment.view["map_size"]: moment.view["map"] for moment in moments(player)}
        assert all(data == probe_map(size) for size, data in maps.items())
        assert all(len(moment.view["map"]) == moment.view["map_size"] for moment in moments(player))


def test_replies_are_rate_limited():
    net = network()
    player = join(net)
    replies = record(net, "down", Kind.NAMES)
    for _ in range(2000):
        net.deliver(
            player.client.transport.channel.sign(Kind.ASK_NAMES, NUMBER.pack(1), player.now), player.address
        )
        net.run(0.001)
    assert REPLY_BURST < len(replies) <= REPLY_BURST + 2 * REPLIES_PER_SECOND + 1


@pytest.mark.parametrize("link", ["delay 75ms", "delay 75ms 30ms loss 20%"])
@pytest.mark.parametrize("size", [100, 5000])
def test_static_data_that_changes_faster_than_the_round_trip_still_gives_views(link, size):
    net = network(link)
    player, spectator = join(net), join(net, role="watch")
    rules = net.server.rooms.get("main").simulation.rules
    for step in range(200):
        rules.map_size = size + step
        net.run(0.1)
    for node in (player, spectator):
        views = [moment.view for moment in moments(node) if moment.view["map_size"]]
        assert len(views) >= (20 if "loss" in link else 60)
        assert all(view["map"] == probe_map(view["map_size"]) for view in views)
        assert views[-1]["map_size"] > size + 180


def test_waiting_for_static_data_shows_as_a_stall():
    net = network()
    player = join(net)
    drop(net, "down", Kind.STATIC)
    player.act("map 10")
    net.run(1.5)
    assert player.client.link(player.now).stalled
    net.taps.clear()
    net.run(1.5)
    assert not player.client.link(player.now).stalled
