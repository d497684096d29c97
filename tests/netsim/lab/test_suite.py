import csv
import io
import json
import os
import shlex
from dataclasses import replace

import pytest

from netsim.cli import main
from netsim.lab.datagram_log import DatagramLog
from netsim.lab.experiment import Experiment
from netsim.lab.timeline import send_rates
from netsim.link.grammar import parse_two_way

NARROW = Experiment(parse_two_way("delay 50ms rate 30kbit 28"), "shooter", seconds=10, delivery="once")


@pytest.fixture
def netsim(capsys):
    def run(arguments):
        assert main(shlex.split(arguments)) == 0
        return capsys.readouterr().out

    return run


def test_on_a_terminal_the_suite_shows_its_progress_apart_from_its_json(monkeypatch, capsys):
    monkeypatch.setattr(os, "isatty", lambda descriptor: descriptor == 2)
    monkeypatch.setattr(os, "get_terminal_size", lambda _: os.terminal_size((80, 24)))
    assert main(shlex.split("suite --only clean --seeds 1 --seconds 1 --players 1 --json")) == 0
    output, error = capsys.readouterr()
    assert json.loads(output)["links"] and "0 of 2 runs" in error


def test_on_a_wide_link_the_ideal_sender_sends_every_tick():
    wide = Experiment(parse_two_way("delay 50ms"), players=1, period=0.1, seconds=20, delivery="once")
    real, ideal = wide.run(), replace(wide, ideal=True).run()
    assert ideal["confirmation_ms"] == real["confirmation_ms"]
    assert ideal["views"]["per_second"] == pytest.approx(10, abs=0.2)


def test_on_a_narrow_link_the_ideal_sender_fills_the_link_but_not_its_queue():
    ideal = replace(NARROW, ideal=True)
    report = ideal.run()
    assert report["confirmation_ms"]["p99"] < 500 < 2000 < NARROW.run()["confirmation_ms"]["p99"]
    assert report["final_scores"]["delivered"] == report["final_scores"]["owed"]
    rates = send_rates(ideal, samples := ideal.samples())[2:]
    # A datagram counts whole in the second in which it starts, so a span can be out by one, and no more.
    one_datagram = max(size + 28 for _, size in samples.datagrams_down) * 8 / 1000
    assert rates == pytest.approx([30] * 8, abs=one_datagram)
    assert sum(rates) == pytest.approx(30 * 8, abs=one_datagram)


def test_a_snapshot_that_the_ideal_sender_skips_leaves_no_gap_in_the_counters():
    replace(NARROW, ideal=True, seconds=3).run([DatagramLog(log := io.StringIO()).add])
    rows = [row for row in csv.DictReader(log.getvalue().splitlines()) if row["client"] == "1"]
    rows = [row for row in rows if row["direction"] == "down"]
    ticks = [int(row["tick"]) for row in rows if row["tick"]]
    counters = [int(row["counter"]) for row in rows if row["counter"]]
    assert len(ticks) < ticks[-1] - ticks[0]
    assert counters == list(range(1, len(counters) + 1))


def test_views_a_second_are_reported_when_the_goodbye_is_stuck_in_the_queue():
    link = parse_two_way("delay 50ms", down="delay 50ms rate 2kbit")
    report = Experiment(link, players=1, period=0.02, seconds=20, delivery="once").run()
    assert report["final_scores"] == {"owed": 1, "delivered": 0}
    mean_bits = 8 * report["down"]["bytes"] / report["down"]["datagrams"]
    assert report["views"]["per_second"] == pytest.approx(2000 / mean_bits, rel=0.2)


def test_players_who_share_a_link_share_its_capacity():
    alone, shared = (replace(NARROW, ideal=True, shared=shared).run() for shared in (False, True))
    assert shared["down"]["bytes"] == pytest.approx(alone["down"]["bytes"] / 4, rel=0.3)
    assert shared["down_share_percent"] == pytest.approx([25] * 4, abs=3)


def test_the_suite_gives_the_median_of_runs_that_can_be_repeated(netsim):
    suite = json.loads(netsim("suite --only loss-30 --seconds 5 --seed 4 --json"))
    (link,) = suite["links"]
    assert (suite["version"], suite["seeds"]) == (1, [4, 5, 6])
    for sender, flag in ("real", ""), ("ideal", "--ideal"):
        command = f"run --json --link '{link['down']}' --seconds 5 {flag} --seed "
        p99s = [json.loads(netsim(command + seed))["confirmation_ms"]["p99"] for seed in "456"]
        assert (link[sender]["p99_ms_by_seed"], link[sender]["p99_ms"]) == (p99s, sorted(p99s)[1])


def test_the_table_has_a_row_for_each_standard_link(netsim):
    lines = netsim("suite --seconds 8 --seeds 1 --players 2").splitlines()
    names = " ".join(line.split()[0] for line in lines[4:])
    assert names == (
        "clean loss-10 loss-30 bursts 30kbit 56kbit-lossy 20kbit-far short-queue fades step shared shared:"
    )


def test_the_suite_takes_recorded_links_and_shows_no_figure_for_a_dead_one(netsim, tmp_path):
    (trace := tmp_path / "lte.down").write_text("1\n")
    table = netsim(f"suite --seconds 3 --seeds 1 --recorded {trace} {trace} --link 'loss 100%'")
    recorded, dead = (line.split() for line in table.splitlines()[4:])
    assert (recorded[0], recorded[-1]) == ("lte", "1.00")
    assert dead[:5] == ["--link", "-", "(-)", "-", "(-)"]


def test_the_timeline_shows_both_senders_and_the_capacity(netsim, tmp_path):
    netsim(f"timeline --link 'rate 1mbit step 2s 30kbit' --seconds 4 --chart {tmp_path}/t.svg")
    chart = (tmp_path / "t.svg").read_text()
    assert all(f"<!-- {label} -->" in chart for label in ("ideal sender", "adaptive", "capacity"))
