"""Starting, failing to start, being killed and stopping, through the installed command."""

import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.checkout import command_path
from tests.daemon.players import Player, alive, status_of
from tests.ports import reserve_port
from tests.real_server import MAX_WAIT, eventually, real_server
from udpgame.cli.main import main as udpgame
from udpgame.cli.private_server import private_server
from udpgame.daemon.config import StartError
from udpgame.daemon.pidfile import default_pid_file, running_pid
from udpgame.storage.folders import data_folder, state_folder
from udpgame.storage.replay import Replay
from udpgame.storage.scores import FILE_NAME, read_standings

GAMESERVER = command_path("gameserver379")


@pytest.fixture
def start(tmp_path):
    """Runs gameserver379 to its end. That the captured streams close proves that the daemon closed them."""
    pids = []

    def start(*flags, port=0, bind=("--bind", "127.0.0.1")):
        command = [GAMESERVER, 16, 0.05, port, 1, *bind, *flags]
        done = subprocess.run(
            [*map(str, command)], capture_output=True, text=True, cwd=tmp_path, timeout=MAX_WAIT
        )
        if serving := re.search(r"UDP port (\d+), pid (\d+)", done.stdout):
            done.port, done.pid = map(int, serving.groups())
            pids.append(done.pid)
        return done

    yield start
    for pid in filter(alive, pids):
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def error_line(done):
    assert (done.returncode, done.stdout) == (1, "")
    (line,) = done.stderr.splitlines()
    return line


def test_the_daemon_detaches_serves_at_once_and_stops_with_every_score(start, capsys):
    daemon = start(bind=())
    log = state_folder() / f"{daemon.port}.log"
    assert (daemon.returncode, daemon.stderr) == (0, "")
    assert str(log) in daemon.stdout
    assert f"gameclient379 127.0.0.1 {daemon.port}\n" in daemon.stdout
    assert status_of(daemon.port)["pid"] == running_pid(default_pid_file(daemon.port)) == daemon.pid
    assert os.getsid(daemon.pid) not in (os.getsid(0), daemon.pid)

    os.kill(daemon.pid, signal.SIGHUP)
    ann = Player(daemon.port, name="ann")
    ann.act()
    assert udpgame(["status", str(daemon.port)]) == 0
    assert "players 1," in capsys.readouterr().out

    # Meanwhile ann acknowledges nothing, which is the longest that a stop can take.
    assert udpgame(["stop", str(daemon.port)]) == 0
    assert ann.goodbye().reason == "shutdown"
    assert list(state_folder().iterdir()) == [log]
    assert "'ann' joined 'main'" in log.read_text()
    assert [standing.name for standing in read_standings(data_folder() / FILE_NAME)] == ["ann"]
    assert udpgame(["stop", str(daemon.port)]) == 1
    assert f"no server is running on port {daemon.port}" in capsys.readouterr().err


def test_a_failed_start_says_why_and_leaves_the_running_server_untouched(start, tmp_path):
    daemon = start()
    pid_file, notes = default_pid_file(daemon.port), tmp_path / "notes.txt"
    notes.write_text("precious")
    (tmp_path / FILE_NAME).write_text("not a database, but long enough to be judged")

    assert f"(pid {daemon.pid}) with `udpgame stop {daemon.port}`" in error_line(start(port=daemon.port))
    assert f"belongs to a running server, pid {daemon.pid}" in error_line(start("--pidfile", pid_file))
    assert "is not a pid file" in error_line(start("--pidfile", notes))
    assert "notes.txt is not a folder; choose another with --log" in error_line(start("--log", notes / "log"))
    assert "choose another --data-dir" in error_line(start("--data-dir", notes))
    assert "is not a score table" in error_line(start("--data-dir", tmp_path))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "give --maze-port another port" in error_line(start("--maze-port", taken.getsockname()[1]))

    assert notes.read_text() == "precious"
    assert list(state_folder().glob("*.pid")) == [pid_file]
    assert status_of(daemon.port)["pid"] == running_pid(pid_file) == daemon.pid
    Player(daemon.port).act()


def test_after_kill_9_the_score_and_the_replay_are_there_and_the_same_command_works(start, tmp_path, capsys):
    pid_file = Path("a-folder-with-a-long-name" * 5) / "server.pid"  # Too long for a socket's address.
    flags = ["--pidfile", pid_file, "--data-dir", "data", "--record", "--set", "grid.period=0.5"]
    flags += ["--maze-port", reserve_port()]
    first = start(*flags, port=reserve_port())
    watcher = Player(first.port, role="watch")
    Player(first.port, name="ann").leave()
    watcher.until(lambda: any(file.stat().st_size for file in tmp_path.glob("data/replays/*")))
    eventually(lambda: read_standings(tmp_path / "data" / FILE_NAME))
    os.kill(first.pid, signal.SIGKILL)
    eventually(lambda: not running_pid(tmp_path / pid_file))

    control = [str(first.port), "--pidfile", str(tmp_path / pid_file)]
    assert udpgame(["stop", *control]) == 1  # The pid in the file may be anybody's by now.
    assert read_standings(tmp_path / "data" / FILE_NAME)[0].name == "ann"
    with Replay(next(tmp_path.glob("data/replays/*"))) as replay:
        assert not replay.complete
        assert [moment.tick for moment in replay.moments()][:4] == [1, 2, 3, 4]

    second = start(*flags, port=first.port)
    assert second.returncode == 0, second.stderr
    assert udpgame(["stop", "1", *control[1:]]) == 1
    assert f"belongs to the server on port {first.port}" in capsys.readouterr().err
    assert udpgame(["stop", *control]) == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_every_game_and_refuses_new_players(number):
    with real_server() as server:
        ann, slow = Player(server.port), Player(server.port)
        server.process.send_signal(number)
        assert ann.goodbye().reason == "shutdown"
        server.process.send_signal(number)  # A second signal must not cut the goodbyes short.
        assert "shutting down" in Player(server.port).refusal
        assert slow.goodbye().reason == "shutdown"
        assert server.process.wait(MAX_WAIT) == 0
        assert not default_pid_file(server.port).exists()


def test_a_log_that_nobody_reads_stops_neither_play_nor_the_exit():
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    with suppress(BlockingIOError):
        while True:
            os.write(writing, b"x")
    os.set_blocking(writing, True)
    command = [GAMESERVER, "16", "0.05", "0", "1", "--foreground", "--bind", "127.0.0.1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=writing, text=True) as server:
        try:
            player = Player(int(re.search(r"port (\d+)", server.stdout.readline())[1]))
            player.act()
            server.terminate()
            assert player.goodbye().reason == "shutdown"
            assert server.wait(MAX_WAIT) == 0
        finally:
            server.kill()
            os.close(reading)
            os.close(writing)


def test_a_private_server_dies_with_an_owner_who_is_killed():
    script = """if True:
        from udpgame.cli.private_server import private_server
        with private_server(bots=2, flags=["--set", "grid.size=1000"]) as port:
            print(port, flush=True)
            input()"""
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", script], stdin=pipe, stdout=pipe) as owner:
        port = int(owner.stdout.readline())
        player = Player(port)
        player.until_tick(1)
        status = status_of(port)
        assert status["bots"] == 2
        owner.kill()
    assert player.goodbye().reason == "shutdown"
    eventually(lambda: not alive(status["pid"]))
    assert not default_pid_file(port).exists()


def test_a_private_server_needs_no_home_folder_and_reports_a_taken_port(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    for kind in ("DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / "file"))
    with private_server() as port:
        assert Player(port).leave().reason == "left"
        with (
            pytest.raises(StartError, match=f"^UDP port {port} is already in use"),
            private_server(port=port),
        ):
            pass


def test_the_server_loads_neither_asyncio_nor_urwid():
    script = """if True:
        import sys, udpgame.cli.gameserver
        from udpgame.games.registry import find_game, game_names
        list(map(find_game, game_names()))
        print(sorted({"asyncio", "urwid"} & set(sys.modules)))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
