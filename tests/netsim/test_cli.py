import os
import pty
import re
import select
import signal
import subprocess
import sys

import pyte
import pytest

from netsim.cli import main
from netsim.link.presets import PRESETS
from tests.netsim.sockets import MAX_WAIT, NETSIM, round_trip, udp
from tests.ports import reserve_port
from tests.real_server import eventually

STOPS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP


@pytest.fixture
def netsim(capsys):
    def run(*arguments):
        handlers = {number: signal.getsignal(number) for number in STOPS}
        try:
            status = main(arguments)
        except SystemExit as exit:
            status = exit.code
        for number, handler in handlers.items():
            signal.signal(number, handler)
        return status, *capsys.readouterr()

    return run


def test_every_command_has_an_example_and_a_version(netsim):
    commands = re.findall(r"^    (\w+) ", netsim("--help")[1], re.MULTILINE)
    assert {"proxy", "exec", "presets"} <= set(commands)
    for command in [[], *([name] for name in commands)]:
        assert re.search(r"example:\n.*netsim ", netsim(*command, "--help")[1])
        assert re.fullmatch(r"netsim \d\S+\n", netsim(*command, "--version")[1])


def test_presets_are_listed_with_their_source(netsim):
    status, out, _ = netsim("presets")
    assert status == 0
    assert re.findall(r"^(\S+) .*\)$", out, re.MULTILINE) == list(PRESETS)
    assert "tunnels (invented)" in out


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "required"),
        (["proxy", "--listen", "0"], "--to"),
        (["proxy", "--listen", "70000", "--to", "9"], "'70000'"),
        (["proxy", "--listen", "0", "--to", "localhost:x"], "'localhost:x'"),
        (["proxy", "--listen", "0", "--to", "0"], "port 0"),
        (["proxy", "--listen", "0", "--to", "9", "--idle", "nan"], "'nan'"),
        (["proxy", "--listen", "0", "--to", "9", "--max-clients", "0"], "'0'"),
        (["proxy", "--listen", "0", "--to", "9", "--link", "delay 50"], "--link: delay: '50' has no unit"),
        (["proxy", "--listen", "0", "--to", "9", "--link", "delay", "50ms"], "in quotes"),
        (["exec", "--link", "3g"], "COMMAND"),
        (["exec", "ls", "-l"], "put -- before"),
        (["set", "link.sock", "--up", "3g"], "after `up` or `down`"),
    ],
)
def test_a_usage_error_is_one_line_and_status_2(netsim, arguments, said):
    status, out, err = netsim(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert said in err


def test_a_taken_port_is_one_line_and_status_1_and_keeps_the_old_capture(netsim, tmp_path):
    (pcap := tmp_path / "old.pcap").write_text("precious")
    with udp() as taken:
        port = str(taken.getsockname()[1])
        status, _, err = netsim("proxy", "--listen", port, "--to", "9", "--pcap", str(pcap))
    assert (status, err.count("\n"), pcap.read_text()) == (1, 1, "precious")
    assert f"cannot listen on 127.0.0.1:{port}" in err


def test_a_proxy_will_not_send_to_itself(netsim):
    port = reserve_port()
    status, _, err = netsim("proxy", "--listen", str(port), "--to", f"localhost:{port}")
    assert status == 1 and "the proxy itself" in err


def test_the_proxy_and_exec_import_nothing_of_the_game():
    script = "import sys, netsim.cli.proxy, netsim.cli.exec; sys.exit('udpgame' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("stop", STOPS)
def test_the_proxy_prints_its_link_and_at_the_end_a_summary(stop):
    with udp() as client, udp() as server:
        to = f"localhost:{server.getsockname()[1]}"
        command = [*NETSIM, "proxy", "--listen", "0", "--to", to, "--up", "DELAY 0.001s", "--seed", "4"]
        ignored = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # as it is under nohup
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as proxy:
            signal.signal(signal.SIGHUP, ignored)
            try:
                port = re.fullmatch(r"listening on 127.0.0.1:(\d+) .* seed 4\n", proxy.stdout.readline())[1]
                assert proxy.stdout.readline() == "up   (client to server): delay 1ms\n"
                round_trip(client, server, ("127.0.0.1", int(port)))
            finally:
                proxy.send_signal(stop)
            assert proxy.stdout.read().count("delivered  1 (4 bytes)") == 2
    assert proxy.returncode == 0


def test_on_a_terminal_the_proxy_shows_counters_and_takes_a_new_link():
    screen = pyte.Screen(80, 24)
    stream = pyte.ByteStream(screen)
    keyboard, terminal = pty.openpty()

    def shown():
        while select.select([keyboard], [], [], 0)[0]:
            stream.feed(os.read(keyboard, 65536))
        return "\n".join(screen.display)

    take_terminal = "import fcntl, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0);"
    with udp() as client, udp() as server:
        command = [*NETSIM[:2], take_terminal + NETSIM[2], "proxy", "--listen", "0"]
        command += ["--to", str(server.getsockname()[1])]
        environment = {**os.environ, "COLUMNS": "80", "LINES": "24"}
        proxy = subprocess.Popen(
            command, stdin=terminal, stdout=terminal, env=environment, start_new_session=True
        )
        try:
            eventually(lambda: "link>" in shown())
            address = "127.0.0.1", int(re.search(r"127.0.0.1:(\d+)", shown())[1])
            os.write(keyboard, b"delay 5")
            round_trip(client, server, address)
            eventually(lambda: "delivered  1 (4 bytes)" in shown() and "link> delay 5 " in shown())
            os.write(keyboard, b"\n")
            eventually(lambda: "Not changed: delay: '5' has no unit" in shown())
            os.write(keyboard, b"up loss 100\n")
            eventually(lambda: "(client to server): loss 100%" in shown())
            client.sendto(b"lost", address)
            eventually(lambda: "100.00% measured" in shown())
            assert "(server to client): clean" in shown() and "Not changed" not in shown()
            screen.reset()
            os.write(keyboard, b"\x1a")  # Ctrl-Z; with no shell above it, the job goes straight on
            eventually(lambda: "link>" in shown())
            os.write(keyboard, b"quit\n")
            eventually(lambda: "earlier, up" in shown())
            assert proxy.wait(MAX_WAIT) == 0
        finally:
            proxy.kill()
            proxy.wait()
            os.close(keyboard)
            os.close(terminal)
