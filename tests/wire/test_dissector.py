"""Wireshark, with the shipped dissector, reads what the scapy layers read."""

import os
import re
import shutil
import subprocess
import tempfile
from importlib.resources import files
from pathlib import Path

import pytest
from scapy.layers.inet import IP, UDP
from scapy.utils import wrpcap

from tests.wire import layers as wire
from tests.wire.capture import capturing, datagrams, play

pytestmark = pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")

NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}
PAGE = (Path(__file__).parents[2] / "docs" / "protocol.md").read_text()


def tshark(capture, fields, *flags):
    """A dictionary for each packet. Wireshark may load no Lua for root, so root runs it as nobody."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        for file in (files("netsim") / "udpgame.lua", capture):
            Path(shutil.copy(file, folder)).chmod(0o644)
        os.chmod(folder, 0o755)
        command = ["tshark", "-n", "-X", "lua_script:udpgame.lua", "-r", capture.name, "-T", "fields", *flags]
        # A free port may be one that Wireshark gives to some other protocol.
        command += ["-o", "udp.try_heuristic_first:TRUE", "-e", "_ws.col.Info", "-e", "_ws.lua.error"]
        command += [word for field in fields for word in ("-e", f"udpgame.{field}")]
        run = subprocess.run(
            command,
            cwd=folder,
            env={"PATH": os.environ["PATH"], "HOME": folder, "LC_ALL": "C.UTF-8"},
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            **(NOBODY if os.geteuid() == 0 else {}),
        )
    assert (run.returncode, "Lua" in run.stderr) == (0, False), run.stderr
    names = ["info", "error", *fields]
    rows = [dict(zip(names, line.split("\t"), strict=True)) for line in run.stdout.splitlines()]
    assert not [row for row in rows if row["error"]]
    return rows


def test_it_reads_a_real_game_as_the_proxy_recorded_it(serve, tmp_path):
    server, capture = serve("--bots", 2, size=200), tmp_path / "game.pcap"
    with capturing(server, capture) as port:
        play(port, "left\nfire\n", "--name", "Zoë")
    header = ["kind", "connection", "counter", "stamp", "transit", "loss"]
    board = ["grid.player", "grid.x", "grid.y", "grid.shooter"]
    rows = tshark(capture, [*header, "tick", "ack", *board], "-Y", f"udp.port == {port}")

    for row, (_, data) in zip(rows, datagrams(capture, port), strict=True):
        assert int(row["kind"]) == data[0]
        packet = wire.Signed(data[: -wire.TAG])
        if packet.kind >= wire.FIRST_SIGNED:
            assert [int(row[name], 0) for name in header] == [getattr(packet, name) for name in header]
        if packet.kind == 19:
            assert row["info"].startswith(f"SNAPSHOT #{packet.counter} tick={packet.tick} ack={packet.ack}")
        if row["grid.player"]:
            grid = wire.Grid(wire.Content(packet.piece).shared)
            placed = [*grid.players, *grid.shots]
            expected = [p.id for p in grid.players], [p.x for p in placed], [p.y for p in placed]
            expected += ([shot.shooter for shot in grid.shots],)
            assert [row[name] for name in board] == [",".join(map(str, each)) for each in expected]

    column = "\n".join(row["info"] for row in rows)
    for line in ("^HELLO version=1$", '^JOIN .*"Zoë"', r"^COMMAND #\d+ number=2 fire$", "players=3 shots=1$"):
        assert re.search(line, column, re.MULTILINE), column


def test_it_reads_every_kind_and_survives_every_truncation(tmp_path):
    tell = wire.NumberedText(number=4, text="a\x1b\x9b\u202egem")
    samples = [
        (wire.Hello(version=2), "HELLO version=2"),
        (wire.Challenge(), "CHALLENGE"),
        (wire.Mismatch(oldest=1, newest=3), "MISMATCH versions=1..3"),
        (wire.Join.of(name="Ада"), 'JOIN {"name": "Ада"}'),
        (wire.Refused.of(code="secret"), 'REFUSED {"code": "secret"}'),
        (wire.Welcome.of(game="maze"), 'WELCOME #1 {"game": "maze"}'),
        (wire.Command(number=2**32 - 1, actions=[wire.Action()]), "COMMAND #1 number=4294967295"),
        (wire.Receipt(number=7), "RECEIPT #1 received=7"),
        (wire.Snapshot(tick=9, part=1, parts=2, piece="x"), "SNAPSHOT #1 tick=9 ack=0 part=1 parts=2"),
        (
            wire.Snapshot(tick=9, ack=7, piece=bytes(wire.Content(tells=[tell], private="p"))),
            "SNAPSHOT #1 tick=9 ack=7 tell 4=a???gem",
        ),
        (wire.Heartbeat(number=3), "HEARTBEAT #1 seen=3"),
        (wire.Heartbeat() / wire.Acknowledgement(highest=9), "HEARTBEAT #1 seen=0 highest=9 next=500ms"),
        (wire.Heartbeat() / wire.Skipping(), "HEARTBEAT #1 seen=0 skipping"),
        (wire.Leave(), "LEAVE #1"),
        (wire.Goodbye.of(score=2), 'GOODBYE #1 {"score": 2}'),
        (wire.GoodbyeAck(), "GOODBYE_ACK #1"),
        (wire.AskNames(ids=[1, 5]), "ASK_NAMES #1 1 5"),
        (wire.Names(names=[wire.NumberedText(number=1, text="Bo"), wire.NumberedText()]), "NAMES #1 1=Bo 0="),
        (wire.AskStatic(version=2, part=1), "ASK_STATIC #1 version=2 part=1"),
        (wire.Static(version=2, part=1, parts=3), "STATIC #1 version=2 part=1 parts=3"),
        (wire.Query.of(id=1), 'QUERY #1 {"id": 1}'),
        (wire.Answer.of(id=1), 'ANSWER #1 {"id": 1}'),
        (wire.PathChallenge(token=b"\xab\0\0\1"), "PATH_CHALLENGE #1 ab000001"),
        (wire.Tells(tells=[tell]), "TELLS #1 tell 4=a???gem"),
        (wire.Messages(acknowledged=2) / b"\0\0\0\7\1\0\2{}", "MESSAGES #1 acknowledged=2 first=7 1:{}"),
        (wire.PathResponse(token=b"\xab\0\0\1"), "PATH_RESPONSE #1 ab000001"),
    ]
    handshake = [wire.KINDS[kind] for kind in wire.KINDS if kind < wire.FIRST_SIGNED]
    whole = [
        wire.sign(b"", (wire.Handshake() if type(body) in handshake else wire.Signed(connection=5)) / body)
        for body, _ in samples
    ]
    foreign = [bytes([19]) + bytes(40), b"\x01" + b"a line of text from some other program" * 2]
    short = [data[:length] for data in whole for length in range(1, len(data), 3)]
    packets = [IP() / UDP(sport=40001, dport=40002) / data for data in whole + foreign]
    packets += [IP() / UDP(sport=40001, dport=9001) / data for data in short]
    wrpcap(str(tmp_path / "kinds.pcap"), packets)

    filters = re.findall(r"^\| `(udpgame\..*?)` \|", PAGE, re.MULTILINE)
    flags = ["-d", "udp.port==9001,udpgame", "-Y", " || ".join(["udp", *filters])]
    rows = tshark(tmp_path / "kinds.pcap", ["kind", "malformed"], *flags)

    datagrams = PAGE.partition("### MESSAGES")[0]  # The messages within that one have kinds of their own.
    kinds = {name: kind for kind, name in re.findall(r"(\d+) \| ([A-Z_]+) \|", datagrams)}
    assert {info.split()[0] for _, info in samples} == kinds.keys()
    assert [(row["info"], row["kind"]) for row in rows[: len(whole)]] == [
        (info, kinds[info.split()[0]]) for _, info in samples
    ]
    assert [row["kind"] for row in rows[len(whole) :][: len(foreign)]] == ["", ""]
    for row, data in zip(rows[-len(short) :], short, strict=True):
        assert row["info"] == "Malformed" if len(data) < 18 else row["kind"] == str(data[0])
    assert filters
