from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from udpgame.games import STEPS, Action, Ended, Player, Refusal, Setup
from udpgame.games.grid.rules import Fighter, GridRules

FACING = {"^": "up", "v": "down", "<": "left", ">": "right"}
GLYPH = {facing: glyph for glyph, facing in FACING.items()}
KEYS = {"i": "up", "j": "left", "k": "down", "l": "right", "f": "fire"}


def empty(size, seed="1"):
    return GridRules(Setup(seed, 0.2, {"size": size}))


def board(picture):
    """Rows are split by spaces, and players are numbered from 1 in reading order."""
    rows = picture.split()
    rules = empty(len(rows[0]))
    for y, row in enumerate(rows):
        for x, glyph in enumerate(row):
            if glyph in FACING:
                id = len(rules.fighters) + 1
                rules.fighters[id] = rules._occupants[x, y] = Fighter(id, f"p{id}", (x, y), FACING[glyph])
    return rules


def play(rules, keys):
    """One key for each player, or a dot for none."""
    commands = {id: [Action(KEYS[key])] for id, key in enumerate(keys, 1) if key in KEYS}
    return [outcome for outcome in rules.step(rules.tick + 1, commands) if isinstance(outcome, Ended)]


def draw(rules, height):
    glyphs = {fighter.cell: GLYPH[fighter.facing] for fighter in rules.fighters.values()}
    return " ".join("".join(glyphs.get((x, y), ".") for x in range(rules.size)) for y in range(height))


@pytest.mark.parametrize(
    ("before", "keys", "after"),
    [
        pytest.param("^...", "l", ".>..", id="a move turns"),
        pytest.param(">...", ".", ">...", id="nobody moves by themselves"),
        pytest.param("^...", "j", "<...", id="off the board only turns"),
        pytest.param("^.^.", "lj", "^.^.", id="a contested cell: no move and no turn"),
        pytest.param("^^^. ....", "lkj", "^.^. .v..", id="contested although it is vacated"),
        pytest.param("^^..", "lj", "><..", id="a swap only turns"),
        pytest.param("^^..", "l.", ">^..", id="into one who stays"),
        pytest.param("^^^.", "lll", ".>>>", id="a train"),
        pytest.param(".^^^", "lll", ".>>>", id="a train at the edge"),
        pytest.param("^^.^", "llj", ">^.^", id="following one whose cell was contested"),
    ],
)
def test_moves(before, keys, after):
    rules = board(before)
    play(rules, keys)
    assert draw(rules, len(after.split())) == after


def test_a_ring_of_four_moves_as_one():
    rules = board("^^ ^^")
    play(rules, "lkij")
    assert [fighter.cell for fighter in rules.fighters.values()] == [(1, 0), (1, 1), (0, 0), (0, 1)]


@pytest.mark.parametrize(
    ("before", "keys", "killed", "survivors"),
    [
        pytest.param(">^^^", "f...", {2: 0, 3: 0}, {1: 2, 4: 0}, id="two cells and no further"),
        pytest.param(">.<.", "ff", {1: 1, 2: 1}, {}, id="both die and both score"),
        pytest.param(">.^.<", "f.f", {2: 0}, {1: 1, 3: 1}, id="both shooters score"),
        pytest.param(">.^.", "fl", {}, {1: 0, 2: 0}, id="moves come first: out of range"),
        pytest.param(">..^", "fj", {2: 0}, {1: 1}, id="moves come first: into range"),
        pytest.param("<..^", "f.", {}, {1: 0, 2: 0}, id="no shot wraps round"),
    ],
)
def test_shots(before, keys, killed, survivors):
    rules = board(before)
    assert {ended.player: ended.score for ended in play(rules, keys)} == killed
    assert {id: fighter.score for id, fighter in rules.fighters.items()} == survivors


@st.composite
def crowds(draw):
    size = draw(st.integers(1, 4))
    cells = draw(st.lists(st.sampled_from("^v<>^v<>."), min_size=size * size, max_size=size * size))
    picture = " ".join("".join(cells[y * size :][:size]) for y in range(size))
    actions = st.sampled_from([*STEPS, *STEPS, "fire", None])
    commands = [(id, draw(actions)) for id in board(picture).fighters]
    return picture, [(id, [Action(name)]) for id, name in commands if name]


@given(crowds())
def test_never_two_on_a_cell_or_one_off_the_board(crowd):
    picture, commands = crowd
    rules = board(picture)
    for tick in range(1, 5):
        rules.step(tick, {id: actions for id, actions in commands if id in rules.fighters})
        cells = [fighter.cell for fighter in rules.fighters.values()]
        assert len(set(cells)) == len(cells)
        assert all(0 <= x < rules.size and 0 <= y < rules.size for x, y in cells)


@given(crowds(), st.randoms(use_true_random=False))
def test_the_order_of_players_does_not_matter(crowd, generator):
    picture, commands = crowd
    first, second = board(picture), board(picture)
    second.fighters = dict(generator.sample(list(second.fighters.items()), len(second.fighters)))
    assert first.step(1, dict(commands)) == second.step(1, dict(generator.sample(commands, len(commands))))
    assert (first.fighters, first.shots) == (second.fighters, second.shots)


def test_spawns_are_uniform_over_the_free_cells():
    rules, counts = board("^... .^.. ..^. ...^"), Counter()
    for id in range(5, 6005):
        counts[rules.admit(Player(id, "p"))["x"], rules.fighters[id].cell[1]] += 1
        rules.leave(id)
    assert len(counts) == 12
    chi_squared = sum((count - 500) ** 2 / 500 for count in counts.values())
    assert chi_squared < 31.26  # Exceeded once in a thousand, with 11 degrees of freedom.


def test_a_join_s_cell_depends_only_on_the_seed_and_its_number():
    crowded, alone = empty(1000), empty(1000)
    for id in (1, 2):
        crowded.admit(Player(id, "p"))
    assert (
        crowded.admit(Player(3, "p")) == alone.admit(Player(3, "q")) != empty(1000, "2").admit(Player(3, "p"))
    )
    assert alone.fighters[3].facing == "up"


def test_a_full_board_refuses():
    with pytest.raises(Refusal, match="2x2 board is full"):
        board("^^ ^^").admit(Player(5, "late"))
