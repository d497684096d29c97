import pytest

from tests.virtual import join, network
from udpgame.server.schedule import PHASES


def test_lateness_never_adds_up_to_drift():
    net = network(period=0.05, timeout=1000)
    join(net)
    server = net.server
    first = server.rooms.schedule.deadline
    for _ in range(10_000):
        assert len(server.advance(server.rooms.schedule.deadline + 0.013)) == 1
    assert server.rooms.schedule.deadline == pytest.approx(first + 500, abs=1e-6)


def test_rooms_are_spread_over_their_period():
    net = network()
    for number in range(2 * PHASES):
        join(net, room=f"r{number}")
    deadlines = {
        round(room.ticker.deadline * 1e6) % 100_000 for room in net.server.rooms.numbers if not room.empty
    }
    assert len(deadlines) == PHASES


def test_whoever_wakes_a_slow_room_sees_it_at_once():
    net = network(period=60)
    join(net)
    assert net.now <= 0.26
