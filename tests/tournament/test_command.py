"""`udpgame tournament`, and the examples of docs/tournaments.md."""

import csv
import json
import os
import pty
import re
import shlex
import signal
import subprocess
from pathlib import Path

import pytest

from tests.checkout import ROOT, command_path
from tests.real_server import MAX_WAIT, eventually
from udpgame import Replay
from udpgame.cli.main import main

MANUAL, BOTS = ((ROOT / "docs" / page).read_text() for page in ("tournaments.md", "bots.md"))
WANDERER, HUNTER = (re.search("```python\n(.*?)```", page, re.DOTALL)[1] for page in (MANUAL, BOTS))


@pytest.fixture(autouse=True)
def in_a_folder_with_two_bots(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({"hunter.py": HUNTER, "wanderer.py": WANDERER})


@pytest.fixture
def tournament(capfd):
    def run(line, status=0):
        try:
            found = main(["tournament", *shlex.split(line)])
        except SystemExit as exit:
            found = exit.code
        output = capfd.readouterr()
        assert found == status, output
        return output

    return run


def write(files):
    for name, source in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(source)


def rows(file):
    return list(csv.DictReader(Path(file).read_text("utf-8").splitlines()))


def test_the_first_example_prints_what_the_page_shows(tournament):
    line, shown = re.search(r"\$ udpgame tournament (.*?)\n(.*?)```", MANUAL, re.DOTALL).groups()
    assert tuple(tournament(line)) == (shown, "")


def test_every_flag_is_on_the_page(tournament):
    flags = set(re.findall(r"--[a-z-]+", tournament("--help").out)) - {"--help", "--version"}
    assert flags == set(re.findall(r"^\| `(--[a-z-]+)", MANUAL, re.MULTILINE))


def test_a_seed_repeats_on_any_number_of_cores_even_for_bots_that_keep_state(tournament):
    moody = """
import random
MOVES, calls = list({"up", "down", "left", "right", "fire"}), [random.randrange(99)]
def think(moment):
    calls[0] += 1
    return MOVES[(calls[0] // 3 + random.randrange(2)) % 5]
"""
    write({"moody.py": moody})
    flags = "--rounds 12 --set grid.size=4 --json"
    first = tournament(f"--bot moody.py wanderer.py moody.py {flags} --jobs 1 --rounds-csv a --csv ranking")
    assert first == tournament(f"--bot wanderer.py moody.py --bot moody.py {flags} --jobs 3 --rounds-csv b")
    tournament(f"--bot moody.py wanderer.py moody.py {flags} --seed 2 --rounds-csv c")
    assert rows("a") == rows("b") != rows("c")

    ranking = json.loads(first.out)
    assert [{key: str(value) for key, value in row.items()} for row in ranking] == rows("ranking")
    assert ranking == sorted(ranking, key=lambda row: -row["mean"])
    for row in ranking:
        scores = [int(each["score"]) for each in rows("a") if each["bot"] == row["bot"]]
        assert len(scores) == 12 and row["low"] < row["mean"] == round(sum(scores) / 12, 4) < row["high"]


def test_a_bot_that_seeds_random_does_not_change_anothers_choices(tournament):
    write({"a/x.py": "def think(m): pass", "b/x.py": "import random\ndef think(m): random.seed(0)"})
    for folder in "ab":
        tournament(f"--bot {folder} wanderer.py --only 1 --seconds 5 --replay {folder}.replay")
    with Replay("a.replay") as plain, Replay("b.replay") as seeding:
        assert [moment.view for moment in plain.moments()] == [moment.view for moment in seeding.moments()]


def test_each_way_to_fail_forfeits_with_a_traceback_and_stops_nobody_else(tournament):
    failures = {
        "1 / 0": "raised ZeroDivisionError",
        "sys.exit(0)": "raised SystemExit",
        "input()": "raised EOFError",
        "os._exit(0)": "exited with status 0",
        "os.abort()": "crashed: Abort",
        "re.match('(a+)+b', 'a' * 99)": "took more than 0.5 s",
        "time.sleep(999)": "took more than 0.5 s",
    }
    template = "import os, re, sys, time\ndef think(moment):\n    print('noise')\n    {}"
    write({f"class/{n}.py": template.format(line) for n, line in enumerate(failures)})
    others = {
        "syntax": ("def think(:", "does not load\n.*line 1"),
        "quits": ("import os\nos._exit(3)", "status 3 while loading\n.*\n.*line 2"),
        "empty": ("", "has no function think"),
        "jumps": ("def think(m): return 'jump'", "unknown action 'jump'"),
        "number": ("def think(m): return 1", "returned 1;"),
        "escape": ("def think(m): raise ValueError('\\x1b[2J')", r"(?s:.*)ValueError: \?\[2J"),
    }
    write({f"class/{name}.py": source for name, (source, _) in others.items()})
    write({"class/_library.py": "1 / 0", "class/random.py": HUNTER + "import os; os.chdir('/')"})
    out, err = tournament("--bot class --rounds 1 --time-limit 0.5 --json")

    best, *rest = json.loads(out)
    assert (best["bot"], best["mean"], best["forfeits"]) == ("class/random.py", len(rest), 0)
    assert [(row["mean"], row["forfeits"]) for row in rest] == [(0, 1)] * (len(failures) + len(others))
    for n, (line, reason) in enumerate(failures.items()):
        frame = rf'File ".*class/{n}.py", line 4, in think\n +{re.escape(line)}\n'
        assert re.search(
            rf"class/{n}.py forfeits round 1 at tick 1: {reason}.*\n +Traceback.*\n +{frame}", err
        )
    for name, (_, message) in others.items():
        assert re.search(rf"class/{name}.py forfeits .*{message}", err), name
    assert "noise" not in err and str(ROOT / "udpgame") not in err


def test_a_forfeit_costs_only_that_round_and_a_bot_that_always_hangs_is_withdrawn(tournament):
    flaky = "import os\ndef think(moment):\n    if moment.me == 1 and moment.tick == 2: os._exit(1)"
    write({"flaky.py": flaky, "=stuck.py": "import time\ndef think(moment): time.sleep(999)"})
    tournament("--bot flaky.py =stuck.py --rounds 10 --seconds 1 --time-limit 0.5 --jobs 4 --rounds-csv r")
    flaky, stuck = ([row for row in rows("r") if row["bot"] == bot] for bot in ("flaky.py", "'=stuck.py"))
    assert (
        sorted((row["seat"], bool(row["forfeit"])) for row in flaky) == [("1", True)] * 5 + [("2", False)] * 5
    )
    assert [row["forfeit"][:10] for row in stuck] == ["took more "] * 8 + ["not called"] * 2


def test_one_round_alone_is_that_round_of_the_tournament_with_its_prints_and_replay(tournament):
    write({"talker.py": "def think(moment): print('at', moment.tick)"})
    bots = "--bot hunter.py talker.py wanderer.py builtin --set grid.size=6"
    tournament(f"{bots} --rounds 11 --rounds-csv all")
    err = tournament(f"{bots} --only 10 --rounds-csv one --replay 10.replay").err
    assert rows("one") == [row for row in rows("all") if row["round"] == "10"]
    assert err.startswith("at 1\n") and err.count("at 1\n") == 1
    with Replay("10.replay") as replay:
        moments = list(replay.moments())
        assert replay.complete
    shots = {shot for moment in moments for shot in moment.view.shots}
    for row in rows("one"):
        seat = int(row["seat"])
        assert moments[0].name(seat) == row["bot"].removesuffix(".py")
        assert sum(len(shot.victims) for shot in shots if shot.by == seat) == int(row["score"])


def test_more_bots_than_seats_play_in_heats_which_one_replay_holds(tournament):
    tournament(f"--game CRASH --bot {'builtin ' * 7} --only 1 --seconds 1 --rounds-csv r --replay r.replay")
    assert [row["heat"] for row in rows("r")] == list("1111222")
    with Replay("r.replay") as replay:
        assert [len(next(replay.moments(each.first_tick)).view.cars) for each in replay.rounds] == [4, 4]


@pytest.mark.parametrize(
    "line, message",
    [
        ("--bot hunter.py", "2 to 1000 bots, not 1"),
        ("--bot hunter.py huntre.py", "there is no file"),
        ("--bot hunter.py huntre:think", "no module huntre"),
        ("--bot hunter.py hunter", "expected MODULE:FUNCTION"),
        ("--bot hunter.py empty", "has no .py file"),
        ("--bot . --game chess", "no game is called"),
        ("--bot . --rounds 0", "a whole number from 1"),
        ("--bot . --replay r", "needs --only"),
        ("--bot . --set crash.wait=1", "the game is grid"),
        ("--bot . --set grid.size=0", "grid.size: expected"),
        ("--bot . --set grid.size=1", "too few seats"),
        ("--bot . --csv absent/r.csv", "cannot write"),
    ],
)
def test_a_mistake_is_named_before_any_round(tournament, line, message):
    Path("empty").mkdir()
    out, err = tournament(line, status=1 if re.search("no file|no module|few|write", message) else 2)
    assert not out and message in err and err.count("\n") == 1


def test_an_exception_in_the_game_stops_the_tournament_with_its_traceback():
    game = """
from dataclasses import replace
from udpgame.games.grid import GAME, GridRules
class Rules(GridRules):
    def step(self, tick, commands):
        return 1 / (tick - 3) and []
GAME = replace(GAME, name="faulty", rules=Rules)
"""
    entry_point = "[udpgame.games]\nfaulty = faulty:GAME"
    write({"faulty.py": game, "faulty-1.dist-info/entry_points.txt": entry_point})
    command = [command_path("udpgame"), "tournament", "--game=faulty", "--jobs=1", "--bot", *["builtin"] * 2]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": "."}, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert re.search(r'faulty.py", line 6, in step.*ZeroDivisionError.*in round 1\n', done.stderr, re.DOTALL)


def test_a_terminal_gets_a_progress_bar_and_sigterm_ends_a_hung_bot_too():
    write({"x.py": "import os, time\ndef think(moment):\n os.mkdir(f'pid {os.getpid()}')\n time.sleep(99)"})
    command = [
        command_path("udpgame"),
        "tournament",
        "--time-limit=60",
        "--jobs=1",
        "--bot",
        "x.py",
        "builtin",
    ]
    terminal, stderr = pty.openpty()
    with subprocess.Popen(command, stderr=stderr) as process:
        try:
            (marker,) = eventually(lambda: list(Path().glob("pid *")))
            assert b"] 0 of 100 rounds" in os.read(terminal, 1000)
        finally:
            process.terminate()
        assert process.wait(MAX_WAIT) == 128 + signal.SIGTERM
    os.close(terminal)
    os.close(stderr)
    state = ["ps", "-o", "stat=", "-p", marker.name.split()[1]]
    eventually(lambda: subprocess.run(state, capture_output=True).stdout.strip()[:1] in (b"", b"Z"))
