"""The game of docs/new-game.md is installed as a package, and found everywhere."""

import json
import os
import re
import runpy
import shlex
import subprocess
import tomllib
from zipfile import ZipFile

import pytest

from tests.checkout import command_path
from tests.client_urwid.pty_client import pty_client
from tests.games.tutorial import PROJECT, SHELL, SOURCE, TESTS
from tests.real_server import real_server
from udpgame.games import Action, Ended, Result
from udpgame.simulation import Simulation

INSTALL, CHECK, PLAY, SERVE, RUN, SWARM = (shlex.split(line, comments=True) for line in SHELL.splitlines())


def run(command, *arguments, **options):
    program = command_path(command)
    done = subprocess.run([program, *arguments], capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """pip would fetch setuptools to build the page's project, so its wheel is packed here, offline."""
    folder, project = tmp_path_factory.mktemp("author"), tomllib.loads(PROJECT)["project"]
    stem = f"{project['name'].replace('-', '_')}-{project['version']}"
    ((group, games),) = project["entry-points"].items()
    metadata = {
        "METADATA": f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: {project['version']}\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": "\n".join([f"[{group}]", *map(" = ".join, games.items())]),
        "RECORD": "",
    }
    with ZipFile(folder / f"{stem}-py3-none-any.whl", "w") as wheel:
        wheel.writestr("snake.py", SOURCE)
        for name, text in metadata.items():
            wheel.writestr(f"{stem}.dist-info/{name}", text)
    offline = ["--no-index", "--no-cache-dir", "--disable-pip-version-check"]
    run(*INSTALL[:-1], wheel.filename, *offline, "--target", folder / "site")
    return folder / "site"


@pytest.fixture(autouse=True)
def installed(site, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)


def test_the_lobby_lists_it_the_client_plays_it_and_a_replay_shows_it(tmp_path):
    with real_server(*SERVE[5:], "--data-dir", tmp_path) as server:
        with pty_client(*server.address, "--lobby", "--name", "ada") as lobby:
            lobby.until("Eat, grow")
        script = ["gameclient379", *map(str, server.address), "--display", "json"]
        events = [json.loads(line) for line in run(*script, input="up\n").splitlines()]
    assert events[0]["game"] == "snake"
    live = {event["tick"]: event["snakes"] for event in events if event["event"] == "snapshot"}

    (replay,) = tmp_path.rglob("*.replay")
    lines = run("gameclient379", "--replay", replay, "--display", "json").splitlines()
    recorded = {event["tick"]: event["snakes"] for event in map(json.loads, lines) if "snakes" in event}
    assert live
    assert live.items() <= recorded.items()


def test_it_plays_against_bots_in_the_terminal():
    with pty_client(*PLAY[1:]) as client:
        client.until("Apples eaten")
        client.until("Cog-bot")
        client.type("x")
        client.until("Final score: 0")
        assert client.ended() == (0, "")


def test_the_lab_runs_it():
    assert re.search(r"^commands run +[1-9]", run(*RUN), re.MULTILINE)
    assert "Every promise held" in run(*SWARM)


def test_it_keeps_the_contract():
    assert run(*CHECK).endswith("\nsnake keeps the contract.\n")


def test_its_own_tests_pass(tmp_path):
    (tmp_path / "test_snake.py").write_text(TESTS)
    assert "3 passed" in run("pytest", "-p", "no:cacheprovider", cwd=tmp_path)


def test_its_project_names_its_module():
    """Otherwise setuptools refuses to build a folder that also holds test_snake.py."""
    assert tomllib.loads(PROJECT)["tool"]["setuptools"]["py-modules"] == ["snake"]


def test_its_rules_are_as_the_page_says(site):
    simulation = Simulation(runpy.run_path(str(site / "snake.py"))["GAME"])
    (ada, _), (bo, _), rules = simulation.join("Ada"), simulation.join("Bo"), simulation.rules
    rules.snakes = {ada: [(5, 5)] * 3, bo: [(7, 4), (8, 4), (9, 4)]}
    rules.apples = {(6, 5)}
    simulation.run({ada: "right"})
    assert (rules.score(ada), rules.snakes[bo][0]) == (1, (7, 4))

    simulation.run({ada: ["left", "up", "right"]})
    assert rules.snakes[ada][0] == (6, 4)
    assert simulation.run() == [Ended(ada, "killed", 1, "hit a snake"), Result(ada, 1)]
    assert (6, 5) in rules.apples


def test_its_prediction_follows_the_keys(site):
    simulation = Simulation(game := runpy.run_path(str(site / "snake.py"))["GAME"])
    ada, _ = simulation.join("Ada")
    simulation.rules.snakes, simulation.rules.apples = {ada: [(5, 5)] * 3}, {(20, 1), (20, 2), (20, 3)}
    assert game.predict([simulation.moment(ada)], [[]]) is None
    simulation.run({ada: "right"})
    predicted = game.predict([simulation.moment(ada)], [[], [Action("up")], []])
    for command in [], ["up"], []:
        simulation.run({ada: command})
    assert predicted == simulation.moment(ada).view
    assert predicted["snakes"][ada][0] == (7, 3)
