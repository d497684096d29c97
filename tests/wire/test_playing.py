"""A client written from the protocol's page alone plays against the real server."""

import zlib

import pytest

from tests.real_server import NEVER_BUSY, eventually
from tests.wire import layers as wire

STEPS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


def face(hunter, prey):
    """Walk into the prey, who stays where it is, so that the last step only turns."""
    tick = hunter.tick(lambda tick: len(tick.grid.players) == 2)
    while True:
        me, it = hunter.me(tick), prey.me(tick)
        dx, dy = it.x - me.x, it.y - me.y
        way = "right" if dx > 0 else "left" if dx < 0 else "down" if dy > 0 else "up"
        tick = hunter.act(way)
        assert wire.FACINGS[hunter.me(tick).facing] == way
        if (dx, dy) == STEPS[way]:
            return
        assert (hunter.me(tick).x - me.x, hunter.me(tick).y - me.y) == STEPS[way]


@pytest.mark.parametrize(
    ("file", "secret"), [(None, b""), ("\ufeff  open sesame \r\n\r\nñ\r\n", "open sesame\nñ".encode())]
)
def test_one_shoots_the_other_and_both_get_their_scores(serve, open_client, tmp_path, file, secret):
    flags = []
    if file:
        (tmp_path / "secret").write_bytes(file.encode())
        flags = ["--secret-file", tmp_path / "secret"]
    server = serve(*flags, size=4, period=0.02)
    ada, bo = open_client(server, secret), open_client(server, secret)
    welcome = ada.join(name="Ада", room="den")
    start = ada.me(ada.tick())
    assert welcome.pop("info") == {"size": 4, "x": start.x, "y": start.y}
    assert welcome == {"id": 1, "game": "grid", "room": "den", "period": 0.02, "timeout": 10.0, "codec": 1}
    bo.join(name="Bo", room="DEN")
    names = ada.ask(wire.AskNames(ids=[1, 2, 99]), wire.Names).names
    assert [(each.number, each.text.decode()) for each in names] == [(1, "Ада"), (2, "Bo"), (99, "")]

    face(ada, bo)
    tick = ada.act("fire")
    (shot,) = tick.grid.shots
    assert (shot.shooter, shot.victims, ada.me(tick).score) == (ada.id, [bo.id], 1)
    assert (shot.x, shot.y, shot.facing) == (ada.me(tick).x, ada.me(tick).y, ada.me(tick).facing)

    goodbye = bo.until(wire.Goodbye).json
    assert (goodbye["reason"], goodbye["score"], goodbye["detail"]) == ("killed", 0, "shot by Ада")
    assert goodbye["tick"] == tick.tick - shot.age
    assert bo.tick(lambda last: last.tick == goodbye["tick"]).grid.shots[0].victims == [bo.id]
    bo.say(wire.GoodbyeAck())

    tally = [{"name": "Ада", "score": 1, "rounds": 1}, {"name": "Bo", "score": 0, "rounds": 1}]
    assert ada.leave() == {"reason": "left", "score": 1, "detail": "", "tick": 0, "tally": tally}

    lobby = open_client(server, secret)
    assert lobby.join(role="browse")["game"] == ""
    assert lobby.fetch("tally", "den") == [tally]
    eventually(lambda: {"name": "Ада", "score": 1} in lobby.fetch("scores", "grid")[0])

    assert open_client(server, b"a guess").join()["code"] == "secret"
    server.process.terminate()
    assert lobby.until(wire.Goodbye).json["reason"] == "shutdown"
    lobby.say(wire.GoodbyeAck())


def test_a_long_list_comes_in_pages(serve, open_client):
    server = serve(period=1)
    rooms = [f"{number:02}" + "界" * 23 for number in range(12)]
    for room in rooms:
        open_client(server).join(room=room)
    lobby = open_client(server)
    lobby.join(role="browse")
    pages = lobby.fetch("rooms")
    rows = {row["name"]: row for page in pages for row in page}
    assert len(pages) > 1
    assert sorted(rows) == [*rooms, "main"]
    assert rows["main"] == {"name": "main", "game": "grid", "players": 0, "bots": 0, "spectators": 0}
    assert lobby.fetch("games")[0][0].keys() == {"name", "summary"}
    assert lobby.fetch("no such list") == [[]]
    assert lobby.until(wire.Heartbeat).number == 0
    assert lobby.leave()["reason"] == "left"


def test_a_crowded_board_comes_in_parts(serve, open_client):
    server = serve("--bots", 120, size=200, period=0.2, prelude=NEVER_BUSY)
    watcher = open_client(server)
    assert watcher.join(role="watch")["id"] == 0
    tick = watcher.tick(lambda tick: len(tick.grid.players) > 115)
    assert sorted(watcher.pieces[tick.tick]) == [0, 1]
    assert len(watcher.pieces[tick.tick][0]) == 1162
    assert len({(player.x, player.y) for player in tick.grid.players}) == len(tick.grid.players)


def test_a_command_is_received_long_before_its_tick(serve, open_client):
    server = serve(period=60)
    ada = open_client(server)
    ada.join()
    command = ada.command("left")
    assert ada.ask(command, wire.Receipt).number == 1
    assert len(ada.sent[-1]) == 31
    assert ada.until(wire.Heartbeat, where=lambda heartbeat: heartbeat.number).number == 1


def test_tells_stay_until_acknowledged_and_static_data_comes_when_asked(serve, open_client):
    server = serve("--game", "maze", "--set", "maze.spectators=true", "--set", "maze.size=201x201")
    ada, watcher = open_client(server), open_client(server)
    ada.join(name="Ada")
    first = ada.tick()
    (tell,) = first.content.tells
    assert (tell.number, b"Ada" in tell.text) == (1, True)
    assert ada.tick(lambda tick: tick.tick > first.tick + 5).content.tells[0].text == tell.text
    ada.tick(lambda tick: not tick.content.tells, lambda: ada.say(wire.Heartbeat(number=1)))

    watcher.join(role="watch")
    version, parts = watcher.tick().static_version, []
    while not parts or len(parts) < parts[0].parts:
        ask = wire.AskStatic(version=version, part=len(parts))
        parts.append(watcher.ask(ask, wire.Static, where=lambda static: static.part == len(parts)))
    assert len(parts) > 1
    assert len(zlib.decompress(b"".join(part.piece for part in parts)).splitlines()) == 201


def test_a_player_roams_once_the_new_address_answers(serve, open_client):
    server = serve(period=0.02)
    ada = open_client(server)
    ada.join()
    ada.move()
    old, new = ada.sockets
    challenge = ada.ask(ada.command("left"), wire.PathChallenge)
    ada.say(wire.PathResponse(token=bytes(byte ^ 1 for byte in challenge.token)))

    ada.socket = old
    tick = ada.tick(lambda tick: tick.ack == 1, repeat=lambda: None)
    ada.tick(lambda later: later.tick > tick.tick + 3, repeat=lambda: None)
    assert {packet.kind for packet in ada.waiting(new)} <= {30}

    ada.socket = new
    ada.tick(repeat=lambda: ada.say(wire.PathResponse(token=challenge.token)))
    assert wire.FACINGS[ada.me(ada.act("down")).facing] == "down"
    assert ada.leave()["reason"] == "left"


def test_what_the_handshake_answers(serve, open_client):
    server = serve("--max-connections", 1)
    mismatch = open_client(server).hello(version=2)
    assert (type(mismatch), mismatch.oldest, mismatch.newest) == (wire.Mismatch, 1, 1)

    ada = open_client(server)
    salt = ada.hello().salt
    stale = ada.join_datagram(cookie=bytes(16))
    assert ada.until(wire.Challenge, repeat=lambda: ada.send(stale)).salt == salt

    for request in ({"name": "\x1b[2J"}, {"name": "x" * 26}, {"role": "king"}, {"game": "?"}, {"bots": 9}):
        assert open_client(server).join(**request)["code"] == "refused", request
    welcome = ada.join(some_future_key=[1])
    assert ada.until(wire.Welcome, repeat=lambda: ada.send(ada.joined_with)).json == welcome
    assert open_client(server).join()["code"] == "refused"


def test_a_returning_client_keeps_its_connection_until_it_asks_to_replace_it(serve, open_client):
    server = serve()

    def join(**request):
        return open_client(server).join(resume_token="mine", **request)

    assert join(attempt=1)["resume"] == {}
    assert join(attempt=2, previous=1)["code"] == "connected"
    welcome = join(attempt=4, previous=1, replace=True)
    assert (welcome["id"], welcome["resume"]["reason"], welcome["resume"]["score"]) == (2, "timeout", 0)
    assert join(attempt=3, previous=1, replace=True)["code"] == "refused"
