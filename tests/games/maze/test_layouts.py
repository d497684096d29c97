import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from udpgame.games.maze.layout import generate
from udpgame.games.maze.mazefile import parse_maze, read_maze_file
from udpgame.games.maze.rules import parse_size

ROWS = ("+---+", "|   |", "+- -+")
CLEAN = "\n".join(ROWS).encode()


@given(st.integers(5, 40), st.integers(5, 40), st.integers())
def test_a_generated_maze_has_its_size_is_connected_and_has_a_loop(width, height, seed):
    layout = generate(width, height, random.Random(seed))
    assert [len(row) for row in layout.rows] == [width] * height
    assert (
        parse_maze("\n".join(layout.rows).encode()) == layout == generate(width, height, random.Random(seed))
    )
    cells = set(layout.passages)
    assert sum(((x + 1, y) in cells) + ((x, y + 1) in cells) for x, y in cells) >= len(cells)


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        CLEAN + b"\n\n",
        b"\xef\xbb\xbf" + CLEAN,
        CLEAN.replace(b"\n", b"\r\n"),
        CLEAN.replace(b"\n", b"\r"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(data):
    assert parse_maze(data).rows == ROWS


@pytest.mark.parametrize(
    "wall", [b"\0", b"\t", b"\x0c", b"\x1b", b"\x7f", b"\xdb", "█".encode(), "\u2028".encode()]
)
def test_an_unprintable_wall_is_one_hash(wall):
    assert parse_maze(b"a" + wall + b"  b").rows == ("a#  b",)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "no passage from line 1, column 1"),
        (b"##\n##\n", "no passage from line 1, column 1 to line 2, column 2"),
        (b"##\n# ", "line 2, column 2 is the only passage"),
        (b"######\n# #  #\n", "line 2, column 2 is cut off from the one at line 2, column 4; join"),
        (b"# #\n## #", "line 2, column 3 is cut off"),
        (b"#### \n#  #\n", "line 1, column 5 .* spaces around the drawing"),
        ("#####\n# \u00a0 #".encode(), "cut off .* no-break space at line 2, column 3 looks blank"),
        (b"###\n#\t#", "no passage .* tab at line 2, column 2 looks blank"),
        (CLEAN.decode().encode("utf-16"), "save it as UTF-8"),
        (b" " * 513, "513x1; the limit is 512x512"),
    ],
)
def test_a_bad_drawing_is_refused_with_the_place(data, message):
    with pytest.raises(ValueError, match=message):
        parse_maze(data)


def test_a_file_that_is_missing_or_endless_is_refused(tmp_path):
    with pytest.raises(ValueError, match="No such file"):
        read_maze_file(str(tmp_path / "absent"))
    with pytest.raises(ValueError, match="too large"):
        read_maze_file("/dev/zero")


def test_sizes():
    assert parse_size("21x11") == parse_size("21 X 11") == (21, 11)
    for text in ("21", "4x9", "9x513", "axb", "9x9x9"):
        with pytest.raises(ValueError, match="WIDTHxHEIGHT"):
            parse_size(text)
