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
    "3G loss 5% delay 1s": "delay 1s loss 5% rate 780kbit",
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
        ("loss 10% 25%", "'25%' is a correlation.*gemodel"),
        ("delay 50ms 10ms 25%", "'25%' is a correlation"),
        ("duplicate 1% 5%", "'5%' is a correlation"),
        ("corrupt 1% 5%", "'5%' is a correlation"),
        ("delay 1ms reorder 25% 50%", "'50%' is a correlation"),
        ("loss 101%", "'101%' is not a percentage"),
        ("loss 0,5%", "'0,5%' is not a percentage"),
        ("loss nan", "'nan' is not a percentage"),
        ("loss 10 %", "'%' is a unit"),
        ("rate 1 mbit", "'mbit' is a unit"),
        ("rate 1mb", "'1mb' is not a rate"),
        ("rate 0kbit", "'0kbit' would carry nothing"),
        ("rate 1mbit 28 53", "'53' is netem's cell size"),
        ("loss state 10% 80% 30%", "p31 and p32"),
        ("loss 1% ecn", "'ecn' is a netem word"),
        ("slot 1ms", "'slot' is a netem word"),
        ("delay 9ms 1ms distribution pareto", "'pareto' is not supported"),
        ("delay 9ms distribution normal", "'distribution'.*jitter"),
        ("reorder 5%", "'reorder'.*delay"),
        ("gap 5", "'gap' belongs to reorder"),
        ("limit 0", "limit: '0'"),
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
    assert read("--link", "loss 1", "--up", "dsl") == ("delay 5ms rate 256kbit", "loss 1%", 1)
    assert read("--link", "loss 1", "--down", "") == ("loss 1%", "clean", 1)
    with pytest.raises(LinkError, match=r"^--down: delay: '5'"):
        read("--link", "loss 1", "--down", "delay 5")


def test_the_seed_word_is_the_seed_option():
    assert read("--link", "loss 1 seed 0") == read("--link", "loss 1", "--seed", "0")
    with pytest.raises(LinkError, match="both 3 and 4"):
        read("--up", "seed 3", "--seed", "4")
