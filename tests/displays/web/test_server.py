"""The real web server's process, visited without a browser."""

import asyncio
import json

import aiohttp
import pytest

from tests.bench.web import first_visit_bytes
from tests.displays.web.visitor import visitor
from tests.real_server import MAX_WAIT, real_server
from udpgame import connect
from udpgame.cli.main import main
from udpgame.displays.web.send_window import MAX_FRAMES
from udpgame.displays.web.websocket import MAX_MESSAGE_BYTES, MESSAGE_BURST

BAD_MESSAGES = ("{", "[" * 4000, '["click",NaN,0]', '["size",0,0]', '["down","a","\\u001b",""]', "[]", b"ack")


def behind_proxy(ip):
    return {"X-Forwarded-For": ip}


def test_http_requests():
    async def check(url):
        async with aiohttp.ClientSession(url) as http:
            page = await http.get("/")
            assert "default-src 'none'; script-src 'self';" in page.headers["Content-Security-Policy"]
            assert (await http.get("/", headers={"If-None-Match": page.headers["ETag"]})).status == 304
            assert (await http.get("/..%2fserver.py")).status == 404
            assert (await http.post("/")).status == 405
            assert (await http.get("/", headers={"Host": "rebound.example.net"})).status == 403
            for origin in (None, "http://example.net"):
                with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
                    await http.ws_connect("/socket", origin=origin)

    with real_server("--web", 0) as server:
        asyncio.run(check(f"http://127.0.0.1:{server.services['web']}"))
        assert 50_000 < first_visit_bytes(server.services["web"]) < 300_000


def test_a_bad_visitor_or_a_slow_one_harms_nobody():
    async def sends_nonsense(port, messages):
        async with visitor(port) as bad:
            await bad.until("Games")
            try:
                for message in messages:
                    await (bad.websocket.send_str if isinstance(message, str) else bad.websocket.send_bytes)(
                        message
                    )
            except ConnectionError:
                return
            await bad.until_closed()

    async def check(port):
        async with visitor(port, game="shooter") as good, visitor(port, name="bo", game="shooter") as slow:
            await slow.until("shooter-1")
            for _ in range(4 * MAX_FRAMES):
                await good.receive()
                await slow.send("up", "no key")  # It stays in touch, but acknowledges nothing.
            queued = []
            await slow.websocket.ping()
            while (message := await slow.websocket.receive()).type is aiohttp.WSMsgType.TEXT:
                queued.append(message)
            assert message.type is aiohttp.WSMsgType.PONG
            assert 0 < len(queued) <= MAX_FRAMES

            too_long, too_many = [json.dumps(["up", "x" * MAX_MESSAGE_BYTES])], ["ack"] * 40 * MESSAGE_BURST
            for messages in (*([each] for each in BAD_MESSAGES), too_long, too_many):
                await sends_nonsense(port, messages)
                await good.receive()
            await good.tap("x")
            await good.until("Games")

    with real_server("--web", 0) as server:
        asyncio.run(asyncio.wait_for(check(server.services["web"]), 2 * MAX_WAIT))
        assert "Traceback" not in server.log


def test_the_secret_the_limits_and_bans_apply_to_each_visitors_own_address(tmp_path):
    async def check(server, port):
        async with visitor(port, behind_proxy("192.0.2.1")) as ada:
            await ada.answer("know its secret", "a guess")
            await ada.answer("not the secret", secret)
            await ada.until("Games")
            async with visitor(port, behind_proxy("192.0.2.1"), secret=secret) as neighbour:
                await neighbour.until("end")
                assert "address" in neighbour.parts["end"][0]
            async with visitor(port, behind_proxy("192.0.2.2"), secret=secret) as bo:
                await bo.until("Games")
                assert await asyncio.to_thread(main, ["ban", str(server.port), "192.0.2.2"]) == 0
                await bo.until("banned")
            async with visitor(port, behind_proxy("192.0.2.2"), **bo.hello | {"resume": False}) as again:
                await again.until("banned")
            await ada.tap("enter")
            await ada.until("fire")

    secret = "only for those who know this"
    (file := tmp_path / "secret").write_text(secret)
    flags = "--secret-file", file, "--web-proxy", "127.0.0.1", "--max-connections-per-address", 1
    with real_server("--web", 0, *flags) as server:
        asyncio.run(check(server, server.services["web"]))


def test_a_new_websocket_carries_on_with_the_same_life():
    async def check(server, port):
        async with connect(*server.address, role="watch") as spectator:
            async with visitor(port, room="main") as first:
                await first.until("Players (1)")
            async with visitor(port, **first.hello) as second:
                await second.until("Players (1)")
                assert second.parts["session"] == "resumed"
                assert [row["players"] for row in await spectator.fetch("rooms")] == [1]
                async with visitor(port, **first.hello):
                    await second.until("another tab")

    with real_server("--web", 0) as server:
        asyncio.run(check(server, server.services["web"]))
    assert server.log.count("'ada' joined 'main'") == 1
