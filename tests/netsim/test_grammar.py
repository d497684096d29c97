import argparse

import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim import LinkError, LinkSpec, parse_link
from netsim.cli.link_arguments import add_link_arguments, read_link_arguments
from netsim.link.grammar import parse_two_way
from netsim.link.presets import PRESETS

UNDERSTOOD = {
    "": "clean",
    " \tDELAY  50MS\r\n": "delay 50ms",
    "delay 0.05s 10000us": "delay 50ms 10ms",
    "delay 1.5sec 2msec distribution Normal": "delay 1.5s 2ms distribution normal",
    "delay 1usec": "delay 0.001ms",
    "delay 50ms 10ms 0% loss 10% 0": "delay 50ms 10ms loss 10%",
    "loss 0.1": "loss 0.1%",
    "loss random .5%": "loss 0.5%",
    "loss gemodel 5%": "loss gemodel 5% 95% 100% 0%",
    "loss gemodel 1 10 70 0.1 delay 1ms": "delay 1ms loss gemodel 1% 10% 70% 0.1%",
    "loss state 10%": "loss state 10% 90% 0% 100% 0%",
    "corrupt 2 duplicate 1": "duplicate 1% corrupt 2%",
    "gap 5 reorder 25% delay 10ms": "delay 10ms reorder 25% gap 5",
    "rate 100Kbps": "rate 800kbit",
    "rate 1mbps": "rate 8mbit",
    "rate 100bps": "rate 800bit",
    "rate 1GBit 28": "rate 1gbit 28",
    "rate 9600 -4": "rate 9.6kbit -4",
    "seed 7 mtu 576 limit 20": "limit 20 mtu 576 seed 7",
    "outage 0 1s outage 5s 500ms every 10s": "outage 0ms 1s outage 5s 500ms every 10s",
    "3G loss 5% delay 1s": "delay 1s loss 5% rate 780kbit headers",
    "3g rate 1mbit": "delay 100ms rate 1mbit headers",
    "3g rate 1mbit 0": "delay 100ms rate 1mbit",
    "satellite delay 1s loss 0 rate 0": "delay 1s loss 0%",
    "latency 20ms 2ms": "delay 20ms 2ms",
    "drop 10%": "loss 10%",
    "delay 100ms 10ms 25%": "delay 100ms 10ms 25%",
    "delay 50ms 5ms distribution pareto": "delay 50ms 5ms distribution pareto",
    "delay 10ms reorder 25% 50%": "delay 10ms reorder 25% 50%",
    "loss 10% 25% duplicate 1% 5% corrupt 2 3": "loss 10% 25% duplicate 1% 5% corrupt 2% 3%",
    "rate 512kibit": "rate 524.288kbit",
    "rate 1MiBps": "rate 8.388608mbit",
    "rate 1e6": "rate 1mbit",
    "rate 0kbit": "clean",
    "rate 5kbit 20 100 5": "rate 5kbit 20 100 5",
    "limit 10k": "limit 10240",
    "limit 0": "limit 0",
    "gap 0": "clean",
    "delay 2secs 500000ns": "delay 2s 0.5ms",
    "d 1ms 1ms dist normal l 5 lo 1 du 2 r 3 ra 8": "delay 1ms 1ms distribution normal loss 1% duplicate 2% "
    "reorder 3% rate 8bit limit 5",
    "delay 1ms 2ms delay 3ms": "delay 3ms 2ms",
    "loss state 10% 80% 50%": "loss state 10% 50% 50% 100% 0%",
    "slot 1ms": "slot 1ms 1ms",
    "slot 800us 10ms packets 42 bytes 64k": "slot 0.8ms 10ms packets 42 bytes 65536",
    "slot distribution normal 5ms 1ms": "slot distribution normal 5ms 1ms",
    "ecn loss 1% limit 0x10": "loss 1% ecn limit 16",
    "tc qdisc add dev eth0 root netem delay 1ms": "delay 1ms",
    "# tc qdisc change dev eth0 root netem loss 1%  # it's lossy": "loss 1%",
    "$ sudo /sbin/tc qdisc replace dev lo parent 1:1 handle 2: netem \\\nloss\N{NO-BREAK SPACE}1%": "loss 1%",
    "qdisc netem 8001: dev eth0 root refcnt 2 limit 1000 delay 10ms  2ms loss gemodel p 1% r 9% "
    "1-h 70% 1-k 0% rate 1Mbit packetoverhead 20": "delay 10ms 2ms loss gemodel 1% 9% 70% 0% rate 1mbit 20",
    "# sudo tc qdisc add dev eth0 root netem delay 1ms at 5s loss 1%": "delay 1ms at 5s loss 1%",
    "sudo -E ip netns exec left tc qdisc add dev veth0 root netem delay 1ms": "delay 1ms",
    "docker exec web tc qdisc add dev eth0 root netem loss 1%": "loss 1%",
    "loss 1% # was: sudo tc qdisc add dev eth0 root netem loss 2%": "loss 1%",
    "at 5s loss 1 AT 9s dsl": "clean at 5s loss 1% at 9s delay 5ms rate 2mbit headers",
}


@pytest.mark.parametrize(("text", "understood"), UNDERSTOOD.items())
def test_a_link_prints_as_understood_and_that_text_means_the_same(text, understood):
    assert str(parse_link(text)) == understood
    assert parse_link(understood) == parse_link(text)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("delay 50", "'50' has no unit.*type 50ms"),
        ("delay 50 ms", "'50' has no unit.*no space"),
        ("delay 50ms 10", "'10' has no unit"),
        ("delay -5ms", "'-5ms' is not a time"),
        ("delay 5min", "'5min' is not a time"),
        ("delay 99999999s", "'99999999s' is too long"),
        ("delay", "delay: a time.* must follow"),
        ("loss 10% 125%", "'125%' is not a percentage"),
        ("loss 101%", "'101%' is not a percentage"),
        ("loss 0,5%", "'0,5%' is not a percentage"),
        ("loss nan", "'nan' is not a percentage"),
        ("loss 10 %", "'%' is a unit"),
        ("rate 1 mbit", "'mbit' is a unit"),
        ("rate 1mb", "'1mb' is not a rate"),
        ("rate 50%", "'50%' is a share of a device's speed"),
        ("rate 1mbit step 1s 0", "would carry nothing"),
        ("limit 5g", "limit: '5g'"),
        ("tc qdisc add dev eth0 root tbf rate 1mbit", "no 'netem'"),
        ("tc qdisc del dev eth0 root netem delay 1ms", "removes a link"),
        ("at 5s loss 1 at 5s loss 2", "'at 5s' is not later"),
        ("loss 1 at 5s", "a link must follow"),
        ("slot 2ms 1ms", "shortest time first"),
        ("delay 9ms 1ms distribution experimental", "'experimental' is not a distribution"),
        ("delay 9ms distribution normal", "'distribution'.*jitter"),
        ("reorder 5%", "'reorder'.*delay"),
        ("gap 5", "'gap' belongs to reorder"),
        ("outage 1s 5s every 5s", "'every'"),
        ("dealy 5ms", "'dealy'.*did you mean 'delay'"),
        ("loss 1% 3g", "'3g'"),
        ("loss 1% edge", "'edge' is a preset"),
        ("loss 1% loss 2%", "'loss' is given twice"),
        ("trace 'a b", "no closing quotation"),
        ("\x1b[2J", r"'\\x1b\[2J'"),
    ],
)
def test_bad_text_names_the_word_at_fault(text, said):
    with pytest.raises(LinkError, match=said):
        parse_link(text)


VOCABULARY = sorted({word for text in UNDERSTOOD for word in text.split()} | {"0", "100%", "-", "1e9", "²"})


@given(st.lists(st.sampled_from(VOCABULARY) | st.text(max_size=4), max_size=6))
def test_any_text_is_a_link_or_a_one_line_refusal(words):
    try:
        spec = parse_link(" ".join(words))
    except LinkError as error:
        assert str(error).isprintable()
    else:
        assert str(parse_link(str(spec))) == str(spec)


@pytest.mark.parametrize(
    ("name", "kbit", "ms", "loss"),
    [
        ("2g", (20, 18), (650, 650), 0.02),
        ("edge", (240, 200), (400, 440), 0.01),
        ("3g", (780, 330), (100, 100), 0),
        ("dsl", (2000, 256), (5, 5), 0),
        ("4g", (4000, 3000), (10, 10), 0),
        ("wifi", (30_000, 15_000), (1, 1), 0),
    ],
)
def test_published_presets_have_the_published_figures(name, kbit, ms, loss):
    up, down = parse_two_way(name)
    assert (down.rate / 1000, up.rate / 1000) == kbit
    assert (down.delay * 1000, up.delay * 1000) == pytest.approx(ms)
    assert down.configured_loss == up.configured_loss == loss


def test_only_the_clean_preset_does_nothing():
    assert [name for name in PRESETS if LinkSpec() in parse_two_way(name)] == ["clean"]


def read(*arguments):
    parser = argparse.ArgumentParser()
    add_link_arguments(parser)
    (up, down), seed = read_link_arguments(parser.parse_args(arguments))
    return str(up), str(down), seed


def test_up_and_down_each_replace_the_link_in_one_direction():
    assert read() == ("clean", "clean", 1)
    assert read("--link", "loss 1", "--up", "dsl") == ("delay 5ms rate 256kbit headers", "loss 1%", 1)
    assert read("--link", "loss 1", "--down", "") == ("loss 1%", "clean", 1)
    with pytest.raises(LinkError, match=r"^--down: delay: '5'"):
        read("--link", "loss 1", "--down", "delay 5")


def test_the_seed_word_is_the_seed_option():
    assert read("--link", "loss 1 seed 0") == read("--link", "loss 1", "--seed", "0")
    with pytest.raises(LinkError, match="both 3 and 4"):
        read("--up", "seed 3", "--seed", "4")
