"""The web server in this process, with limits that are small enough to reach."""

import asyncio
import socket
from contextlib import asynccontextmanager, suppress
from ipaddress import ip_network

import aiohttp
import pytest

from tests.displays.web.visitor import visitor
from tests.real_server import MAX_WAIT, eventually, real_server
from tests.tcp.services import KNOWN_KEY_DAEMON, service_config
from udpgame.displays.web import connections, server, visitors
from udpgame.displays.web.session import WebSession
from udpgame.displays.web.site import Site


@asynccontextmanager
async def web_server(game_port=1):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        site = Site(proxies=[ip_network("127.0.0.1")])
        serving = asyncio.create_task(server.serve(service_config(listener, game_port), site))
        try:
            async with asyncio.timeout(MAX_WAIT):
                yield listener.getsockname()[1]
        finally:
            serving.cancel()
            await asyncio.wait([serving])


async def until_closed(port, request=b""):
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(request)
    with suppress(ConnectionError):
        await reader.read()
    writer.close()


@pytest.mark.parametrize("request_so_far", [b"", b"GET / HTTP/1.1\r\nHost: localhost\r\n"])
def test_a_connection_without_a_whole_request_is_closed(request_so_far, monkeypatch):
    async def check():
        async with web_server() as port:
            await until_closed(port, request_so_far)

    monkeypatch.setattr(connections, "REQUEST_SECONDS", 0.05)
    asyncio.run(check())


def test_a_connection_past_the_limit_is_closed_at_once(monkeypatch):
    async def check():
        async with web_server() as port:
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            await until_closed(port)
            writer.write(b"HEAD / HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert b"200" in await reader.readline()
            writer.close()

    monkeypatch.setattr(connections, "MAX_CONNECTIONS", 1)
    monkeypatch.setattr(connections, "REQUEST_SECONDS", 2 * MAX_WAIT)
    asyncio.run(check())


def test_requests_are_limited_for_each_address(monkeypatch):
    async def statuses(*addresses):
        async with web_server() as port, aiohttp.ClientSession(f"http://127.0.0.1:{port}") as http:
            return [(await http.head("/", headers={"X-Forwarded-For": ip})).status for ip in addresses]

    monkeypatch.setattr(server, "REQUESTS_PER_SECOND", 0.001)
    monkeypatch.setattr(server, "REQUEST_BURST", 2)
    assert asyncio.run(statuses(*["192.0.2.1"] * 3, "192.0.2.2", "nonsense")) == [200, 200, 429, 200, 400]


def test_a_full_server_says_so_and_a_closed_tab_gives_up_its_place(monkeypatch):
    async def check(game):
        async with web_server(game.port) as port, visitor(port, room="main") as ada:
            await ada.until("Players (1)")
            async with visitor(port) as bo:
                await bo.until("limit of 1 browsers")
            await ada.websocket.close()
            sessions[0].heard_at -= 2 * MAX_WAIT  # As if the tab had been silent for that long.
            await asyncio.to_thread(eventually, lambda: "is out of 'main': left" in game.log)

    def remember(*arguments):
        sessions.append(WebSession(*arguments))
        return sessions[-1]

    sessions = []
    monkeypatch.setattr(visitors, "WebSession", remember)
    monkeypatch.setattr(visitors, "MAX_SESSIONS", 1)
    with real_server(module=KNOWN_KEY_DAEMON) as game:
        asyncio.run(check(game))
