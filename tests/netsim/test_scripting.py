"""--json, --summary, --control and links on a pipe, as a script uses them."""

import json
import re
import socket
import stat
import subprocess
import tempfile
from pathlib import Path

import pytest

from netsim.cli import main
from netsim.link.grammar import parse_two_way
from netsim.proxy.emulator import ProxyEmulator
from netsim.realtime.changes import parse_change_line
from netsim.realtime.control import control_socket
from tests.netsim.sockets import MAX_WAIT, NETSIM, round_trip, udp

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@pytest.fixture
def path():
    with tempfile.TemporaryDirectory() as folder:  # tmp_path can be too long for a Unix socket
        yield f"{folder}/link.sock"


@pytest.fixture
def emulator():
    with udp() as server, ProxyEmulator(server.getsockname(), parse_two_way()) as emulator:
        yield emulator


def test_a_script_drives_the_proxy_by_pipe_and_socket_and_reads_json(path, capsys):
    with udp() as client, udp() as server:
        command = [*NETSIM, "proxy", "--listen", "0", "--to", str(server.getsockname()[1])]
        with subprocess.Popen([*command, "--json", "--control", path], text=True, **PIPES) as proxy:
            try:
                address = "127.0.0.1", int(re.search(r":(\d+)", proxy.stderr.readline())[1])
                proxy.stdin.write("\ufeff# a comment\r\n\r\ndelay 5\r\nUP\tdelay 1ms")
                proxy.stdin.close()
                told = [proxy.stderr.readline() for _ in range(4)]
                assert "link not changed: delay: '5' has no unit" in told[2]
                assert told[3] == "up   (client to server): delay 1ms\n"
                round_trip(client, server, address)
                assert main(["set", path, "up", "loss", "100%"]) == 0
                assert capsys.readouterr().out == "up   (client to server): loss 100%\n"
                client.sendto(b"lost", address)
            finally:
                proxy.terminate()
            stats = json.loads(proxy.stdout.read())
    assert proxy.returncode == 0 and not Path(path).exists()
    assert (stats["up"]["link"], stats["up"]["dropped"]["loss"]) == ("loss 100%", 1)
    assert [(each["link"], each["delivered"]) for each in stats["up"]["earlier"]] == [("delay 1ms", 1)]
    assert (stats["version"], stats["down"]["link"], stats["down"]["delivered"]) == (1, "clean", 1)


def test_a_script_drives_exec_and_its_summary_goes_to_a_file(host, path, tmp_path, capsys):
    (schedule := tmp_path / "schedule").write_text("600s loss 5%")
    options = ["--json", "--control", path, "--summary", tmp_path / "summary", "--schedule", schedule]
    with host.popen([*NETSIM, "exec", *options, "--", "sh", "-c", "echo ready; cat"], **PIPES) as netsim:
        netsim.stdout.readline()
        assert main(["set", path, "down delay 7ms"]) == main(["stats", path]) == 0
        assert "down (server to client): delay 7ms\n  sent " in capsys.readouterr().out
        assert netsim.communicate(timeout=MAX_WAIT) == (b"", b"")
    stats = json.loads((tmp_path / "summary").read_text())
    assert stats["up"]["link"].endswith("at 600s loss 5%") and stats["down"]["link"] == "delay 7ms"


@pytest.mark.parametrize(("link", "said"), [("delay 5", "no unit"), ("up", "must follow"), ("", "is empty")])
def test_a_bad_link_is_status_2_and_changes_nothing(emulator, path, capsys, link, said):
    with control_socket(path, emulator):
        assert main(["set", path, link]) == 2
        assert said in capsys.readouterr().err
        assert main(["stats", path, "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["up"]["link"] == "clean"


@pytest.mark.parametrize("request_line", [b"loss 5%", b"[]", b"\xff", b'{"version": 1, "set": 5}', b"{}"])
def test_a_malformed_request_gets_an_error_while_a_silent_client_waits(emulator, path, request_line):
    with (
        control_socket(path, emulator),
        socket.socket(socket.AF_UNIX) as silent,
        socket.socket(socket.AF_UNIX) as client,
    ):
        silent.connect(path)
        client.connect(path)
        client.sendall(request_line + b"\n")
        assert "one line of JSON" in json.loads(client.recv(999))["error"]


def test_the_socket_is_private_and_replaces_only_an_abandoned_one(emulator, path, capsys):
    with socket.socket(socket.AF_UNIX) as killed:
        killed.bind(path)
    assert main(["stats", path]) == 1 and "cannot reach netsim" in capsys.readouterr().err
    with control_socket(path, emulator):
        assert stat.S_IMODE(Path(path).stat().st_mode) == 0o600
        with pytest.raises(OSError, match="in use"), control_socket(path, emulator):
            pass
        assert main(["stats", path]) == 0
    Path(path).write_text("precious")
    with pytest.raises(OSError, match="not a socket"), control_socket(path, emulator):
        pass
    assert Path(path).read_text() == "precious"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("proxy --listen 0 --to 9 --summary old.txt --control old.txt", "is not a socket"),
        ("proxy --listen 0 --to 9 --summary old.txt --control missing/link.sock", "No such file"),
        (f"proxy --listen 0 --to 9 --summary old.txt --control {'x' * 200}", "too long"),
        ("proxy --listen 0 --to 9 --summary missing/new.txt", "the summary missing/new.txt: No such file"),
        ("proxy --listen 0 --to 9 --summary .", "Is a directory"),
    ],
)
def test_a_refused_start_keeps_the_last_runs_files(tmp_path, arguments, said):
    for name in ("old.pcap", "old.txt"):
        (tmp_path / name).write_text("precious")
    command = [*NETSIM, *arguments.split(), "--pcap", "old.pcap"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=MAX_WAIT)
    assert done.returncode == 1 and said in done.stderr
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"precious"] * 2


@pytest.mark.parametrize("line", ["down 3g", ' "Down  3g" \r', "\ufeffDOWN\t3G"])
def test_a_line_means_the_same_however_it_was_typed(line):
    assert parse_change_line(line) == {"down": parse_two_way("3g").down}
