import asyncio
import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.gateways.harness import async_test, running
from udpgame.gateways import universe
from udpgame.gateways.sexp import Symbol, read_untrusted, write_point, write_string

POINT = rb"(?:\d+\+\d+i|\d+\.\d+\+\d+\.\d+i)"
BODY = rb"#s\(\(body #\(0 1\)\) \d+ %s\)" % POINT
PLAYER = rb'#s\(player "[^"]+" %s \((?:%s ?)*\)\)' % (BODY, POINT)
STATE = re.compile(rb"\(state \((?:%s ?)+\) \((?:%s ?)+\)\)\n" % (PLAYER, BODY))
ADA = b'(REGISTER ((name "Ada")))\n'


async def line_with(reader, text):
    while text not in (line := await reader.readuntil(b"\n")):
        pass
    return line


@async_test
async def test_a_whole_game_and_the_next_lobby_byte_for_byte():
    async with running(universe, "henry", wait=300) as harness:
        await harness.connect()  # It never registers, and holds nobody up.
        reader, writer = await harness.connect(ADA)
        assert [await reader.readline() for _ in range(2)] == [b"(OKAY)\n", b'"Ada1"\n']
        progress = [Fraction((await reader.readline()).decode()) for _ in range(3)]
        assert 0 <= progress[0] < progress[1] < progress[2] < 1

    async with running(universe, "henry", wait=0) as harness:
        reader, writer = await harness.connect(ADA)
        line = await line_with(reader, b"(state")
        assert line.startswith(b'(state (#s(player "Ada1" #s((body #(0 1)) ')
        for x, y in re.findall(rb" 15 (\d+)\+(\d+)i", line):
            writer.write(b"(goto %s %s)\n" % (x, y))
        while not line.startswith(b"(score"):
            assert STATE.fullmatch(line)
            line = await reader.readline()
        scores = dict(read_untrusted(line)[1])
        assert re.fullmatch(rb'\(score \(\("[^"]+" \d+\) \("[^"]+" \d+\)\)\)\n', line)
        assert scores["Ada1"] > 0 and sum(scores.values()) == 10
        assert re.fullmatch(rb"[01]\n|\(state .*\n", await reader.readline())


@async_test
async def test_clicks_are_any_reals_and_all_else_is_ignored():
    async with running(universe, "henry", wait=0, period=0.1) as harness:
        reader, writer = await harness.connect(ADA)
        await line_with(reader, b'(player "Ada')
        # Two far corners first, so that the rest are still waiting when the state is written.
        writer.write(
            b"(goto 0 0)\n(goto 1000 700)\r\n(goto 21/2 2e1)\n(goto 1e999 1)\n(goto 1/0 1)\n(goto 1+2i 3)\n"
        )
        writer.write(b'(goto "1" 2)\n(goto 1 2 3)\n)))\n\xff\n\n(goto -1 5)\n(goto 294 244)\n')
        assert b"1000+700i 10.5+20.0i 294+244i))" in await line_with(reader, b"294+244i)")


@pytest.mark.parametrize(
    ("name", "id"),
    [
        ("world42", '"world42-1"'),
        ("|Ada L|", '"Ada L1"'),
        (r'"a\"b\\c"', r'"a\"b\\c1"'),
        ('"Ада 李"', '"Ада 李1"'),
        (r'"a\nb\u202E"', '"a?b?1"'),
        ('"Ada#hush"', '"Ada1"'),
        ('""', '"player1"'),
        (f'"{"x" * 99}"', f'"{"x" * 25}1"'),
    ],
)
@async_test
async def test_names(name, id):
    async with running(universe, "henry") as harness:
        reader, _ = await harness.connect(f"(REGISTER ((name {name})))\n".encode())
        assert [(await reader.readline()).decode() for _ in range(2)] == ["(OKAY)\n", f"{id}\n"]


@pytest.mark.parametrize(
    ("stream", "reason"),
    [
        (b"(goto 1 2)\n", b"REGISTER"),
        (b"(" * 4000 + b"\n", b"REGISTER"),
        (b"x" * 99_999, b"at most 4096 bytes"),
    ],
    ids=["no greeting", "deep", "endless"],
)
@async_test
async def test_a_bad_greeting_is_told_why(stream, reason):
    async with running(universe, "henry") as harness:
        reader, _ = await harness.connect(stream)
        assert reason in await asyncio.wait_for(reader.read(), 30)


@given(st.text('"\\|#;() un0é李😀'))
def test_any_string_is_read_back(text):
    assert read_untrusted(f"(a {write_string(text)})".encode()) == [Symbol("a"), text]


@given(st.text('()[]"|\\ 019/.e+-uU#a\r', max_size=40))
def test_the_reader_never_raises(text):
    assert isinstance(read_untrusted(text.encode()), list | str | Symbol | float | None)


def test_points():
    assert [write_point(p) for p in (877 + 193j, 10.5 + 20j, 0j)] == ["877+193i", "10.5+20.0i", "0+0i"]


@async_test
async def test_a_player_who_is_removed_is_told_why():
    async with running(universe, "henry", wait=300) as harness:
        reader, _ = await harness.connect(ADA)
        await line_with(reader, b"Ada1")
        (connection,) = harness.server.connections.values()
        harness.server.remove(connection, "go away", harness.loop.time())
        assert (await reader.read()).endswith(b'(goodbye "go away")\n')
