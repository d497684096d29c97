"""A link that changes, by hand or by a schedule, and the bound on what a link holds."""

from random import Random

import pytest
from pytest import approx

from netsim import Counters, Link, LinkError, parse_link
from netsim.link.description import brief
from netsim.link.grammar import parse_two_way
from netsim.link.memory import BOOKKEEPING_BYTES, MAX_BYTES, MemoryLimit
from netsim.link.schedule import add_schedule


def send(link, now, size=1000):
    return link.send(bytes(size), now)[0]


def test_a_long_delay_holds_a_bounded_number_of_bytes_and_recovers():
    link, data = Link(parse_link("delay 600s")), bytes(60_000)
    for _ in range(3000):
        link.send(data, 0)
    assert 0.99 * MAX_BYTES < link.counters.delivered_bytes <= MAX_BYTES
    assert link.counters.dropped["memory"] == 3000 - link.counters.delivered
    assert link.counters.measured_loss == 0
    assert [link.send(data, now)[0].drop for now in (599, 600)] == ["memory", None]


def test_links_share_a_memory_limit_and_even_an_empty_datagram_counts():
    memory = MemoryLimit(2 * BOOKKEEPING_BYTES)
    links = [Link(parse_link("delay 1s"), memory=memory) for _ in range(3)]
    assert [send(link, 0, size=0).drop for link in links] == [None, None, "memory"]


def test_a_datagram_is_dropped_exactly_when_it_does_not_fit():
    random, held, drops = Random(1), [], 0
    link = Link(parse_link("delay 1s 900ms"), memory=MemoryLimit(300_000))
    for step in range(3000):
        now, size = step / 100, random.randrange(6000)
        held = [(until, cost) for until, cost in held if until > now]
        fits = sum(cost for _, cost in held) + size + BOOKKEEPING_BYTES <= 300_000
        fate = send(link, now, size)
        assert (fate.drop is None) == fits
        held += [(fate.time, size + BOOKKEEPING_BYTES)] * fits
        drops += not fits
    assert 0 < drops < 1000


def test_what_is_waiting_leaves_at_the_new_rate():
    link, counters = Link(parse_link("rate 8kbit delay 1s")), Counters()
    assert [send(link, 0).time for _ in range(3)] == [2, 3, 4]
    assert link.change(parse_link("rate 80kbit delay 1s"), 1.5, counters=counters) == approx(
        {3: 2.55, 4: 2.65}
    )
    assert send(link, 1.5).time == approx(2.75)
    assert counters.sent == 1


def test_what_is_waiting_counts_toward_the_new_limit():
    link = Link(parse_link("rate 8kbit"))
    for _ in range(3):
        send(link, 0)
    link.change(parse_link("rate 8kbit limit 3"), 0)
    assert [send(link, now).drop for now in (0, 1)] == ["queue", None]


LINKS = [
    "rate 80kbit",
    "rate 800kbit delay 90ms 80ms",
    "clean",
    "3g",
    "slot 1ms 30ms packets 2",
    "rate 9kbit",
]


@pytest.mark.parametrize("seed", range(10))
def test_no_change_of_link_reorders(seed):
    random = Random(seed)
    scheduled = Link(parse_link(" ".join(f"at {time}s {random.choice(LINKS)}" for time in range(1, 10))))
    by_hand, times, scheduled_times = Link(parse_link("")), [], []
    for step in range(500):
        now = step / 50
        if random.random() < 0.05:
            moved = by_hand.change(parse_link(random.choice(LINKS)), now)
            times = [moved.get(time, time) for time in times]
            assert all(time >= now for time in moved.values())
        times.append(send(by_hand, now).time)
        scheduled_times.append(send(scheduled, now).time)
    assert times == sorted(times)
    assert scheduled_times == sorted(scheduled_times)


@pytest.mark.parametrize("start", [0, 100])
def test_a_schedule_changes_the_rate_of_a_waiting_queue(start):
    link = Link(parse_link("rate 8kbit at 1.5s rate 4kbit at 3.5s clean"), start=start)
    assert [send(link, start).time - start for _ in range(4)] == [1, 2.5, 3.5, 3.5]


def test_a_schedule_counts_from_its_own_start_and_an_outage_from_its_change():
    spec = parse_link("at 2s loss 100% at 12s outage 1s 1s at 20s delay 1s")
    link = Link(spec, start=110, schedule_start=100)
    assert [send(link, now).drop for now in (110, 112, 113, 114)] == ["loss", None, "outage", None]
    assert send(link, 130).time == 131


def test_equal_lines_of_a_schedule_do_not_repeat_the_same_losses():
    link = Link(parse_link("loss 50 at 1s loss 50"))
    first, second = ([send(link, now).drop for _ in range(64)] for now in (0, 1))
    assert first != second


@pytest.fixture
def scheduled(tmp_path):
    def read(content, link="delay 5ms"):
        (path := tmp_path / "ride.txt").write_bytes(content)
        return add_schedule(parse_two_way(link), str(path))

    return read


@pytest.mark.parametrize(
    "content",
    [
        b"10s loss 5%\n20s up dsl\n20s down clean",
        b"\xef\xbb\xbf# A ride\r\n\r\n 10S\tLOSS 5%  # it's raining\r\n"
        b"20s UP dsl \r\n20000ms down clean\r\n\r\n",
        b"10s tc qdisc change dev eth0 root netem loss 5%\r20s up dsl\r20s down clean\r",
    ],
)
def test_a_schedule_is_read_however_it_was_saved(scheduled, content):
    up, down = scheduled(content)
    assert str(up) == "delay 5ms at 10s loss 5% at 20s delay 5ms rate 256kbit headers"
    assert str(down) == "delay 5ms at 10s loss 5% at 20s clean"


def test_a_line_at_time_zero_replaces_the_link(scheduled):
    assert scheduled(b"0s up loss 1%") == parse_two_way(up="loss 1%", down="delay 5ms")


def test_a_long_schedule_is_described_briefly(scheduled):
    up, _ = scheduled(b"".join(b"%ds loss 1\n" % time for time in range(1, 1001)))
    assert brief(up).endswith("at 4s loss 1%, and 996 more changes until 1000s")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"1s clean\n\n10 loss 5%", "ride.txt', line 3: '10' is not a time with a unit"),
        (b"loss 5%", "line 1: 'loss' is not a time"),
        (b"1min loss 5%", "line 1: '1min' is not a time"),
        (b"1s lose 5%", "line 1: 'lose'.*did you mean 'loss'"),
        (b"1s up", "line 1: a link must follow"),
        (b"2s clean\n2s loss 1", "line 2: 2s is not later than 2s"),
        (b"1s clean at 2s loss 1", "line 1: 'at'"),
        (b"# nothing\n", "has no changes"),
        ("1s clean\n".encode("utf-16"), "line 1: .*UTF-8"),
    ],
)
def test_a_bad_schedule_names_the_line(scheduled, content, said):
    with pytest.raises(LinkError, match=said):
        scheduled(content)
