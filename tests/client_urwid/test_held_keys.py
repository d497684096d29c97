"""The kitty keyboard protocol. Most sequences here were recorded from kitty 0.26.5."""

import signal

import pytest

from client_urwid.screen.diff import TerminalOptions
from client_urwid.screen.keys import KeyboardFlags, KeyDecoder, Report
from client_urwid.screen.kitty import DISABLE, ENABLE, QUERY_ATTRIBUTES, QUERY_FLAGS, EventType
from client_urwid.screen.terminal import RESTORE, SET_UP, Terminal
from client_urwid.telnet.session import Timeouts
from tests.client_urwid.pty_client import pty_client
from tests.client_urwid.telnet.client import TelnetClient, telnet_server
from tests.client_urwid.test_pages import in_a_loop
from tests.real_server import real_server
from tests.tcp.services import KNOWN_KEY_DAEMON
from udpgame.app.content import Form
from udpgame.app.interface import Page
from udpgame.app.keyboard import MOST_KEYS_DOWN

NO_FLAGS, ALL_FLAGS, ATTRIBUTES = b"\x1b[?0u", b"\x1b[?31u", b"\x1b[?62;c"


def csi(*sequences):
    return b"".join(b"\x1b[" + sequence.encode() for sequence in sequences)


class RecordingPage(Page):
    def __init__(self, display):
        super().__init__(display)
        self.calls = []
        display.page = self

    def content(self):
        return Form("", (), ())

    def press(self, key, repeat=False):
        self.calls.append(f"{'repeat' if repeat else 'press'} {key}")

    def release(self, key):
        self.calls.append(f"release {key}")

    def type(self, text):
        self.calls.append(f"type {text}")

    def interrupt(self):
        self.calls.append("interrupt")


def open_terminal(answers=NO_FLAGS + ATTRIBUTES + ALL_FLAGS):
    written = bytearray()
    terminal = Terminal(written.extend, (40, 10), TerminalOptions())
    terminal.draw(page := RecordingPage(terminal))
    terminal.feed(answers)
    return terminal, page, written


@pytest.mark.parametrize(
    ("sequence", "name", "text"),
    [
        ("97;;97u", "a", "a"),
        ("97:65;2;65u", "a", "A"),
        ("97;65;65u", "a", "A"),  # Caps Lock
        ("97;66;97u", "a", "a"),  # Caps Lock and Shift
        ("47:63;2;63u", "?", "?"),
        ("32;;32u", "space", " "),
        ("9;2u", "shift tab", ""),
        ("13;129u", "enter", ""),  # Num Lock
        ("27u", "esc", ""),
        ("1;193A", "up", ""),
        ("6~", "page down", ""),
        ("57400;129;49u", "1", "1"),
        ("57419u", "up", ""),
        ("57441u", "", ""),  # Shift alone
        ("99;5u", "ctrl c", ""),
        ("105;3u", "i", ""),  # Alt
        ("1096::105;;1096u", "i", "ш"),
        ("1096::105;u", "i", "ш"),
        ("1096:1064:105;2u", "i", "Ш"),
        ("1096::105;65u", "i", "Ш"),
        ("1089::99;5u", "ctrl c", ""),
        ("122::121;;122u", "z", "z"),  # German
        ("233::101;u", "é", "é"),
        ("200:69:101;2u", "è", "È"),
        ("223::45;65u", "ß", "ß"),
        ("64::113;;64u", "@", "@"),
        ("0;;28450:23383u", "", "漢字"),
        ("99999999999;;55296:27:1114112u", "", ""),
    ],
)
def test_a_key_has_the_same_name_and_text_however_its_bytes_are_split(sequence, name, text):
    data, decoder = ALL_FLAGS + csi(sequence, "O"), KeyDecoder()
    events = [event for byte in data for event in decoder.feed(bytes([byte]))]
    assert events == KeyDecoder().feed(data)
    flags, key, focus = events
    assert (flags, focus) == (KeyboardFlags(31), Report.FOCUS_LOST)
    assert (key.type, key.name, key.text) == (EventType.PRESS, name, text)


@pytest.mark.parametrize(
    ("data", "calls"),
    [
        (csi("A", "1;1:2A", "C", "1;1:3A"), ["press up", "repeat up", "press right", "release up"]),
        (csi("13u", "13;1:3u"), ["press enter", "release enter"]),
        (csi("13;1:2u", "13;1:3u"), []),
        (csi("A", "O", "1;1:3A", "I"), ["press up", "release up"]),
        (csi("47:63;2;63u", "47;1:3u"), ["press ?", "type ?", "release ?"]),
        (csi("1096::105;u", "105;1:3u"), ["press i", "type ш", "release i"]),
        (csi("57419u", "57407;129:3u"), ["press up", "release up"]),
        (b"i", ["press i", "release i", "type i"]),
        (csi("57442u", "1089::99;5u", "1089::99;1:3u"), ["interrupt"]),
        (csi("97;1:4u"), []),
    ],
)
@in_a_loop
async def test_what_a_page_is_told(data, calls):
    terminal, page, _ = open_terminal()
    terminal.feed(data)
    assert page.calls == calls


@in_a_loop
async def test_a_held_key_does_not_act_on_the_next_page():
    terminal, _, _ = open_terminal()
    terminal.feed(csi("13u", "110;;110u"))
    page = RecordingPage(terminal)
    terminal.feed(csi("13;1:2u", "110;1:2;110u", "13;1:3u", "110;1:3u", "13u"))
    assert page.calls == ["press enter"]


@in_a_loop
async def test_a_limit_on_keys_drops_no_release_and_no_ctrl_c():
    terminal, page, _ = open_terminal()
    terminal.feed(csi("A", "C"))
    terminal.feed(csi("B", "1;1:2A", "1;1:3A", "1;1:3B", "O", "99;5u") + b"j", allow=lambda: False)
    assert page.calls == ["press up", "press right", "release up", "release right", "interrupt"]


@in_a_loop
async def test_only_so_many_keys_can_be_down():
    terminal, page, _ = open_terminal()
    terminal.feed(csi(*(f"{0x4E00 + number}u" for number in range(100))))
    assert sum(call.startswith("release") for call in page.calls) == 100 - MOST_KEYS_DOWN


@in_a_loop
async def test_the_mode_is_on_only_within_the_alternate_screen_each_time():
    terminal, page, written = open_terminal()
    for _ in range(2):
        assert terminal.reports_releases
        terminal.feed(csi("A"))
        terminal.restore()
        assert page.calls[-2:] == ["press up", "release up"]
        assert written.startswith(SET_UP + QUERY_FLAGS)
        assert written.endswith(DISABLE + QUERY_ATTRIBUTES + RESTORE)
        assert written.count(ENABLE) == written.count(DISABLE) == 1
        terminal.discard(csi("1;1:3A"))
        assert terminal.seconds_to_drain()
        terminal.discard(ATTRIBUTES)
        assert not terminal.seconds_to_drain()
        written.clear()
        terminal.draw(page)
        terminal.feed(NO_FLAGS + ATTRIBUTES + ALL_FLAGS)


@pytest.mark.parametrize("answers", [b"", ATTRIBUTES])
@in_a_loop
async def test_a_terminal_without_the_protocol_is_left_as_it_is(answers, monkeypatch):
    terminal, page, written = open_terminal(answers)
    terminal.feed(csi("A", "A") + b"\x1b")
    terminal.restore()
    assert page.calls == ["press up", "press up"]
    assert ENABLE not in written and DISABLE not in written
    assert bool(terminal.seconds_to_drain()) == (not answers)
    monkeypatch.setattr("client_urwid.screen.kitty.ANSWER_SECONDS", 0)
    assert not terminal.seconds_to_drain()


@in_a_loop
async def test_a_late_answer_turns_the_mode_on_unless_the_terminal_is_restored():
    terminal, page, _ = open_terminal(b"")
    terminal.feed(csi("A") + NO_FLAGS + csi("B") + ALL_FLAGS + csi("C", "1;1:3B", "1;1:3C"))
    assert page.calls == ["press up", "press down", "press right", "release right"]
    terminal, _, written = open_terminal(b"")
    terminal.restore()
    terminal.feed(NO_FLAGS)
    assert ENABLE not in written


@in_a_loop
async def test_a_terminal_with_only_some_flags_still_has_keys():
    terminal, page, _ = open_terminal(NO_FLAGS + b"\x1b[?3u")
    terminal.feed(csi("A", "1;1:2A", "1;1:3A", "99;5u"))
    assert not terminal.reports_releases
    assert page.calls == ["press up", "press up", "interrupt"]


@pytest.mark.parametrize("number", [signal.SIGTERM, None])
def test_the_real_client_restores_the_mode_and_leaves_no_release_for_the_shell(number):
    with real_server("--game", "shooter") as server, pty_client(*server.address) as client:
        client.until("the gun stays on")
        client.type((NO_FLAGS + ALL_FLAGS).decode())
        client.until("Hold keys to move")
        client.emulator.write_process_input = len
        client.process.send_signal(number) if number else client.type("\x1b[99;5u")
        client.until(lambda: DISABLE in client.received)
        client.type((csi("99;1:3u") + ATTRIBUTES).decode())
        assert client.ended() == (0, "")
        assert b"1:3u" not in client.received, "it was echoed"


def test_over_telnet_the_mode_is_restored_and_the_escape_key_leaves():
    with (
        real_server(module=KNOWN_KEY_DAEMON) as server,
        telnet_server(server) as port,
        TelnetClient(port) as peer,
    ):
        peer.sees("call you")
        peer.send(NO_FLAGS + ALL_FLAGS + csi("1096:1064:105;2u", "1096::105;1:3u", "13u", "13;1:2u"))
        peer.sees("playing as Ш")
        peer.send(csi("93;5u"))
        assert peer.exit_message() == ""
        assert peer.received.count(ENABLE) == peer.received.count(DISABLE) == 1


def test_an_idle_telnet_peer_gets_its_mode_back():
    with (
        real_server(module=KNOWN_KEY_DAEMON) as server,
        telnet_server(server, Timeouts(idle_seconds=2)) as port,
        TelnetClient(port) as peer,
    ):
        peer.until(lambda: QUERY_FLAGS in peer.received)
        peer.send(NO_FLAGS + ALL_FLAGS)
        assert "No key was pressed" in peer.exit_message()
        assert DISABLE + QUERY_ATTRIBUTES + RESTORE in peer.received


def test_ctrl_z_turns_the_mode_off_and_the_client_asks_again_afterwards():
    # No shell controls this client, so the system discards its SIGTSTP and it goes on at once.
    with real_server() as server, pty_client(*server.address) as client:
        client.until("Score 0")
        client.type((NO_FLAGS + ALL_FLAGS + csi("122;5u")).decode())
        client.until(lambda: client.received.count(SET_UP + QUERY_FLAGS) == 2)
        assert DISABLE + QUERY_ATTRIBUTES + RESTORE in client.received
