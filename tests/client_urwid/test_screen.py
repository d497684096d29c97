import ctypes
import locale
import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from client_urwid.screen.cells import PLAIN, SELECTED, Cells, cells_of
from client_urwid.screen.diff import FrameEncoder, TerminalOptions
from client_urwid.screen.keys import Click, KeyDecoder
from tests.client_urwid.screens import Screen, shown
from udpgame.games import Style

ATTRIBUTES = [PLAIN, Style("red"), Style("green", bold=True), SELECTED]
strokes = st.tuples(
    st.integers(-3, 13), st.integers(-1, 4), st.text("ab 漢é", max_size=6), st.sampled_from(ATTRIBUTES)
)


def row(text, attribute=PLAIN, columns=20):
    cells = Cells(columns, 1)
    cells.put(0, 0, cells_of(text, attribute))
    return cells


@given(st.lists(st.lists(strokes, max_size=8), min_size=1, max_size=5))
def test_after_any_frames_the_terminal_shows_the_last(frames):
    encoder, screen = FrameEncoder(TerminalOptions()), Screen(12, 4)
    screen.feed(b"\x1b[?7l")
    for frame in frames:
        cells = Cells(12, 4)
        for x, y, text, attribute in frame:
            cells.put(x, y, cells_of(text, attribute))
        screen.feed(encoder.encode(cells))
        for y, line in enumerate(cells.lines):
            assert len(line) == 12
            for x, (text, attribute) in enumerate(line):
                seen = screen.cell(x, y)
                assert seen.data == text
                assert seen.reverse == (attribute == SELECTED)
                if text != " " and attribute != SELECTED:
                    assert (seen.fg, seen.bold) == (attribute.color or "default", attribute.bold)


def test_only_changed_cells_are_sent():
    encoder = FrameEncoder(TerminalOptions())
    encoder.encode(row("the quick brown fox"))
    assert encoder.encode(row("the quick brown fox")) == b""
    assert encoder.encode(row("the quack brown fox")) == b"\x1b[1;7Ha"


def test_without_colour_bold_remains():
    screen = shown(row("me", Style("green", bold=True)), TerminalOptions(color=False))
    assert screen.cell(0, 0).bold
    assert not re.search(rb"[;\[][39]\dm", screen.received)


def test_without_unicode_every_byte_is_ascii_and_columns_hold():
    screen = shown(row("┌─é漢字|"), TerminalOptions(unicode=False))
    assert screen.received.isascii()
    assert screen.text.rstrip() == "+-e????|"


def test_text_cannot_command_the_terminal():
    assert shown(row("a\x1b[2J\u202eb\x9b\n\u200dc")).text.rstrip() == "a[2Jbc"


def test_a_combining_mark_takes_no_column():
    assert cells_of("x\u0301y") == (("x\u0301", PLAIN), ("y", PLAIN))


@pytest.mark.parametrize(
    ("data", "keys"),
    [
        (b"\x1b[A\x1bOB", ["up", "down"]),
        (b"\r\0\r\n\r\r\n\n", ["enter"] * 5),
        (b"\x1b", []),
        (b"\x1b\x1bx\x1bP\x1b]\x1b\x03", ["x", "P", "]", "ctrl c"]),
        (b"\x1bi\x1b\x1b[D\x1b[1;2C", ["i", "left", "right"]),
        ("é漢".encode(), ["é", "漢"]),
        (b"\x1b[<0;3;4M\x1b[<0;3;4m", [Click(1, 2, 3)]),
    ],
)
def test_keys_are_the_same_however_the_bytes_are_split(data, keys):
    assert KeyDecoder().feed(data) == keys
    decoder = KeyDecoder()
    assert [key for byte in data for key in decoder.feed(bytes([byte]))] == keys


@pytest.mark.skipif(sys.platform != "linux", reason="it compares with glibc, whose widths tmux uses")
def test_every_character_takes_the_columns_that_the_c_library_gives_it():
    wcswidth, before = ctypes.CDLL(None).wcswidth, locale.setlocale(locale.LC_CTYPE)
    locale.setlocale(locale.LC_CTYPE, "C.UTF-8")
    try:
        for start in [*range(0, 0x5000, 64), *range(0xA000, 0x20000, 64), 0x3FFC0, 0xE0000]:
            cells = cells_of("x" + "".join(map(chr, range(start, start + 64))))
            text = "".join(text for text, _ in cells)
            # A library that is older than this Python gives -1 for characters that it does not know.
            assert wcswidth(text, len(text)) in (len(cells), -1), hex(start)
    finally:
        locale.setlocale(locale.LC_CTYPE, before)
    assert cells_of("a\u3164\uffa0\U0003fffdb") == cells_of("a?b")
