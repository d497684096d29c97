import random

import pytest

from tests.games.maze.room import CORRIDOR, Room
from udpgame.games import Ended, Refusal, Result, Tell
from udpgame.games.maze import GAME
from udpgame.games.maze.bot import Teammate


def only(kind, outcomes):
    return [outcome for outcome in outcomes if isinstance(outcome, kind)]


def test_a_view_is_the_nine_cells_around_and_outside_is_wall():
    room = Room("a \n  b")
    assert room.moment(room.join(at=(1, 0))).view.cells == "###" + "a #" + "  b"


@pytest.mark.parametrize(
    ("words", "cell"),
    [
        ("north up", (1, 0)),
        ("south down", (1, 2)),
        ("east right", (2, 1)),
        ("west left", (0, 1)),
        ("stay", (1, 1)),
    ],
)
def test_each_move(words, cell):
    room = Room("# #\n   \n# #")
    for word in words.split():
        ada = room.join(at=(1, 1))
        room.step({ada: word})
        assert room.rules.walkers[ada].cell == cell


def test_a_wall_ends_the_player_with_the_reason():
    room = Room(CORRIDOR)
    ada = room.join()
    assert only(Ended, room.step({ada: "north"})) == [Ended(ada, "killed", 0, "walked north into a wall")]
    assert room.moment(ada).view.ended


def test_ten_gems_earn_the_credit_once_and_none_is_hidden_under_the_player():
    room = Room("#  #")
    ada = room.join(at=(1, 0), gem=(2, 0))
    for gems, move in enumerate(["east", "west"] * 11, 1):
        results = only(Result, room.step({ada: move}))
        assert room.moment(ada).view.gems == gems
        assert results == ([Result(ada, 0.2, "challenge 1")] if gems == 10 else [])


def test_a_gem_is_one_players_own():
    room = Room(CORRIDOR)
    ada, bo = room.join(at=(1, 1), gem=(2, 1)), room.join("bo", at=(3, 1), gem=(1, 1))
    room.step({bo: "west"})
    assert (room.rules.score(ada), room.rules.score(bo)) == (0, 0)


def test_a_team_on_one_cell_earns_the_credit_once():
    room = Room(CORRIDOR)
    first, second = room.join(at=(1, 1)), room.join(at=(2, 1))
    room.join(token="another secret", at=(3, 1))
    outcomes = room.step({first: "found", second: "west"})
    assert only(Result, outcomes) == [Result(first, 0.3, "challenge 2"), Result(second, 0.3, "challenge 2")]
    assert room.step({first: "found", second: "found"}) == []


def test_a_wrong_found_ends_the_whole_team_and_nobody_else():
    room = Room(CORRIDOR)
    team = [room.join(at=(1, 1)), room.join(at=(1, 1)), room.join(at=(2, 1))]
    namesake = room.join(token="another secret", at=(1, 1))
    outcomes = room.step({team[0]: "found", team[1]: "found"})
    assert [ended.player for ended in only(Ended, outcomes)] == team
    assert not only(Result, outcomes)
    assert [ended.player for ended in only(Ended, room.step({namesake: "found"}))] == [namesake]


@pytest.mark.parametrize("mate_too", [False, True])
def test_found_in_the_tick_that_a_teammate_hits_a_wall(mate_too):
    room = Room(CORRIDOR)
    team = [room.join(at=(1, 1)) for _ in range(2 + mate_too)]
    ended = [outcome.player for outcome in only(Ended, room.step({team[0]: "found", team[1]: "north"}))]
    assert ended == ([team[1]] if mate_too else [team[1], team[0]])


def test_the_welcome_comes_once_and_without_the_token():
    room = Room(CORRIDOR)
    room.join(token="hush")
    [welcome] = only(Tell, room.step())
    assert "ada" in welcome.text and "hush" not in welcome.text
    assert room.step() == []


def test_spectators_need_the_option_and_then_see_everything():
    with pytest.raises(Refusal, match=r"maze\.spectators=true"):
        Room().rules.admit_spectator()
    room = Room(CORRIDOR, spectators=True)
    room.rules.admit_spectator()
    room.join(at=(1, 1), gem=(3, 1))
    assert GAME.codec.to_json(room.moment(0, spectator=True).view) == {
        "maze": CORRIDOR.split("\n"),
        "players": [{"id": 1, "x": 1, "y": 1, "gem": [3, 1], "gems": 0}],
    }


@pytest.mark.parametrize(
    ("seed", "size", "clients"), [("1", (61, 31), 2), ("2", (61, 31), 3), ("3", (5, 5), 2)]
)
def test_the_reference_team_completes_both_challenges_from_its_views(seed, size, clients):
    room, team, credit = Room(seed=seed, size=size), [], set()
    bots = {room.join(): Teammate(random.Random(number), team) for number in range(clients)}
    while len(credit) < 2:
        outcomes = room.step({player: bot(room.moment(player)) for player, bot in bots.items()})
        credit |= {(result.challenge, result.score) for result in only(Result, outcomes)}
        assert not only(Ended, outcomes) and room.tick < 25_000
    assert credit == {("challenge 1", 0.2), ("challenge 2", 0.3)}
