import pytest

from tests.virtual import attempt, goodbye, join, moments, network, notes, of_type, refusal
from udpgame.server.events import LoadChanged
from udpgame.server.overload import Measures, OverloadControl


def carry(net, load, seconds):
    """Report this load to the server, as the daemon's loop would."""
    for _ in range(round(seconds * 10)):
        net.run(0.1)
        net.server.report_load(0.1 * load, 0.1, net.now)


def test_new_rooms_are_refused_first_and_then_newcomers():
    net = network()
    join(net, name="Ada", room="club")
    carry(net, 0.75, 3)
    assert refusal(net, name="Bo", room="other").startswith("the server is busy; join a room that is open")
    assert "the server is busy" in refusal(net, name="Bo", game="every")
    join(net, name="Bo", room="club")
    carry(net, 0.85, 3)
    for role in ("play", "watch"):
        error = attempt(net, name="Cy", room="club", role=role).events[0]
        assert (error.code, str(error)) == ("refused", "the server is busy; try again later")
    join(net, name="Cy", role="browse")
    assert net.server.counters.rejections == {"busy": 4}


def test_rooms_too_new_to_show_in_the_load_are_counted_until_they_do():
    net = network(period=0.04)
    carry(net, 0.68, 13)
    for n in range(4):  # Each is assumed to add 0.6%.
        join(net, name=f"Ada {n}", room=f"room-{n}")
    assert "the server is busy" in refusal(net, name="Bo", room="other")
    carry(net, 0.68, 10)
    join(net, name="Bo", room="other")


def test_a_player_whose_game_has_ended_can_play_again_but_keeps_one_place_only():
    net = network()
    ada = join(net, name="Ada", ip="192.0.2.1")
    carry(net, 0.85, 3)
    ada.act("finish")
    goodbye(net, ada)
    net.run(1)
    assert "busy" in refusal(net, name="Ada", ip="192.0.2.2")
    del net.routes[ada.address]
    join(net, name="Ada", ip="192.0.2.1")
    assert "busy" in refusal(net, name="Ada", ip="192.0.2.1")


def test_bots_are_slowed_before_any_snapshot_is_skipped_and_all_recovers_within_the_timeout():
    net = network(game="grid", bots=2)
    join(net, name="Ada")
    carry(net, 1, 6)
    bots = net.server.rooms.get("main").simulation.bots
    assert bots.slowdown == 8
    carry(net, 0.3, net.server.settings.timeout)
    changes = [event.measures for event in of_type(net.server_events, LoadChanged)]
    rates = list(dict.fromkeys(each[2:] for each in changes))
    assert rates == [(1, 1), (2, 1), (4, 1), (8, 1), (8, 2), (8, 4)]
    assert changes[-1] == Measures() and bots.slowdown == 1
    join(net, name="Bo", room="new")


def test_a_saturated_server_skips_snapshots_but_never_one_that_a_player_waits_for():
    net = network()
    ada = join(net, name="Ada")
    carry(net, 1, 3)
    ada.events.clear()
    net.run(4)
    assert len(moments(ada)) == 10
    for number in range(4):
        ada.act(f"note {number}")
        assert net.run(0.11, until=lambda number=number: number in notes(ada))
    ada.act("finish")
    assert goodbye(net, ada, within=0.11).score == 4


@pytest.mark.parametrize("stall", [0.1, 1, 3600])
def test_one_stall_does_not_make_a_quiet_server_busy(stall):
    control = OverloadControl()
    control.add_sample(stall, stall, has_bots=True, now=stall)
    assert control.measures == Measures()


def test_one_long_wait_ends_an_overload():
    control = OverloadControl()
    for n in range(50):
        control.add_sample(0.1, 0.1, has_bots=True, now=n / 10)
    assert str(control.measures) == (
        "refusing new rooms, refusing newcomers, running its bots at 1/8 speed, sending 1 snapshot in 4"
    )
    control.add_sample(0, 30, has_bots=False, now=35)
    assert control.measures == Measures()
