"""`netsim run --timeline`, and the trace's events."""

import csv
import json
from collections import Counter
from xml.etree import ElementTree

import pytest

from netsim.cli import main

LOSSY = ["run", "--link", "delay 50ms loss 30%", "--period", "0.1", "--seconds", "20"]
EVENTS = ("key", "tick", "view")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def trace(*flags):
    assert main([*LOSSY, "--trace", "t.csv", *flags]) == 0
    with open("t.csv", newline="") as file:
        return list(csv.DictReader(file))


def labels():
    return [text.text for text in ElementTree.parse("d.svg").iter("{http://www.w3.org/2000/svg}text")]


def test_events_add_rows_and_change_nothing_else(capsys):
    plain, rows = trace(), trace("--events", "--json")
    report = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert ",".join(plain[0]).startswith("time,client,direction,kind,bytes,counter,command,tick,part,fate,")
    assert [row for row in rows if row["kind"] not in EVENTS] == plain
    assert [row["time"] for row in rows] == sorted((row["time"] for row in rows), key=float)

    keys = [row for row in rows if row["kind"] == "key"]
    assert (
        len({(row["connection"], row["command"]) for row in keys}) == len(keys) == report["commands"]["sent"]
    )
    assert len({(row["client"], row["command"]) for row in keys}) < len(keys)
    assert sum(row["kind"] == "view" for row in rows) == report["ticks"]["shown"]
    assert sum(bool(row["kind"] == "tick" and row["command"]) for row in rows) == report["commands"]["run"]


def test_the_slowest_keystroke_is_drawn_as_the_trace_has_it():
    rows = trace("--events", "--timeline", "d.svg")

    def until_confirmed(key):
        later = [row for row in rows[rows.index(key) :] if row["connection"] == key["connection"]]
        views = (n for n, row in enumerate(later) if row["kind"] == "view" and row["command"])
        return later[: next((n + 1 for n in views if int(later[n]["command"]) >= int(key["command"])), 1)]

    def seconds(story):
        return float(story[-1]["time"]) - float(story[0]["time"])

    story = max((until_confirmed(row) for row in rows if row["kind"] == "key"), key=seconds)
    name, drawn = "{connection}:{command}".format(**story[0]), labels()
    assert drawn[0].startswith(f"Keystroke {name} ") and f" {1000 * seconds(story):.0f} ms" in drawn[0]
    assert Counter(row["kind"] for row in story) <= Counter(
        text.split()[0].strip(",").lower() for text in drawn
    )
    assert sum("dropped" in text for text in drawn) == sum("dropped" in row["fate"] for row in story) > 0
    assert any(text.endswith(f"runs command {story[0]['command']}") for text in drawn)

    assert main([*LOSSY, "--timeline", "d.svg", "--keystroke", name]) == 0
    assert labels()[1:] == drawn[1:]


def test_a_span_may_hold_the_handshake_and_a_dead_link():
    span = ["run", "--seconds", "2", "--timeline", "d.svg", "--span", "0", "0.5", "--client", "2"]
    assert main([*span, "--link", "delay 50ms duplicate 50% corrupt 20%"]) == 0
    assert {"client 2", "HELLO, 64 B"} <= set(labels())
    assert main([*span, "--link", "loss 100%"]) == 0
    assert labels().count("HELLO, 64 B: dropped by loss") == 3


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        ("--timeline d.png", 2, ".svg"),
        ("--keystroke 1:1", 2, "add --timeline"),
        ("--events", 2, "add --trace"),
        ("--timeline d.svg --span 2 1", 2, "a later end"),
        ("--timeline d.svg --span 0 1 --client 5", 2, "only 4 players"),
        ("--timeline d.svg --span 500 501", 1, "nothing happened"),
        ("--timeline d.svg --keystroke 1:999", 1, "no command 999"),
        ("--timeline d.svg --span 0 9 --period 0.005 --players 1 --seconds 9", 1, "end it by 3."),
        ("--timeline no/d.svg", 1, "cannot write the timeline"),
    ],
)
def test_what_cannot_be_drawn_is_one_line(flags, status, words, capsys, tmp_path):
    assert main(["run", "--seconds", "2", *flags.split()]) == status
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line and not (tmp_path / "d.svg").exists()
