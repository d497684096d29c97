from itertools import pairwise

from tests.virtual import drop, join, moments, network, record, refusal
from udpgame.protocol.handshake import Request
from udpgame.protocol.wire import MAX_DATAGRAM, Kind


def test_all_who_show_a_tick_show_the_same_state_even_in_parts(bad_networks):
    for net in bad_networks():
        peers = [join(net), join(net), join(net, role="watch")]
        peers[0].act("pad 3000")
        for number in range(12):
            net.run(0.5)
            peers[1].act(f"note {number}")
        truth = {}
        for peer in peers:
            assert all(earlier.tick < later.tick for earlier, later in pairwise(moments(peer)))
            assert sum(len(moment.view["padding"]) == 3000 for moment in moments(peer)) > 5
            for moment in moments(peer):
                assert truth.setdefault(moment.tick, moment.view) == moment.view
                assert set(moment.view["padding"]) <= {str(moment.tick % 10)}


def test_a_slow_game_s_lost_snapshot_is_made_good_before_the_next_tick():
    net = network(period=60)
    drop(net, "down", Kind.SNAPSHOT, times=1)
    assert join(net).client.moment.tick == 1


def test_a_lockstep_game_repeats_itself_only_ten_times_a_second_but_answers_at_the_next_tick():
    net = network(game="lockstep", period=0.01)
    player = join(net)
    net.run(2)
    assert 18 <= len(moments(player)) <= 21
    for number in range(1, 6):
        player.act("note 1")
        assert net.run(0.011, until=lambda number=number: player.client.moment.ack == number)


def test_ticks_go_on_rising_when_their_number_wraps():
    net = network("delay 50ms 45ms")
    net.server.rooms.get("main").simulation.tick = 2**32 - 10
    player = join(net)
    net.run(3)
    ticks = [moment.tick for moment in moments(player)]
    assert ticks == sorted(set(ticks))
    assert ticks[-1] > 2**32 + 10


def test_a_full_board_plays_in_datagrams_that_fit_a_tunnel():
    net = network(game="grid", period=5)
    sent = record(net, "down")
    first = join(net)
    peers = [first, *(net.join(Request(name=f"player {number}")) for number in range(255))]
    net.run(5.5)
    assert all(len(peer.client.moment.view.players) == 256 for peer in peers)
    assert len(first.client.moment.names) == 256
    assert max(len(datagram) for _, datagram in sent) == MAX_DATAGRAM
    assert "board is full" in refusal(net)


def test_grid_keeps_to_its_byte_budget():
    net = network(game="grid")
    players = [join(net) for _ in range(5)]
    commands, snapshots = record(net, "up", Kind.COMMAND), record(net, "down", Kind.SNAPSHOT)
    players[0].act("left")
    net.run(1)
    assert {len(datagram) for _, datagram in commands} == {31}
    assert {len(datagram) for _, datagram in snapshots} == {45 + 10 * 5}
