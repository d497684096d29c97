"""`netsim exec` with and without privilege, reaching servers on the host's loopback."""

import json
import random
import shutil
import socket
import struct
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from netsim.exec import netlink
from netsim.exec.namespace import Namespace
from netsim.link.grammar import parse_two_way
from tests.netsim.sockets import MAX_WAIT, NETSIM, has_ended, paused, round_trip, udp
from tests.real_server import eventually

USERS = {
    "root": [],
    "ordinary": ["unshare", "--map-user=1000", "--map-group=1000"],  # another id, and no capabilities
    "unshare -Ur": ["unshare", "-Ur"],  # capabilities, but none over the host's network
}


def start(host, wrapper, *arguments):
    if wrapper and (not shutil.which("unshare") or host.popen([*wrapper, "true"]).wait()):
        pytest.skip("needs the unshare command, and user namespaces")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return host.popen([*wrapper, *NETSIM, "exec", *arguments], text=True, **pipes)


@pytest.mark.parametrize("user", USERS)
def test_a_program_reaches_loopback_by_udp_and_tcp_and_its_last_bytes_arrive(host, user):
    script = """if True:
        import os, random, socket
        udp = socket.socket(type=socket.SOCK_DGRAM)
        udp.connect((os.environ["NETSIM_HOST"], 53))
        udp.send(bytes(range(250)) * 16)
        print(udp.recv(99).decode(), os.getuid())
        socket.create_connection((os.environ["NETSIM_HOST"], 80)).sendall(random.Random(1).randbytes(300000))
    """
    with host.call(lambda: udp(port=53)) as server, host.call(lambda: tcp_server(port=80)) as listener:
        netsim = start(
            host, USERS[user], "--json", "--link", "delay 5ms", "--", sys.executable, "-Sc", script
        )
        data, source = server.recvfrom(9000)
        server.sendto(b"answer", source)
        assert (data, source[0]) == (bytes(range(250)) * 16, "127.0.0.1")
        assert read_all(listener.accept()[0]) == random.Random(1).randbytes(300000)
    out, err = netsim.communicate(timeout=MAX_WAIT)
    assert (netsim.returncode, out) == (0, f"answer {1000 if user == 'ordinary' else 0}\n")
    stats = json.loads(err.splitlines()[-1])
    assert stats["up"]["delivered_bytes"] > 304000 and stats["up"]["sent"] > 300000 / 1500
    assert stats["errors"] == {}


def test_an_ordinary_users_program_gets_no_capabilities_and_all_of_it_dies_with_netsim(host):
    script = "setsid sleep 600 & echo $$ $! $(grep CapEff /proc/self/status); wait"
    with start(host, USERS["ordinary"], "--", "sh", "-c", script) as netsim:
        shell, grandchild, _, capabilities = netsim.stdout.readline().split()
        netsim.kill()
        eventually(lambda: has_ended(shell) and has_ended(grandchild))
    assert int(capabilities, 16) == 0


def test_it_works_as_root_of_a_user_namespace(host):
    netsim = start(host, ["unshare", "-Urn"], "--", "echo", "inside")
    assert netsim.communicate(timeout=MAX_WAIT)[0] == "inside\n"


def test_where_user_namespaces_are_forbidden_it_names_the_setting(host):
    # The setting belongs to the user namespace that unshare makes, so the machine's own is untouched.
    forbid = 'echo 0 >/proc/sys/user/max_user_namespaces && exec setpriv --bounding-set=-all "$@"'
    netsim = start(host, ["unshare", "-Ur", "sh", "-c", forbid, "sh"], "true")
    _, err = netsim.communicate(timeout=MAX_WAIT)
    assert (netsim.returncode, err.count("\n")) == (1, 1)
    assert "cannot make a user namespace: the sysctl user.max_user_namespaces is 0" in err


def tcp_server(address="127.0.0.1", port=0):
    listener = socket.create_server(
        (address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET
    )
    listener.settimeout(MAX_WAIT)
    return listener


def read_all(connection):
    connection.settimeout(MAX_WAIT)
    with connection, connection.makefile("rb") as received:
        return received.read()


@pytest.fixture
def namespace(host):
    """A namespace whose host is `host`."""
    with ExitStack() as stack:
        yield host.call(lambda: stack.enter_context(Namespace(parse_two_way())))


def connect(namespace, port):
    return namespace.call(lambda: socket.create_connection((namespace.host_address, port), MAX_WAIT))


@pytest.mark.parametrize("address", ["127.0.0.1", "0.0.0.0", "::1"])
def test_a_tcp_port_is_refused_exactly_while_no_server_listens(host, namespace, address):
    if ":" in address and not Path("/proc/net/if_inet6").exists():
        pytest.skip("needs IPv6")
    for _ in range(2):
        with pytest.raises(ConnectionRefusedError):
            connect(namespace, 7000)
        with host.call(lambda: tcp_server(address, 7000)) as listener, connect(namespace, 7000) as client:
            client.sendall(b"question")
            client.shutdown(socket.SHUT_WR)
            with listener.accept()[0] as server:
                assert read_all(server.dup()) == b"question"
                server.sendall(b"answer")
            assert read_all(client) == b"answer"


def test_a_reset_reaches_the_program_as_a_reset(host, namespace):
    with host.call(tcp_server) as listener, connect(namespace, listener.getsockname()[1]) as client:
        with listener.accept()[0] as server:
            server.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        with pytest.raises(ConnectionResetError):
            client.recv(1)


def test_a_neighbour_of_the_host_cannot_use_a_forwarded_port(host, namespace):
    with ExitStack() as stack:
        port = stack.enter_context(host.call(tcp_server)).getsockname()[1]
        stack.enter_context(connect(namespace, port))
        neighbour = host.call(lambda: stack.enter_context(Namespace(parse_two_way())))
        neighbour.call(
            lambda: netlink.set_address(
                socket.if_nameindex()[-1][1], neighbour.address, namespace.host_address
            )
        )
        with pytest.raises(ConnectionRefusedError):
            neighbour.call(lambda: socket.create_connection((namespace.host_address, port), MAX_WAIT))


def test_what_the_forwarder_drops_is_overload(host, namespace):
    with host.call(udp) as server, namespace.call(lambda: udp(namespace.address)) as client:
        source = round_trip(client, server, (namespace.host_address, server.getsockname()[1]))
        with paused(namespace):
            for _ in range(20_000):
                server.sendto(b"", source)
        eventually(lambda: namespace.down.sent + namespace.summarize().overload["down"].dropped == 20_001)
    assert namespace.down.sent < 20_000
