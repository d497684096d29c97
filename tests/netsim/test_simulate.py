"""netsim.simulate. Each test of a refusal aims only at loopback, at a port that the test itself holds."""

import asyncio
import errno
import os
import random
import re
import select
import socket
import subprocess
import sys
import threading
import time
from socket import getaddrinfo as imported_getaddrinfo

import pytest
from pytest import approx

from netsim import LinkError, SimulationError, current_network, simulate
from netsim.link.grammar import parse_two_way
from netsim.virtual.clock import Clock
from netsim.virtual.router import Router
from tests.checkout import ROOT


def udp(address=None, family=socket.AF_INET):
    made = socket.socket(family, socket.SOCK_DGRAM)
    made.setblocking(False)
    if address:
        made.bind(address)
    return made


def on(host, address=None):
    with current_network().host(host):
        return udp(address)


async def arrivals(receiver, seconds=100):
    """The time, data and source of each datagram."""
    found = []
    try:
        async with asyncio.timeout(seconds):
            while True:
                data, source = await asyncio.get_running_loop().sock_recvfrom(receiver, 65_535)
                found.append((time.monotonic(), data, source))
    except TimeoutError:
        return found


async def received(receiver):
    return [data for _, data, _ in await arrivals(receiver)]


async def call(function):
    return function()


def test_the_manuals_examples_pass():
    names = {}
    exec(
        "".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/simulate.md").read_text(), re.DOTALL)), names
    )
    names["test_an_hour_on_a_lossy_link"]()
    names["test_only_alice_is_cut_off"]()


def test_a_seed_repeats_the_run_and_the_random_module_is_put_back():
    async def main():
        server, client = udp(("", 7)), udp()
        for number in range(100):
            client.sendto(bytes([number]), ("localhost", 7))
            await asyncio.sleep(random.random() / 100)
        return await arrivals(server)

    state = random.getstate()
    first, again, other = (simulate(main(), "bad-wifi", seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert random.getstate() == state


@pytest.mark.parametrize("server_host", ["main", "server"])
def test_up_is_from_the_end_that_sent_first_and_equal_times_keep_their_order(server_host):
    async def main():
        server, client = on(server_host, ("", 7)), udp()
        for number in range(50):
            client.sendto(bytes([number]), (server_host, 7))
        requests = await arrivals(server, 10)
        assert requests == [(1, bytes([number]), ("10.0.0.1", 49152)) for number in range(50)]
        server.sendto(b"reply", requests[0][2])
        assert await arrivals(client) == [(12, b"reply", (socket.gethostbyname(server_host), 7))]
        assert (current_network().up.sent, current_network().down.sent) == (50, 1)

    simulate(main(), up="delay 1s", down="delay 2s")


def test_each_host_has_its_own_ports_and_a_perfect_loopback():
    async def main():
        mine, theirs = on("a", ("127.0.0.1", 7)), on("b", ("127.0.0.1", 7))
        on("a").sendto(b"local", ("127.0.0.1", 7))
        assert (await received(mine), await received(theirs)) == ([b"local"], [])
        current_network().set_link("clean")
        on("a").sendto(b"remote", ("B.", 7))
        assert await received(theirs) == []

    simulate(main(), "loss 100%")


def test_a_dual_stack_socket_reaches_an_ipv4_host_as_aioquic_does():
    async def main():
        with current_network().host("dns", "192.0.2.53") as ip:
            server = udp((ip, 53))
        client = udp(("::", 0, 0, 0), socket.AF_INET6)
        client.sendto(b"query", (f"::ffff:{ip}", 53, 0, 0))
        [(_, _, source)] = await arrivals(server)
        server.sendto(b"answer", source)
        return source, (await arrivals(client))[0][2]

    assert simulate(main()) == (("10.0.0.1", 49152), ("::ffff:192.0.2.53", 53, 0, 0))


def test_a_connected_socket_hears_only_its_peer_and_a_buffer_is_copied():
    async def main():
        client, peer, stranger, buffer = udp(("", 1)), udp(("", 2)), udp(), bytearray(b"peer")
        client.connect(("localhost", 2))
        for sender in peer, stranger:
            sender.sendto(buffer, ("localhost", 1))
        buffer[:] = b"gone"
        return await received(client)

    assert simulate(main(), "delay 1s") == [b"peer"]


@pytest.mark.parametrize(
    ("action", "number"),
    [
        (lambda: (udp(("", 7)), udp(("127.0.0.1", 7))), errno.EADDRINUSE),
        (lambda: (udp(("127.0.0.1", 7)), udp(("::", 7), socket.AF_INET6)), errno.EADDRINUSE),
        (lambda: udp(("10.0.0.2", 7)), errno.EADDRNOTAVAIL),
        (lambda: udp().sendto(bytes(65_508), ("localhost", 7)), errno.EMSGSIZE),
        (lambda: on("a", ("127.0.0.1", 7)).sendto(b"", ("main", 7)), errno.EINVAL),
        (lambda: udp().sendto(b"", ("nobody.invalid", 7)), socket.EAI_NONAME),
    ],
)
def test_a_socket_fails_as_a_real_one_does(action, number):
    with pytest.raises(OSError) as raised:
        simulate(call(action))
    assert raised.value.errno == number


def test_a_closed_sockets_port_is_free_again():
    async def main():
        with udp(("", 7)):
            udp().sendto(b"late", ("localhost", 7))
        return await received(udp(("", 7)))

    assert simulate(main(), "delay 1s") == [b"late"]


def test_a_partition_cuts_both_ways_and_only_between_its_sides():
    async def main():
        network, ends = current_network(), {name: on(name, ("", 7)) for name in "abc"}

        async def exchange():
            for name, end in ends.items():
                for other in sorted(ends.keys() - {name}):
                    end.sendto(name.encode(), (other, 7))
            return [b"".join(await received(end)) for end in ends.values()]

        network.partition("a", ["b", "c"])
        assert await exchange() == [b"", b"c", b"b"]
        assert network.up.dropped["outage"] + network.down.dropped["outage"] == 4
        network.heal()
        network.set_link(up="loss 100%", between=("c", "a"))
        assert await exchange() == [b"b", b"ac", b"ab"]

    simulate(main())


def test_a_change_of_link_keeps_the_queue_and_a_schedule_counts_from_the_start(tmp_path):
    async def main():
        server, client = on("server", ("", 7)), udp()
        await asyncio.sleep(10)
        for _ in range(3):
            client.sendto(bytes(1000), ("server", 7))
        asyncio.get_running_loop().call_later(1, current_network().set_link, "rate 80kbit")
        return [when for when, _, _ in await arrivals(server)]

    (path := tmp_path / "schedule").write_text("5s rate 8kbit")
    assert simulate(main(), "loss 100%", schedule=path) == approx([11, 11.1, 11.2])


def test_a_socket_that_is_never_read_holds_a_bounded_amount():
    async def main():
        server, client = udp(("", 7)), udp()
        for _ in range(400):
            client.sendto(bytes(50_000), ("localhost", 7))
        await asyncio.sleep(1)
        return len(await received(server)), current_network().up

    count, counters = simulate(main())
    assert 0 < count == counters.delivered == 400 - counters.dropped["memory"] < 400


def test_the_clocks_are_virtual_in_the_simulations_thread_and_only_during_it():
    real, asked, answers = time.monotonic, threading.Event(), []
    other = threading.Thread(target=lambda: asked.wait(30) and answers.append(time.monotonic() - real()))
    other.start()

    async def main():
        start = time.time()
        await asyncio.sleep(3600)
        time.sleep(60)
        asked.set()
        other.join()
        assert (time.monotonic(), time.perf_counter_ns(), time.time() - start) == approx((3660, 3660e9, 3660))
        return time.monotonic

    kept = simulate(main())
    assert -60 < answers[0] <= 0
    assert time.monotonic is real and real() <= kept() <= real()
    assert simulate(call(kept)) == 0
    with socket.socket(type=socket.SOCK_DGRAM) as after:
        assert os.fstat(after.fileno())


def test_polling_the_clock_ends():
    async def main():
        while time.monotonic() < 1:
            pass
        await asyncio.wait_for(spin(), 0.05)

    async def spin():
        while True:
            await asyncio.sleep(0)

    with pytest.raises(TimeoutError):
        simulate(main())


def test_a_deadlock_says_where_each_task_waits_and_the_tasks_clean_up():
    async def fetch():
        server = udp(("", 7))
        udp().sendto(b"", ("localhost", 7))
        try:
            await asyncio.get_running_loop().sock_recv(server, 1)
        finally:
            await asyncio.sleep(1)
            cleaned.append(True)

    cleaned = []
    with pytest.raises(
        SimulationError, match=r"deadlock at 0.000 s.*so far: 1\)\n  waiting in .*fetch \(.*py:\d+\)"
    ):
        simulate(fetch(), "loss 100%")
    assert cleaned


def test_a_run_is_bounded():
    assert simulate(asyncio.sleep(60, "done"), max_seconds=60) == "done"
    with pytest.raises(SimulationError, match="max_seconds=60"):
        simulate(asyncio.sleep(61), max_seconds=60)


@pytest.fixture
def real():
    with udp(("127.0.0.1", 0)) as own:
        own.connect(own.getsockname())
        yield own
        with pytest.raises(BlockingIOError):
            own.recv(1)


REFUSED = {
    "tcp": (lambda real: asyncio.open_connection(*real.getsockname()), "only UDP"),
    "tcp server": (lambda real: asyncio.start_server(print, "127.0.0.1", 0), "only UDP"),
    "sendto": (lambda real: real.sendto(b"x", real.getsockname()), "a real socket"),
    "send": (lambda real: real.send(b"x"), "a real socket"),
    "receive": (lambda real: asyncio.get_running_loop().sock_recv(real, 1), "a real socket"),
    "lookup": (lambda real: imported_getaddrinfo("127.0.0.1", 0), "real DNS"),
    "blocking": (lambda real: socket.socket(type=socket.SOCK_DGRAM).recv(1), "blocking receive"),
    "reverse lookup": (lambda real: asyncio.get_running_loop().getnameinfo(real.getsockname()), "real DNS"),
    "select": (lambda real: select.select([udp()], [], [], 1), "select and poll"),
    "poll": (lambda real: select.poll(), "select and poll"),
    "recvmsg": (lambda real: udp().recvmsg(1), "recvmsg"),
    "executor": (lambda real: asyncio.to_thread(print), "threads"),
    "thread": (lambda real: threading.Thread(target=print).start(), "threads"),
    "process": (lambda real: subprocess.run([sys.executable, "-c", ""]), "another process"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_simulated_ends_the_run_even_if_it_is_caught(real, name):
    async def main():
        try:
            await action(real)
        except Exception:
            await asyncio.sleep(1)

    action, said = REFUSED[name]
    with pytest.raises(SimulationError, match=said):
        simulate(main())


def test_a_real_server_on_loopback_hears_nothing(real):
    address = real.getsockname()
    simulate(call(lambda: udp(address).sendto(b"x", address)))


@pytest.mark.parametrize(("ip", "said"), [("192.0.2.1", "no simulated host has"), ("224.0.0.1", "multicast")])
def test_an_address_that_no_host_has_is_refused(ip, said):
    router = Router(parse_two_way(), 1, Clock())
    with pytest.raises(SimulationError, match=said):
        router.send(router.hosts["main"], ("10.0.0.1", 1), (ip, 1), b"")


def test_misuse_is_explained():
    with pytest.raises(TypeError, match=r"simulate\(main\(\)\)"):
        simulate(call)
    with pytest.raises(LinkError):
        simulate(call(print), "lose 5%")
    with pytest.raises(SimulationError, match="not async"):
        asyncio.run(call(lambda: simulate(call(print))))
    with pytest.raises(SimulationError, match="no simulation is running"):
        current_network()
    with pytest.raises(ValueError, match="named 'bob'; the hosts are: main"):
        simulate(call(lambda: current_network().partition("main", "bob")))
    with pytest.raises(ValueError, match="two hosts"):
        simulate(call(lambda: current_network().set_link("3g", between="main")))
    with pytest.raises(ValueError, match="already the address of 'main'"):
        simulate(call(lambda: current_network().host("bob", "10.0.0.1")))
