import itertools
import os
import statistics
import subprocess
import sys

import pytest
from pytest import approx

from netsim import Counters, Link, parse_link


def numbered(number, size=100):
    return number.to_bytes(4).ljust(size, b"\0")


def carry(text, count, *, every=0.01, size=100, **options):
    """The link, and the fate of each original."""
    link = Link(parse_link(text), **options)
    return link, [link.send(numbered(n, size), n * every)[0] for n in range(count)]


def delays(fates, every=0.01):
    return [fate.time - n * every for n, fate in enumerate(fates)]


def mean_burst(fates):
    runs = itertools.groupby(fate.drop for fate in fates)
    return statistics.fmean(len(list(run)) for drop, run in runs if drop)


@pytest.mark.parametrize(
    ("text", "loss", "burst"),
    [
        ("loss 10%", 0.1, 1 / 0.9),
        ("loss gemodel 5% 25% 100% 0%", 0.167, 4),
        ("loss gemodel 1% 10%", 0.0909, 10),
        ("loss state 10% 25%", 0.286, 4),
    ],
)
def test_known_answers(text, loss, burst):
    link, fates = carry(text, 100_000)
    assert link.spec.configured_loss == approx(loss, abs=0.0005)
    assert link.counters.measured_loss == approx(loss, abs=0.008)
    assert mean_burst(fates) == approx(burst, rel=0.06)


@pytest.mark.parametrize(
    "text",
    [
        "loss 0",
        "loss 100",
        "loss gemodel 10 30 60 5",
        "loss gemodel 0 0 100 20",
        "loss gemodel 50 0",
        "loss state 10 30 20 40 5",
        "loss state 0 0 0 0 25",
        "loss state 10 30 0 0",
        "loss state 10 30 20 0",
        "loss state 10 0 20 40 5",
        "loss 30 duplicate 50",
        "loss 30 rate 20kbit limit 3 outage 1s 1s every 2s mtu 99",
    ],
)
def test_measured_loss_is_the_configured_loss(text):
    link, _ = carry(text, 20_000)
    assert link.counters.measured_loss == approx(link.spec.configured_loss, abs=0.015)


def test_an_empty_link_adds_nothing():
    assert Link(parse_link("")).send(b"x", 12.5) == [(12.5, b"x", None)]


def test_a_pure_delay_drops_nothing_however_much_is_in_flight():
    _, fates = carry("delay 10s limit 5", 5000, every=0)
    assert {(fate.time, fate.drop) for fate in fates} == {(10, None)}


@pytest.mark.parametrize("text", ["delay 100ms 50ms", "delay 100ms 50ms rate 100kbit"])
def test_lag_does_not_grow_under_traffic_that_fits(text):
    _, fates = carry(text, 20_000)
    assert max(delays(fates)) <= 0.158 + 1e-9


def test_jitter_is_uniform_and_reorders():
    _, fates = carry("delay 50ms 20ms", 5000)
    assert statistics.quantiles(delays(fates)) == approx([0.04, 0.05, 0.06], abs=0.001)
    assert 0.03 <= min(delays(fates)) < 0.0301 and 0.0699 < max(delays(fates)) <= 0.07
    assert fates != sorted(fates)


def test_normal_jitter_has_that_deviation():
    _, fates = carry("delay 100ms 10ms distribution normal", 5000)
    assert statistics.fmean(delays(fates)) == approx(0.1, abs=0.001)
    assert statistics.pstdev(delays(fates)) == approx(0.01, rel=0.05)


@pytest.mark.parametrize("shape", ["uniform", "normal"])
def test_nothing_arrives_before_it_was_sent(shape):
    assert min(delays(carry(f"delay 1ms 50ms distribution {shape}", 200)[1])) == 0


def test_a_copy_draws_its_own_loss_and_delay():
    link = Link(parse_link("duplicate 100% loss 50% delay 50ms 10ms"))
    pairs = [link.send(b"x", 0) for _ in range(4000)]
    survivors = [(first, second) for first, second in pairs if not first.drop and not second.drop]
    assert len(survivors) == approx(1000, rel=0.1)
    assert all(first.time != second.time for first, second in survivors)


def test_corruption_flips_one_bit_anywhere():
    link = Link(parse_link("corrupt 50%"))
    arrived = [int.from_bytes(link.send(bytes(2), 0)[0].data) for _ in range(1000)]
    assert set(arrived) == {0} | {1 << bit for bit in range(16)}
    assert link.counters.corrupted == sum(map(bool, arrived)) == approx(500, rel=0.15)
    assert Link(parse_link("corrupt 100%")).send(b"", 0) == [(0, b"", None)]


def test_a_reordered_datagram_skips_the_delay():
    _, fates = carry("delay 1s reorder 100% gap 3", 6, every=0)
    assert [fate.time for fate in fates] == [1, 1, 0, 1, 1, 0]
    link, fates = carry("delay 1s reorder 25%", 4000, every=0)
    assert link.counters.reordered == [fate.time for fate in fates].count(0) == approx(1000, rel=0.1)


def test_a_rate_charges_by_size_and_overhead_and_allows_no_burst_after_idling():
    link = Link(parse_link("rate 100Kbps 28"))
    sends = [(972, 0), (72, 0), (972, 5)]
    assert [link.send(bytes(size), now)[0].time for size, now in sends] == approx([0.01, 0.011, 5.01])


def test_a_rate_keeps_order_despite_jitter():
    _, fates = carry("rate 1mbit delay 50ms 40ms", 1000)
    assert fates == sorted(fates)


def test_the_limit_counts_only_what_waits_for_the_rate():
    link, fates = carry("rate 100bps limit 2 delay 100s", 3, every=0)
    assert [fate.drop for fate in fates] == [None, None, "queue"]
    assert [link.send(bytes(100), 1)[0].drop for _ in range(2)] == [None, "queue"]


def test_the_default_limit_is_a_thousand():
    assert carry("rate 1mbit", 1500, every=0)[0].counters.delivered == 1000


def test_the_mtu_is_the_largest_size_carried():
    link = Link(parse_link("mtu 576"))
    assert [link.send(bytes(size), 0)[0].drop for size in (576, 577)] == [None, "mtu"]


def test_outages_count_from_the_start_and_repeat():
    link = Link(parse_link("outage 5s 2s every 4s outage 1s 1s"), start=100)
    assert [t for t in range(15) if link.send(b"", 100 + t)[0].drop == "outage"] == [1, 5, 6, 9, 10, 13, 14]


@pytest.mark.parametrize("added", ["duplicate 30", "corrupt 30", "reorder 30", "outage 1s 1s", "mtu 200"])
def test_adding_an_impairment_leaves_the_others_choices_alone(added):
    base = "delay 50ms 10ms loss gemodel 5 25"
    (_, before), (_, after) = carry(base, 500), carry(f"{base} {added}", 500)
    assert [old.drop == "loss" for old in before] == [new.drop == "loss" for new in after]
    assert all(
        new.time in (old.time, n * 0.01) for n, (old, new) in enumerate(zip(before, after, strict=True))
    )


def test_adding_loss_does_not_change_the_datagrams_that_arrive():
    base = "delay 50ms 10ms corrupt 30 reorder 10"
    (_, before), (_, after) = carry(base, 500), carry(f"{base} loss 30", 500)
    assert set(before) > {fate for fate in after if not fate.drop}


def test_seeds_and_streams_choose_differently():
    def fates(text="loss 50", **options):
        return carry(text, 64, **options)[1]

    assert fates(seed=1) != fates(seed=2) == fates("loss 50 seed 2")
    assert fates(stream="up") != fates(stream="down")


def test_another_process_makes_the_same_choices():
    text = "delay 50ms 9ms distribution normal loss 20 duplicate 20 corrupt 20 reorder 20"
    script = (
        f"import netsim; link = netsim.Link(netsim.parse_link({text!r}), 5, 'up');"
        "print([link.send(b'abc', n) for n in range(50)])"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "99"}
    link = Link(parse_link(text), 5, "up")
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.strip() == str([link.send(b"abc", n) for n in range(50)])


def test_shared_counters_account_for_every_datagram():
    counters = Counters()
    text = "loss 10 duplicate 10 rate 40kbit limit 5 outage 1s 1s"
    for size in 100, 300:
        carry(f"{text} mtu 200", 1000, size=size, counters=counters)
    assert (counters.sent, counters.sent_bytes) == (2000, 400_000)
    assert counters.sent + counters.duplicated == counters.delivered + sum(counters.dropped.values())
    assert counters.delivered_bytes == 100 * counters.delivered
    assert all(counters.dropped.values())


@pytest.mark.parametrize("start", [0, 100])
def test_a_queue_carries_over_each_step_in_the_rate(start):
    spec = parse_link("rate 8kbit step 1.5s 4kbit step 3.5s 16kbit")
    link = Link(spec, start=start)
    assert link.queue_empty_at < start
    # The second datagram is half sent at the first step, and the third at the second.
    assert [link.send(bytes(1000), start)[0].time - start for _ in range(4)] == [1, 2.5, 3.75, 4.25]
    assert link.queue_empty_at == start + 4.25
    assert parse_link(str(spec)) == spec


def test_steps_that_pass_while_the_link_is_idle_still_apply():
    link = Link(parse_link("rate 8kbit step 1s 1kbit step 2s 4kbit"))
    assert link.send(bytes(1000), 5)[0].time == 7
