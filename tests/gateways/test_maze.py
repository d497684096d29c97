import asyncio

import pytest

from tests.gateways.harness import async_test, running, until
from udpgame.games.maze.mazefile import parse_maze
from udpgame.gateways import maze
from udpgame.server.events import Scored

# With two passages, every step finds a gem.
TWO_CELLS = parse_maze(b"abcd\ne  \0\nfghi")
WEST_VIEW, EAST_VIEW = b"abce  fgh", b"bcd  #ghi"


async def receive(reader):
    kind, length = await reader.readexactly(2)
    return chr(kind), await reader.readexactly(length)


async def the_rest(reader):
    messages = []
    with pytest.raises(asyncio.IncompleteReadError) as end:
        while True:
            messages.append(await receive(reader))
    assert not end.value.partial
    return messages


async def join(harness, name=b"ada"):
    reader, writer = await harness.connect(b"H" + bytes([len(name)]) + name)
    assert (await receive(reader))[0] == "T"
    return reader, writer, (await receive(reader))[1]


@async_test
async def test_a_gem_comes_right_after_its_move_then_any_tell_then_the_view():
    async with running(maze, "maze", file=TWO_CELLS) as harness:
        reader, writer, view = await join(harness)
        for gems in range(1, 12):
            move, view = (b"E", EAST_VIEW) if view == WEST_VIEW else (b"W", WEST_VIEW)
            writer.write(b"M\x01" + move)
            assert await receive(reader) == ("G", b"")
            if gems == 10:
                assert await receive(reader) == (
                    "T",
                    b"Challenge 1 completed: 10 gems. It is worth 0.2 points.",
                )
            assert await receive(reader) == ("V", view)


@async_test
async def test_messages_may_be_split_at_any_byte_or_joined():
    stream = b"H\x04\xc3\xa5daM\x01.M\x01.M\x01N"

    async def conversation(harness, pieces):
        reader, writer = await harness.connect()
        for piece in pieces:
            writer.write(piece)
            await asyncio.sleep(0.02)
        messages = await the_rest(reader)
        assert "".join(kind for kind, _ in messages) == "TVVVT"
        assert messages[0][1].decode().startswith("Welcome, åda.")
        assert messages[-1][1] == b"Goodbye: walked north into a wall."

    splits = [(stream[:at], stream[at:]) for at in range(len(stream))] + [[bytes([byte]) for byte in stream]]
    async with running(maze, "maze", file=TWO_CELLS) as harness:
        await asyncio.gather(*(conversation(harness, pieces) for pieces in splits))


@pytest.mark.parametrize(
    ("stream", "reason"),
    [
        (b"M\x01N", b"type 'H', not 'M'"),
        (b"GET / HTTP/1.0\r\n" * 999, b"type 'H', not 'G'"),
        (b"H\x00", b"1 to 25 characters, not 0"),
        (b"H\xff" + b"a" * 255, b"1 to 25 characters, not 255"),
        (b"H\x02\xff\xfe", b"not UTF-8"),
        (b"H\x03a\x1bb", b"U+001B"),
        (b"H\x01aH\x01a", b"type 'M', not 'H'"),
        (b"H\x01a\x1b", rb"not '\x1b'"),
        (b"H\x01aMN", b"must be 1, not 78"),
        (b"H\x01aM\x00", b"must be 1, not 0"),
        (b"H\x01aM\x01n", b"and not 'n'"),
        (b"H\x01aM\x01f", b"no other client"),
    ],
    ids=lambda value: repr(value[:12]),
)
@async_test
async def test_a_mistake_gets_a_tell_and_a_close(stream, reason):
    async with running(maze, "maze", file=TWO_CELLS) as harness:
        reader, _ = await harness.connect(stream)
        kind, text = (await the_rest(reader))[-1]
        assert kind == "T" and reason in text


@async_test
async def test_a_wrong_found_reaches_a_thinking_teammate_and_spares_another_secret():
    async with running(maze, "maze") as harness:
        (first, writer, _), (second, _, _) = [await join(harness, b"ada#hush") for _ in range(2)]
        namesake, its_writer, _ = await join(harness, b"ada#other")
        writer.write(b"M\x01f")
        for reader in (first, second):
            [(kind, text)] = await the_rest(reader)
            assert kind == "T" and b"not on one cell" in text
        its_writer.write(b"M\x01.")
        assert (await receive(namesake))[0] == "V"
        assert not harness.events(Scored) and "hush" not in repr(harness.server.events)


@async_test
async def test_hanging_up_leaves_the_game_after_the_moves_already_sent():
    async with running(maze, "maze", file=TWO_CELLS) as harness:
        reader, writer = await harness.connect(b"H\x01a" + b"M\x01." * 3 + b"M")
        writer.write_eof()
        assert "".join(kind for kind, _ in await the_rest(reader)) == "TVVVV"
        await until(harness.events)
        assert harness.events()[0].goodbye.reason == "left"
