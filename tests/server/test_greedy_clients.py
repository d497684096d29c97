"""A client that proves its address, and then takes all that it can. tests/bench/abuse.py times the same."""

from itertools import count, pairwise
from types import SimpleNamespace

import pytest

from tests.virtual import PROBES, attempt, fetch, goodbye, join, network, notes, of_type, record, refusal
from udpgame.daemon import loop
from udpgame.games import Action
from udpgame.games.actions import MAX_RESTATED, ActionSet
from udpgame.games.maze import rules as maze_rules
from udpgame.protocol import handshake
from udpgame.protocol.delivery import MAX_COPIES
from udpgame.protocol.messages import NOTHING, NUMBER, Goodbye
from udpgame.protocol.wire import VERSION, Kind, encode_json
from udpgame.server.acceptor import ATTEMPT_BURST, ATTEMPTS_PER_SECOND
from udpgame.server.addresses import Address, HostBuckets
from udpgame.server.admission import JOINS_PER_HOST
from udpgame.server.connection import REPLIES_PER_SECOND, REPLY_BURST
from udpgame.server.events import RoomStarted
from udpgame.server.replies import ANSWERS_PER_HOST
from udpgame.server.tally import TALLY_KEPT
from udpgame.simulation.roster import DEPARTED_KEPT

GREEDY = "203.0.113.7"
PORTS = count(1)
REQUESTS = pytest.mark.parametrize(
    ("kind", "body"), [(Kind.ASK_NAMES, NUMBER.pack(1)), (Kind.QUERY, encode_json({"list": "rooms"}))]
)


def greedy(net, **request):
    """Another connection from the one greedy address, if it is let in."""
    peer = attempt(net, ip=GREEDY, **request)
    if peer.client.welcomed:
        peer.roam(GREEDY, next(PORTS))
        assert net.run(2, until=lambda: connection_of(net, peer).address == peer.address)
    return peer


def connection_of(net, peer):
    return net.server.connections[peer.client.transport.channel.connection]


def push(net, peer, kind, body):
    """Past the client's own restraint. Returns the number of datagrams that the server sent in response."""
    return len(net.deliver(peer.client.transport.channel.sign(kind, body, peer.now), peer.address))


def come_and_go(net, **request):
    peer = attempt(net, ip=GREEDY, **request)
    if peer.client.welcomed:
        peer.leave()
        goodbye(net, peer)
        net.run(0)
    return peer


def test_a_flood_of_commands_is_decoded_once_a_tick_and_earns_few_receipts(monkeypatch):
    net = network(game="every")
    honest, flooder = join(net), greedy(net)
    decoded, decode = [], ActionSet.decode_untrusted
    monkeypatch.setattr(ActionSet, "decode_untrusted", lambda *given: decoded.append(1) or decode(*given))
    longest = PROBES["every"].action_set.encode([Action("pad", (0,))] * MAX_RESTATED)
    honest.act("note 7")
    receipts = sum(push(net, flooder, Kind.COMMAND, NUMBER.pack(n) + longest) for n in range(1, 2001))
    net.run(0.15)
    assert len(decoded) == 2
    assert receipts <= 1
    assert notes(honest) == [7]
    assert connection_of(net, flooder).ran == 2000


@REQUESTS
def test_a_flood_of_requests_spends_only_its_own_allowance(kind, body):
    net = network()
    honest, flooder = join(net), greedy(net)
    net.run(5)
    assert sum(push(net, flooder, kind, body) for _ in range(1000)) == pytest.approx(REPLY_BURST, abs=1)
    assert push(net, honest, kind, body) == 1
    net.run(1)
    assert sum(push(net, flooder, kind, body) for _ in range(1000)) <= REPLIES_PER_SECOND + 1


@REQUESTS
def test_more_connections_buy_an_address_no_more_answers(kind, body):
    net = network()
    honest, flooders = join(net), [greedy(net) for _ in range(10)]
    net.run(5)
    assert sum(push(net, peer, kind, body) for peer in flooders for _ in range(100)) == ANSWERS_PER_HOST
    assert push(net, honest, kind, body) == 1
    net.run(0.1)
    assert push(net, flooders[0], kind, body) == 1  # Slowed, and not shut out.
    assert fetch(net, honest, "rooms")
    assert fetch(net, flooders[0], "rooms")


def test_an_address_opens_rooms_at_a_limited_rate():
    net = network()
    for number in range(90):
        come_and_go(net, room=f"room {number}")
        net.run(0.05)
    assert 16 < len(of_type(net.server_events, RoomStarted)) <= 16 + net.now
    assert len(net.server.rooms.numbers) == 1 + net.server.settings.limits.rooms_per_address
    assert "too fast" in refusal(net, ip=GREEDY, room="one more")
    assert join(net, room="somebody else's")
    assert attempt(net, ip=GREEDY, room="somebody else's").client.welcomed
    net.run(1)
    assert attempt(net, ip=GREEDY, room="one more").client.welcomed


def test_rejoining_an_empty_maze_does_not_make_it_afresh(monkeypatch):
    made, generate = [], maze_rules.generate
    monkeypatch.setattr(maze_rules, "generate", lambda *given: made.append(1) or generate(*given))
    maze_rules._generated.cache_clear()
    net = network()
    assert all(come_and_go(net, game="maze").client.welcomed for _ in range(30))
    assert len(made) == 1


def test_coming_and_going_is_capped_leaves_little_behind_and_spares_the_tally():
    net = network()
    friend = join(net, name="Ada", room="den")
    friend.act("note 1")
    net.run(0.5)
    friend.act("finish")
    goodbye(net, friend)
    stayer = join(net, room="den")

    visits = [come_and_go(net, name=f"n{number}", room="den") for number in range(JOINS_PER_HOST + 10)]
    assert sum(bool(peer.client.welcomed) for peer in visits) == JOINS_PER_HOST
    net.run(0.5)
    assert len(net.server.connections) == 1
    assert len(net.server.rooms.get("den").simulation.roster.names) == DEPARTED_KEPT + 1
    tally = fetch(net, stayer, "tally", "den")
    assert len(tally) == TALLY_KEPT
    assert tally[0] == {"name": "Ada", "score": 1, "rounds": 1}
    assert join(net, room="den")
    assert not of_type(stayer.events, Goodbye)


def test_requests_that_cannot_be_read_count_as_joins_and_a_flood_of_them_is_not_answered():
    net, address, nonce = network(), Address((GREEDY, 1)), bytes(16)
    [(challenge, _)] = net.deliver(handshake.Hello(nonce).encode(), address)
    _, _, salt, cookie = handshake.CHALLENGE.unpack_from(challenge)
    body = handshake.JOIN.pack(Kind.JOIN, VERSION, nonce, cookie) + b"[1,"
    garbled = handshake.tagged(handshake.tagged(body, handshake.Keys.derive(b"", nonce, salt).client))
    for _ in range(2 * JOINS_PER_HOST):
        net.deliver(garbled, address)
    assert net.server.counters.rejections["malformed"] == ATTEMPT_BURST
    refusals = 0
    for _ in range(40):
        net.run(0.1)
        refusals += sum(len(net.deliver(garbled, address)) for _ in range(100))
    read = net.server.counters.rejections["malformed"]
    assert read == pytest.approx(JOINS_PER_HOST * (1 + 4 / 40), abs=5)  # They are forgotten over 40 s.
    assert read + refusals == pytest.approx(ATTEMPT_BURST + 4 * ATTEMPTS_PER_SECOND, abs=5)
    assert join(net)


def test_a_lie_about_loss_buys_a_few_copies_for_the_liar_alone():
    net = network(game="grid", period=0.1)
    honest, liar = join(net), greedy(net)
    liar.running = False
    channel = liar.client.transport.channel
    channel._loss_seen = 254
    snapshots = record(net, "down", Kind.SNAPSHOT)
    for _ in range(50):
        push(net, liar, Kind.HEARTBEAT, NOTHING)
        net.run(0.1)
    to_liar = sum(int.from_bytes(datagram[1:5]) == channel.connection for _, datagram in snapshots)
    assert 100 < to_liar <= 50 * (1 + MAX_COPIES)
    assert len(snapshots) - to_liar == 50
    assert not honest.client.goodbye


def test_slow_datagrams_hold_a_tick_up_by_one_of_them_and_leave_no_time_to_nap(monkeypatch):
    clock, ticks, sleeps, cost = [0.0], [], [], 0.002

    def read(*_):
        clock[0] += cost
        return b"", [], 0, (GREEDY, 1)

    def advance(now):
        ticks.append(now)
        server.deadline, server.finished = now + loop.BATCH_SECONDS / 2, len(ticks) == 5
        return []

    server = SimpleNamespace(deadline=0, finished=False, outbox=[], events=[], advance=advance)
    server.receive = lambda *_: None
    monkeypatch.setattr(loop, "monotonic", lambda: clock[0])
    monkeypatch.setattr(loop, "sleep", sleeps.append)
    monkeypatch.setattr(loop, "select", lambda readers, *_: (readers, [], []))
    loop.Loop(server, [SimpleNamespace(fileno=lambda: 3, recvmsg=read)], print).run()
    assert max(later - earlier for earlier, later in pairwise(ticks)) <= loop.READ_SECONDS + cost
    assert not sleeps


def test_a_bucket_that_has_filled_up_is_forgotten():
    buckets = HostBuckets(rate=1, burst=2)
    assert [buckets.take("a", 0) for _ in range(3)] == [True, True, False]
    assert all(buckets.take(str(number), 0) for number in range(100))
    assert all(buckets.take(None, 0) for _ in range(100))
    assert buckets.take("b", 2)
    assert list(buckets._buckets) == ["b"]
