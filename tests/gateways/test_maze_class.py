"""The assignment from end to end, on a real server. The client below uses only the handout's table."""

import socket
import subprocess
import sys
from pathlib import Path

from tests.real_server import MAX_WAIT, eventually, real_server

HANDOUT = Path(__file__).parents[2] / "docs" / "maze"
STEPS = {"N": (0, -1), "S": (0, 1), "E": (1, 0), "W": (-1, 0)}
BACK = dict(zip("NSEW", "SNWE", strict=True))


class Student:
    def __init__(self, port, name):
        self.socket = socket.create_connection(("127.0.0.1", port), MAX_WAIT)
        self.stream = self.socket.makefile("rb")
        self.here, self.gems, self.tells = (0, 0), 0, []
        self.exchange(b"H", name.encode())

    def exchange(self, kind, payload):
        self.socket.sendall(kind + bytes([len(payload)]) + payload)
        while kind != b"V":
            kind, length = self.stream.read(1), self.stream.read(1)
            assert kind, self.tells
            payload = self.stream.read(length[0])
            self.gems += kind == b"G"
            self.tells += [payload.decode()] * (kind == b"T")
        self.view = payload

    def move(self, letter):
        self.exchange(b"M", letter.encode())
        dx, dy = STEPS.get(letter, (0, 0))
        self.here = self.here[0] + dx, self.here[1] + dy

    def tour(self, seen):
        """Walk every passage depth first, and back again, pausing on each."""
        seen.add(self.here)
        yield self.here
        for letter, (dx, dy) in STEPS.items():
            if self.view[4 + 3 * dy + dx] == ord(" ") and (self.here[0] + dx, self.here[1] + dy) not in seen:
                self.move(letter)
                yield from self.tour(seen)
                self.move(BACK[letter])

    def go_to_the_first_passage(self):
        first = min(self.tour(set()))
        assert first in self.tour(set())


def maze_server(size):
    return real_server("--maze-port", 0, "--set", f"maze.size={size}", "--set", "maze.period=0.005")


def scores():
    command = [sys.executable, "-m", "udpgame.cli.main", "scores"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def has_half_a_point(name):
    return any({name, "0.5"} <= set(line.split()) for line in scores().splitlines())


def test_a_client_written_from_the_table_earns_half_a_point(private_home):
    with maze_server("7x7") as server:
        first, second = (Student(server.services["maze"], "ada#hush-hush") for _ in range(2))
        while first.gems < 10:
            list(first.tour(set()))
        first.go_to_the_first_passage()
        second.go_to_the_first_passage()
        first.move("f")
        assert [tell[:11] for tell in first.tells[1:]] == ["Challenge 1", "Challenge 2"]
        eventually(lambda: has_half_a_point("ada"))
    assert not [file for file in private_home.rglob("*") if file.is_file() and b"hush" in file.read_bytes()]


def test_the_reference_client_earns_half_a_point():
    with maze_server("7x5") as server:
        command = [sys.executable, HANDOUT / "reference.py", server.host, str(server.port), "ref"]
        output = subprocess.run(command, capture_output=True, text=True, check=True, timeout=MAX_WAIT).stdout
        assert "Challenge 1" in output and "Challenge 2" in output
        eventually(lambda: has_half_a_point("ref"))


def test_the_starter_client_finds_a_gem_with_only_the_standard_library():
    with maze_server("5x5") as server:
        command = [
            sys.executable,
            "-IS",
            HANDOUT / "starter.py",
            server.host,
            str(server.services["maze"]),
            "bo",
        ]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as starter:
            try:
                assert starter.stdout.readline().startswith("Welcome, bo.")
                assert starter.stdout.readline() == "Gem 1\n"
            finally:
                starter.kill()
