import asyncio
from contextlib import ExitStack

import pytest

from tests.gateways.stage import in_a_loop, staged, until
from udpgame.gateways import maze, tcp, universe
from udpgame.gateways.peers import Peers, TooManyPeers
from udpgame.server.settings import Limits

EACH_GATEWAY = pytest.mark.parametrize(
    ("gateway", "game", "greeting"),
    [(maze, "maze", b"H\x01a"), (universe, "henry", b"(REGISTER ((name a)))\n")],
    ids=["maze", "universe"],
)


def test_an_address_is_limited_by_its_network_and_loopback_only_by_the_total():
    peers = Peers(Limits(connections=4, connections_per_address=1))
    with ExitStack() as held:
        for first, second in [("192.0.2.1", "::ffff:192.0.2.1"), ("2001:db8::1", "2001:db8::2")]:
            held.enter_context(peers.admit(first))
            with pytest.raises(TooManyPeers, match="your address is at its limit of 1"):
                held.enter_context(peers.admit(second))
        held.enter_context(peers.admit("127.0.0.1"))
        held.enter_context(peers.admit("127.0.0.1"))
        with pytest.raises(TooManyPeers, match="limit of 4"):
            held.enter_context(peers.admit("127.0.0.1"))
    with peers.admit("192.0.2.1"):
        pass


@EACH_GATEWAY
@in_a_loop
async def test_a_peer_past_the_limit_is_told_and_a_freed_place_is_reused(gateway, game, greeting):
    async with staged(gateway, game, Limits(connections=1)) as stage:
        first, writer = await stage.dial(greeting)
        await first.read(1)
        second, _ = await stage.dial(greeting)
        assert b"limit of 1 connections" in await second.read()
        writer.write_eof()
        await first.read()
        third, _ = await stage.dial(greeting)
        assert b"limit" not in await third.read(999)


@EACH_GATEWAY
@in_a_loop
async def test_a_peer_that_never_finishes_its_greeting_is_dropped(gateway, game, greeting, monkeypatch):
    monkeypatch.setattr(tcp, "GREETING_SECONDS", 0.05)
    async with staged(gateway, game) as stage:
        reader, _ = await stage.dial(greeting[:-1])
        assert b"no greeting" in await reader.read()


@in_a_loop
async def test_a_peer_that_never_reads_is_dropped_and_its_player_leaves(monkeypatch):
    monkeypatch.setattr(tcp, "STALL_SECONDS", 0.1)
    async with staged(universe, "henry", wait=0) as stage:
        _, writer = await stage.dial(b"(REGISTER ((name a)))\n", receive_buffer=1024)
        writer.transport.pause_reading()
        await until(stage.events)
        assert stage.events()[0].goodbye.reason == "left"


@EACH_GATEWAY
@in_a_loop
async def test_stopping_tells_the_peers_and_leaves_the_game(gateway, game, greeting):
    async with staged(gateway, game) as stage:
        reader, _ = await stage.dial(greeting)
        await reader.read(1)
        stage.gateway.cancel()
        await asyncio.wait([stage.gateway])
        assert b"shutting down" in await reader.read()
        assert stage.events()[0].goodbye.reason == "left"
