import pickle
import random

import pytest

from tests.virtual import STRANGER, drop, join, moments, network, notes, record, refusal
from udpgame.protocol import handshake
from udpgame.protocol.handshake import Request
from udpgame.protocol.wire import Kind


def session_traffic(net):
    sent = record(net, "up")
    player = join(net)
    player.act("note 1")
    net.run(1)
    return player, [datagram for _, datagram in sent]


def handshake_state(server):
    admission = server._admission
    return pickle.dumps((server._acceptor, admission._results, admission._joins_by_host, admission._parses))


def test_an_unproven_address_costs_no_state_and_never_gets_more_than_it_sent():
    net = network()
    _, real = session_traffic(net)
    generator = random.Random(1)
    cut = [datagram[:length] for datagram in real for length in range(len(datagram))]
    junk = [bytes([kind]) + generator.randbytes(size) for kind in range(40) for size in (0, 20, 70, 1300)]
    checksummed = [handshake.tagged(datagram) for datagram in cut + junk]
    before = handshake_state(net.server), len(net.server.connections)
    answered = 0
    for datagram in real + cut + junk + checksummed:
        answers = net.deliver(datagram, STRANGER)
        answered += len(answers)
        assert sum(len(answer) for answer, _ in answers) <= len(datagram)
    assert answered > 2
    assert (handshake_state(net.server), len(net.server.connections)) == before


def test_a_cookie_expires():
    net = network()
    held = drop(net, "up", Kind.JOIN)
    player = net.join(Request())
    net.run(21)
    ((answer, _),) = net.deliver(held[0], player.address)
    assert answer[0] == Kind.CHALLENGE
    assert not net.server.connections


def test_no_flipped_bit_gets_a_command_run():
    net = network()
    player = join(net)
    held = drop(net, "up", Kind.COMMAND)
    player.act("note 1")
    command = held[0]
    for bit in range(8 * len(command)):
        net.deliver((int.from_bytes(command) ^ 1 << bit).to_bytes(len(command)), player.address)
    net.run(0.5)
    assert notes(player) == []
    net.deliver(command, player.address)
    net.run(0.5)
    assert notes(player) == [1]


def test_a_datagram_sent_back_to_its_sender_is_a_forgery():
    net = network()
    down = record(net, "down", Kind.SNAPSHOT)
    player = join(net)
    net.run(5)
    net.deliver(down[-1][1], player.address)
    assert net.server.counters.rejections == {"tag": 1}


def test_replayed_datagrams_keep_nobody_alive():
    net = network()
    player, real = session_traffic(net)
    player.running = False
    for _ in range(11):
        for datagram in real:
            net.deliver(datagram, player.address)
        net.run(1)
    assert net.server.counters.evictions == 1


def test_a_client_accepts_nothing_from_another_connection():
    net = network()
    victim = join(net)
    victim.running = False
    down = record(net, "down")
    net.taps.append(lambda peer, *_: peer is victim and down.pop())
    join(net).leave()
    net.run(1)
    victim.running, seen = True, len(victim.events)
    for _, datagram in down:
        victim.deliver(datagram, victim.address)
    assert len(victim.events) == seen
    assert victim.client.rejected == len(down) > 3


def test_keys_owe_nothing_to_the_seed():
    first, second = (session_traffic(network(seed=1))[1] for _ in range(2))
    assert not {datagram[-8:] for datagram in first} & {datagram[-8:] for datagram in second}


def test_the_secret_admits_its_holders_and_never_crosses_the_wire():
    net = network(secret=b"correct horse")
    traffic = record(net, "up"), record(net, "down")
    assert moments(join(net))
    assert not any(b"horse" in datagram for way in traffic for _, datagram in way)


@pytest.mark.parametrize(
    ("server", "client", "advice"),
    [(b"a", b"b", "wrong or missing secret"), (b"a", b"", "wrong or missing"), (b"", b"a", "has no secret")],
)
def test_a_secret_that_differs_is_refused_with_advice(server, client, advice):
    net = network(secret=server)
    assert advice in refusal(net, secret=client)
    assert not net.server.connections
