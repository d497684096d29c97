import random

import pytest

from tests.games.henry.table import FAR, Table
from udpgame.games import Refusal, Result, Snapshot, Tell
from udpgame.games.henry import GAME


def test_the_lobby_fills_its_bar_from_the_first_join_and_then_deals():
    table = Table(players=0)
    table.step()
    table.join()
    for tick in range(1, 11):
        table.step()
        assert (table.view.progress, table.view.eaters) == (tick / 10, ())
        if tick == 5:
            table.join()
    table.step()
    assert [eater.radius for eater in table.view.eaters] == [45, 45]
    assert len(table.view.cupcakes) == 10


@pytest.mark.parametrize(
    ("players", "asked", "fillers"), [(1, 0, 1), (2, 0, 0), (1, 3, 3), (15, 3, 1), (0, 0, 0)]
)
def test_fillers_when_the_wait_ends(players, asked, fillers):
    table = Table(players)
    assert table.rules.fillers_wanted(0) == 0
    for _ in range(10):
        table.step()
    assert table.rules.fillers_wanted(asked) == fillers


def test_the_wait_is_cut_short_only_when_everyone_is_ready():
    table = Table(wait=25)
    table.join(filler=True)
    table.step({1: "ready"})
    assert table.view.progress < 0.01
    table.step({2: "ready"})
    table.step()
    assert len(table.view.eaters) == 3


def test_waypoints_are_visited_in_order_at_the_books_speed():
    table = Table().start(0j, 0j, cupcakes=[FAR])
    table.step({1: "goto 50 0, goto 50 10.5"})
    path = [table.rules.eaters[1].position]
    for _ in range(4):
        table.step()
        path.append(table.rules.eaters[1].position)
    assert path == pytest.approx([45 / 2.1, 90 / 2.1, 50, 50 + 10.5j, 50 + 10.5j])


def test_the_edges_are_on_the_field_and_nothing_beyond():
    table = Table().start(500 + 350j, 500 + 350j, cupcakes=[FAR])
    table.step({1: "goto 0 0, goto -0.01 5, goto 1000.01 5, goto 5 701, goto 1e300 0, goto 1000 700"})
    assert table.view.eater(1).waypoints == (0, FAR)


def test_the_33rd_waypoint_is_refused_aloud():
    table = Table().start(0j, 0j, cupcakes=[FAR])
    assert table.step({1: ",".join(f"goto 900 {y}" for y in range(32))}) == []
    assert table.step({1: "goto 900 99"}) == [Tell(1, "Waypoint refused: 32 are waiting already.")]
    assert table.view.eater(1).waypoints == tuple(900 + y * 1j for y in range(32))


def test_eating_reaches_the_sum_of_the_radii_and_the_nearest_wins():
    table = Table().start(100 + 0j, 150 + 0j, cupcakes=[40, 126, 210, 39, FAR])
    table.step()
    assert [(eater.score, eater.radius) for eater in table.view.eaters] == [(1, 50), (2, 55)]
    table.step({2: "goto 900 0"})
    assert table.view.cupcakes == (FAR,)
    assert table.rules.eaters[2].position == pytest.approx(150 + 45 * 45 / 2.1 / 55)


def test_the_last_cupcake_brings_the_table_and_a_latecomer_plays_next():
    table = Table().start(0j, FAR, cupcakes=[FAR])
    late = table.join()
    assert table.view.waiting == ((late, False),)
    assert table.step({late: "goto 5 5"}) == [Result(2, 1), Result(1, 0)]
    assert (table.view.table, table.view.games_finished, table.view.progress) == (((2, 1), (1, 0)), 1, 0)
    assert [eater.id for eater in table.start().view.eaters] == [1, 2, late]
    assert table.view.table == ((2, 1), (1, 0))


def test_sixteen_play_and_whoever_watched_is_first_next_time():
    table = Table(players=17).start(FAR, cupcakes=[FAR])
    assert len(table.view.eaters) == 16 and not table.view.eater(17)
    table.step()
    assert len(table.start().view.eaters) == 16 and table.view.eater(17)


def test_a_full_room_sends_people_elsewhere():
    with pytest.raises(Refusal) as refusal:
        Table(players=65)
    assert refusal.value.try_elsewhere


def test_a_game_ends_when_its_last_person_leaves():
    table = Table()
    table.join(filler=True)
    table.start().join()
    table.rules.leave(1)
    assert len(table.view.eaters) == 2
    table.rules.leave(2)
    assert (table.view.eaters, table.view.progress) == ((), 0)


@pytest.mark.parametrize("players", [2, 16])
def test_bots_clear_the_field_within_a_minute_and_a_datagram(players):
    table = Table(players).start()
    bots = {id: GAME.bot(random.Random(id)) for id in table.rules.eaters}
    while table.rules.eaters:
        table.step({id: bot(table.moment(id)) for id, bot in bots.items()})
        assert table.tick < 600 and len(GAME.codec.encode(table.rules)) <= 1150
    assert sum(score for _, score in table.view.table) == 5 * players


def test_a_snapshot_cut_anywhere_is_malformed():
    data = GAME.codec.encode(Table().start().rules)
    for length in range(len(data)):
        with pytest.raises(ValueError):
            GAME.decode_untrusted(Snapshot(1, data[:length]))
