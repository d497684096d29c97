import asyncio

from tests.real_server import MAX_WAIT, real_server
from udpgame.client.connect import make_request
from udpgame.client.lazy import connect_lazily
from udpgame.client.requests import Names
from udpgame.games.grid.codec import GridCodec


def test_only_the_newest_snapshot_is_decoded_and_only_when_asked_for(monkeypatch):
    decoded, decode = [], GridCodec.decode
    monkeypatch.setattr(GridCodec, "decode", lambda codec, it: decoded.append(it.tick) or decode(codec, it))

    async def play(server):
        async with (
            asyncio.timeout(MAX_WAIT),
            connect_lazily(*server.address, make_request("ada"), b"", reconnect=False) as connection,
        ):
            arrivals = asyncio.Semaphore(0)
            connection.on_snapshot = arrivals.release
            for _ in range(30):
                await arrivals.acquire()
            assert decoded == []
            moment = connection.decode_newest()
            assert decoded == [moment.tick] and moment.tick > 1
            assert connection.decode_newest() is None
            while not moment.names:
                await arrivals.acquire()
            assert moment.name(moment.me) == "ada"

    with real_server(period=0.01) as server:
        asyncio.run(play(server))


def test_the_names_of_those_who_have_gone_are_bounded_however_fast_they_go():
    names = Names(kept=8)
    for first in range(0, 1000, 50):
        players = range(first, first + 50)
        names.known |= dict.fromkeys(players, "somebody")
        names.need(players)
        assert names.unknown == [] and len(names.known) <= 50 + 8
