import asyncio

import pytest

from tests.gateways.harness import async_test, running, until
from udpgame.gateways import maze, universe
from udpgame.server.settings import Limits
from udpgame.tcp import connection

EACH_GATEWAY = pytest.mark.parametrize(
    ("gateway", "game", "greeting"),
    [(maze, "maze", b"H\x01a"), (universe, "henry", b"(REGISTER ((name a)))\n")],
    ids=["maze", "universe"],
)


@EACH_GATEWAY
@async_test
async def test_a_peer_past_the_limit_is_told_and_a_freed_place_is_reused(gateway, game, greeting):
    async with running(gateway, game, Limits(connections=1)) as harness:
        first, writer = await harness.connect(greeting)
        await first.read(1)
        second, _ = await harness.connect(greeting)
        assert b"limit of 1 connections" in await second.read()
        writer.write_eof()
        await first.read()
        third, _ = await harness.connect(greeting)
        assert b"limit" not in await third.read(999)


@EACH_GATEWAY
@async_test
async def test_a_peer_that_never_finishes_its_greeting_is_dropped(gateway, game, greeting, monkeypatch):
    monkeypatch.setattr(connection, "GREETING_SECONDS", 0.05)
    async with running(gateway, game) as harness:
        reader, _ = await harness.connect(greeting[:-1])
        assert b"no greeting" in await reader.read()


@async_test
async def test_a_peer_that_never_reads_is_dropped_and_its_player_leaves(monkeypatch):
    monkeypatch.setattr(connection, "STALL_SECONDS", 0.1)
    async with running(universe, "henry", wait=0) as harness:
        _, writer = await harness.connect(b"(REGISTER ((name a)))\n", receive_buffer=1024)
        writer.transport.pause_reading()
        await until(harness.events)
        assert harness.events()[0].goodbye.reason == "left"


@EACH_GATEWAY
@async_test
async def test_stopping_tells_the_peers_and_leaves_the_game(gateway, game, greeting):
    async with running(gateway, game) as harness:
        reader, _ = await harness.connect(greeting)
        await reader.read(1)
        harness.gateway.cancel()
        await asyncio.wait([harness.gateway])
        assert b"shutting down" in await reader.read()
        assert harness.events()[0].goodbye.reason == "left"


@async_test
async def test_a_bug_in_serving_one_peer_is_reported_and_disconnects_no_other(monkeypatch):
    reports = []
    asyncio.get_running_loop().set_exception_handler(lambda _, context: reports.append(context))
    monkeypatch.setitem(maze.MOVES, b"N", "no such action")
    async with running(maze, "maze") as harness:
        other, writer = await harness.connect(b"H\x01a")
        await other.readuntil(b"V\x09")
        unlucky, _ = await harness.connect(b"H\x01bM\x01N")
        await unlucky.read()
        writer.write(b"M\x01.")
        await other.readuntil(b"V\x09")
    assert [report["exception"].subgroup(ValueError) is not None for report in reports] == [True]
