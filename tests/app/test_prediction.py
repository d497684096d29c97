"""The predictor, with a game in which `right` moves the player one cell and the snapshots are staged."""

import asyncio
from dataclasses import replace

import pytest

from tests.app.fake_display import FakeDisplay
from tests.app.test_session import GOOD_LINK, FakeConnection
from udpgame.app.prediction import MAX_TICKS, Predictor
from udpgame.app.session import GameSession
from udpgame.app.smoothing import SMOOTHING_SECONDS
from udpgame.games import ARROW_KEYS, Action, Entity, Frontend, Input, Moment, Scene
from udpgame.games.grid import GAME as GRID

PERIOD, ROUND_TRIP = 0.05, 0.2
RIGHT = Action("right")


def draw(moment):
    x = moment.view
    ship, flame, rock = Entity(1, x, 0, ("A",)), Entity(2, x - 1, 0, ("~",)), Entity(3, 50, 0, ("o",))
    return Scene(99, 1, (ship, flame, rock), scale=(1, 1), focus=(x, 0), smooth=True)


class LineFrontend(Frontend):
    keys = ARROW_KEYS

    def scene(self, moment, viewport, now):
        return draw(moment)


def predict(history, commands):
    return history[-1].view + sum(actions.count(RIGHT) for actions in commands)


LINE = replace(GRID, input=Input.EVERY, frontend=LineFrontend, predict=predict)


def receive(predictor, tick, x=0, ack=0, round_trip=ROUND_TRIP, period=PERIOD, late=0):
    predictor.observe(Moment(x, tick, period, 1, ack), round_trip, tick * period + late)


def started(game=LINE, **link):
    predictor = Predictor(game)
    receive(predictor, 20, **link)
    return predictor


def test_it_shows_one_round_trip_ahead_and_a_key_changes_the_next_tick_but_no_earlier_one():
    predictor = started()
    predictor.add_action(1, RIGHT, 1.01)
    before, after = predictor.moment(1.04), predictor.moment(1.05)
    assert (before.tick, before.view, before.pending) == (24, 0, (RIGHT,))
    assert (after.tick, after.view, after.pending, after.ack) == (25, 1, (), 1)
    assert predictor.scene(draw, 1.06).expires == pytest.approx(1.1)


@pytest.mark.parametrize("runs_in", [23, 25, 28])
def test_an_action_counts_once_whether_it_runs_early_on_time_or_late(runs_in):
    predictor = started()
    predictor.add_action(1, RIGHT, 1.01)
    for tick in range(21, 32):
        receive(predictor, tick, x=int(tick >= runs_in), ack=int(tick >= runs_in))
        assert predictor.moment(tick * PERIOD).view == 1


@pytest.mark.parametrize(("input", "expected"), [(Input.EVERY, 3), (Input.LATEST, 2), (Input.LOCKSTEP, None)])
def test_actions_within_one_tick_follow_the_games_input(input, expected):
    predictor = started(replace(LINE, input=input))
    for number, now in enumerate((1.01, 1.02, 1.06), 1):
        predictor.add_action(number, RIGHT, now)
    moment = predictor.moment(1.1)
    assert (moment and moment.view) == expected


def test_it_stops_when_the_link_stalls_and_goes_on_when_it_recovers():
    predictor = started()
    assert [predictor.moment(now).tick for now in (1.3, 1.4, 2, 9)] == [30, 32, 32, 32]
    predictor.add_action(1, RIGHT, 9)
    scene = predictor.scene(draw, 9.5)
    assert (scene.focus, scene.expires) == ((0, 0), None)
    receive(predictor, 200)
    assert (predictor.moment(10).tick, predictor.moment(10).view) == (204, 1)


def test_a_paused_server_does_not_leave_it_too_far_ahead():
    predictor = started()
    predictor.moment(5)
    for tick in range(21, 40):
        receive(predictor, tick, late=4)
    assert predictor.moment(39 * PERIOD + 4).tick == 43


def test_on_a_slow_link_the_lead_is_bounded_and_a_key_shows_in_the_tick_that_runs_it():
    predictor = started(round_trip=1.5)
    predictor.add_action(1, RIGHT, 1.01)
    shown = {}
    for tick in range(21, 50):
        if tick % 5 == 0:
            receive(predictor, tick, round_trip=1.5)
        moment = predictor.moment(tick * PERIOD)
        shown[moment.tick] = moment.view
    assert shown == {tick: int(tick >= 51) for tick in range(31, 60)}


def test_a_short_period_cannot_make_a_prediction_long():
    assert started(period=0.005).moment(60).tick == 20 + 2 * MAX_TICKS


def test_jitter_never_turns_the_shown_tick_back():
    predictor, ticks = started(), []
    for tick in range(21, 99):
        late = 0.045 * (tick // 7 % 2)
        receive(predictor, tick, late=late, round_trip=0.1 + 0.3 * (tick // 11 % 2))
        ticks.append(predictor.moment(tick * PERIOD + late).tick)
    assert ticks == sorted(ticks)


def test_a_link_without_delay_gets_the_servers_views():
    assert started(round_trip=0.001).scene(draw, 1) is None


@pytest.mark.parametrize(("error", "first", "halfway"), [(2, 0, 1), (9, 9, 9)])
def test_a_small_correction_is_smoothed_with_all_that_belongs_to_the_player_and_a_large_one_snaps(
    error, first, halfway
):
    predictor = started()
    predictor.scene(draw, 1)
    receive(predictor, 21, x=error)
    for seconds, x in (0, first), (SMOOTHING_SECONDS / 2, halfway), (SMOOTHING_SECONDS, error):
        scene = predictor.scene(draw, 1.05 + seconds)
        assert [entity.x for entity in scene.entities] == pytest.approx([x, x - 1, 50])
        assert predictor.correction == (None if seconds else error)


@pytest.mark.parametrize(("predicts", "player", "x"), [(True, 1, 1), (False, 1, 0), (True, 0, 0)])
def test_a_session_predicts_for_a_player_unless_it_is_turned_off(predicts, player, x):
    async def play():
        connection = FakeConnection(player=player)
        connection.game, connection.link = LINE, replace(GOOD_LINK, round_trip=ROUND_TRIP)
        connection.moment, connection.send = Moment(0, 20, PERIOD, player), lambda action: 1
        session = GameSession(FakeDisplay(), connection, predict=predicts)
        session.now = lambda: 1
        session.observe(connection.moment)
        session.press("right")
        session.now = lambda: 1 + PERIOD
        return session.content().scene.focus

    assert asyncio.run(play()) == (x, 0)
