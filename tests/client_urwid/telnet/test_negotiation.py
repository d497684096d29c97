from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from client_urwid.telnet.negotiation import Negotiation
from tests.client_urwid.telnet.client import (
    DO,
    DONT,
    ECHO,
    IAC,
    IP,
    NAWS,
    SB,
    SE,
    SGA,
    WILL,
    WONT,
    window_size,
)

LINEMODE, COMPRESS = b"\x22", b"\x57"


class Wire:
    def __init__(self):
        self.sent, self.sizes = bytearray(), []
        transport = Mock(write=self.sent.extend, is_closing=lambda: False)
        self.feed = Negotiation(transport, lambda *size: self.sizes.append(size)).keys_in_untrusted


def test_character_mode_and_the_window_size_are_asked_for_at_once():
    assert all(IAC + option in Wire().sent for option in (WILL + ECHO, WILL + SGA, DO + NAWS))


def test_other_options_are_refused():
    wire = Wire()
    wire.sent.clear()
    wire.feed(IAC + WILL + LINEMODE + IAC + DO + COMPRESS)
    assert wire.sent == IAC + DONT + LINEMODE + IAC + WONT + COMPRESS


def test_negotiation_split_at_any_byte_never_turns_into_keys():
    data = b"a" + IAC + DO + ECHO + IAC + WILL + NAWS + b"\x1b[" + window_size(255, 120) + b"A" + IAC + IP
    for cut in range(len(data)):
        wire = Wire()
        assert wire.feed(data[:cut]) + wire.feed(data[cut:]) == b"a\x1b[A\x03"
        assert wire.sizes == [(255, 120)]


@pytest.mark.parametrize("verb", [DO, DONT, WILL, WONT])
def test_no_option_turns_into_keys_or_swallows_one(verb):
    wire = Wire()
    for option in range(256):
        assert wire.feed(IAC + verb + bytes([option]) + b"k") == b"k", option


subnegotiations = st.builds(
    lambda option, body: IAC + SB + (option + body).replace(IAC, IAC + IAC) + IAC + SE,
    st.sampled_from([NAWS, LINEMODE, COMPRESS, b"\x18", b"\x27", b"\x2a", b""]),
    st.binary(max_size=8),
)
two_byte_commands = st.integers(0, 249).map(lambda code: IAC + bytes([code])).filter(lambda c: c != IAC + IP)


@given(st.lists(subnegotiations | two_byte_commands, max_size=6))
def test_malformed_commands_are_skipped(commands):
    wire = Wire()
    data = b"".join(command + b"k" for command in commands)
    assert b"".join(wire.feed(bytes([byte])) for byte in data) == b"k" * len(commands)
