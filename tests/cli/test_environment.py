"""The commands in unusual surroundings: no home folder, no limit on open files, FIFOs and full disks."""

import os
import re
import resource
import select
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.daemon.players import Player
from tests.real_server import MAX_WAIT, real_server
from udpgame.daemon import descriptors
from udpgame.daemon.pidfile import default_pid_file, running_pid
from udpgame.storage.folders import state_folder
from udpgame.storage.scores import FILE_NAME

SERVER = "gameserver 16 0.05 0 1 --bind 127.0.0.1"
NO_HOME = """
for name in ("HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"):
    del os.environ[name]
import pwd
pwd.getpwuid = {}.__getitem__
"""
needs_dev_full = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")


@pytest.fixture
def start(tmp_path):
    """Starts a shell line whose first word is a module of udpgame.cli. The Python code `setup` runs first."""
    processes = []

    def start(line, setup="", **options):
        module, _, rest = line.partition(" ")
        script = f"import os, sys\n{setup}\nfrom udpgame.cli.{module} import main\nsys.exit(main())"
        command = ["bash", "-c", f'exec "$@" {rest}', "bash", sys.executable, "-c", script]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        processes.append(subprocess.Popen(command, cwd=tmp_path, errors="replace", **pipes, **options))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()
    for pid_file in (*state_folder().glob("*.pid"), *tmp_path.glob("*.pid")):
        if pid := running_pid(pid_file):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


def output(process):
    out, err = process.communicate(timeout=MAX_WAIT)
    assert (process.returncode, err) == (0, "")
    return out


def error_line(process):
    out, err = process.communicate(timeout=MAX_WAIT)
    assert process.returncode in (1, 2) and not out
    (line,) = err.splitlines()
    return line


def port_in(text):
    return int(re.search(r"port\D+(\d+)", text)[1])


@pytest.mark.parametrize("limit", [-1, 2**63 - 1, 2**30 - 8])
def test_with_no_limit_on_open_files_the_daemon_closes_only_those_that_are_open(start, limit):
    setup = f"""
sysconf, closerange = os.sysconf, os.closerange
os.sysconf = lambda name: {limit} if name == "SC_OPEN_MAX" else sysconf(name)
os.closerange = lambda low, high: closerange(low, high) if 0 <= high - low < 2**21 else os._exit(1)
"""
    reading, writing = os.pipe()
    with open(reading, "rb") as inherited:
        with open(writing, "wb"):
            port = port_in(output(start(SERVER, setup, pass_fds=[writing])))
        assert select.select([inherited], [], [], MAX_WAIT)[0] and inherited.read() == b""
    Player(port).act()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ((1024, 4096), [(4096, 4096)]),
        ((256, -1), [(2**20, -1)]),
        ((256, 2**63 - 1), [(2**20, 2**63 - 1)]),
        ((2**30, 2**30), []),
        ((-1, -1), []),
    ],
)
def test_the_limit_on_open_files_is_raised_to_a_finite_number_and_never_lowered(monkeypatch, before, after):
    limits = []
    monkeypatch.setattr(resource, "getrlimit", lambda _: before)
    monkeypatch.setattr(resource, "setrlimit", lambda _, limit: limits.append(limit))
    descriptors.raise_open_file_limit()
    assert limits == after


@pytest.mark.parametrize("flags", ["--foreground", "--log log"])
def test_a_server_that_is_told_where_its_files_go_needs_no_home_folder(start, flags):
    server = start(f"{SERVER} --pidfile a.pid --data-dir data --record {flags}", NO_HOME)
    port = port_in(server.stdout.readline())
    Player(port, name="ann").leave()
    assert "Stopped" in output(start(f"main stop {port} --pidfile a.pid", NO_HOME))
    assert "ann" in output(start("main scores --data-dir data", NO_HOME))


def test_a_private_server_runs_with_no_home_folder(start):
    server = start(f"{SERVER} --attached", NO_HOME)
    assert Player(port_in(server.stdout.readline())).leave().reason == "left"
    assert output(server) == ""


@pytest.mark.parametrize(
    ("line", "flag"),
    [
        (SERVER, "--pidfile"),
        (f"{SERVER} --pidfile a.pid", "--log"),
        (f"{SERVER} --pidfile a.pid --log log", "--data-dir"),
        ("main status 1", "--pidfile"),
        ("main stop 1", "--pidfile"),
        ("main scores", "--data-dir"),
    ],
)
def test_with_no_home_folder_the_error_names_the_flag_to_give(start, line, flag):
    assert re.search(f"no home folder.*; give .*{flag}", error_line(start(line, NO_HOME)))


@pytest.mark.parametrize(
    "line",
    [
        f"{SERVER} --log {FILE_NAME}",
        f"{SERVER} --pidfile {FILE_NAME}",
        f"{SERVER} --secret-file {FILE_NAME}",
        f"{SERVER} --data-dir .",
        f"main status 1 --pidfile {FILE_NAME}",
        f"main stop 1 --pidfile {FILE_NAME}",
        "main scores --data-dir .",
    ],
)
def test_a_fifo_with_nobody_at_its_other_end_is_an_error_that_names_it(start, tmp_path, line):
    os.mkfifo(tmp_path / FILE_NAME)
    assert FILE_NAME in error_line(start(line))


def test_a_fifo_among_the_default_pid_files_is_ignored(start):
    state_folder().mkdir(parents=True)
    for port in (0, 1):
        os.mkfifo(default_pid_file(port))
    assert "no server is running" in error_line(start("main status 1"))
    assert "Serving" in output(start(SERVER))


def test_a_pipe_with_a_program_at_its_other_end_can_be_the_log_or_the_secret(start, tmp_path):
    os.mkfifo(tmp_path / "log")
    with open(os.open(tmp_path / "log", os.O_RDONLY | os.O_NONBLOCK), "rb") as log:
        port = port_in(output(start(f"{SERVER} --log log --secret-file <(sleep 0.5; echo sesame)")))
        os.set_blocking(log.fileno(), True)
        assert b"serving grid" in log.readline()
        Player(port, secret=b"sesame").act()


@pytest.mark.parametrize("form", ["", "--csv", "--json"])
def test_scores_go_nowhere_when_the_output_is_closed(start, form):
    assert output(start(f"main scores {form} >&-")) == ""


def test_an_error_stays_out_of_the_output_when_standard_error_is_closed(start):
    process = start("main scores --csv --game chess 2>&-")
    assert (process.communicate(timeout=MAX_WAIT), process.returncode) == (("", ""), 1)


def test_a_daemon_starts_with_every_standard_stream_closed(start):
    output(start(f"{SERVER} <&- >&- 2>&-"))
    (pid_file,) = state_folder().glob("*.pid")
    Player(int(pid_file.stem)).act()


@needs_dev_full
@pytest.mark.parametrize("line", ["main scores", "main scores --csv", f"{SERVER} --foreground --log log"])
def test_a_full_disk_under_the_output_is_named(start, line):
    assert error_line(start(f"{line} >/dev/full")).endswith("standard output: No space left on device")


def test_an_argument_that_is_not_utf_8_is_an_error_of_one_line(start):
    with real_server() as server:
        address = f"127.0.0.1 {server.port}"
        for line in (
            "main scores --game @",
            "main scores --data-dir @",
            "main status 1 --pidfile @",
            *(f"main {command} @ 1" for command in ("rooms", "bots", "load")),
            *(f"main bots {address} {flag}" for flag in ("--game @", "--room @", "--name @", "--bot @:f")),
            *(f"{SERVER} {flag}" for flag in ("--game @", "--bind @", "--set @", "--secret-file @")),
        ):
            assert error_line(start(line.replace("@", r"$'\xff'"))), line
