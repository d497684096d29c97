import asyncio
import csv
import socket
import threading

import pytest

import udpgame
from tests.real_server import real_server
from udpgame.client import connection, handshake, sockets


@pytest.fixture
def server():
    with real_server(period=0.02) as running:
        yield running


def run(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, 60))


def test_a_program_joins_acts_and_leaves_with_its_score(server):
    async def play():
        async with udpgame.connect(*server.address, name="Ada") as game:
            assert game.send("LEFT\n") == 1
            await game.acknowledged()
            assert game.moment.view.player(game.welcome.id).facing == "left"
            with pytest.raises(ValueError, match="use one of: up, down"):
                game.send("jump")
        assert game.send("up") == 1
        return game.goodbye

    assert run(play()) == udpgame.Goodbye("left", 0)


def test_a_slow_reader_skips_views_and_gets_the_newest(server, monkeypatch):
    monkeypatch.setattr(connection, "BACKLOG", 4)

    async def play():
        async with udpgame.connect(*server.address) as game:
            while not game.moment or game.moment.tick < 20:
                await asyncio.sleep(0.01)
            assert len(game._updates) == 4
            return (await anext(aiter(game))).tick, game.moment.tick

    first, newest = run(play())
    assert first == newest >= 20


def test_every_address_of_a_host_is_tried(server, monkeypatch):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as deaf:
        deaf.bind(("127.0.0.1", 0))
        found = [
            (socket.AF_INET, socket.SOCK_DGRAM, 17, "", to) for to in (deaf.getsockname(), server.address)
        ]
        monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: found)

        async def play():
            async with udpgame.connect("two-addresses", server.port) as game:
                return game.welcome.id

        assert run(play()) == 1


def test_silence_is_reported_with_the_address(monkeypatch):
    monkeypatch.setattr(handshake, "SILENCE_SECONDS", 0.3)

    async def play(port):
        async with udpgame.connect("127.0.0.1", port):
            pass

    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(
            udpgame.ConnectError, match=r"no answer from 127\.0\.0\.1 port \d+; is the server"
        ):
            run(play(deaf.getsockname()[1]))


def test_the_secret_half_of_a_name_is_not_sent(server, monkeypatch):
    sent, send = [], connection.Sockets.send
    monkeypatch.setattr(connection.Sockets, "send", lambda self, data: (sent.append(data), send(self, data)))

    async def play():
        async with udpgame.connect(*server.address, name="team#swordfish"):
            pass

    run(play())
    assert any(b'"name":"team"' in datagram for datagram in sent)
    assert not any(b"swordfish" in datagram for datagram in sent)


def test_a_trace_has_a_row_for_each_datagram(server):
    lines = []

    async def play():
        async with udpgame.connect(*server.address, trace=lines.append) as game:
            game.send("fire")
            await game.acknowledged()

    run(play())
    rows = {(row["direction"], row["kind"], row["command"]) for row in csv.DictReader(lines)}
    assert {
        ("up", "hello", ""),
        ("up", "command", "1"),
        ("down", "snapshot", "1"),
        ("down", "goodbye", ""),
    } <= rows


def test_a_browser_lists_rooms_and_games(server):
    async def browse():
        async with udpgame.connect(*server.address, role="browse") as lobby:
            return await asyncio.gather(lobby.fetch("rooms"), lobby.fetch("games"))

    rooms, games = run(browse())
    assert [(room["name"], room["players"]) for room in rooms] == [("main", 0)]
    assert {game["name"] for game in games} >= {"grid", "crash", "maze", "henry", "shooter"}


def test_a_name_server_that_never_answers_does_not_keep_the_program_running(monkeypatch):
    released, returned = threading.Event(), threading.Event()
    monkeypatch.setattr(sockets, "RESOLVE_SECONDS", 0.05)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: (released.wait(30), returned.set()))

    async def play():
        async with udpgame.connect("nowhere", 1):
            pass

    with pytest.raises(udpgame.ConnectError, match="no name server answers about 'nowhere'"):
        run(play())
    assert not returned.is_set()
    released.set()


def test_a_reader_far_behind_gets_every_tell_and_the_last_view():
    async def read():
        game = connection.Connection(None, None, None)
        views = [udpgame.Moment(None, tick, 0.1, 1) for tick in (1, 2)]
        tells = [udpgame.Told(str(number)) for number in range(2 * connection.BACKLOG)]
        ending = [views[1], udpgame.Named(), udpgame.Goodbye("finished", 1)]
        for event in [views[0], *tells, *ending]:
            game._add_update(event)
        assert list(game._updates) == [*tells, *ending]

    run(read())


def test_cancelling_the_leave_still_ends_the_other_tasks_waits(server):
    async def play():
        with pytest.raises(TimeoutError):
            async with asyncio.timeout(None) as limit, udpgame.connect(*server.address) as game:
                limit.reschedule(0)
        assert game.goodbye
        return [event async for event in game.events()][-1]

    assert run(play()).reason == "left"
