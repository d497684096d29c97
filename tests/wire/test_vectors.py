"""The test vectors in docs/protocol.md hold for our own code, and for the layers written from that page."""

import re
from hashlib import blake2s

from tests.checkout import ROOT
from tests.wire import layers
from udpgame.games import Snapshot
from udpgame.games.grid import GAME
from udpgame.protocol.channel import Channel
from udpgame.protocol.handshake import Challenge, Hello, Join, Keys
from udpgame.protocol.messages import Welcome, encode_command
from udpgame.protocol.snapshots import fragment
from udpgame.protocol.wire import Kind

BLOCK = (ROOT / "docs/protocol.md").read_text().partition("## Test vectors")[2].split("```")[1]
VECTORS = {
    name: bytes.fromhex(digits)
    for name, digits in re.findall(r"^(\S.*?)  (.*(?:\n .*)*)", BLOCK, re.MULTILINE)
}
NONCE, SALT, COOKIE = VECTORS["nonce"], VECTORS["salt"], VECTORS["cookie"]
BOARD = VECTORS["SNAPSHOT"][-22:-8]


def test_our_code_makes_every_vector():
    keys, with_secret = Keys.derive(b"", NONCE, SALT), Keys.derive(b"open sesame", NONCE, SALT)
    client, server = Channel(0x01020304, *keys), Channel(0x01020304, *reversed(keys))
    body = Welcome(1, "grid", "main", 0.2, 10.0, 1, {"size": 16, "x": 3, "y": 9}).encode()
    client.verify_untrusted(welcome := server.sign(Kind.WELCOME, body, 5.0), 1.0)
    body = encode_command(1, GAME.action_set.encode([GAME.action_set.parse("right")]))
    server.verify_untrusted(command := client.sign(Kind.COMMAND, body, 1.5), 5.625)
    (body,) = fragment(4, 0, (), b"", BOARD).bodies(1)
    client.verify_untrusted(snapshot := server.sign(Kind.SNAPSHOT, body, 5.75), 1.75)
    assert {
        "nonce": NONCE,
        "salt": SALT,
        "cookie": COOKIE,
        "root": blake2s().digest(),
        "client key": keys.client,
        "server key": keys.server,
        "HELLO": Hello(NONCE).encode(),
        "CHALLENGE": Challenge(NONCE, SALT, COOKIE).encode(),
        "JOIN": Join(NONCE, COOKIE, b'{"name":"ada"}').signed(keys).encode(),
        "WELCOME": welcome,
        "COMMAND": command,
        "SNAPSHOT": snapshot,
        "secret client key": with_secret.client,
        "secret server key": with_secret.server,
    } == VECTORS
    assert client.round_trip == 0.125
    view = GAME.codec.decode(Snapshot(4, BOARD, b"", b""))
    assert (view.size, view.players, view.shots) == (16, ((1, 4, 9, "right", 0),), ())


def test_a_client_written_from_the_page_reads_them():
    client, server = layers.derive_keys(b"", NONCE, SALT)
    assert (client, server) == (VECTORS["client key"], VECTORS["server key"])
    assert [layers.parse(VECTORS[name], b"").nonce for name in ("HELLO", "CHALLENGE")] == [NONCE, NONCE]
    assert VECTORS["JOIN"][-16:-8] == layers.tag(client, VECTORS["JOIN"][:-16])
    signed = [(VECTORS["WELCOME"], server), (VECTORS["COMMAND"], client), (VECTORS["SNAPSHOT"], server)]
    assert [
        (each.counter, each.stamp, each.transit, each.loss) for each in (layers.parse(*s) for s in signed)
    ] == [
        (1, 5000, 0, 255),
        (1, 1500, 61536, 0),
        (2, 5750, 4125, 0),
    ]
