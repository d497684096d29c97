from dataclasses import replace

import pytest

from tests.games.crash.room import Room
from udpgame.games import Ended, Refusal, Result
from udpgame.games.registry import parse_options


def wreck(room, *players):
    room.rules.world.wreck_cars([room.rules.world.car(player) for player in players])
    room.step()


def entrants(room):
    return [room.names[car.id] for car in room.view.cars if car.human]


def test_a_round_waits_5_seconds_then_bots_fill_it_and_a_countdown_runs():
    room = Room("ann", "bob")
    assert room.run_until("countdown") == pytest.approx(5, abs=0.05)
    room.step()
    lined_up = room.view.cars
    assert [car.human for car in lined_up] == [True, True, False, False, False]
    assert room.run_until("driving") == pytest.approx(3, abs=0.05)
    assert room.view.cars == lined_up


def test_five_players_start_at_once():
    room = Room(*"abcde")
    room.step()
    assert (room.view.phase, room.rules.fillers_wanted(3)) == ("countdown", 0)


@pytest.mark.parametrize(
    ("present", "seconds", "why"),
    [(["Ann"], 0, "of that name"), (list("bcdef"), 0, "is full"), (["bob"], 6, "has started")],
)
def test_a_player_is_sent_to_another_round(present, seconds, why):
    room = Room(*present)
    room.run(seconds)
    before = room.snapshot()
    with pytest.raises(Refusal, match=why) as refusal:
        room.join("ann")
    assert refusal.value.try_elsewhere
    assert room.snapshot() == before


def test_the_last_car_running_wins_and_scores_its_health():
    room = Room("ann", "bob")
    room.run_until("driving")
    wreck(room, 2, 3, 4)
    assert room.view.phase == "driving"
    wreck(room, 5)
    assert (room.view.phase, room.view.winner) == ("over", 1)
    assert room.outcomes == [Result(1, 140), Result(2, 0)]
    assert room.rules.score(1) == 140


def test_last_cars_that_die_together_draw():
    room = Room("ann", "bob")
    room.run_until("driving")
    wreck(room, 3, 4, 5)
    for player, x, heading in ((1, 20, "right"), (2, 28, "left")):
        car = room.rules.world.car(player)
        car.box, car.heading, car.health = car.box._replace(x=x, y=9), heading, 4
    assert room.run_until("over") < 1
    assert room.view.winner == 0


def test_with_all_humans_out_the_healthiest_bot_wins():
    room = Room("ann")
    room.run_until("driving")
    for player in (2, 3, 5):
        room.rules.world.car(player).health = 50
    wreck(room, 1)
    assert (room.view.phase, room.view.winner) == ("over", 4)


def test_a_round_ends_after_10_minutes():
    room = Room("ann", period=10, wait=0)
    room.run_until("driving")
    for _ in range(60):
        assert room.view.phase == "driving"
        for car in room.rules.world.cars:
            car.health = 100
        room.step()
    assert room.view.phase == "over"


def test_the_winner_is_shown_until_somebody_asks_for_another_round_and_idle_players_are_removed():
    room = Room("ann", "bob", period=0.1)
    room.run_until("driving")
    room.step({1: "ready"})
    wreck(room, 2, 3, 4, 5)
    room.run(20)
    assert room.view.phase == "over"
    room.step({2: "ready"})
    room.join("cy")
    room.run_until("countdown")
    assert entrants(room) == ["cy", "bob"]
    room.run(40)
    assert [outcome for outcome in room.outcomes if isinstance(outcome, Ended)] == [Ended(1, "finished", 140)]


def test_a_named_room_waits_for_its_humans_and_late_arrivals_watch_then_play():
    room = Room("ann", "bob", named=True, period=0.1)
    room.run(120)
    room.step({1: "ready"})
    room.run(19)
    assert room.view.phase == "waiting"
    room.step({2: "ready"})
    late = room.join("cy")
    room.run_until("driving")
    room.step({late: "up bomb ready"})
    assert entrants(room) == ["ann", "bob"]
    wreck(room, 1, 2)
    room.step({1: "ready", 2: "ready"})
    assert room.run_until("countdown") > 2.5
    assert sorted(entrants(room)) == ["ann", "bob", "cy"]


def test_an_absent_player_delays_a_named_room_by_twenty_seconds():
    room = Room("ann", "bob", "absent", named=True, period=0.1)
    room.step({1: "ready", 2: "ready"})
    assert room.run_until("countdown") == pytest.approx(20, abs=0.2)
    assert entrants(room) == ["ann", "bob"]


@pytest.mark.parametrize(("names", "asked", "bots"), [("ab", 0, 0), ("a", 0, 1), ("ab", 2, 2), ("ab", 8, 3)])
def test_a_host_gets_the_bots_that_they_chose(names, asked, bots):
    room = Room(*names, named=True, period=0.1, asked=asked)
    room.rules.setup = replace(room.rules.setup, exact_bots=True)
    room.step(dict.fromkeys(room.names, "ready"))
    room.run_until("driving")
    assert sum(not car.human for car in room.view.cars) == bots


def test_with_more_friends_than_cars_those_who_sat_out_go_first():
    room = Room(*"abcdefg", named=True, period=0.1)
    everyone_ready = dict.fromkeys(range(1, 8), "ready")
    room.step(everyone_ready)
    room.run_until("driving")
    wreck(room, 1, 2, 3, 4)
    room.step(everyone_ready)
    room.run_until("countdown")
    assert entrants(room)[:2] == ["f", "g"]


def test_a_leaver_gives_way_to_a_bot_before_the_start_and_is_a_wreck_after_it():
    room = Room("ann", "bob", "cy")
    room.run_until("countdown")
    room.leave(1)
    room.run_until("driving")
    room.leave(2)
    room.step()
    assert sorted(car.health for car in room.view.cars) == [0, 100, 100, 100, 100]
    assert room.outcomes == [Result(2, 0)]
    room.step()
    assert room.rules.score(3) == 10


@pytest.mark.parametrize("phase", ["waiting", "countdown", "driving", "over"])
def test_a_room_that_everyone_left_is_fresh_for_the_next_player(phase):
    room = Room("ann", period=0.1)
    room.run(2)
    room.run_until(phase)
    room.leave(1)
    room.join("bob")
    assert room.run_until("countdown") == pytest.approx(5)
    room.step()
    assert (entrants(room), len(room.view.cars)) == (["bob"], 5)


def test_bots_that_were_asked_for_play_alone_until_a_human_comes():
    room = Room(asked=2, period=0.1)
    room.run_until("over")
    room.run_until("driving")
    room.join("ann")
    room.run_until("countdown")
    room.step()
    assert (entrants(room), len(room.view.cars)) == (["ann"], 5)


@pytest.mark.parametrize("text", ["100x30", "100X30", " 100 x 30 ", "100×30"])
def test_the_size_is_read_as_people_write_it(text):
    assert parse_options([f"crash.size={text}"]) == {"crash": {"size": (100, 30)}}


@pytest.mark.parametrize("text", ["40", "29x12", "251x20", "axb", ""])
def test_a_bad_size_says_what_is_expected(text):
    with pytest.raises(ValueError, match="COLUMNSxROWS from 30x12 to 250x100"):
        parse_options([f"crash.size={text}"])
