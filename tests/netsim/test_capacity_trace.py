import shlex

import pytest
from pytest import approx

from netsim import Link, LinkError, parse_link


@pytest.fixture
def traced(tmp_path):
    def spec(content, more=""):
        path = tmp_path / "My Trace.up"
        path.write_bytes(content)
        return parse_link(f"trace {shlex.quote(str(path))} {more}")

    return spec


def arrivals_ms(spec, *sends, start=0.0):
    link = Link(spec, start=start)
    return [
        round((link.send(bytes(size), start + ms / 1000)[0].time - start) * 1000, 3) for size, ms in sends
    ]


def test_a_file_holding_just_1_is_about_12_megabits(traced):
    last_ms = arrivals_ms(traced(b"1\n"), *[(1500, 0)] * 1000)[-1]
    assert 1000 * 1500 * 8 / (last_ms / 1000) == approx(12e6, rel=0.005)


def test_small_datagrams_share_an_opportunity_and_one_may_span_two(traced):
    assert arrivals_ms(traced(b"10\n20\n30\n"), (752, 0), (752, 0), (1000, 0), (1000, 0)) == [10, 10, 20, 30]


def test_equal_lines_add_capacity(traced):
    assert arrivals_ms(traced(b"5\n5\n9\n"), *[(1504, 0)] * 3) == [5, 5, 9]


def test_unused_bytes_are_lost(traced):
    assert arrivals_ms(traced(b"10\n20\n30\n40\n"), (4, 0), (1505, 11)) == [10, 30]


@pytest.mark.parametrize("start", [0, 1234.567])
def test_the_trace_repeats_shifted_by_its_last_time(traced, start):
    sends = (1504, 8), (1504, 8), (1504, 700), (1504, 700), (1504, 700)
    assert arrivals_ms(traced(b"0\n3\n7\n"), *sends, start=start) == [10, 14, 700, 700, 703]


def test_delay_and_limit_apply_to_a_trace(traced):
    link = Link(traced(b"10\n", "delay 1s limit 1"))
    assert link.send(b"a", 0) + link.send(b"b", 0) == [(1.01, b"a", None), (0, b"b", "queue")]


@pytest.mark.parametrize("content", [b"1\n5", b"\xef\xbb\xbf1\r\n5\r\n", b"\n 1 \n\n5\t\n\n", b"1\r5\r"])
def test_a_trace_is_read_however_it_was_saved(traced, content):
    spec = traced(content)
    assert spec.trace.times_ms == (1, 5)
    assert parse_link(str(spec)) == spec


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"1\n\n2.5\n", r"Trace.up', line 3: '2.5'"),
        (b"1\n-2\n", "line 2: '-2'"),
        (b"1\n7\n6\n", "line 3: 6 comes after 7"),
        ("1\n".encode("utf-16"), "line 1: .*UTF-8"),
        (b"", "no line above 0"),
        (b"0\n0\n", "no line above 0"),
    ],
)
def test_a_bad_trace_names_the_line(traced, content, said):
    with pytest.raises(LinkError, match=said):
        traced(content)


@pytest.mark.parametrize(
    ("path", "said"), [("nowhere", "No such file"), ("/", "directory"), ("/dev/zero", "32 MB")]
)
def test_what_is_no_trace_is_refused(path, said):
    with pytest.raises(LinkError, match=said):
        parse_link(f"trace {path}")


def test_a_trace_and_a_rate_cannot_both_set_the_capacity(traced):
    with pytest.raises(LinkError, match="'rate' and 'trace'"):
        traced(b"1\n", "rate 1mbit")
