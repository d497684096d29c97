"""Truncated, oversize, forged and replayed datagrams change nothing in the real server."""

import random

import pytest

from tests.real_server import real_server
from tests.wire import layers as wire

BATCH = 40
"""Few enough that the kernel drops none, which would pass these tests for the wrong reason."""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"):
            patch.setenv(name, str(folder))
        with real_server("--timeout", 600, period=0.01) as server:
            yield server
            assert "Traceback" not in server.log


@pytest.fixture
def ada(server, open_client, tmp_path):
    ada = open_client(server)
    ada.join(name="Ada", room=tmp_path.name[:25])
    ada.act("left")
    return ada


def state(player):
    """What the server holds once it has read everything sent so far, since it answers in order."""
    rooms = [row for page in player.fetch("rooms") for row in page if row["players"]]
    seen = player.tick().tick
    tick = player.tick(lambda tick: tick.tick > seen)
    return rooms, tick.ack, tick.content.shared


def assert_ignored(datagrams, sender, player):
    before = state(player)
    for start in range(0, len(datagrams), BATCH):
        for datagram in datagrams[start : start + BATCH]:
            sender.send(datagram)
        assert state(player) == before
        assert sender is player or sender.waiting() == []


def cut(datagram):
    return [datagram[:length] for length in range(len(datagram))]


def flipped(datagram):
    return [
        datagram[:at] + bytes([byte ^ 1 << at % 8]) + datagram[at + 1 :] for at, byte in enumerate(datagram)
    ]


def hello(**fields):
    return wire.Handshake() / wire.Hello(**fields)


def test_a_damaged_command_is_ignored_and_the_whole_one_still_runs(ada):
    fire = ada.signed(ada.command("fire"))
    assert_ignored([*cut(fire), *flipped(fire), fire + b"\0"], ada, ada)
    ada.send(fire)
    assert ada.tick(lambda tick: tick.ack == 2).grid.shots


def test_a_damaged_handshake_gets_no_answer(ada, server, open_client):
    bo = open_client(server)
    bo.hello()
    good, join = wire.sign(b"", hello()), bo.join_datagram()
    state(ada), bo.waiting()
    checked = [wire.sign(b"", short) for short in [*cut(good[: -wire.TAG]), *cut(join[:35])]]
    requests = [b"", b"[]", b"{", b"\xff", b'{"name":5}', b'{"name":null}', b'{"bots":true}', b"[" * 1100]
    bad = [*cut(good), *flipped(good), *cut(join), *flipped(join), *checked, *map(bo.join_datagram, requests)]
    bad += [wire.sign(b"", hello(magic=b"HTTP")), bo.join_datagram(version=2)]
    bad += [
        wire.sign(b"", wire.Handshake() / body()) for body in (wire.Challenge, wire.Mismatch, wire.Refused)
    ]
    assert_ignored(bad, bo, ada)
    assert bo.until(wire.Welcome, repeat=lambda: bo.send(join)).json["room"] == "main"


def test_a_datagram_of_1200_bytes_is_read_and_a_longer_one_is_not(ada):
    def leave(size):
        return ada.signed(wire.Leave() / bytes(size - 30))

    assert_ignored([leave(1201), leave(1200) + b"\0", leave(1500), leave(9000)], ada, ada)
    ada.send(leave(1200))
    assert ada.until(wire.Goodbye).json["reason"] == "left"


def test_only_the_clients_own_key_speaks_for_it(ada, server, open_client):
    bo = open_client(server)
    bo.hello()
    state(ada), bo.waiting()
    header = wire.Signed(connection=ada.connection, counter=1 << 40)
    bodies = [wire.Leave(), wire.Command(number=9, actions=[wire.Action(action="fire")]), wire.PathResponse()]
    forged = [wire.sign(key, header / body) for key in (b"", bo.key, ada.server_key) for body in bodies]
    forged.append(ada.signed(wire.Leave(), connection=ada.connection ^ 1))
    dice = random.Random(1)
    forged += [bytes([kind]) + dice.randbytes(dice.randrange(80)) for kind in range(40)]
    assert_ignored(forged, bo, ada)
    assert_ignored(forged, ada, ada)


def test_a_cookie_is_good_only_at_its_own_address(ada, server, open_client):
    bo = open_client(server)
    bo.hello()
    bo.move()
    before, join = state(ada), bo.join_datagram()
    bo.send(join)
    assert len(bo.until(wire.Challenge).underlayer) + wire.TAG <= len(join)
    assert state(ada) == before


def test_replayed_datagrams_move_nobody_and_restore_no_player(ada, server, open_client):
    bo, eavesdropper = open_client(server), open_client(server)
    alone = state(ada)[0]
    bo.join()
    bo.act("right")
    bo.leave()
    ada.act("up")
    assert_ignored([data for data in ada.sent + bo.sent if data[0] >= wire.FIRST_SIGNED], eavesdropper, ada)
    before = state(ada)
    for sender in (bo, eavesdropper):
        for data in bo.sent[:]:
            sender.send(data)
    assert state(ada) == before
    assert before[0] == alone


def test_a_used_counter_or_an_old_one_or_an_old_number_is_dropped(ada):
    used = ada.counter
    old_number = ada.signed(wire.Command(number=1, actions=[wire.Action(action="fire")]))
    assert_ignored([ada.signed(wire.Leave(), counter=used), old_number], ada, ada)

    ada.counter = 999
    ada.say(wire.Heartbeat())
    ada.send(ada.signed(wire.Leave(), counter=1000 - 256))
    ada.send(ada.signed(ada.command("up"), counter=1000 - 255))
    assert ada.tick(lambda tick: tick.ack == 2).grid.players


def test_nonsense_under_a_good_tag_is_dropped(ada):
    bodies = [wire.Command(number=2), wire.Command(number=2, actions=[wire.Action(action=5)])]
    bodies += [wire.Query(text=text) for text in (b"[1,2]", b'{"id":"x"}', b"[" * 1100, b"\xff\xfe\xfd\xfc")]
    bodies += [wire.AskStatic(version=7, part=65535), wire.AskNames() / b"12345", wire.GoodbyeAck()]
    bodies += [wire.Welcome.of(id=1), wire.Goodbye.of(score=9), wire.Snapshot(), wire.PathChallenge()]
    nonsense = [ada.signed(body) for body in bodies]
    nonsense += [ada.signed(bytes(4), kind=32), ada.signed(bytes(3), kind=21)]
    assert_ignored(nonsense, ada, ada)
