"""`--delivery MODULE:CLASS`, and the assignment in docs/delivery."""

import json
import runpy

import pytest

from netsim.cli import main
from netsim.lab.experiment import Experiment
from netsim.link.grammar import parse_two_way
from tests.checkout import ROOT

ASSIGNMENT = ROOT / "docs/delivery"
HEAD = "import math, sys\nfrom udpgame import DeliveryPolicy\nclass Mine(DeliveryPolicy):\n"


def policy(tmp_path, *lines):
    (file := tmp_path / "mine.py").write_text(HEAD + "".join(f"    {line}\n" for line in lines))
    return f"{file}:Mine"


def run(delivery, link="delay 50ms", seconds=4):
    options = {"size": 1024}
    return Experiment(parse_two_way(link), "grid", 1, 0.1, seconds, 1, delivery, options=options).run()


def test_the_policy_alone_decides_how_often_things_are_sent_even_into_a_queue(tmp_path):
    report = run(f"{ASSIGNMENT}/ten_times.py:Policy", "delay 50ms rate 40kbit loss 5%")
    assert report["up"]["kinds"]["command"] == 10 * report["commands"]["sent"]
    assert report["down"]["kinds"]["snapshot"] == pytest.approx(10 * report["ticks"]["sent"], abs=10)
    paced = policy(tmp_path, "def send_at(self, link, snapshot): return snapshot.last_new_at + 0.5")
    assert run(paced)["views"]["per_second"] == pytest.approx(2, abs=0.3)


def test_both_ends_are_told_what_the_link_does(tmp_path, capsys):
    run(
        policy(
            tmp_path,
            "def on_receive(self, link): self.link = link",
            "def repeat_at(self, link, first): print('client', *self.link); return math.inf",
            "def copy_at(self, link, snapshot):",
            "    if snapshot.times_sent == 1: print('server', *link)",
            "    return 0 if snapshot.times_sent < 4 else math.inf",
        ),
        "delay 50ms loss 20% rate 12kbit",
        seconds=10,
    )
    output = capsys.readouterr()
    seen = {end: list(map(float, rest)) for end, *rest in map(str.split, output.err.splitlines())}
    for _, round_trip, loss, return_loss, _, acknowledged in seen.values():
        assert round_trip > 0.5 and 0.08 < loss < 0.35 and 0.08 < return_loss < 0.35 and acknowledged > 1000
    assert seen["client"][4] < 0.1 < 0.5 < seen["server"][4] and not output.out


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("def send_at(self, link, snapshot): 1 / 0", 'mine.py", line 4, in send_at'),
        ("def copy_at(self, link, snapshot): pass", "Mine.copy_at returned None"),
        ("def repeat_at(self, link, first): return math.nan", "Mine.repeat_at returned nan"),
        ("def on_receive(self, link): sys.exit()", "SystemExit"),
        ("def __init__(self, size): pass", "'size'"),
        ("def broken(", "SyntaxError"),
    ],
)
def test_a_students_mistake_is_shown_as_theirs(line, words, tmp_path, capsys):
    assert main(["run", "--seconds", "2", "--players", "1", "--delivery", policy(tmp_path, line)]) == 1
    error = capsys.readouterr().err
    assert words in error and str(ROOT / "netsim") not in error


@pytest.mark.parametrize(("name", "words"), [("json:JSONDecoder", "derives from"), ("no.py:A", "no file")])
def test_a_wrong_name_is_a_usage_error(name, words, capsys):
    assert main(["run", "--delivery", name]) == 2
    assert words in capsys.readouterr().err


def test_sending_everything_ten_times_or_nothing_scores_below_the_starter(tmp_path, capsys):
    def suite(delivery, seed="7"):
        options = ["--players", "1", "--period", "0.1", "--seconds", "5", "--seeds", "1", "--seed", seed]
        assert main(["suite", *options, "--only", "clean", "loss-30", "--delivery", delivery, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    grade = runpy.run_path(str(ASSIGNMENT / "grade.py"))["grade"]
    silent = policy(tmp_path, "def send_at(self, link, snapshot): return math.inf")
    suites = [
        *map(
            suite,
            ("adaptive", f"{ASSIGNMENT}/starter.py:Policy", f"{ASSIGNMENT}/ten_times.py:Policy", silent),
        )
    ]
    with pytest.raises(ValueError, match="seeds"):
        grade(suite("adaptive", seed="8"), suites[0])
    best, starter, ten_times, nothing = (grade(each, suites[0]) for each in suites)
    assert 100 == best > starter > 2 * ten_times > nothing == 0
