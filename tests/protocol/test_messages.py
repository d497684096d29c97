import pytest
from hypothesis import given
from hypothesis import strategies as st

from udpgame.protocol import snapshots
from udpgame.protocol.channel import MAX_BODY
from udpgame.protocol.handshake import Request
from udpgame.protocol.messages import Goodbye
from udpgame.protocol.requests import decode_untrusted_names, encode_names
from udpgame.protocol.text import clean_name
from udpgame.protocol.wire import Rejected


@given(st.binary(max_size=300), st.integers(0, 6000), st.randoms(use_true_random=False))
def test_parts_in_any_order_and_number_make_one_snapshot(private, size, generator):
    shared, tells = generator.randbytes(size), [(1, "é".encode()), (2, b"")]
    parts = snapshots.fragment(9, 3, tells, private, shared).bodies(0) * 2
    generator.shuffle(parts)
    assembled = filter(None, map(snapshots.Assembler().add_untrusted, parts))
    assert list(assembled) == [(0, 9, 3, tells, private, shared)]
    assert max(map(len, parts)) <= MAX_BODY


def test_the_longest_goodbye_fits_and_is_safe_to_print():
    tally = tuple({"name": "😀" * 25, "score": 0.1 + number, "rounds": 1} for number in range(256))
    body = Goodbye("killed", 1e-7, "\x1b[2J" + "😀" * 999, tally).encode(2**32 - 1)
    assert len(body) <= MAX_BODY
    said, _ = Goodbye.decode_untrusted(body)
    assert said.detail.startswith("?[2J😀")
    assert said.tally == tally[: len(said.tally)] != ()


def test_a_server_cannot_put_an_escape_sequence_in_a_name():
    assert list(decode_untrusted_names(encode_names([(1, "a\x1b[2J\u202e")]))) == [(1, "a?[2J?")]


@pytest.mark.parametrize("text", [b"", b"[]", b"[" * 1100, b"\xff{}", b'{"name":1}', b'{"bots":true}'])
def test_a_malformed_request_is_rejected(text):
    with pytest.raises(Rejected):
        Request.decode_untrusted(text)


def test_an_unknown_key_in_a_request_is_ignored():
    assert Request.decode_untrusted(b'{"name":"Ada","hat":"tall"}') == Request(name="Ada")


@pytest.mark.parametrize("name", ["Ada", "李雷", "مریم‌بانو", "👩‍🚀", 'a"b\\c', "x" * 25])
def test_a_name_may_be_in_any_script(name):
    assert clean_name(f" {name}\r\n") == name
