import shutil
from pathlib import Path

import pytest

from tests.virtual import network, of_type
from udpgame import Reconnected
from udpgame.protocol.handshake import Request
from udpgame.server.bans import BANNED_TEXT, Bans, parse_network
from udpgame.storage.bans import BanFile, BansError

SAMPLE = Path(__file__).with_name("samples") / "bans-v1.json"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "bans").mkdir()
    return tmp_path / "bans" / "8989.json"


@pytest.mark.parametrize(
    ("typed", "banned", "free"),
    [
        (" 192.0.2.7 ", "::ffff:192.0.2.7", "192.0.2.8"),
        ("::ffff:192.0.2.7", "192.0.2.7", "::c000:207"),
        ("192.0.2.7/24", "192.0.2.200", "192.0.3.7"),
        ("[2001:DB8::1]", "2001:db8::2:3", "2001:db8:0:1::1"),
        ("fe80::1%eth0", "fe80::1%2", "fe80::2"),
    ],
)
def test_what_a_ban_covers(typed, banned, free):
    bans = Bans([parse_network(typed)])
    assert banned in bans and free not in bans


@pytest.mark.parametrize("typed", ["eve", "", "192.0.2.7:8989", "192.0.2.0/33"])
def test_anything_else_is_refused_by_name(typed):
    with pytest.raises(ValueError, match=f"'{typed}' is not an IP address"):
        parse_network(typed)


def test_the_first_version_is_read_and_written_back_whole(file, tmp_path):
    shutil.copy(SAMPLE, file)
    bans = BanFile(tmp_path, 8989)
    assert [row["address"] for row in bans.rows()] == ["192.0.2.7", "2001:db8::/64"]
    bans.write(bans.bans)
    assert BanFile(tmp_path, 8989).rows() == bans.rows() and bans.rows()[0]["names"] == ["eve", "李"]
    assert not BanFile(tmp_path, 9000).bans


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "damaged"),
        ("[]", "not a list of bans"),
        ('{"version": 2}', "later version"),
        ('{"version": 1, "bans": [{"address": "eve"}]}', "'eve' is not an IP address"),
        ('{"version": 1, "bans": [{"address": 7}]}', "not a list of bans"),
    ],
)
def test_a_bad_file_is_named(file, tmp_path, text, cause):
    file.write_text(text)
    with pytest.raises(BansError, match=f"8989.json.*{cause}"):
        BanFile(tmp_path, 8989)


def test_a_client_that_was_banned_while_it_was_away_stops_trying():
    net = network("delay 20ms")
    peer = net.join(Request(), ip="192.0.2.7", reconnect=True)
    net.run(1)
    net.kill_server()
    net.start_server()
    net.server.set_bans(Bans([parse_network("192.0.2.7")]))
    assert net.run(30, until=lambda: peer.core.goodbye)
    assert peer.core.goodbye.detail == BANNED_TEXT and not of_type(peer.events, Reconnected)
