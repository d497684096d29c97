from tests.virtual import STRANGER, drop, join, network, notes, record
from udpgame.protocol.wire import Kind


def test_a_player_whose_address_changes_plays_on(bad_networks):
    for net in bad_networks():
        player = join(net)
        for number, address in enumerate([("10.0.0.1", 41_000), ("2001:db8::5", 7), ("10.0.0.1", 40_000)]):
            player.roam(*address)
            player.act(f"note {number}")
            assert net.run(9, until=lambda player=player: not player.client.commands.pending)
        assert notes(player) == [0, 1, 2]


def test_a_copy_that_wins_the_race_earns_only_a_challenge_no_larger_than_itself():
    net = network()
    player = join(net)
    (connection,) = net.server.connections.values()
    stolen = drop(net, "up", Kind.HEARTBEAT, times=1)
    net.run(1, until=lambda: stolen)
    ((answer, address),) = net.deliver(stolen[0], STRANGER)
    assert (answer[0], address) == (Kind.PATH_CHALLENGE, STRANGER)
    assert len(answer) <= len(stolen[0])
    net.run(2)
    assert connection.address == player.address


def test_an_old_datagram_from_elsewhere_earns_nothing():
    net = network()
    join(net)
    delayed = drop(net, "up", Kind.HEARTBEAT, times=1)
    net.run(3)
    assert net.deliver(delayed[0], STRANGER) == []


def test_a_response_moves_the_connection_only_to_the_address_that_was_challenged():
    net = network()
    player = join(net)
    (connection,) = net.server.connections.values()
    home = player.address
    stolen = drop(net, "up", Kind.PATH_RESPONSE, times=1)
    player.roam("10.7.7.7", 7)
    net.run(1, until=lambda: stolen)
    net.deliver(stolen[0], STRANGER)
    assert connection.address == home


def test_the_datagrams_of_an_earlier_move_cannot_move_it_back():
    net = network()
    player = join(net)
    (connection,) = net.server.connections.values()
    sent = record(net, "up")
    player.roam("10.7.7.7", 7)
    earlier = player.address
    net.run(1)
    player.roam("10.8.8.8", 8)
    net.run(1)
    for _, datagram in sent[:]:
        net.deliver(datagram, earlier)
    assert connection.address == player.address
