"""Every file and stream that netsim uses, when it is full, closed, a named pipe or strangely named."""

import os
import shlex
import subprocess
import sys

import pytest

from netsim.cli import main
from tests.netsim.sockets import MAX_WAIT, NETSIM, udp

pytestmark = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs Linux's /dev/full")

SWEEP = "sweep --link 'loss {}%' --values 0 --seeds 1 --delivery once --seconds 1"
WRITERS = [
    "run --seconds 1 --trace FILE",
    "run --seconds 30 --trace FILE",
    "swarm --seed 1 --trace FILE",
    f"{SWEEP} --csv FILE",
    f"{SWEEP} --chart FILE",
    "timeline --seconds 1 --chart FILE",
    "proxy --listen 0 --to PORT --pcap FILE",
]
UNDECODABLE = os.fsdecode(b"\xff")


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def font_cache():
    """If building it takes 5 s, matplotlib says so on standard error, where these tests count the lines."""
    subprocess.run([sys.executable, "-c", "import matplotlib.font_manager"], check=True)


@pytest.fixture
def netsim(font_cache):
    """Runs the real command with a shell's redirection. PORT stands for a silent server's port."""

    def run(arguments, redirection=""):
        command = ["sh", "-c", f'exec "$@" {redirection}', "sh", *NETSIM]
        command += shlex.split(arguments.replace("PORT", str(server.getsockname()[1])))
        # In the C locale, Python would let any byte through to standard output.
        environment = {**os.environ, "PYTHONIOENCODING": "utf-8:strict", "PYTHONUNBUFFERED": ""}
        return subprocess.run(command, capture_output=True, text=True, env=environment, timeout=6 * MAX_WAIT)

    with udp() as server:
        yield run


def assert_one_line(done, status, text):
    # Each test has a new home folder, and matplotlib says so if listing the fonts there takes over 5 s.
    lines = [line for line in done.stderr.splitlines() if "building the font cache" not in line]
    assert (done.returncode, len(lines)) == (status, 1), done.stderr
    assert text in done.stderr


@pytest.mark.parametrize("command", WRITERS)
def test_a_full_disk_names_the_file(netsim, command):
    os.symlink("/dev/full", "full.png")
    done = netsim(command.replace("FILE", "full.png"))
    assert_one_line(done, 1, "full.png: No space left on device")
    assert "FAILED" not in done.stdout


@pytest.mark.parametrize("command", WRITERS[1:])
def test_a_named_pipe_with_no_reader_is_refused(netsim, command):
    os.mkfifo("pipe.png")
    assert_one_line(netsim(command.replace("FILE", "pipe.png")), 1, "start its reader first")


def test_a_named_pipe_with_a_reader_is_written():
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        assert main(["run", "--seconds", "1", "--players", "1", "--trace", "pipe"]) == 0
        assert ",down,goodbye," in reader.read()


def test_a_named_pipe_with_no_writer_is_an_empty_trace(netsim):
    os.mkfifo("pipe")
    assert_one_line(netsim("run --link 'trace pipe'"), 2, "'pipe' has no line above 0")


def test_a_sweep_prints_its_table_even_if_it_cannot_save_it(capsys):
    assert main(shlex.split(f"{SWEEP} --csv /dev/full")) == 1
    assert "Ticks shown (%), median of the seeds" in capsys.readouterr().out


@pytest.mark.parametrize(
    "command", ["--help", "presets", "run --seconds 1", "swarm --seed 1", SWEEP, "proxy --listen 0 --to PORT"]
)
def test_a_full_standard_output_is_named(netsim, command):
    assert_one_line(netsim(command, ">/dev/full"), 1, "cannot write standard output: No space left")


@pytest.mark.parametrize("command", ["presets", "run --json", "swarm"])
def test_a_closed_standard_output_is_refused(netsim, command):
    assert_one_line(netsim(command, ">&-"), 1, "standard output is closed")


def test_a_reader_that_has_left_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*NETSIM, "presets"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_closed_standard_error_stops_nothing(netsim):
    assert netsim(SWEEP, "2>&-").returncode == 0
    done = netsim("run --game chess", "2>&-")
    assert (done.returncode, done.stdout) == (2, "")


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("run --game X", 2),
        ("run --link X", 2),
        ("run --set grid.size=X", 2),
        ("run --trace X/t.csv", 1),
        ("swarm --game X", 2),
        ("proxy --listen 0 --to X:PORT", 1),
    ],
)
def test_an_undecodable_argument_is_shown_escaped(netsim, command, status):
    assert_one_line(netsim(command.replace("X", UNDECODABLE)), status, r"\udcff")


def test_files_with_undecodable_names_work(netsim, tmp_path):
    (tmp_path / UNDECODABLE).write_text("1\n")
    done = netsim(f"{SWEEP} --down 'trace {UNDECODABLE} loss {{}}%' --csv {UNDECODABLE}.csv")
    assert (done.returncode, done.stderr) == (0, "")
    assert r"trace '\udcff'" in done.stdout
    assert r"trace '\udcff'" in (tmp_path / f"{UNDECODABLE}.csv").read_text()
    assert (tmp_path / "sweep.png").read_bytes().startswith(b"\x89PNG")
