import random

import pytest

from tests.games.henry.room import FAR, Room
from udpgame.games import Refusal, Result, Snapshot, Tell
from udpgame.games.henry import GAME


def test_the_lobby_fills_its_bar_from_the_first_join_and_then_starts_a_game():
    room = Room(players=0)
    room.step()
    room.join()
    for tick in range(1, 11):
        room.step()
        assert (room.view.progress, room.view.eaters) == (tick / 10, ())
        if tick == 5:
            room.join()
    room.step()
    assert [eater.radius for eater in room.view.eaters] == [45, 45]
    assert len(room.view.cupcakes) == 10


@pytest.mark.parametrize(
    ("players", "asked", "fillers"), [(1, 0, 1), (2, 0, 0), (1, 3, 3), (15, 3, 1), (0, 0, 0)]
)
def test_bots_wanted_when_the_wait_ends(players, asked, fillers):
    room = Room(players)
    assert room.rules.fillers_wanted(0) == 0
    for _ in range(10):
        room.step()
    assert room.rules.fillers_wanted(asked) == fillers


def test_the_wait_is_cut_short_only_when_everyone_is_ready():
    room = Room(wait=25)
    room.join(filler=True)
    room.step({1: "ready"})
    assert room.view.progress < 0.01
    room.step({2: "ready"})
    room.step()
    assert len(room.view.eaters) == 3


def test_waypoints_are_visited_in_order_at_the_books_speed():
    room = Room().start(0j, 0j, cupcakes=[FAR])
    room.step({1: "goto 50 0, goto 50 10.5"})
    path = [room.rules.eaters[1].position]
    for _ in range(4):
        room.step()
        path.append(room.rules.eaters[1].position)
    assert path == pytest.approx([45 / 2.1, 90 / 2.1, 50, 50 + 10.5j, 50 + 10.5j])


def test_the_edges_are_on_the_field_and_nothing_beyond():
    room = Room().start(500 + 350j, 500 + 350j, cupcakes=[FAR])
    room.step({1: "goto 0 0, goto -0.01 5, goto 1000.01 5, goto 5 701, goto 1e300 0, goto 1000 700"})
    assert room.view.eater(1).waypoints == (0, FAR)


def test_the_33rd_waypoint_is_refused_with_a_message():
    room = Room().start(0j, 0j, cupcakes=[FAR])
    assert room.step({1: ",".join(f"goto 900 {y}" for y in range(32))}) == []
    assert room.step({1: "goto 900 99"}) == [Tell(1, "Waypoint refused: 32 are waiting already.")]
    assert room.view.eater(1).waypoints == tuple(900 + y * 1j for y in range(32))


def test_eating_reaches_the_sum_of_the_radii_and_the_nearest_wins():
    room = Room().start(100 + 0j, 150 + 0j, cupcakes=[40, 126, 210, 39, FAR])
    room.step()
    assert [(eater.score, eater.radius) for eater in room.view.eaters] == [(1, 50), (2, 55)]
    room.step({2: "goto 900 0"})
    assert room.view.cupcakes == (FAR,)
    assert room.rules.eaters[2].position == pytest.approx(150 + 45 * 45 / 2.1 / 55)


def test_the_last_cupcake_brings_the_table_and_a_latecomer_plays_next():
    room = Room().start(0j, FAR, cupcakes=[FAR])
    late = room.join()
    assert room.view.waiting == ((late, False),)
    assert room.step({late: "goto 5 5"}) == [Result(2, 1), Result(1, 0)]
    assert (room.view.table, room.view.games_finished, room.view.progress) == (((2, 1), (1, 0)), 1, 0)
    assert [eater.id for eater in room.start().view.eaters] == [1, 2, late]
    assert room.view.table == ((2, 1), (1, 0))


def test_sixteen_play_and_whoever_watched_is_first_next_time():
    room = Room(players=17).start(FAR, cupcakes=[FAR])
    assert len(room.view.eaters) == 16 and not room.view.eater(17)
    room.step()
    assert len(room.start().view.eaters) == 16 and room.view.eater(17)


def test_a_full_room_sends_players_elsewhere():
    with pytest.raises(Refusal) as refusal:
        Room(players=65)
    assert refusal.value.try_elsewhere


def test_a_game_ends_when_its_last_human_leaves():
    room = Room()
    room.join(filler=True)
    room.start().join()
    room.rules.leave(1)
    assert len(room.view.eaters) == 2
    room.rules.leave(2)
    assert (room.view.eaters, room.view.progress) == ((), 0)


@pytest.mark.parametrize("players", [2, 16])
def test_bots_clear_the_field_within_a_minute_and_a_datagram(players):
    room = Room(players).start()
    bots = {id: GAME.bot(random.Random(id)) for id in room.rules.eaters}
    while room.rules.eaters:
        room.step({id: bot(room.moment(id)) for id, bot in bots.items()})
        assert room.tick < 600 and len(GAME.codec.encode(room.rules)) <= 1150
    assert sum(score for _, score in room.view.table) == 5 * players


def test_a_snapshot_cut_anywhere_is_malformed():
    data = GAME.codec.encode(Room().start().rules)
    for length in range(len(data)):
        with pytest.raises(ValueError):
            GAME.decode_untrusted(Snapshot(1, data[:length]))


def test_idle_players_keep_their_game_until_somebody_is_waiting():
    room = Room().start(0j, 0j, cupcakes=[FAR])
    for _ in range(600):
        room.step()
    assert room.view.eaters
    room.join()
    room.step()
    assert (room.view.eaters, room.view.games_finished) == ((), 1)


def test_a_game_in_which_somebody_moves_is_not_cut_short_for_a_newcomer():
    room = Room().start(0j, 0j, cupcakes=[FAR])
    room.join()
    for tick in range(600):
        room.step({1: f"goto {tick % 7} 0"} if tick % 140 == 0 else {})
    assert room.view.eaters
