"""The tuning table's checks, on short runs. `python -m tests.bench.tuning` makes the long ones."""

from dataclasses import replace
from functools import cache

import pytest

from netsim.link.grammar import parse_two_way
from tests.bench import tuning
from tests.virtual import join, network

# A p99 needs many more keystrokes than these to settle if players keep dying, so the board is very large.
BASE = replace(tuning.BASE, players=2, seconds=250, options={"size": 1024})


@cache
def clean():
    return replace(tuning.BASE, seconds=60).run()


def missed(checks):
    return [check for check in checks if not check.met]


def test_a_clean_link_carries_nothing_twice():
    assert clean()["final_scores"]["owed"] > 4, "goodbyes should be part of this"
    assert missed(tuning.check_clean(clean())) == []


def test_light_loss_adds_little_latency():
    assert missed(tuning.check_light_loss(tuning.over(BASE, "loss 10%").run(), clean())) == []


def test_heavy_loss_is_playable():
    assert missed(tuning.check_heavy_loss(tuning.over(BASE, "loss 30%").run(), clean(), games=2)) == []


def test_the_checks_fail_without_redundancy():
    report = tuning.over(BASE, "loss 30%", delivery="once", seconds=60).run()
    assert len(missed(tuning.check_heavy_loss(report, clean()))) == 4


def test_copies_back_off_on_a_narrow_link():
    reports = [experiment.run() for experiment in tuning.congested(replace(BASE, players=4, seconds=30))]
    assert missed(tuning.check_congested(*reports)) == []


def test_a_cellular_stall_evicts_nobody(tmp_path):
    trace = tmp_path / "stalls"
    trace.write_text("".join(f"{ms}\n" for ms in [*range(5, 6000, 5), 10_500]))
    report = tuning.traced(replace(BASE, seconds=40), trace, trace).run()
    assert report["longest_freeze_ms"] > 4000
    assert missed(tuning.check_trace(report)) == []


def delivery_of(net):
    join(net)
    (connection,) = net.server.connections.values()
    return connection.delivery


def test_copies_begin_within_a_new_connections_first_second():
    began = 0
    for seed in range(40):
        delivery = delivery_of(net := network("delay 50ms loss 10%", seed))
        net.run(0.8)
        began += delivery.copies > 0
    assert began >= 34


@pytest.mark.parametrize("jitter", ["40ms", "20ms distribution normal"])
def test_jitter_is_seldom_taken_for_a_queue(jitter):
    delivery = delivery_of(net := network(f"delay 50ms {jitter} loss 10%"))
    copying = [net.run(1) or delivery.copies > 0 for _ in range(100)]
    assert sum(copying) >= 90


def test_copies_stop_behind_a_queue_come_back_after_it_and_stop_with_the_loss():
    delivery = delivery_of(net := network("delay 50ms loss 30%"))
    for link, seconds, copies in (
        ("delay 50ms loss 30%", 15, 3),
        ("delay 50ms loss 30% rate 8kbit", 3, 0),
        ("delay 50ms loss 30%", 10, 3),
        ("delay 50ms", 20, 0),
    ):
        net.nodes[0].relink(parse_two_way(link))
        net.run(seconds)
        assert delivery.copies == copies, link


def test_loss_on_the_way_up_causes_no_copies_on_the_way_down():
    net = network("delay 50ms")
    net.link = parse_two_way("delay 50ms", up="delay 50ms loss 30%")
    delivery = delivery_of(net)
    net.run(5)
    assert delivery.copies == 0
