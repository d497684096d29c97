import csv
import json
import os
import shlex
import subprocess
import sys

import pytest

from netsim.cli import main
from netsim.lab.report import percentiles
from udpgame.games.registry import game_names


@pytest.fixture
def run(capsys):
    def report(arguments):
        assert main(["run", "--json", *shlex.split(arguments)]) == 0
        return json.loads(capsys.readouterr().out)

    return report


def test_a_pure_delay_gives_the_figures_that_arithmetic_does(run):
    report = run("--link 'delay 50ms' --period 0.1 --players 1 --seconds 200")
    # There and back, and an even chance of any wait for the tick.
    assert report["confirmation_ms"]["p50"] == pytest.approx(150, abs=8)
    assert 195 < report["confirmation_ms"]["p99"] <= 200
    assert report["commands"]["sent"] == report["commands"]["run"] == pytest.approx(400, abs=15)
    assert report["ticks"]["shown"] == report["ticks"]["sent"] == pytest.approx(2000, abs=5)
    assert (report["snapshot_age_ms"]["p99"], report["longest_freeze_ms"]) == (50, 100)
    assert report["join_ms"]["p50"] == 200
    assert report["final_scores"] == {"owed": 1, "delivered": 1}


def test_sent_once_what_the_link_loses_the_player_loses(run):
    report = run("--up 'loss 30%' --down 'loss 10%' --delivery once --players 1 --seconds 400")
    assert report["commands"]["run_percent"] == pytest.approx(70, abs=5)
    assert report["commands"]["lost"] == report["commands"]["sent"] - report["commands"]["run"]
    assert report["ticks"]["shown_percent"] == pytest.approx(90, abs=2)
    assert report["up"]["configured_loss_percent"] == 30
    assert report["up"]["measured_loss_percent"] == pytest.approx(30, abs=4)


def test_on_a_slow_tick_commands_are_superseded_and_not_lost(run):
    commands = run("--period 2 --players 1 --seconds 100")["commands"]
    assert commands["run"] == pytest.approx(50, abs=2)
    assert (commands["superseded"], commands["lost"]) == (commands["sent"] - commands["run"], 0)


def test_an_outage_past_the_timeout_shows_as_an_eviction_and_a_lost_score(run):
    report = run("--link 'outage 5s 30s' --players 1 --seconds 45")
    assert (report["false_evictions"], report["final_scores"]) == (1, {"owed": 2, "delivered": 1})
    assert report["longest_freeze_ms"] > 10_000
    assert report["failed_joins"] > 0 < report["commands"]["lost"]


def test_a_dead_link_has_no_figures_rather_than_good_ones(run, capsys):
    report = run("--link 'loss 100%' --seconds 3")
    assert report["confirmation_ms"]["p50"] is report["ticks"]["shown_percent"] is None
    assert main(["run", "--link", "loss 100%", "--seconds", "3"]) == 0
    assert "failed joins               4\n" in capsys.readouterr().out


@pytest.mark.parametrize("game", game_names())
def test_every_game_is_played(run, game):
    report = run(f"--game {game} --players 2 --seconds 5 --link 'delay 20ms loss 10%'")
    assert report["commands"]["run"] > 10
    assert report["final_scores"]["delivered"] == report["final_scores"]["owed"] >= 2


def test_the_trace_has_each_datagram_and_its_fate(run, tmp_path):
    report = run(f"--link 'delay 50ms loss 20% corrupt 5%' --seconds 10 --trace {tmp_path}/t.csv")
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text().splitlines()))
    for way in "up", "down":
        fates = [row["fate"] for row in rows if row["direction"] == way]
        assert len(fates) == report[way]["datagrams"]
        assert fates.count("dropped by loss") == report[way]["dropped"]["loss"] > 0
        assert fates.count("corrupted after 50.0 ms") == report[way]["corrupted"] > 0
    assert {row["client"] for row in rows} == set("1234")


def test_another_process_prints_the_same_and_another_seed_does_not(capsys, tmp_path):
    link = "delay 50ms 30ms loss 20% duplicate 5% corrupt 5%"
    arguments = ["run", "--link", link, "--seconds", "20", "--trace", str(tmp_path / "t.csv")]
    script = "import sys, netsim.cli; sys.exit(netsim.cli.main())"
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    theirs = subprocess.check_output([sys.executable, "-c", script, *arguments], env=environment, text=True)
    trace = (tmp_path / "t.csv").read_text()
    main(arguments)
    assert (capsys.readouterr().out, (tmp_path / "t.csv").read_text()) == (theirs, trace)
    main([*arguments, "--seed", "2"])
    assert (tmp_path / "t.csv").read_text() != trace


def test_percentiles_are_by_nearest_rank():
    assert percentiles([n / 1000 for n in range(200, 0, -1)]) == {
        "count": 200,
        "p50": 100,
        "p95": 190,
        "p99": 198,
    }


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("run --game chess", 2, "the games are: grid"),
        ("run --players 0", 2, "from 1 to 1,024"),
        ("run --seconds nan", 2, "from 1 to 86,400"),
        ("run --link 'delay 50'", 2, "has no unit"),
        ("run --set grid.size=0", 2, "grid.size"),
        ("run --set maze.spectators=true", 2, "add --game maze"),
        ("run --trace nowhere/t.csv", 1, "cannot write the trace nowhere/t.csv"),
        ("sweep --link 'loss 10%'", 2, "put {} where"),
        ("sweep --link 'loss {}%' --values 10 200", 2, "'200%'"),
        ("sweep --link 'delay {}' --values 10ms", 2, "the unit goes in the link"),
        ("sweep --link 'loss {}%' --chart c.txt", 2, ".png"),
        ("sweep --link 'loss {}%' --csv nowhere/s.csv", 1, "cannot write nowhere/s.csv"),
        ("suite --only narrow", 2, "the links are: clean"),
        ("suite --shared", 2, "add --link"),
        ("suite --recorded no.up no.down", 2, "cannot read 'no.up'"),
        ("timeline --chart c.txt", 2, ".png"),
        ("run --link 'step 5s 30kbit'", 2, "needs one to start from"),
        ("run --link 'rate 1mbit step 5s 30kbit step 5s 1mbit'", 2, "in order of time"),
        ("swarm --game chess", 2, "the games are: grid"),
        ("swarm --seeds 5 --trace t.csv", 2, "--seed N"),
    ],
)
def test_bad_arguments_get_one_line(arguments, status, cause, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit) as exit:
        sys.exit(main(shlex.split(arguments)))
    (line,) = capsys.readouterr().err.splitlines()
    assert (exit.value.code, cause in line, os.listdir()) == (status, True, [])
