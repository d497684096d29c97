"""What the link has in common with Linux's netem. Figures for distributions are from tc's own tables."""

import statistics
from itertools import pairwise
from random import Random

import pytest
from pytest import approx

from netsim import Link, parse_link
from netsim.link.description import describe, notes
from netsim.link.distributions import DISTRIBUTIONS
from netsim.link.grammar import parse_two_way
from netsim.link.spec import for_ip_packets


def arrivals(text, sends):
    link = Link(parse_link(text))
    return [link.send(bytes(size), now)[0].time for now, size in sends]


def test_jitter_never_brings_datagrams_closer_than_the_rate_allows():
    times = arrivals("delay 100ms 50ms rate 1mbit", [(n / 100, 1000) for n in range(2000)])
    assert min(after - before for before, after in pairwise(times)) == approx(0.008)


def test_a_datagram_is_delayed_and_then_transmitted_after_the_one_before():
    random, now, sends = Random(1), 0.0, []
    for _ in range(2000):
        now += random.choice((0, 0.001, 0.01, 0.06))
        sends.append((now, random.randrange(1500)))
    expected = [0.0]
    for delayed, (_, size) in zip(arrivals("delay 60ms 50ms", sends), sends, strict=True):
        expected.append(max(delayed, expected[-1]) + size * 8 / 400_000)
    assert arrivals("delay 60ms 50ms rate 400kbit", sends) == approx(expected[1:])


def test_a_reordered_datagram_skips_the_queue_but_not_its_limit():
    text = "delay 1s rate 8kbit reorder 100% gap 3"
    assert arrivals(text, [(0, 1000)] * 5) == [2, 3, 0, 4, 5]
    link = Link(parse_link(f"{text} limit 2"))
    assert [link.send(bytes(1000), 0)[0].drop for _ in range(3)] == [None, None, "queue"]


def test_a_limit_of_zero_drops_everything():
    assert Link(parse_link("limit 0")).send(b"x", 0)[0].drop == "queue"


def test_cells_round_the_size_up():
    assert arrivals("rate 53bps 8 48 5", [(0, 40), (10, 41)]) == approx([1, 12])


def test_a_slot_releases_a_burst_of_limited_size():
    sends = [(0, 100), (0.001, 100), (0.002, 100), (0.003, 100), (1, 100)]
    assert arrivals("slot 10ms", sends) == approx([0.01, 0.01, 0.01, 0.01, 1.01])
    assert arrivals("slot 10ms packets 3", sends) == approx([0.01, 0.01, 0.01, 0.02, 1.01])
    assert arrivals("slot 10ms bytes 150", sends) == approx([0.01, 0.01, 0.02, 0.02, 1.01])
    assert arrivals("slot 10ms delay 50ms", sends) == approx([0.06, 0.06, 0.06, 0.06, 1.06])
    link = Link(parse_link("slot 1s packets 1 limit 2"))
    assert [link.send(b"", 0)[0].drop for _ in range(3)] == [None, None, "queue"]


@pytest.mark.parametrize(
    ("text", "counter"),
    [
        ("loss 10% 25%", lambda counters: counters.dropped["loss"]),
        ("loss 45% 95%", lambda counters: counters.dropped["loss"]),
        ("loss 70% 1%", lambda counters: counters.dropped["loss"]),
        ("duplicate 30% 50%", lambda counters: counters.duplicated),
        ("corrupt 60% 75%", lambda counters: counters.corrupted),
        ("delay 10ms reorder 25% 50%", lambda counters: counters.reordered),
    ],
)
def test_the_note_on_a_correlation_gives_the_share_that_is_measured(text, counter):
    link = Link(parse_link(text))
    for now in range(30_000):
        link.send(b"x", now)
    said = float(notes(link.spec)[0].split("% of datagrams")[0].split()[-1])
    assert counter(link.counters) / 300 == approx(said, rel=0.1)


def test_a_link_is_described_with_its_surprises():
    assert parse_link("loss 10% 25%").configured_loss == approx(0.018, abs=0.0005)
    assert describe(parse_two_way("loss 10% 25%")).count("'loss 10% 25%' loses 1.8% of datagrams") == 1
    assert "under 0.001%" in describe(parse_two_way("loss 0.3% 25%"))
    assert "'limit' does nothing" in describe(parse_two_way("delay 1s limit 10"))
    assert "'ecn' marks nothing" in describe(parse_two_way("loss 1% ecn"))
    assert "keeps datagrams in order" in describe(parse_two_way("delay 50ms 20ms slot 1ms"))
    assert "note" not in describe(parse_two_way("train"))


def test_the_correlation_of_a_delay_has_almost_no_effect():
    delays = arrivals("delay 100ms 10ms 25%", [(0, 1)] * 5000)
    assert statistics.quantiles(delays) == approx([0.095, 0.1, 0.105], abs=0.0005)
    assert statistics.correlation(delays[1:], delays[:-1]) == approx(0, abs=0.05)


def test_a_correlated_jitter_of_many_seconds_is_centred_on_the_delay():
    assert statistics.mean(arrivals("delay 20s 10s 25%", [(0, 1)] * 2000)) == approx(20, abs=0.5)


@pytest.mark.parametrize(
    ("name", "entries"),
    [
        ("normal", [-10607, 0, 10657, 24424]),
        ("pareto", [-5081, -2622, 7415, 32767]),
        ("paretonormal", [-6462, -1966, 8225, 30681]),
    ],
)
def test_a_distribution_has_the_quantiles_of_its_table(name, entries):
    found = [DISTRIBUTIONS[name](index / 4096) * 8192 for index in (400, 2048, 3700, 4090)]
    assert found == approx(entries, rel=0.003, abs=3)
    delays = arrivals(f"delay 1s 100ms distribution {name}", [(0, 1)] * 5000)
    assert statistics.median(delays) == approx(1 + 0.1 * entries[1] / 8192, abs=0.005)


def test_presets_that_shape_whole_packets_charge_for_the_headers_once():
    assert arrivals("dsl", [(0, 222)]) == approx([0.005 + 250 * 8 / 2e6])
    whole = for_ip_packets(parse_link("dsl at 1s 3g at 2s rate 1mbit 28"))
    assert str(whole) == "delay 5ms rate 2mbit at 1s delay 100ms rate 780kbit at 2s rate 1mbit 28"
