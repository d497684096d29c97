"""Every byte that the shipped client and server exchange is one that the protocol's page explains."""

import ast
import hashlib
from pathlib import Path

from tests.wire import layers as wire
from tests.wire.capture import capturing, datagrams, play


def test_the_layers_read_all_of_a_real_clients_traffic(serve, tmp_path):
    (tmp_path / "secret").write_text("hush\n")
    secret = ("--secret-file", tmp_path / "secret")
    server = serve(*secret, "--bots", 2, size=200)
    actions = ["left", "fire", "down", "right", "up"]
    with capturing(server, tmp_path / "game.pcap") as port:
        events = play(port, "\n".join(actions), "--name", "Zoë#mine", *secret)
    traffic = datagrams(tmp_path / "game.pcap", server.port)

    challenge = wire.parse(next(data for down, data in traffic if down), b"")
    keys = wire.derive_keys(b"hush", challenge.nonce, challenge.salt)
    packets = [wire.parse(data, keys[down]) for down, data in traffic]

    def every(kind):
        return [packet.payload for packet in packets if isinstance(packet.payload, kind)]

    for direction in (False, True):
        signed = [wire.Signed(data) for down, data in traffic if down == direction and data[0] >= 16]
        assert [packet.counter for packet in signed] == list(range(1, len(signed) + 1))

    join = every(wire.Join)[0]
    assert join.proof == wire.tag(keys[0], bytes(join.underlayer)[: -wire.TAG])
    token = hashlib.blake2s("Zoë#mine".encode(), digest_size=16).hexdigest()
    assert (join.json["name"], join.json["token"]) == ("Zoë", token)
    assert every(wire.Welcome)[0].json["id"] == events[0]["id"]
    commands = {
        command.number: wire.GRID_ACTIONS[command.actions[0].action] for command in every(wire.Command)
    }
    assert commands == dict(enumerate(actions, start=1))

    boards = {
        snapshot.tick: wire.exactly(wire.Grid, wire.exactly(wire.Content, snapshot.piece).shared)
        for snapshot in every(wire.Snapshot)
    }
    shown = [event for event in events if event["event"] == "snapshot"]
    assert any(event["shots"] for event in shown)
    for event in shown:
        board = boards[event["tick"]]
        assert [(p.id, p.x, p.y, wire.FACINGS[p.facing], p.score) for p in board.players] == [
            (p["id"], p["x"], p["y"], p["facing"], p["score"]) for p in event["players"]
        ]
        assert [(shot.shooter, event["tick"] - shot.age) for shot in board.shots] == [
            (shot["by"], shot["tick"]) for shot in event["shots"]
        ]
    assert every(wire.Goodbye)[0].json["reason"] == events[-1]["reason"] == "left"
    assert every(wire.Leave)


def test_the_layers_and_their_client_take_nothing_from_the_engine():
    for name in ("layers.py", "client.py"):
        nodes = list(ast.walk(ast.parse(Path(__file__).with_name(name).read_text())))
        imported = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
        imported += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        assert not [module for module in imported if module.startswith("udpgame")]
