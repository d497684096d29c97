"""What the server tells Agones, update by update, with the time given by the test."""

import pytest

from udpgame.daemon.agones.lifecycle import WITHDRAW_SECONDS, Lifecycle, Occupancy
from udpgame.daemon.agones.sidecar import Sidecar, SidecarError

IDLE = 60
EMPTY = Occupancy()
FAILURE = b'HTTP/1.0 500 -\r\n\r\n{"message": "try\x1b later"}'


@pytest.fixture
def update(sidecar):
    return Lifecycle(Sidecar(sidecar.port), IDLE).update


def playing(players, *rooms, **more):
    return Occupancy(connections=players, players=players, named_rooms=frozenset(rooms), **more)


def test_ready_is_said_once_and_a_server_that_is_not_allocated_waits_for_ever(sidecar, update):
    assert not any(
        update(occupancy, 1e6 * n) for n, occupancy in enumerate([EMPTY, playing(1), EMPTY, EMPTY])
    )
    assert (sidecar.state, sidecar.calls.count("/ready")) == ("Ready", 1)


def test_ready_is_tried_again_but_never_undoes_an_allocation(sidecar, update):
    sidecar.raw_answers["/ready"] = FAILURE
    for now in (0, 1):
        with pytest.raises(SidecarError):
            update(EMPTY, now)
    sidecar.allocate()
    update(EMPTY, 2)
    assert (sidecar.state, sidecar.calls.count("/ready")) == ("Allocated", 2)


def test_counts_and_names_follow_the_server_even_past_their_capacities(sidecar, update):
    update(playing(4, "den", "höhle", public_rooms=1), 0)
    assert (sidecar.counters, sidecar.lists["rooms"]) == (
        {"players": (4, 10), "rooms": (3, 3)},
        ["den", "höhle"],
    )
    update(playing(12, "den", "a", "b", "c"), 1)
    assert (sidecar.counters, sidecar.lists["rooms"]) == (
        {"players": (12, 12), "rooms": (4, 4)},
        ["den", "a", "b"],
    )
    update(playing(1, "c"), 2)
    assert (sidecar.counters, sidecar.lists["rooms"]) == ({"players": (1, 10), "rooms": (1, 3)}, ["c"])
    sidecar.calls.clear()
    update(playing(1, "c"), 3)
    assert sidecar.calls == ["/gameserver", "/v1beta1/lists/rooms"]


def test_a_fleet_may_leave_out_the_counters_and_the_list(sidecar, update):
    sidecar.counters, sidecar.lists = {}, {}
    update(playing(4, "den"), 0)
    assert sidecar.calls == ["/gameserver", "/ready"]


@pytest.mark.parametrize(("why", "listed"), [("busy", ["den"]), ("draining", [])])
def test_a_server_that_would_refuse_a_newcomer_shows_no_space(sidecar, update, why, listed):
    update(playing(2, "den"), 0)
    update(playing(2, "den", **{why: True}), 1)
    assert (sidecar.counters, sidecar.lists["rooms"]) == ({"players": (2, 2), "rooms": (1, 1)}, listed)


def test_a_name_from_an_allocation_is_kept_until_its_players_have_had_time_to_come(sidecar, update):
    sidecar.allocate("den", "never")
    update(playing(1), 0)
    update(playing(1, "den"), IDLE - 1)
    assert (sidecar.lists["rooms"], sidecar.counters["rooms"]) == (["den", "never"], (2, 3))
    update(playing(1, "den"), IDLE)
    assert (sidecar.lists["rooms"], sidecar.counters["rooms"]) == (["den"], (1, 3))


def test_a_failed_update_is_made_up_for(sidecar, update):
    update(playing(1, "den"), 0)
    sidecar.raw_answers["/v1beta1/lists/rooms:removeValue"] = FAILURE
    with pytest.raises(SidecarError):
        update(playing(2, "attic"), 1)
    sidecar.raw_answers.clear()
    update(playing(2, "attic"), 2)
    assert (sidecar.lists["rooms"], sidecar.counters["players"]) == (["attic"], (2, 10))


def test_an_allocated_server_that_has_emptied_first_withdraws_and_then_stops(sidecar, update):
    sidecar.allocate()
    assert not any(update(playing(1, "den"), now) for now in (0, 500, 999))
    assert not any(update(playing(0, "den"), now) for now in (1000, 1000 + IDLE - 1))
    assert (sidecar.counters["players"], sidecar.lists["rooms"]) == ((0, 10), ["den"])
    assert not update(playing(0, "den"), 1000 + IDLE)
    assert (sidecar.counters["players"], sidecar.lists["rooms"]) == ((0, 0), [])
    assert update(EMPTY, 1000 + IDLE + WITHDRAW_SECONDS)


@pytest.mark.parametrize("event", ["allocation", "brief visit"])
def test_a_late_event_starts_the_wait_again(sidecar, update, event):
    sidecar.allocate()
    update(EMPTY, 0)
    update(EMPTY, IDLE)
    if event == "allocation":
        sidecar.allocate()
    after, now = Occupancy(joins=event == "brief visit"), IDLE + WITHDRAW_SECONDS
    assert not update(after, now)
    assert sidecar.counters["players"] == (0, 10)
    assert update(after, 2 * now)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (FAILURE, "GET /gameserver failed with status 500: .*try"),
        (b"SSH-2.0\r\n", "is not HTTP"),
        *(
            (b"HTTP/1.0 200 -\r\n\r\n" + body, "is not what an Agones sidecar sends")
            for body in (b"<html>", b"[]", b"{}", b'{"status": {"counters": {"a": {"count": "x"}}}}')
        ),
    ],
)
def test_a_bad_answer_is_one_printable_line(sidecar, update, answer, message):
    sidecar.raw_answers["/gameserver"] = answer
    with pytest.raises(SidecarError, match=message) as raised:
        update(EMPTY, 0)
    assert str(raised.value).isprintable()
