import asyncio

from tests.app.test_matches import choose, start
from tests.real_server import real_server


def test_whoever_inherits_a_match_is_told_so():
    async def play(server):
        ada, hosting = start(server, "ada")
        await ada.until("('backspace', 'host')")
        bo, playing = start(server, "bo")
        await choose(ada, Match="first to 2")
        await bo.until("Not ready"), await ada.until("Not ready")
        ada.press("x")
        await bo.until("You are the host")
        bo.press("x")
        await hosting, await playing

    with real_server() as server:
        asyncio.run(play(server))
