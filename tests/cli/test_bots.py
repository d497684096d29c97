"""`udpgame bots`, and the examples and tables of docs/bots.md."""

import asyncio
import inspect
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import udpgame
from tests.checkout import ROOT
from tests.games.grid.test_frontend import moment_of
from tests.games.grid.test_rules import board
from tests.real_server import MAX_WAIT, real_server
from tests.virtual import network, refusal
from udpgame.cli import bot_runner
from udpgame.cli.main import main
from udpgame.games import Action
from udpgame.games.registry import find_game
from udpgame.simulation import Simulation

MANUAL = (ROOT / "docs" / "bots.md").read_text()
(HUNTER, SPINNER), (SENTRY,), (RUN_HUNTERS, PIPE) = (
    re.findall(f"```{language}\n(.*?)```", MANUAL, re.DOTALL) for language in ("python", "bash", "sh")
)


@pytest.fixture(autouse=True)
def at_a_shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setattr(sys, "path", sys.path[:])
    yield
    sys.modules.pop("mine", None)


@contextmanager
def shell(line, server):
    command = ["bash", "-c", "exec " + line.replace("8989", str(server.port))]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, preexec_fn=interruptible, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def interruptible():
    """Tests run in the background inherit an ignored SIGINT. The alarm is for a run that hangs."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.alarm(2 * MAX_WAIT)


def read_until(process, pattern):
    text = ""
    while not re.search(pattern, text, re.DOTALL):
        line = process.stdout.readline()
        assert line, text
        text += line
    return text


def finish(process):
    text = process.stdout.read()
    assert process.wait(MAX_WAIT) == 0, text
    return text


def test_hunters_kill_rejoin_and_at_ctrl_c_leave_with_their_scores():
    Path("hunter.py").write_text(HUNTER)
    with real_server("--bots", 2, size=4, period=0.02) as server, shell(RUN_HUNTERS, server) as bots:
        text = read_until(bots, r"(bot-\d): killed, score [1-9].*\1: joined main \(grid\)")
        bots.send_signal(signal.SIGINT)
        text += finish(bots)
    assert "Traceback" not in text
    for name in ("bot-1", "bot-2"):
        scores = [int(score) for score in re.findall(rf"{name}: \w+, score (\d+)", text)]
        assert len(scores) == text.count(f"{name}: joined")
        assert re.search(rf"^{name} +{len(scores)} +{max(scores)} +{sum(scores)}$", text, re.MULTILINE)


def test_two_bots_with_files_of_the_same_names_each_run_their_own_code():
    for student in ("ada", "bo"):
        Path(student).mkdir()
        Path(student, "author.py").write_text(f"NAME = {student!r}")
        think = "def think(moment):\n print(NAME, 'wrote', moment.names.get(moment.me), flush=True)"
        Path(student, "bot.py").write_text(f"from author import NAME\n{think}")
    line = "udpgame bots 127.0.0.1 8989 --bot ada/bot.py:think --bot bo/bot.py --count 2"
    with real_server(period=0.02) as server, shell(line, server) as bots:
        text = read_until(bots, "^" + "".join(f"(?=.*wrote {s}-{n})" for s in ("ada", "bo") for n in (1, 2)))
        bots.terminate()
        text += finish(bots)
    assert set(re.findall(r"(\w+) wrote (\w+)-", text)) == {("ada", "ada"), ("bo", "bo")}
    assert re.findall(r"^(\S+) +1 +0 +0$", text, re.MULTILINE) == ["ada-1", "ada-2", "bo-1", "bo-2"]


def test_two_hunters_never_mirror_each_other_for_ever():
    exec(HUNTER, hunter := {})
    for seed in range(5):
        hunter["random"], rules = random.Random(seed), board("^... .... .... ...^")
        while len(rules.fighters) == 2:
            assert rules.tick < 500
            actions = {id: [Action(hunter["think"](moment_of(rules, me=id)))] for id in rules.fighters}
            rules.step(rules.tick + 1, actions)


@pytest.mark.parametrize("end", ["left", "shutdown"])
def test_a_games_own_bots_play_until_they_or_the_server_are_stopped(end):
    Path("secret").write_text("hush\n")
    line = "udpgame bots 127.0.0.1 8989 --game MAZE --room den --count 2 --name 'ada#x' --secret-file secret"
    with real_server("--secret-file", "secret") as server, shell(line, server) as bots:
        read_until(bots, r"(ada: joined den \(maze\)\n){2}")
        (bots if end == "left" else server.process).terminate()
        text = finish(bots)
    assert f"ada: {end}, score" in text
    assert re.search(r"^ada +2 ", text, re.MULTILINE)


def test_a_bot_waits_for_a_busy_server_and_does_not_end_the_run(monkeypatch, capsys):
    monkeypatch.setattr(bot_runner, "REJOIN_SECONDS", 0)
    monkeypatch.setattr(bot_runner, "BUSY_SECONDS", (0, 0))
    net = network()
    for second in range(20):
        net.server.report_load(1, 1, second)
    answers = [refusal(net), refusal(net, room="den"), "there is no such game"]

    def connector(name):
        raise udpgame.ConnectError(answers.pop(0), "refused")

    with pytest.raises(udpgame.ConnectError, match="no such game"):
        asyncio.run(bot_runner.BotRunner(connector, False).play([bot_runner.Entrant("ada#x", None, "")]))
    assert capsys.readouterr().out == "ada: the server is busy; waiting\n" * 2


def test_each_mistake_in_a_bot_is_named(capsys):
    stateful = "class f:\n n = 0\n def __call__(self, m):\n  self.n += 1\n  assert self.n < 3, 'third call'"
    mistakes = [
        (
            "def f(m):\n return 1 / 0",
            r'last\):\n  File ".*mine.py", line 2, in f\n.*Zero.*failed at tick \d+',
        ),
        ("def f(m:", r'File ".*mine.py", line 1\n.*SyntaxError.*mine does not load'),
        ("import absent", r'last\):\n  File ".*mine.py", line 1.*No module named .absent.*does not load'),
        ("f = 3", r"^udpgame: \S*mine.py has no function f\n$"),
        ("def f(m): return 'jump'", r"^udpgame: [^\n]*'jump'; use one of: up, down, left, right, fire\n$"),
        ("def f(m): return 0", r"^udpgame: the bot returned 0; return an action as text, or None\n$"),
        ("class f:\n def __init__(self, x): pass", r"missing 1 required.*f\(\) failed"),
        (stateful, "third call"),
    ]
    with real_server(period=0.01) as server:
        for number, (source, error_line) in enumerate(mistakes):
            file = Path(str(number), "mine.py")
            file.parent.mkdir()
            file.write_text(source)
            sys.modules.pop("mine", None)
            assert main(["bots", *map(str, server.address), "--bot", f"{file}:f"]) == 1
            out, err = capsys.readouterr()
            assert re.search(error_line, err, re.DOTALL), err
            assert "bots.py" not in err
            assert out.count("joined") == out.count("left, score 0")

        for flags, error_line in [
            (["--bot", "nowhere:f"], "no module nowhere is in"),
            (["--bot", ".hunter:f"], "no module .hunter is in"),
            (["--game", "chess"], "no game is called 'chess'"),
            (["--secret-file", "absent"], "absent"),
        ]:
            assert main(["bots", *map(str, server.address), *flags]) == 1
            (line,) = capsys.readouterr().err.splitlines()
            assert error_line in line


def test_the_program_and_the_pipe():
    Path("spinner.py").write_text(SPINNER)
    with real_server(period=0.02) as server:
        with shell("python spinner.py 127.0.0.1 8989", server) as spinner:
            assert finish(spinner) == "I am 1 in main\nleft with 0\n"
        with shell(PIPE, server) as pipe:
            welcome, *snapshots, goodbye = map(json.loads, finish(pipe).splitlines())
    assert (snapshots[-1]["ack"], snapshots[-1]["players"][0]["y"]) == (3, max(0, welcome["y"] - 2))
    assert goodbye == {"event": "goodbye", "reason": "left", "score": 0}


@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
def test_the_shell_bot_shoots_a_player_who_stands_still():
    Path("sentry.sh").write_text(SENTRY)
    Path("duck.py").write_text("def sit(moment): pass")
    with (
        real_server(size=3, period=0.02) as server,
        shell("udpgame bots 127.0.0.1 8989 --bot duck:sit", server) as duck,
        shell("bash sentry.sh 127.0.0.1 8989", server) as sentry,
    ):
        read_until(duck, "shot by sentry")
        server.process.terminate()
        assert re.fullmatch(r"shutdown with [1-9]\d*\n", finish(sentry))


def test_the_table_of_games_is_true():
    rows = re.findall(r"^\| \[(\w+)\]\(games/\1.md\) \| (\w+) \|(.*)\|(.*)\|(.*)\|$", MANUAL, re.MULTILINE)
    assert {row[0] for row in rows} == {page.stem for page in (ROOT / "docs" / "games").glob("*.md")}
    for name, input, *cells in rows:
        actions, welcome, snapshot = (re.findall("`(.*?)`", cell) for cell in cells)
        game = find_game(name)
        assert (input, actions) == (game.input.value, list(game.actions))
        simulation = Simulation(game)
        ada, facts = simulation.join("ada")
        simulation.run()
        fields = game.codec.to_json(simulation.moment(ada).view)
        assert (set(welcome), set(snapshot)) == (set(facts), set(fields))


def test_the_reference_leaves_nothing_out():
    keywords = list(inspect.signature(udpgame.connect).parameters)[2:]
    members = [name for name in vars(udpgame.Connection) if not name.startswith("_")]
    for name in [*keywords, *members, *udpgame.Moment.__annotations__, *udpgame.LinkReport.__annotations__]:
        assert re.search(rf"`{name}[`(]", MANUAL), name
